"""Areas by the names that people type, and which tracts a set of zones stands for."""

import numpy as np
import polars as pl
import pytest

from candy_engine.errors import InputError
from warehouse.market.area_settings import AreaSettings
from warehouse.national import tables
from warehouse.national.area import area_counties, counties_around, county_labels
from warehouse.national.counties import resolve_counties
from warehouse.national.coverage import are_census_zones, covered_tracts
from warehouse.national.states import resolve_states

TRACTS = tables.tracts().with_columns(wkt=pl.lit(None, pl.String))
IN_IOWA = TRACTS["geoid"].str.starts_with("19").to_numpy()
IN_OMAHA = TRACTS["geoid"].str.starts_with("31055").to_numpy()


def test_the_bundle_adds_up_to_the_census():
    assert (len(TRACTS), TRACTS["pop"].sum()) == (84_415, 331_449_281)
    assert set(TRACTS["geoid"].str.head(5)) == set(area_counties(AreaSettings(us=True)))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("8031, 08005", ["08005", "08031"]),
        ("Denver, Adams, CO", ["08001", "08031"]),
        ("adams, Washington; denver", ["08031", "53001"]),
        ("Denver, Washington, Colorado", ["08031", "08121"]),
        ("Saint Louis city MO, dona ana New Mexico", ["29510", "35013"]),
        ("Pottawattamie County, Iowa", ["19155"]),
        ("Orleans LA; Juneau, AK; De Kalb, GA", ["02110", "13089", "22071"]),
        ("Adams", r"could be Adams County, CO \(08001\); Adams County, ID"),
        ("St Louis, MO", "could be St. Louis County"),
        ("Denvr CO", "no county 'Denvr' in Colorado. Did you mean Denver County"),
        ("Hartford, CT", "planning regions"),
        ("09003", "planning regions"),
        ("19999", "no county 19999 in Iowa"),
        ("031", "not a county's FIPS code"),
    ],
)
def test_counties_by_code_or_name(typed, expected):
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            resolve_counties(typed)
    else:
        assert resolve_counties(typed) == expected


def test_states_by_name_or_code():
    assert resolve_states("iowa, NE; new york,8") == ["CO", "IA", "NE", "NY"]
    assert resolve_states("IA NE") == ["IA", "NE"]
    with pytest.raises(InputError, match="Iowa"):
        resolve_states("Iowah")


def test_counties_of_one_name_are_told_apart():
    labels = county_labels(["19155", "31055", "20045", "29189", "29510"])
    assert list(labels.values()) == [
        *("Pottawattamie", "Douglas, NE", "Douglas, KS", "St. Louis County", "St. Louis city"),
    ]


def test_the_area_of_a_chain_lies_among_its_stores_and_in_their_states():
    council_bluffs, des_moines, london = (-95.85, 41.26), (-93.61, 41.59), (-0.1, 51.5)
    found = counties_around(np.array([council_bluffs, des_moines, london]))
    assert {"19155", "19029", "19153"} <= set(found)  # Cass County lies between the two
    assert "19163" not in found  # Davenport
    assert {code[:2] for code in found} == {"19"}
    louisville, honolulu, atlanta = (-85.7, 38.2), (-157.85, 21.3), (-84.39, 33.75)
    found = counties_around(np.array([louisville, honolulu, atlanta]))
    assert len([code for code in found if code.startswith("21")]) <= 3
    with pytest.raises(InputError, match="None of the stores is in the United States"):
        counties_around(np.array([london]))


def test_tracts_cover_themselves_and_block_groups_their_tracts():
    iowa = TRACTS.filter(IN_IOWA)
    groups = iowa.with_columns(pl.col("geoid") + "1")
    assert are_census_zones(groups)
    assert (covered_tracts(iowa) == IN_IOWA).all()
    assert (covered_tracts(groups) == IN_IOWA).all()
    assert not are_census_zones(iowa.with_columns(pl.col("lon") + 30))


def test_tracts_of_another_year_are_not_counted_twice():
    """Every second tract goes by a number that the bundle lacks, as after a redrawing."""
    renumbered = pl.col("geoid").str.head(5) + pl.format("8{}", pl.int_range(pl.len()) + 10_000)
    odd = pl.int_range(pl.len()) % 2 == 1
    iowa = TRACTS.filter(IN_IOWA).with_columns(
        geoid=pl.when(odd).then(renumbered).otherwise("geoid"), lon=pl.col("lon") + 0.004
    )
    assert (covered_tracts(iowa) == IN_IOWA).all()


@pytest.mark.parametrize("kind", ["points", "zip codes", "counties"])
def test_other_zones_of_iowa_cover_it_and_leave_omaha_out(kind):
    zones = {
        "points": TRACTS.filter(IN_IOWA).with_columns(geoid="zone " + pl.col("geoid")),
        "zip codes": tables.zctas()
        .rename({"zcta": "geoid"})
        .filter(pl.col("geoid").str.contains("^5[0-2]")),
        "counties": tables.counties().rename({"fips": "geoid"}).filter(state="IA"),
    }[kind]
    covered = covered_tracts(zones.with_columns(wkt=pl.lit(None, pl.String)))
    assert covered[IN_IOWA].mean() > 0.98
    assert covered[IN_OMAHA].mean() < 0.2
