"""How headers and cells are understood, and which rows are refused."""

from datetime import date

import h3
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from candy_engine import InputError
from tests.support.importing import ATLANTA, FILES, batch_geocoder, read
from tests.support.prerequisites import sample
from warehouse.imports.storing import table_file
from warehouse.sources import batch_geocoder as census
from warehouse.tables.raw import read_raw


def one(header, cell, kind="stores", **choices):
    return read(f"lon\tlat\t{header}\n-84.3\t33.7\t{cell}\n", kind, **choices)


@pytest.mark.parametrize(
    ("header", "cell", "column", "value"),
    [
        ("Store #", "12", "id", "12"),
        ("Annual Sales", "$1,200", "sales", 1200),
        ("FY24 Revenue (USD)", "1.2M", "sales", 1.2e6),
        ("Sales ($000)", "1,250", "sales", 1.25e6),
        ("sales_k", "1.250", "sales", 1250),
        ("Sales ($M)", "1.2M", "sales", 1.2e6),
        ("Weekly Sales", "1000", "sales", 52_000),
        ("Monthly Rent", "$7,000", "rent", 84_000),
        ("Sq Ft", "2,400", "floor_area", 2400),
        ("Size", "2,400 SF", "floor_area", 2400),
        ("Size (sq ft)", "2400", "floor_area", 2400),
        ("Area (m²)", "100", "floor_area", pytest.approx(1076.391)),
        ("Area", "North", "floor_area", None),
        ("Size", "1.2", "size", 1.2),
        ("Rent/SF\tSF", "$28.50\t2,000", "rent", 57_000),
        ("Open Date", "7/25/62", "opened", date(1962, 7, 25)),
        ("Format", "SPECIALTY", "type", "specialty"),
        ("Type", "N/A", "type", None),
        ("type\tSegments", "specialty\tLatin American / eastasia", "segments", "latam+eastasia"),
        ("DC", "Norcross", "dc", "dc-east"),
    ],
)
def test_common_headers_and_their_units_are_understood(header, cell, column, value):
    assert one(header, cell).rows[column].to_list() == [value]


@pytest.mark.parametrize(
    "text",
    [
        "Latitude (deg),Longitude (deg)\n33.75 N,84.5 W",
        "lat;lng\n33°45'N;84°30'00\"W",
        'Name,Coordinates\nA,"33.75, -84.5"',
        "X,Y,Longitude,Latitude\n741000,3740000,-84.5,33.75",
        "name,WKT\nA,POINT (-84.5 33.75)",
        "lon,lng,lat\n-84.5,-84.5,33.75",
        "Address\nStores\n\nlon,lat,name\n-84.5,33.75,A\n\nPrepared for the board",
    ],
)
def test_a_point_may_be_written_in_many_ways(text):
    found = read(text)
    assert (found.rows.select("lon", "lat").rows(), found.bad) == ([(-84.5, 33.75)], {})


def test_an_ambiguous_header_is_settled_by_the_user():
    years = "Sales 2023\tSales 2024", "5\t6"
    with pytest.raises(InputError, match=r'could each be sales\. Choose with --column "sales=Sal'):
        one(*years)
    assert one(*years, columns={"sales": "sales 2024"}).rows["sales"][0] == 6
    assert one(*years, columns={"sales": ""}).rows["sales"][0] is None
    assert read("E,N\n-84.3,33.7", columns={"lng": "E", "lat": "N"}).rows["lon"][0] == -84.3
    with pytest.raises(InputError, match="no column 'Takings'"):
        one(*years, columns={"sales": "Takings"})
    with pytest.raises(InputError, match="Did you mean 'sales'"):
        one(*years, columns={"sale": "Sales 2024"})
    with pytest.raises(InputError, match=r"likeliest has 'E', 'N'\. Name them with --column"):
        read("E,N\n-84.3,33.7")


