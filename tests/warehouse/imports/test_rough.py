"""Rows that have only a ZIP code or a town."""

import pytest

from candy_engine.model.travel import haversine_km
from service import call
from tests.support.files import saved
from tests.support.importing import NEW_MARKET, SAVES, asked, batch_geocoder, read_tiny
from tests.support.markets import tiny

DECATUR = (-84.296, 33.775)
LIST = "Name,City,State,Zip,Parking\nElm,Decatur,GA,30030,9\nOak,Avondale Estates,Georgia,,4\n"


def rough(content, kind="stores", **choices):
    return read_tiny(content, kind, rough=True, **choices)


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("kind", ["stores", "candidates", "competitors", "centers"])
def test_a_row_is_placed_by_its_zip_code_or_else_its_town(kind, save):
    rows = [["Id", "City", "State", "Zip"], ["Elm", "Decatur", "GA", 30030]]
    rows += [["Oak", "DECATUR", "georgia", None], ["Ash", None, None, 2134]]
    read = rough(save(rows), kind)
    assert read.rows["rough_location"].to_list() == ["ZIP 30030", "Decatur, GA", "ZIP 02134"]
    assert all(haversine_km(*at, *DECATUR) < 2 for at in read.rows[:2].select("lon", "lat").rows())
    assert "2 rows at the middle of their ZIP code" in read.said["rough_locations"]


def test_without_the_request_the_error_names_the_flag():
    assert "--rough" in asked(LIST).cause
    assert "--rough" not in asked("Name,Colour\nElm,red\n").cause
    mixed = "name,lon,lat,zip\nElm,-84.3,33.8,30030\nOak,,,30030\nAsh,,,\n"
    bad = read_tiny(mixed).bad
    assert ("--rough" in bad[3], "--rough" in bad[4]) == (True, False)
    assert rough(mixed).rows["rough_location"].to_list() == [None, "ZIP 30030"]


@pytest.mark.parametrize("text", ["zip\n30030\n30307\n", "name,zip\nOurs,30030\nOurs,30307\n"])
def test_rows_that_differ_only_in_their_zip_code_are_not_taken_for_one(text):
    assert len(rough(text).rows) == 2


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("Decatur,GA,50010", "ZIP 50010 is not in Decatur, GA"),
        (",GA,50010", "ZIP 50010 is not in Georgia"),
        ("Decatr,GA,", "Did you mean Decatur, GA"),
        ("Springfield,,", "could be Springfield, MO"),
        ("Gwinnett,GA,", "is a county"),
        ("London,ON,", "'ON' is no US state"),
        (",,30301", "PO box"),
    ],
)
def test_a_row_that_could_be_misplaced_is_refused(cells, cause):
    assert cause in rough(f"name,city,state,zip\nElm,{cells}\n").bad[2]


def test_a_town_with_no_state_is_the_markets_or_in_the_other_rows_state():
    names = ["Decatur", "Alpharetta", "Lawrenceville GA", "Savannah"]
    placed = rough("\n".join(["city", *names])).rows["rough_location"].to_list()
    assert placed == [f"{name.removesuffix(' GA')}, GA" for name in names]


def test_a_postal_code_abroad_is_no_zip_code():
    berlin = NEW_MARKET.changed({"zones.csv": b"lon,lat,pop\n13.4,52.5,9\n13.3,52.4,9\n"})
    assert "Only in the US" in rough("name,zip\nMitte,10001\n", inputs=berlin).bad[2]


def test_an_address_is_placed_roughly_only_where_the_geocoder_fails(monkeypatch):
    text = 'name,address\nA,"2 Oak St, Atlanta, GA"\nB,9 Lost Way Decatur GA 30030\n'
    text += 'C,"9 Lost Way, Decatur, Georgia"\nD,30030 Decatur\nE,PO Box 30030\n'
    with batch_geocoder({"2 Oak St": ("Exact", -84.35, 33.76)}) as census:
        monkeypatch.setenv("CANDY_CENSUS_GEOCODER_URL", census.url)
        assert "--rough" in read_tiny(text).bad[3]
        read = rough(text)
        assert read.rows["rough_location"].to_list() == [None, "ZIP 30030", "Decatur, GA"]
        assert list(read.bad) == [5, 6]
        census.asked.clear()
        assert rough(text, geocode=False).rows["rough_location"][0] == "Atlanta, GA"
        assert census.asked == []


def test_the_mark_is_stored_and_results_name_the_rows_that_they_use(run, tmp_path):
    market = tiny(tmp_path / "town")
    file = saved(market, "list.csv", LIST)

    def said(result):
        return " ".join(c["message"] for c in result["caveats"] if c["code"].startswith("rough"))

    evaluated = run("evaluate", file, "--rough", "--market", market, "--json")
    assert "Elm (ZIP 30030)" in said(evaluated)
    sites = call("read_sites", market=str(market), text=LIST, rough=True)["sites"]
    plan = call("find_sites", market=str(market), candidates=sites, max_picks=1)
    assert said(plan).count("(") == 1
    assert said(call("what_if", market=str(market), add=plan["add"])) == said(plan)

    run("import", "stores", file, "--rough", "--market", market)
    assert "ZIP 30030" in (market / "stores.csv").read_text()
    query = "SELECT id, rough_location, map_keys(attributes) FROM stores ORDER BY name"
    (elm, *marks), _ = call("run_sql", market=str(market), query=query)["rows"]
    assert marks == ["ZIP 30030", ["parking"]]
    closed = said(call("what_if", market=str(market), remove=[elm]))
    assert ("Oak (Avondale Estates, GA)" in closed, "Elm" in closed) == (True, False)
