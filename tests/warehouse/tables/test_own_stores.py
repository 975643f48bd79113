"""Our own stores are never our competitors, and an example's centers never cap a real chain."""

import csv
import re

import pytest

from service import call
from tests.support.files import saved
from tests.support.markets import PLAIN_HUFF, copy_of_atlanta, tiny
from tests.support.prerequisites import sample
from warehouse.market.home import find_market
from warehouse.market.inputs import read_inputs
from warehouse.tables.competitors import review
from warehouse.tables.own_stores import drop_own_stores
from warehouse.tables.raw import read_raw
from warehouse.tables.shops import Shop

LISTED = "Name,Lat,Lon\nElm,33.76,-84.38\nRival,33.77,-84.34\n"


def elm_sells(town):
    return round(call("store_performance", market=str(town))["stores"][0]["revenue"])


def shops(*rows):
    """Each as its name, and metres north of a point."""
    return [
        Shop("", n, str(n), name, None, -84.38, 33.76 + metres / 111_195)
        for n, (name, metres) in enumerate(rows)
    ]


@pytest.mark.parametrize("order", [("stores", "competitors"), ("competitors", "stores")])
def test_our_store_in_a_list_of_rivals_is_dropped_in_either_order(run, tmp_path, order):
    town = tiny(tmp_path / "town")
    run("market", "set", *PLAIN_HUFF, "--market", town)
    files = {"stores": (town / "stores.csv").read_text(), "competitors": LISTED}
    (town / "stores.csv").unlink()
    for kind in order:
        shown = run("import", kind, saved(town, f"{kind}.csv", files[kind]), "--market", town)
    assert "as our own stores: Elm" in shown
    assert elm_sells(town) == 199_921
    [dropped] = run("competitors", "--dropped", "--json", "--market", town)
    assert (dropped["name"], dropped["reason"], dropped["detail"]) == ("Elm", "own_store", "s1")
    run("competitors", "keep", dropped["id"], "--market", town)
    assert elm_sells(town) == 137_569


def test_excluded_names_apply_to_an_imported_list(tmp_path):
    inputs = read_inputs(find_market(str(tiny(tmp_path / "town"))))
    settings = re.sub(
        rb"excluded_names.*", b'excluded_names = ["rival"]', inputs.files["market.toml"]
    )
    inputs = inputs.changed({"competitors.csv": LISTED.encode(), "market.toml": settings})
    found = review(read_raw(inputs, "competitors").rows, inputs).shops
    assert [shop.dropped for shop in found] == ["own_store", "excluded_name"]


def test_our_store_in_a_public_source_is_dropped():
    inputs = read_inputs(find_market("atlanta"))
    rows = read_raw(inputs, "competitors").rows
    assert not [shop for shop in review(rows, inputs).shops if shop.dropped == "own_store"]
    id_, name, lon, lat = rows.select("id", "name", "lon", "lat").row(0)
    ours = f'id,name,lon,lat\nours,"{name} #12",{lon},{lat + 0.0008}\n'
    found = review(rows, inputs.changed({"stores.csv": ours.encode()})).shops
    assert [shop.id for shop in found if shop.dropped == "own_store"] == [id_]


TOWNS = [("Midtown", 0), ("Decatur", 5000), ("Avalon", 9000)]
SWEET = [("Sweet Tooth Elm", 0), ("Sweet Tooth - Oak Ave", 5000)]
BRANDED = [("Sunrise #1", 0), ("Sunrise #2", 5000)]


@pytest.mark.parametrize(
    ("stores", "listed", "ours"),
    [
        (TOWNS, [("MIDTOWN", 120), ("Midtown", 900)], [0]),
        (
            TOWNS,
            [("Sunrise Midtown", 60), ("Sunrise Avalon", 9030), ("Lindt Decatur", 5040)],
            [0, 1],
        ),
        (TOWNS, [("Lindt Midtown", 40), ("Decatur Cakes", 5040)], []),
        (SWEET, [("Sweet Factory", 190), ("Sweet Dreams", 5030), ("Sweet Oak", 5060)], []),
        ([*SWEET, ("Avalon", 9000), ("Lenox", 12_000)], [("SWEET TOOTH #102", 36)], [0]),
        (TOWNS, [("Sunrise Bakery", 40), ("The Sunrise Co", 5060), ("Sunrise", 9200)], [0, 1, 2]),
        (TOWNS, [(None, 3), ("Sunrise Bakery", 5008), ("Next Door", 9040)], [0, 1]),
        (TOWNS, [("Midtown", 30), ("Food Court Cakes", 0)], [0]),
        (TOWNS, [("Bean", 10), *(("Bean", 20_000 + 900 * n) for n in range(4))], []),
        (BRANDED, [("Sunrise Bakery & Café", 180), ("Food Court Cakes", 5000)], [0]),
        (BRANDED, [("Bean", 10), ("Bean", 5010)], []),
    ],
)
def test_our_stores_are_told_from_rivals_next_door(stores, listed, ours):
    drop_own_stores(found := shops(*listed), shops(*stores))
    assert [row for row, shop in enumerate(found) if shop.dropped] == ours


@pytest.mark.parametrize("named_by", ["name", "city"])
@pytest.mark.parametrize("brand", ["FAREWAY", "WALGREENS"])
def test_a_real_chain_is_found_among_its_states_outlets(brand, named_by):
    with sample("iowa_outlets_2021.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["lon"]]

    def shop(row, id_, name, shift=0):
        return Shop("", 0, id_, name, None, float(row["lon"]) + shift, float(row["lat"]))

    chain = [row for row in rows if brand in row["name"]]
    listed = [shop(row, row["store_id"], row["name"]) for row in rows]
    drop_own_stores(listed, [shop(r, f"s{r['store_id']}", r[named_by], 0.0005) for r in chain])
    assert {one.id for one in listed if one.dropped} == {row["store_id"] for row in chain}


def test_example_centers_go_when_the_example_chain_does(run, tmp_path):
    mine = copy_of_atlanta(tmp_path / "mine")
    example = read_inputs(find_market(str(mine)))
    ours = "id,lon,lat,size\n" + "".join(
        f"b{n},{-84.6 + n * 0.02:.2f},{33.7 + n % 5 * 0.07:.2f},3\n" for n in range(25)
    )
    shown = run("import", "stores", saved(mine, "ours.csv", ours), "--market", mine)
    assert "example's centers go" in shown
    totals = call("store_performance", market=str(mine))["totals"]
    assert totals["revenue"] == pytest.approx(totals["captured"])
    assert totals["revenue"] > 52 * 640_000
    assert not (mine / "centers.csv").exists()

    def centers(**files):
        changed = example.changed({name.replace("_", "."): v for name, v in files.items()})
        return len(read_raw(changed, "centers").rows)

    sold = b"id,lon,lat,sales\nb1,-84.4,33.8,900000\n"
    as_imported_before = example.files["market.toml"].replace(b'"chain", ', b"")
    assert centers() == 2
    assert centers(stores_csv=sold) == 0
    assert centers(stores_csv=ours.encode(), market_toml=as_imported_before) == 0
    assert centers(stores_csv=b"id,lon,lat,sales,dc\nb1,-84.4,33.8,9,dc-east\n") == 2
    assert centers(stores_csv=sold, centers_csv=b"id,lon,lat\nours,-84.4,33.8\n") == 1
