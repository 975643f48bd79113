"""Observed trade areas beside the modelled ones."""

import csv
from pathlib import Path

import pytest

from candy_engine.errors import InputError
from service import call
from service.core.operation import Context
from service.features.maps.on_screen import PageRequest
from service.features.maps.page import map_page
from tests.support.browser import chromium, open_tab
from tests.support.markets import bakery

NASTY = "</script><img src=x onerror=alert(1)> {{ 7*7 }}"
# Block groups on a line east of the first store, at 1, 2, 3 and 30 km. Two share each tract.
ZONES = {"191530001001": 1, "191530001002": 2, "191530002001": 3, "191530002002": 30}
KM = 1 / 111.195
COLOR = """([side, lon, lat]) => {
  candyMap.redraw("a canvas can be read only just after drawing");
  const {width, height} = candyMap.getCanvas();
  const pen = new OffscreenCanvas(width, height).getContext("2d");
  pen.drawImage(candyMap.getCanvas(), 0, 0);
  const view = candyMap.getViewports().find(one => one.id === side);
  const [x, y] = view.project([lon, lat]);
  return [...pen.getImageData(view.x + x, y, 1, 1).data].slice(0, 3).join(", ");
}"""


def street(folder, customers):
    bakery(folder)
    (folder / "competitors.csv").unlink()
    rows = (f"{geoid},{10 + km * KM},0,100\n" for geoid, km in ZONES.items())
    (folder / "zones.csv").write_text("geoid,lon,lat,households\n" + "".join(rows))
    stores = f"id,name,lon,lat\nb1,{NASTY},10,0\nb2,Far,{10 + 31 * KM},0\nb3,Unseen,12,0\n"
    (folder / "stores.csv").write_text(stores)
    (folder / "customers.csv").write_text(customers)
    return str(folder)


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    a, _, c, d = ZONES
    rows = f"b1,{a},400\nb1,{c},300\nb1,{d},300\nb2,{d},3000\n"
    return street(tmp_path_factory.mktemp("markets") / "street", "store_id,geoid,visits\n" + rows)


def test_trips_and_overlap_are_those_worked_by_hand(market):
    # With no decay, the model gives a third to each of the three zones in reach.
    result = call("compare_trade_areas", market=market, beta=0)
    first, far = result["stores"]
    expected = {
        "visits": 1000,
        "observed_median_km": 3,
        "observed_p80_km": 30,
        "modelled_median_km": 2,
        "modelled_p80_km": 3,
        "overlap": 1 / 3 + 0.3,
        "beyond_reach": 0.3,
    }
    assert {name: first[name] for name in expected} == pytest.approx(expected, rel=1e-4)
    assert (far["id"], far["overlap"], result["measure"]) == ("b2", 1, "visits")
    assert result["chain"]["overlap"] == pytest.approx((first["overlap"] + 3) / 4)


def test_one_stores_zones_agree_with_sql_and_export(market, run, tmp_path):
    query = "SELECT area, visits_share, modelled_share FROM customer_trade_areas"
    rows = call("run_sql", market=market, query=f"{query} WHERE store_id = 'b1' ORDER BY 1")["rows"]
    shown = run("trade-areas", "b1", "--market", market, "--export", tmp_path / "zones.csv")
    assert "30% comes from beyond" in shown
    with (tmp_path / "zones.csv").open() as file:
        zones = list(csv.DictReader(file))
    assert [zone["geoid"] for zone in zones] == [row[0] for row in rows] == list(ZONES)
    for at, name in enumerate(("observed", "modelled"), 1):
        assert [float(zone[name]) for zone in zones] == pytest.approx([row[at] for row in rows])


def test_a_store_with_no_customers_says_so(market):
    with pytest.raises(InputError, match="no visits for the store 'b3'"):
        call("compare_trade_areas", market=market, store="b3")
    with pytest.raises(InputError, match="candy import customers"):
        call("compare_trade_areas", market=market, remove=["b1", "b2"])


def test_a_right_model_agrees_with_customers_counted_by_larger_areas(tmp_path):
    text = "store_id,geoid,visits,spend\nb1,19153000100,1,200\nb1,19153000200,9,100\n"
    result = call("compare_trade_areas", market=street(tmp_path / "street", text), beta=0)
    [store] = result["stores"]
    assert (result["measure"], store["overlap"]) == ("spend", pytest.approx(1))
    assert store["observed_p80_km"] == store["modelled_p80_km"]


def test_no_other_map_holds_customers(market):
    assert '"trade_areas"' not in map_page(PageRequest.parse({"market": market}), Context())
    with pytest.raises(InputError, match="candy map"):
        map_page(PageRequest.parse({"market": market, "layer": "customers"}), Context())


@pytest.mark.acceptance
def test_the_map_draws_the_chosen_store_both_ways(market, tmp_path):
    path = Path(call("render_map", market=market, path=str(tmp_path), layer="customers")["path"])
    with chromium() as browser, open_tab(browser, path.as_uri(), width=1200, height=600) as tab:
        page = tab.page

        def entry(side, km):
            color = page.evaluate(COLOR, [side, 10 + km * KM, 0])
            return page.locator(f'#legend i[style*="rgb({color})"]').locator("..").inner_text()

        page.wait_for_selector("#map[data-drawn]")
        assert page.input_value("#store") == "b2"
        page.uncheck("#switches [name=names]")
        page.uncheck("#switches [name=store]")
        page.select_option("#store", "b1")
        assert page.inner_text("#legend h2") == NASTY
        assert "1,000" in page.inner_text("#figures")
        page.evaluate(
            "viewState => candyMap.props.onViewStateChange({viewState})",
            {"longitude": 10 + 2 * KM, "latitude": 0, "zoom": 12},
        )
        page.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )
        assert [entry(side, 2) for side in ("observed", "modelled")] == ["None", "10% or more"]

        page.mouse.move(1000, 150)
        page.mouse.down()
        page.mouse.move(900, 150, steps=4)
        page.mouse.up()
        centers = page.evaluate("candyMap.getViewports().map(view => view.longitude)")
        assert centers[0] == centers[1] > 10 + 2.5 * KM
        assert (tab.errors, tab.blocked, page.locator("img").count()) == ([], [], 0)
