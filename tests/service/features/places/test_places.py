import h3
import pytest

from candy_engine.errors import InputError
from service.core.operation import Context
from service.core.registry import OPERATIONS
from tests.support.prerequisites import sample
from tests.support.servers import census_reply, stand_in


@pytest.fixture(autouse=True)
def census(monkeypatch):
    with stand_in(census_reply()) as service:
        monkeypatch.setenv("CANDY_CENSUS_GEOCODER_URL", service.url)
        yield service


@pytest.fixture
def nominatim(monkeypatch):
    with stand_in(b"[]") as service:
        monkeypatch.setenv("CANDY_NOMINATIM_URL", service.url)
        yield service


def find(query, operation="geocode", **more):
    return OPERATIONS[operation]({"query": query} | more, Context())


def codes(result):
    return {note.code for note in result.caveats} - {"example_chain"}


@pytest.mark.parametrize("operation", ["geocode", "search_place"])
@pytest.mark.parametrize(
    ("query", "name", "county"),
    [
        ("Decatur", "Decatur", "13089"),
        (" décatur,  GA ", "Decatur", "13089"),
        ("Decatur, DeKalb County, Georgia", "Decatur", "13089"),
        ("Gwinnett", "Gwinnett County", "13135"),
        ("13067", "Cobb County", "13067"),
        ("13089022501", "13089022501 (Decatur)", "13089"),
        ("Midtown", "Midtown", "13121"),
        ("33.78, -84.39", "33.78, -84.39", "13121"),
        ("-84.39 33.78", "33.78, -84.39", "13121"),
    ],
)
def test_the_markets_names_resolve_offline(census, operation, query, name, county):
    best = find(query, operation).matches[0]
    assert (best.name, best.geoid[:5], best.source) == (name, county, "market")
    assert h3.get_resolution(best.h3) == 7
    assert h3.great_circle_distance(h3.cell_to_latlng(best.h3), (best.lat, best.lon)) < 1.6
    assert census.asked == []


@pytest.mark.parametrize("query", ["sandy sp", "spri", "Sandy Sprnigs"])
def test_only_search_place_accepts_partial_and_misspelt_names(query):
    assert find(query, "search_place").matches[0].name == "Sandy Springs"
    exact = find(query)
    assert exact.matches == []
    assert "Sandy Springs" in exact.caveats[-1].message


@pytest.mark.parametrize("query", ["12 Decatur St & more", "12 Mill St, Decatur, GA 30030"])
def test_an_address_goes_to_the_geocoder_as_typed(census, query):
    assert codes(find(query, "search_place")) == {"no_match", "geocoder_not_asked"}
    assert census.asked == []
    assert codes(find(query, "search_place", geocode=True)) == {"no_match"}
    assert [asked["address"] for _, asked, _ in census.asked] == [query]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("Decatur, IL", "Decatur, IL"),
        ("decatur illinois", "Decatur, IL"),
        ("83702", "ZIP 83702"),
        ("Ada County", "Ada County, ID"),
        ("Albuquer", "Albuquerque, NM"),
        ("Albuqerque, NM", "Albuquerque, NM"),
    ],
)
def test_any_us_place_is_found_offline_and_marked_as_outside(census, query, name):
    found = find(query, "search_place", offline=True)
    best = found.matches[0]
    assert (best.name, best.source, best.geoid, best.in_area) == (name, "national", None, False)
    assert codes(found) == {"outside_market"}
    assert census.asked == []


def test_the_markets_own_place_comes_first_and_once():
    names = [match.name for match in find("Decatur", "search_place", limit=20).matches]
    assert names[0] == "Decatur"
    assert "Decatur, IL" in names
    assert "Decatur, GA" not in names
    code = find("30030").matches[0]
    assert (code.kind, code.geoid[:5], code.in_area) == ("zip", "13089", True)


def test_an_offline_search_contacts_no_geocoder(census, nominatim):
    assert codes(find("12 Mill St", offline=True)) == {"no_match"}
    assert census.asked + nominatim.asked == []


def test_an_address_gets_its_zone_and_is_remembered(census):
    zone = find("13089022501").matches[0]
    census.body = census_reply(("FAR", -90.0, 40.0), ("12 MILL ST", zone.lon, zone.lat))
    found = find("12 Mill St")
    assert [(m.name, m.geoid) for m in found.matches] == [("12 MILL ST", zone.geoid), ("FAR", None)]
    assert codes(found) == {"outside_market"}
    assert find("12 Mill St") == found
    assert len(census.asked) == 1


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (503, b""),
        (302, b""),
        (200, b"<html>Blocked</html>"),
        (200, b"[]"),
        (200, b" " * 2**21),
        (200, census_reply(("X", 500, 1))),
    ],
    ids=range(6),
)
def test_a_failure_is_not_taken_for_no_match_or_remembered(census, status, body):
    census.status, census.body = status, body
    assert codes(find("12 Mill St")) == {"geocoder_unavailable"}
    census.status, census.body = 200, census_reply(("12 MILL ST", -84.39, 33.76))
    assert find("12 Mill St").matches[0].source == "census"


def test_a_genuine_census_reply_is_read(census):
    census.body = sample("census_geocoder_locations.json").read_bytes()
    (match,) = find("1600 Pennsylvania Avenue NW").matches
    assert (match.lon, match.lat, match.geoid) == (-77.03535, 38.898754, None)


def test_nominatim_is_asked_last_by_name_and_once_a_second(census, nominatim):
    nominatim.body = sample("nominatim_search_postcode.json").read_bytes()
    found = find("SW1A 1AA")
    assert found.matches[0].lat == pytest.approx(34.095, abs=1e-3)
    assert "OpenStreetMap" in found.sources[-1].message
    find("SW1A 2AA")
    (first, asked, headers), (second, _, _) = nominatim.asked
    assert census.asked[0][0] < first
    assert second - first > 0.5
    assert headers["User-Agent"].startswith("candy-engine/")
    west, north, east, south = map(float, asked["viewbox"].split(","))
    assert west < -84.4 < east
    assert south < 33.8 < north


def test_without_outlines_a_point_takes_the_nearest_zone(built_bakery):
    market = str(built_bakery)
    assert find("41.526, -93.668", market=market).matches[0].geoid == "z05"
    assert find("old town", market=market).matches[0].geoid == "z00"
    assert find("Z07", market=market).matches[0].kind == "zone"
    assert find("45.0, -93.668", market=market).matches[0].geoid is None


@pytest.mark.parametrize("query", ["", "  ", "x" * 201, "95.0, 200.0"])
def test_a_query_that_means_nothing_is_refused(query):
    with pytest.raises(InputError, match="query"):
        find(query)
