"""Zones: where they lie, their ids, and the Census Bureau's files."""

import pytest
import shapely

from tests.support.importing import FILES, NEW_MARKET, asked, read


def zones(content, **choices):
    return read(content, "zones", NEW_MARKET, **choices)


def points(*pairs):
    return "lon,lat,pop\n" + "".join(f"{pair},900\n" for pair in pairs)


def test_zones_with_swapped_columns_are_refused():
    found = zones(FILES / "zones-swapped.csv")
    assert found.rows.is_empty()
    assert all("swapped" in cause for cause in found.bad.values())


@pytest.mark.parametrize(
    ("point", "cause"),
    [
        ("0,0", "unknown point"),
        ("3.7,40.4", None),
        ("-122.3,47.6", None),
        ("144.8,13.4", None),
        ("73.9,40.7", "other sign on its longitude"),
        ("-73.9,-40.7", "other sign on its latitude"),
        ("40.7,73.9", "swapped"),
    ],
)
def test_a_zone_that_a_slip_put_far_from_the_others_is_refused(point, cause):
    bad = zones(points("-73.99,40.73", "-73.95,40.77", point)).bad
    assert list(bad) == [4] * bool(cause)
    assert not cause or cause in bad[4]


def test_zones_on_both_sides_of_greenwich_are_sound():
    assert zones(points("-0.3,51.5", "-0.29,51.5", "0.3,51.5")).bad == {}
    assert zones(points("-3.7,40.4", "-3.6,40.4", "2.2,41.4")).bad == {}


def test_zones_that_all_share_a_slip_are_a_question():
    unsigned = points("73.99,40.73", "73.95,40.77")
    assert "minus sign" in str(asked(unsigned, "zones", NEW_MARKET))
    assert len(zones(unsigned, crs="EPSG:4326").rows) == 2
    for far in ("157.8,21.3", "149.9,61.2", "66.1,18.4"):
        assert "minus sign" in str(asked(points(far), "zones", NEW_MARKET))
    munich = NEW_MARKET.changed({"zones.csv": points("11.5,48.1", "11.6,48.2").encode()})
    assert "swapped" in str(asked(points("48.1,11.5", "48.2,11.6"), "zones", munich))


def test_a_shape_across_180_degrees_stays_there():
    rows = zones(FILES / "antimeridian.csv").rows
    assert rows["lon"].to_list() == pytest.approx([179.975, 180])
    assert shapely.area(shapely.from_wkt(rows["wkt"].to_list())) == pytest.approx([0.015, 0.01])


@pytest.mark.parametrize(
    ("file", "ids", "people"),
    [
        ("geoid-commas.csv", ["13999000100", "13999000200"], [4100, 3800]),
        ("block-group-lost-zero.csv", ["060730073041", "060730073042"], [900, 1200]),
        ("water-tract.csv", ["13999000100"], [4100]),
        ("gazetteer.txt", ["13999000100", "13999000200"], [4100, 3800]),
        ("tiger-2020-blocks.csv", ["139990001001001", "139990001001002"], [100, 110]),
    ],
)
def test_census_files_keep_their_ids_and_people(file, ids, people):
    found = zones(FILES / file)
    assert (found.rows["geoid"].to_list(), found.rows["pop"].to_list()) == (ids, people)
    assert found.bad == {}


def test_a_tract_is_told_from_a_block_group_by_where_it_lies():
    for point, geoid in ("-75.5,39.1", "10010201001"), ("-86.5,32.5", "010010201001"):
        assert zones(f"GEOID,lon,lat,pop\n10010201001,{point},9").rows["geoid"][0] == geoid


@pytest.mark.parametrize("columns", [{}, {"pop": "B01003_001E", "median_income": "B19013_001E"}])
def test_a_download_from_data_census_gov_is_read(columns):
    county = b'"0500000US13999","Sample County, Georgia","10300","60000","33.76","-84.35"\n'
    found = zones((FILES / "census-download.csv").read_bytes() + county, columns=columns)
    assert found.bad == {}
    assert found.rows["median_income"].to_list() == [65_400, 250_000, None, 2_500]
    assert found.rows["geoid"].to_list() == [f"13999000{n}00" for n in (1, 2, 3, 4)]


def test_the_codes_for_no_estimate_are_unknown_in_any_column():
    found = zones(FILES / "census-missing-codes.csv")
    assert found.rows.select("median_income", "child_share").rows() == [
        (65_400, 0.2),
        (None, None),
        (None, 0.1),
    ]


def test_a_column_of_percentages_is_scaled_whole():
    found = zones("lon,lat,pop,child_share\n-84.3,33.7,9,25\n-84.2,33.7,9,0.8")
    assert found.rows["child_share"].to_list() == [0.25, 0.008]


def test_small_shares_under_a_percent_sign_are_a_question():
    text = "lon,lat,pop,no_vehicle_share (%)\n-84.3,33.7,9,0.5"
    assert "may be 0.5% or 50%" in str(asked(text, "zones"))
    assert zones(f"{text}%").rows["no_vehicle_share"][0] == 0.005
    chosen = {"no_vehicle_share": "no_vehicle_share (%)"}
    assert zones(text, columns=chosen).rows["no_vehicle_share"][0] == 0.5


def test_a_short_prefix_and_the_mark_of_a_revised_count_are_dropped():
    found = zones("GEOID,lon,lat,P1_001N\n14000US06073007304,-117.1,32.7,5000(r41234)")
    assert found.rows.select("geoid", "pop").rows() == [("06073007304", 5000)]


def test_incomes_in_thousands_are_read_if_stated_and_asked_about_if_not():
    text = "lon,lat,pop,income\n-84.3,33.7,900,52"
    assert "median_income=thousands" in asked(text, "zones").options
    assert zones(f"$ in thousands\n{text}").rows.select("pop", "median_income").rows() == [
        (900, 52_000)
    ]
