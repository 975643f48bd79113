"""The exported map, opened from its file with the network blocked."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from service import call
from tests.support.browser import chromium, open_tab
from tests.support.markets import bakery
from tests.support.servers import until

NASTY = "</script><img src=x onerror=alert(1)><!-- =1+1 {{ 7*7 }}"
LAYERS = ["demand", "specialty", "share", "uncaptured", "primary"]
SPOT = "([lon, lat]) => candyMap.getViewports()[0].project([lon, lat])"
COLORS = """async points => {
  await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
  candyMap.redraw("a canvas can be read only just after drawing");
  const {width, height} = candyMap.getCanvas();
  const pen = new OffscreenCanvas(width, height).getContext("2d", {willReadFrequently: true});
  pen.drawImage(candyMap.getCanvas(), 0, 0);
  const spots = points.map(point => candyMap.getViewports()[0].project(point));
  return spots.map(([x, y]) => [...pen.getImageData(x, y, 1, 1).data]);
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module", autouse=True)
def markets(tmp_path_factory):
    riverton = bakery(tmp_path_factory.mktemp("markets") / "bakery")
    settings = riverton / "market.toml"
    settings.write_text(settings.read_text().replace("Riverton", NASTY))
    (riverton / "stores.csv").write_text(f"id,name,lon,lat\nb1,{NASTY},-93.69,41.51\n")
    for market in ("atlanta", str(riverton)):
        call("describe_market", market=market)
    return {"riverton": str(riverton)}


@contextmanager
def opened(browser, folder, **arguments):
    path = Path(call("render_map", path=str(folder), **arguments)["path"])
    with open_tab(browser, path.as_uri(), width=960, height=560) as tab:
        tab.page.wait_for_selector("#map[data-drawn]")
        yield tab


def tooltip_at(page, lon, lat):
    x, y = page.evaluate(SPOT, [lon, lat])
    page.hover("#map canvas", position={"x": x, "y": y})
    return page.wait_for_selector("#tooltip").inner_text()


def legend_entry_at(page, lon, lat):
    """The legend's words for the colour that is on the screen at a point."""
    [[*color, _]] = page.evaluate(COLORS, [[lon, lat]])
    swatch = page.locator(f'#legend i[style*="rgb({", ".join(map(str, color))})"]')
    return swatch.locator("..").inner_text(timeout=5_000)


@pytest.mark.acceptance
def test_it_draws_every_tract_and_switches_layers(browser, tmp_path):
    tract = call("get_tract", geoid="13089021305")
    point = tract["profile"]["lon"], tract["profile"]["lat"]
    with opened(browser, tmp_path, layer="share") as tab:
        page = tab.page
        assert page.get_attribute("#map", "data-drawn") == "share"
        points = call("run_sql", query="SELECT lon, lat FROM tracts", max_rows=2_000)["rows"]
        assert [opacity > 200 for *_, opacity in page.evaluate(COLORS, points)] == [True] * 1200
        assert page.evaluate("candyMap.props.layers[0].props.data.features.length") == 1200

        page.uncheck("#switches [name=names]")
        view = {"longitude": point[0], "latitude": point[1], "zoom": 12}
        page.evaluate("viewState => candyMap.props.onViewStateChange({viewState})", view)
        entries = {}
        for layer in LAYERS:
            page.click(f"#layers [value={layer}]")
            entries[layer] = legend_entry_at(page, *point)
        assert within(tract["demand"] / tract["profile"]["land_km2"], entries["demand"])
        captured = sum(category["captured"] for category in tract["categories"])
        assert within(100 * captured / tract["demand"], entries["share"])
        assert entries["primary"] == tract["primary_store"]["name"]

        page.click("#layers [value=specialty]")
        page.select_option("#measure", "zone")
        demands = {one["category"]: one["demand"] for one in tract["categories"]}
        assert within(demands["specialty:latam"], legend_entry_at(page, *point))
        page.select_option("#segment", "easteurope")
        assert legend_entry_at(page, *point) == "Below critical mass"
        assert f"${tract['demand']:,.0f}" in tooltip_at(page, *point)
        assert "OpenStreetMap" in page.inner_text("#credits")
        assert (tab.errors, tab.blocked) == ([], [])


def within(value, entry):
    words = entry.replace("$", "").replace("%", "").replace("k", "e3").split()
    bounds = [float(word) for word in words if word[0].isdigit()]
    low, high = {"Under": [0, *bounds]}.get(words[0], [*bounds, float("inf")][:2])
    return low <= value < high


def test_users_text_stays_text_on_a_market_of_points(browser, markets, tmp_path):
    add = [{"lon": -93.62, "lat": 41.53, "name": NASTY}]
    with opened(browser, tmp_path, market=markets["riverton"], add=add, layer="primary") as tab:
        page = tab.page
        assert page.inner_text("h1") == NASTY
        assert NASTY in page.inner_text("#planned")
        assert page.locator("#legend li").all_inner_texts()[:2] == [NASTY, f"1. {NASTY}"]
        assert legend_entry_at(page, -93.61, 41.55) == f"1. {NASTY}"
        assert tooltip_at(page, -93.69, 41.51).startswith(NASTY)
        assert page.locator("#layers button").count() == 4
        assert page.locator("img").count() == 0
        assert (tab.errors, tab.blocked) == ([], [])


def water_tile():
    """A vector tile that is all water, with a motorway and a footpath across it."""

    def field(number, content):
        return bytes([number << 3 | 2, len(content)]) + content

    def feature(kind, commands, tags=b""):
        return field(2, field(2, tags) + bytes([3 << 3, kind]) + field(4, bytes(commands)))

    # Move to 0,0, then lines of 4096 (zigzag, as a varint).
    water = feature(3, [9, 0, 0, 26, 0x80, 0x40, 0, 0, 0x80, 0x40, 0xFF, 0x3F, 0, 15])
    roads = [feature(2, [9, 0, 0, 10, 0x80, 0x40, 0x80, 0x20], bytes([0, n])) for n in (0, 1)]
    classes = field(3, b"class") + field(4, field(1, b"path")) + field(4, field(1, b"motorway"))
    layers = [field(1, b"water") + water, field(1, b"transportation") + b"".join(roads) + classes]
    return b"".join(field(3, layer) for layer in layers)


def test_streets_load_only_when_asked_and_may_fail(browser, markets, tmp_path):
    with opened(browser, tmp_path, market=markets["riverton"]) as tab:
        page, host = tab.page, "https://tiles.openfreemap.org"
        page.click("#switches [name=streets]")
        page.wait_for_selector("#offline")
        assert not page.is_checked("#switches [name=streets]")
        assert tab.blocked == [f"{host}/planet"]

        tab.errors.clear()
        page.route(f"{host}/planet", lambda r: r.fulfill(json={"tiles": [host + "/t/{z}/{x}/{y}"]}))
        page.route(f"{host}/t/**", lambda route: route.fulfill(body=water_tile()))
        page.click("#switches [name=streets]")
        past_the_zones = [[-93.655, 41.481]]
        until(lambda: page.evaluate(COLORS, past_the_zones)[0][3] > 200 or tab.errors, 30)
        _, road = page.evaluate(
            """candyMap.layerManager.getLayers().find(layer => layer.id === "basemap")
                 .state.tileset.tiles.find(tile => tile.content).content"""
        )
        assert road["properties"]["class"] == "motorway"
        assert road["geometry"]["coordinates"] == [[[0, 0], [1, 0.5]]]
        assert "OpenFreeMap" in page.inner_text("#credits")
        assert (tab.errors, tab.blocked) == ([], [f"{host}/planet"])