def test_a_mark_that_could_be_thousands_or_decimals_is_never_guessed():
    with pytest.raises(InputError, match=r"line 2: sales is '850\.000'.*--decimal"):
        one("sales", "850.000")
    assert one("sales", "850.000", decimal_comma=True).rows["sales"][0] == 850_000
    assert one("sales", "850.000", decimal_comma=False).rows["sales"][0] == 850
    with pytest.raises(InputError, match="--decimal"):
        read("lon;lat;sales\n-84,3;33,7;$1,200")


def test_dates_that_could_be_read_either_way_are_a_question():
    with pytest.raises(InputError, match=r"line 2: opened is '3/4/2021'.*--dates day-first"):
        one("opened", "3/4/2021")
    assert one("opened", "3/4/2021", day_first=False).rows["opened"][0] == date(2021, 3, 4)
    assert one("opened", "3/4/2021", day_first=True).rows["opened"][0] == date(2021, 4, 3)
    assert one("opened\tLease end", "3/4/2021\t30/6/2031").rows["opened"][0] == date(2021, 4, 3)


def test_every_bad_row_is_named_by_its_line_with_its_cause():
    rows = {
        "a,general,-84.3,33.7,,,,": None,
        "b,general,-84.2,33.7,lots,,,": "sales should be a number, not 'lots'",
        "a,general,-84.1,33.7,,,,": "the id 'a' is used twice",
        "c,kiosk,-84.3,33.8,,,,": "unknown store type 'kiosk'",
        "d,general,33.9,-84.3,,,,": "longitude and latitude swapped",
        "e,general,,,,,,": "no location",
        "f,general,-84.3,,,,,": "lon and lat are both needed",
        "g,general,-84.3,33.6,(5),,,": "sales is -5.0; it cannot be negative",
        "h,general,-84.3,33.5,1,200,000,,,5": "10 cells",
        "i,general,-84.4,33.7,,soon,,": "opened should be a date",
        "j,general,-84.5,33.7,,,latam,": "a general store carries no segments",
        "k,general,-84.6,33.7,,,,-5": "the floor area is -5",
        "l,general,-84.7,33.7,1e300,,,": "above the limit",
        "m,general,84.3,33.7,,,,": "the other sign on its longitude",
        "n,general,0,0,,,,": "no location",
        "#13 Elm,,,,,,,": "no location",
        "1.3E+10,general,-84.6,33.8,,,,": "a spreadsheet has rounded the id",
    }
    found = read("\n".join(["Our stores", "id,type,lon,lat,sales,opened,segments,sqft", *rows]))
    causes = {line: cause for line, cause in enumerate(rows.values(), 3) if cause}
    assert found.bad.keys() == causes.keys()
    assert [cause for line, cause in causes.items() if cause not in found.bad[line]] == []
    assert found.rows["id"].to_list() == ["a"]


def test_doubtful_rows_are_kept_with_a_warning():
    found = read("lon,lat,Type\n-84.3,33.7,Endcap\n-84.3,33.7,Inline\n-90,35,")
    assert len(found.rows) == 3
    assert "lines 2 = 3" in found.said["shared_coordinates"]
    assert "1 of 3 rows (line 4)" in found.said["outside_market"]
    assert "'Endcap', 'Inline'" in found.said["column_set_aside"]
    assert "unknown store type" in one("type", "genral").bad[2]


def test_a_floor_area_among_relative_sizes_is_refused():
    assert list(read("x,y,size\n-84.1,33.7,1\n-84.2,33.7,2\n-84.3,33.7,2400").bad) == [4]


def test_a_floor_area_of_0_is_unknown():
    found = read(FILES / "zero-floor-area.csv", "competitors")
    assert found.rows["floor_area"].to_list() == [1500, None, None]


def test_a_region_is_the_state_only_if_it_holds_states():
    found = read(FILES / "state-as-region.csv", "candidates")
    assert found.rows["address"].to_list() == ["3 Elm St, Atlanta, GA 30303"]
    assert one("address\tregion", "3 Elm St\tNorth").rows["address"].to_list() == ["3 Elm St"]


