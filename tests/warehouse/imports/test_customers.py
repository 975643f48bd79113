"""Reading a file of customers, as far as the sums that would be stored."""

import io

import numpy as np
import polars as pl
import pytest

from candy_engine.errors import InputError
from tests.support.importing import ATLANTA, NEW_MARKET, SAVES, asked, read
from tests.support.prerequisites import sample
from warehouse.imports.kinds import KINDS
from warehouse.tables.customers.matching import zip_codes
from warehouse.tables.customers.zip_codes import zip_areas, zip_links
from warehouse.tables.customers.zone_map import OUTSIDE, ZoneMap
from warehouse.tables.raw import read_raw

STORES = b"id,name,lon,lat\n007,Elm St,-71.10,42.36\nB2,Oak,-71.06,42.34\n"
A, B, C, D = "09001010100", "09001010200", "09001010300", "09001010400"


def market(*ids):
    """Four zones on a square of 0.04 degrees, with 100 to 400 households."""
    points = ["-71.10,42.36", "-71.06,42.36", "-71.10,42.32", "-71.06,42.32"]
    rows = [f"{id_},{points[at]},{100 * (at + 1)}\n" for at, id_ in enumerate(ids)]
    zones = "geoid,lon,lat,households\n" + "".join(rows)
    return NEW_MARKET.changed({"zones.csv": zones.encode(), "stores.csv": STORES})


TRACTS = market(A, B, C, D)


def sums(content, inputs=TRACTS, **choices):
    found = read(content, "customers", inputs, **choices)
    written = KINDS["customers"].files(found.batch, None)["customers.csv"]
    found.sums = pl.read_csv(io.BytesIO(written), schema_overrides={"geoid": pl.String})
    found.lines = written.decode().splitlines()
    found.words = " ".join(note["message"] for note in found.report.notes + found.report.warnings)
    return found


def refusal(content, inputs=TRACTS, **choices):
    with pytest.raises(InputError) as caught:
        read(content, "customers", inputs, **choices)
    return str(caught.value)


@pytest.mark.parametrize("save", SAVES)
def test_a_report_with_totals_and_lost_zeros_gives_the_plain_sums(save):
    rows = [
        ["Loyalty by tract"],
        ["Store #", "Census Tract", "Transactions", "Net Sales"],
        [7, int(A), 10, "$1,200.50"],
        ["7.0", f"1400000US{A}", 5, 100],
        ["Store 7", f"{int(B)}.0", 2, 30],
        [7, "Total", 17, 1330.5],
        ["oak", f"{C}1", 1, 9],
        ["b2", f"{C[1:]}2004", 3, 1],
        ["Grand Total", "", 21, 1340.5],
    ]
    found = sums(save(rows))
    assert found.lines == [
        "store_id,geoid,visits,spend",
        f"007,{A},15,1300.5",
        f"007,{B},2,30",
        f"B2,{C},4,10",
    ]
    assert "Placed 100% of the visits" in found.words


def test_rows_of_customers_are_counted_and_refunds_are_not():
    rows = [f"c1,B2,{A},40", f"c2,B2,{A},40", f"c2,B2,{A},(15)", f"c3,B2,{B},-5"]
    found = sums("\n".join(["Customer ID,store,geoid,amount", *rows]))
    assert found.lines[1:] == [f"B2,{A},2,65", f"B2,{B},0,0"]
    assert sums(f"store,geoid\nB2,{A}\nB2,{A}\n").lines == ["store_id,geoid,visits", f"B2,{A},2"]


def test_sums_by_month_are_not_taken_for_customers():
    text = f"store,geoid,month,spend\nB2,{A},Jan,40\nB2,{A},Feb,50\n"
    assert sums(text).lines == ["store_id,geoid,spend", f"B2,{A},90"]


def test_numbers_under_an_unknown_header_are_a_question():
    text = f"store,geoid,Footfall\nB2,{A},40\nB2,{B},5\n"
    assert '--column "visits=Footfall"' in str(asked(text, "customers", TRACTS))
    assert sums(text, columns={"visits": "Footfall"}).sums["visits"].to_list() == [40, 5]
    assert sums(text, columns={"visits": ""}).sums["visits"].to_list() == [1, 1]


def test_rounded_geoids_are_a_question():
    question = asked("store,geoid,visits\nB2,9.00101E+09,4\n", "customers", TRACTS)
    assert "as text" in str(question)


def test_zip_codes_as_they_are_saved():
    boston = ["02134", "2134", "2134.0", "02134-1234", "021341234", "21341234", "MA 02134", "2,134"]
    assert zip_codes(pl.Series(boston)).to_list() == ["02134"] * len(boston)
    assert zip_codes(pl.Series(["K1A 0B1", "N/A", "0", "1234567890"])).null_count() == 4


