"""A row with no id keeps the one that it was given."""

import random
import shutil

import polars as pl
import pytest

from candy_engine import InputError
from service import call
from tests.support.files import ROOT, saved
from tests.support.markets import tiny
from warehouse.market.home import find_market
from warehouse.market.inputs import read_inputs
from warehouse.tables.raw import read_raw
from warehouse.tables.row_ids import places_of, with_ids

STORES = ["Oak,-84.35,33.78", "Elm,-84.38,33.76", "Ash,-84.33,33.75"]
WESTMOST = "Fir,-84.40,33.77"


def listed(rows):
    return "\n".join(["name,lon,lat", *rows, ""])


def closed_by(scenario, market):
    stores = call("what_if", market=str(market), scenario=scenario)["stores"]
    open_ = {
        s["name"]
        for s in call("store_performance", market=str(market), scenario=scenario)["stores"]
    }
    return {store["name"] for store in stores} - open_


def frame(*rows):
    schema = {"name": pl.String, "lon": pl.Float64, "lat": pl.Float64, "floor_area": pl.Float64}
    rows = [(*row, None)[:4] for row in rows]
    return pl.DataFrame(rows, schema, orient="row").with_columns(id=pl.lit(None, pl.String))


def ids_after(kind, before, after):
    """For each new row, which of the former rows had its id."""
    first = with_ids(frame(*before), kind, [])
    second = with_ids(frame(*after), kind, places_of(first, kind))["id"].to_list()
    assert len(set(second)) == len(second)
    former = first["id"].to_list()
    return [former.index(id_) if id_ in former else None for id_ in second]


def test_a_scenario_closes_the_same_store_after_other_imports(run, tmp_path):
    town = tiny(tmp_path / "town")
    (town / "stores.csv").unlink()

    def load(rows):
        run("import", "stores", saved(town, "ours.csv", listed(rows)), "--market", town)

    load(STORES)
    call("save_scenario", market=str(town), name="shut", remove=["store-2"])
    load([WESTMOST, *reversed(STORES)])
    assert closed_by("shut", town) == {"Oak"}
    load(["Birch,-84.36,33.74", "Pine,-84.34,33.79"])
    with pytest.raises(InputError, match="no longer fits"):
        closed_by("shut", town)
    load(STORES)
    assert closed_by("shut", town) == {"Oak"}


def test_a_stored_folder_keeps_its_numbers_through_a_hand_edit(tmp_path):
    town = shutil.copytree(ROOT / "tests/markets/format-1-no-ids", tmp_path / "town")
    assert closed_by("Shut Oak", town) == {"Oak"}
    (town / "stores.csv").write_text(listed([WESTMOST, *STORES]))
    assert closed_by("Shut Oak", town) == {"Oak"}
    assert call("market_history", market=str(town))["changes"] == []


def test_marking_a_store_closed_moves_no_id_and_frees_none(tmp_path):
    town = shutil.copytree(ROOT / "tests/markets/format-1-no-ids", tmp_path / "town")
    rows = [
        "name,lon,lat,status",
        f"{STORES[0]},Open",
        f"{STORES[1]},Closed",
        f"{STORES[2]},Closed",
    ]
    for more, ids in (([], {"Oak": "store-2"}), ([f"{WESTMOST},Open"], {"Fir": "store-4"})):
        (town / "stores.csv").write_text("\n".join(rows + more))
        stores = call("describe_market", market=str(town))["stores"]
        assert {store["name"]: store["id"] for store in stores} == {"Oak": "store-2"} | ids


def test_a_stored_folder_has_the_ids_that_its_release_gave():
    inputs = read_inputs(find_market(str(ROOT / "tests/markets/format-1-no-ids")))

    def ids(kind, name="name", id_="id"):
        return dict(read_raw(inputs, kind).rows.select(name, id_).rows())

    assert ids("stores") == {"Elm": "store-1", "Oak": "store-2", "Ash": "store-3"}
    assert ids("candidates") == {"Mall": "site-2", "Plaza": "site-1"}
    assert ids("zones", "place", "geoid") == {"East": "zone-2", "West": "zone-1"}
    assert ids("competitors") == {
        "Kept": "competitor-2",
        "Last": "competitor-3",
        "Dropped": "competitor-4",
    }


@pytest.mark.acceptance
def test_a_site_has_one_id_in_a_file_in_a_longer_file_and_once_imported(run, tmp_path):
    town = tiny(tmp_path / "town")

    def ids(*file):
        sites = run("evaluate", *file, "--market", town, "--json")["sites"]
        return {site["name"]: site["id"] for site in sites}

    rows = ["Mall,-84.34,33.77", "Plaza,-84.37,33.75", "Suite B,-84.37,33.75"]
    first = ids(saved(town, "a.csv", listed(rows)))
    longer = saved(town, "b.csv", listed([WESTMOST, *reversed(rows)]))
    assert first.items() < ids(longer).items()
    run("import", "candidates", longer, "--market", town)
    assert first.items() < ids().items()


OAK, ELM = ("Oak", -84.35, 33.78), ("Elm", -84.38, 33.76)


@pytest.mark.parametrize(
    ("kind", "before", "after", "expected"),
    [
        ("stores", [OAK, ELM], [("OAK", -84.3501, 33.7801), ELM], [0, 1]),
        ("stores", [OAK, ELM], [("Oak Street", *OAK[1:]), ELM], [0, 1]),
        ("stores", [OAK, ELM], [("Oak", -84.9, 33.2), ELM], [0, 1]),
        ("stores", [OAK, ELM], [("Fir", -84.351, 33.78), ELM], [None, 1]),
        ("stores", [OAK, ("Oak", *ELM[1:])], [OAK, ("Oak", -84.3, 33.7)], [0, None]),
        ("stores", [(None, *OAK[1:])], [(None, -84.4, 33.7), (None, -84.3502, 33.78)], [None, 0]),
        ("candidates", [("Site 1", *OAK[1:])], [("Site 1", *ELM[1:])], [None]),
        ("candidates", [("Suite A", *OAK[1:])], [("Suite B", *OAK[1:])], [None]),
        ("candidates", [(*OAK, 900), (*OAK, 2000)], [(*OAK, 2000), (*OAK, 900)], [1, 0]),
        ("candidates", [(*OAK, 900)], [(*OAK, 950)], [0]),
        ("candidates", [OAK, OAK], [OAK, OAK, OAK], [0, 1, None]),
    ],
)
def test_a_row_is_known_again_by_its_name_and_point(kind, before, after, expected):
    assert ids_after(kind, before, after) == expected


@pytest.mark.parametrize("kind", ["stores", "candidates", "competitors"])
def test_ids_survive_any_order_and_any_added_or_removed_rows(kind):
    rng = random.Random(5)
    rows = [
        (rng.choice(["Shop", None]), rng.uniform(-96, -90), rng.uniform(40, 44)) for _ in range(300)
    ]
    for _ in range(5):
        before, after = rng.sample(rows, 200), rng.sample(rows, 200)
        expected = [before.index(row) if row in before else None for row in after]
        assert ids_after(kind, before, after) == expected