def test_a_short_row_is_refused_if_its_last_cell_may_have_slid():
    head = "lon,lat,name,sales,rent\n-84.3,33.7,A,900000,50000\n-84.2,33.7,B,800000,60000\n"
    assert "may have slid" in read(head + "-84.1,33.7,C,55000").bad[4]
    assert read(head + "-84.1,33.7,C").bad == {}


def test_a_column_that_is_mostly_unreadable_is_a_question_and_not_rows_to_skip():
    with pytest.raises(InputError, match=r"Most of 'sales' cannot be read.*--column sales="):
        read("lon,lat,sales\n-84.3,33.7,1-2M\n-84.2,33.7,2-3M\n-84.1,33.7,")


def test_the_import_says_what_floor_areas_are_divided_by():
    areas = "lon,lat,sqft\n-84.3,33.7,1000\n-84.2,33.7,2000\n-84.1,33.7,6000\n"
    ours = read(areas)
    assert "over 2,000, the median of our stores" in ours.said["reference_size"]
    assert "no_reference_size" in one("sqft", 500, "competitors").said
    inputs = ATLANTA.changed(table_file(ours.batch))
    theirs = one("sqft", 500, "competitors", inputs=inputs)
    assert "over 2,000" in theirs.said["reference_size"]
    assert read_raw(inputs.changed(table_file(theirs.batch)), "competitors").rows["size"][0] == 0.25


def test_a_lone_capacity_is_the_main_categorys_and_none_brings_a_warning():
    found = one("id\tWeekly Capacity", "west\t$320k", "centers")
    assert found.rows["capacity:traditional"].to_list() == [320_000]
    assert "no_capacity" not in found.said
    assert "no_capacity" in one("id", "west", "centers").said


def test_a_zip_code_is_a_zones_id_only_if_no_two_share_it():
    text = "ZIP,lon,lat,pop\n3301,-71.5,43.2,9\n{},-71.6,43.2,9"
    assert read(text.format(3303), "zones").rows["geoid"].to_list() == ["03301", "03303"]
    assert read(text.format(3301), "zones").rows["geoid"].to_list() == [None, None]


def test_a_census_code_for_no_estimate_is_unknown():
    found = one("pop\tincome", "9\t-666666666", "zones")
    assert found.rows["median_income"].to_list() == [None]
    assert "line 2" in found.said["census_codes"]


def test_lost_leading_zeros_come_back():
    zones = read("GEOID,lon,lat,pop\n1001020100,-86.5,32.5,9\n13121001100,-84.4,33.8,9", "zones")
    assert zones.rows["geoid"].to_list() == ["01001020100", "13121001100"]
    inputs = ATLANTA.changed({"stores.csv": b"id,lon,lat\n007,-84.3,33.7\n"})
    assert one("id", 7, inputs=inputs).rows["id"][0] == "007"
    assert one("address\tzip", "1 Elm St\t3301").rows["address"][0] == "1 Elm St, 03301"


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.text(st.sampled_from("=+-@'\",;#\t\n Total1é"), max_size=8), st.floats(0, 1e12))
def test_the_stored_file_reads_back_as_it_was_imported_and_holds_no_formula(name, sales):
    rows = pl.DataFrame({"name": ["A", name], "lon": -84.3, "lat": [33.7, 33.8], "sales": sales})
    found = read(rows.write_csv(), decimal_comma=False, units={"sales": "ones"})
    files = table_file(found.batch)
    stored = read_raw(ATLANTA.changed(files), "stores").rows
    assert len(stored) == 2
    assert stored.select(rows.columns).equals(found.rows.select(rows.columns))
    assert not pl.read_csv(files["stores.csv"])["name"].str.contains("^[=+@-]").any()