def test_what_cannot_be_placed_is_counted_by_its_cause():
    rows = ["s1,30030,80", "s1,30301,5", "s1,10001,4", "s1,,3", "s1,n/a,2", "s99,30030,6"]
    found = sums("\n".join(["store_id,zip,visits", *rows]), ATLANTA)
    assert found.sums["visits"].sum() == pytest.approx(80)
    assert not found.bad
    for words in (
        "Placed 80% of the visits: 1 of 6 rows",
        "1 row with a ZIP code with no area, such as a PO box's (5% of the visits; line 3)",
        "1 row with a home outside the market (4% of the visits; line 4)",
        "2 rows with no place that can be read (5% of the visits; lines 5, 6)",
        "1 row with a store that the market lacks (6% of the visits; line 7)",
    ):
        assert words in found.words


def test_a_zip_code_is_shared_among_the_zones_around_it_by_households():
    found = sums("store_id,zip,spend\ns1,30030,1000\n", ATLANTA).sums
    zones = found.join(read_raw(ATLANTA, "zones").rows, on="geoid")
    assert len(zones) > 3
    assert "Decatur" in zones["place"].mode()[0]
    expected = 1000 * zones["households"] / zones["households"].sum()
    assert zones["spend"].to_list() == pytest.approx(expected.to_list())


def test_zones_that_are_zip_codes_take_them_as_they_are():
    found = sums("store,zip,visits\nB2,2139-4307,4\n", market("02139", "02114", "02130", "02125"))
    assert found.lines == ["store_id,geoid,visits", "B2,02139,4"]


def test_a_point_outside_is_left_out_whatever_its_zip_code():
    rows = ["B2,-71.099,42.361,", "B2,-71.07,42.33,", "B2,-71.0601,42.32,", "B2,-70.95,42.32,02139"]
    found = sums("\n".join(["store,Home Longitude,Home Latitude,zip", *rows]))
    assert found.lines[1:] == [f"B2,{A},1", f"B2,{D},2"]
    assert "1 row with a home outside the market" in found.words


def test_outlines_decide_where_zones_have_them():
    zones = read_raw(ATLANTA, "zones").rows.with_columns(pl.col("lon") + 0.05)
    homes = read_raw(ATLANTA, "zones").rows.sort("geoid").select("lon", "lat").to_numpy()
    assert (ZoneMap(zones).locate(homes) == np.arange(len(homes))).mean() > 0.97
    assert ZoneMap(zones).locate(np.array([[-85.3, 33.7]])) == [OUTSIDE]


def test_the_stores_own_point_is_not_a_home():
    rows = [f"B2,-71.06,42.34,{geoid}" for geoid in (A, A, A, B, B, "")]
    assert sums("\n".join(["store,lon,lat,geoid", *rows])).lines[1:] == [f"B2,{A},3", f"B2,{B},2"]
    assert "looks like the store's" in refusal("store,zip\n" + "B2,02139\n" * 9)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("store,lon,lat\nB2,42.36,-71.1\n", "with longitude and latitude swapped"),
        ("store,lon,lat\nB2,330000,4690000\n", "--crs"),
        (f"store,geoid,visits\nB2,{A},1\nB2,19153000100,9\n", "Only 10% of its visits"),
        (f"store,geoid,visits\nB2,{A},1\n" + f"C9,{B},1\n" * 5, "They name 'C9'"),
        (f"store,geoid,visits\nB2,{A},0\n", "no visits and no spend"),
    ],
)
def test_a_file_that_mostly_cannot_be_placed_is_refused_with_the_cause(text, cause):
    assert cause in refusal(text)


def test_a_file_past_the_limit_is_refused_before_it_is_read():
    assert "the limit is 2,000,000" in refusal("store,zip\n" + '1,"2\n' * 2_000_100)


def test_a_whole_chains_export_gives_this_markets_part():
    found = sums("store_id,zip,visits\ns1,30030,10\nny1,10001,500\nla1,90012,400\n", ATLANTA)
    assert found.sums["visits"].sum() == pytest.approx(10)
    assert "Placed 1.1%" in found.said["customers_left_out"]


def test_iowas_zip_codes_hold_its_tracts_and_its_neighbours_do_not():
    tracts = pl.read_csv(sample("CenPop2020_Mean_TR19.txt"), infer_schema=False).select(
        geoid=pl.concat_str("STATEFP", "COUNTYFP", "TRACTCE"),
        lon=pl.col("LONGITUDE").cast(float),
        lat=pl.col("LATITUDE").cast(float),
        pop=pl.col("POPULATION").cast(float),
    )
    inputs = NEW_MARKET.changed({"zones.csv": tracts.write_csv().encode()})
    links = zip_links(ZoneMap(read_raw(inputs, "zones").rows))
    assert links["geoid"].n_unique() == len(tracts)
    taken, in_iowa = pl.col("zcta").is_in(links["zip"].to_list()), pl.col("zcta").str.head(2)
    wrong = zip_areas().filter(taken != in_iowa.is_in(["50", "51", "52"]))
    assert wrong["pop"].sum() < 0.02 * tracts["pop"].sum()
    assert not links["zip"].str.starts_with("681").any()  # Omaha, across the river