STREETS = {
    "1 Elm St": ("Exact", -84.3, 33.7),
    "2 Oak": ("Non_Exact", -84.2, 33.8),
    "3 Ash": ["Tie"],
}
ADDRESSES = """Address,City,State,Zip,Lon,Lat
1 Elm St,Atlanta,GA,30303,,
"2 Oak, Decatur, GA 30030",,,,,
3 Ash,Atlanta,GA,,,
4 Fir,Atlanta,GA,,,
5 Yew,Atlanta,GA,,-84.1,33.9
1 Elm St,Atlanta,GA,30303,,
"""


@pytest.fixture
def geocoder(monkeypatch):
    with batch_geocoder(STREETS) as service:
        monkeypatch.setenv("CANDY_CENSUS_GEOCODER_URL", service.url)
        yield service


def test_rows_without_coordinates_are_geocoded_with_their_match_quality(geocoder, monkeypatch):
    monkeypatch.setattr(census, "BATCH", 3)
    found = read(ADDRESSES)
    assert geocoder.paths == ["/locations/addressbatch"] * 2
    assert [row[1] for row in geocoder.asked] == ["1 Elm St", "2 Oak", "3 Ash", "4 Fir"]
    assert geocoder.asked[1][2:] == ["Decatur", "GA", "30030"]
    assert found.rows["lon"].to_list() == [-84.3, -84.2, -84.1, -84.3]
    qualities = {row["line"]: row["quality"] for row in found.report.geocoded}
    assert qualities == {2: "exact", 3: "inexact", 4: "tie", 5: "no match", 7: "exact"}
    assert "several matches" in found.bad[4]
    assert "no match for '4 Fir, Atlanta, GA'" in found.bad[5]
    assert "line 3" in found.said["inexact_addresses"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"status": 502}, "status 502"),
        ({"body": "<html>Busy</html>"}, "not a list of matches"),
        ({"body": '"1","x","No_Match"'}, "did not answer every address"),
    ],
)
def test_a_geocoder_that_fails_is_not_taken_for_one_that_found_nothing(geocoder, fault, cause):
    vars(geocoder).update(fault)
    found = read(ADDRESSES)
    assert found.rows["line"].to_list() == [6]
    assert all(cause in said for said in found.bad.values())


def test_a_plain_list_of_addresses_needs_no_quotes(geocoder):
    assert read("Address\n1 Elm St, Atlanta, GA 30303\n").rows["lat"].to_list() == [33.7]


def test_a_genuine_batch_reply_is_read():
    matches = census.read_reply(sample("census_geocoder_batch.csv").read_text("utf-8"))
    assert [matches[number].quality for number in (1, 2, 3)] == ["no match", "no match", "exact"]
    assert matches[3][2:] == (-73.98658, 40.738323)


def test_embeddings_are_number_columns_or_one_list_and_bad_ones_are_named():
    a, b, c, d = h3.grid_disk(h3.latlng_to_cell(33.75, -84.39, 7), 1)[:4]
    wide = read(
        f"h3,name,OBJECTID,e0,e1\n{a},A,33.7,0.5,-1\n{int(b, 16)},B,33.7,1e-3,2", "embeddings"
    )
    listed = read(f'H3 Index,vector\n{a},"[0.5, -1]"\n{b.upper()},[1e-3 2]', "embeddings")
    for found in (wide, listed):
        assert found.rows.select("cell", "vector").rows() == [(a, [0.5, -1]), (b, [0.001, 2])]

    rows = [f"{a},[1 2]", f"{a},[1 2]", "zz,[1 2]", f"{b},[1]", f"{c},[1 nan]"]
    bad = read("\n".join(["h3,v", *rows, f"{h3.cell_to_parent(d)},[1 2]"]), "embeddings").bad
    causes = ["twice", "no H3 cell", "most have 2", "not a number", "not of resolution 7"]
    assert [cause in bad[line] for line, cause in enumerate(causes, 3)] == [True] * 5
    with pytest.raises(InputError, match="None of its cells lies in the market"):
        read(f"h3,e0\n{h3.latlng_to_cell(0, 0, 7)},1", "embeddings")
