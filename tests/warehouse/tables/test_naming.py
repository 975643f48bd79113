import numpy as np
import polars as pl
import pytest

from warehouse.market.home import BUNDLED
from warehouse.national import tables
from warehouse.national.towns import is_countryside
from warehouse.tables.zones.naming import with_names

UNKNOWN = pl.lit(None, pl.String)


def unnamed(zones):
    return zones.with_columns(place=UNKNOWN, county=UNKNOWN, in_area=True)


def tracts_of(*counties):
    return unnamed(tables.tracts().filter(pl.col("geoid").str.head(5).is_in(counties)))


def places_in(zones, county):
    return set(zones.filter(pl.col("geoid").str.starts_with(county))["place"])


def test_towns_agree_with_the_outlines_of_atlantas_places():
    """docs/places.md gives these figures."""
    true = pl.read_parquet(BUNDLED / "atlanta/snapshot/zones.parquet")
    found, place = with_names(unnamed(true))["place"], true["place"]
    in_none = place.str.starts_with("Unincorporated ")
    assert (found == place).filter(~in_none).mean() == pytest.approx(0.82, abs=0.005)
    assert found.str.starts_with("Near ").filter(in_none).mean() == pytest.approx(0.83, abs=0.005)


def test_a_town_keeps_to_its_state_and_the_country_is_near_one():
    zones = with_names(tracts_of("19155", "31055"))
    assert {"Council Bluffs", "Carter Lake", "Near Avoca"} <= places_in(zones, "19155")
    assert "Omaha" in places_in(zones, "31055") - places_in(zones, "19155")
    alone = with_names(tracts_of("19155"))
    assert alone["place"].equals(zones.head(len(alone))["place"])


@pytest.mark.parametrize(
    ("county", "town"), [("06075", "San Francisco"), ("02020", "Anchorage"), ("36005", "New York")]
)
def test_a_county_that_lies_in_one_city_is_all_that_city(county, town):
    assert set(with_names(tracts_of(county))["place"]) == {town}


def test_namesakes_in_two_states_stay_apart_and_a_given_name_stays():
    zones = tracts_of("20209", "29095")
    named = with_names(zones)
    assert "Kansas City, KS" in places_in(named, "20209")
    assert "Kansas City, MO" in places_in(named, "29095")
    given = pl.when(pl.col("geoid").str.starts_with("29")).then(pl.lit("Kansas City"))
    named = with_names(zones.with_columns(place=given))
    assert places_in(named, "29095") == {"Kansas City"}
    assert "Kansas City, KS" in places_in(named, "20209")


def test_block_groups_get_their_county_and_so_does_the_buffer_in_it():
    zones = tracts_of("19153").with_row_index()
    inside = pl.col("index") < 50
    zones = zones.with_columns(
        geoid=pl.when(inside).then(pl.col("geoid") + "1").otherwise("geoid"),
        county=pl.when(~inside).then(pl.lit("Polk, IA")),
        in_area=inside,
    )
    named = with_names(zones)
    assert set(named["county"]) == {"Polk"}
    assert named["place"].mode()[0] == "Des Moines"


@pytest.mark.parametrize(
    ("lon", "lat", "town"),
    [(-83.17, 42.38, "Detroit"), (-83.0, 42.29, None), (-106.44, 31.68, None), (13.4, 52.5, None)],
    ids=["Detroit", "Windsor", "Juarez", "Berlin"],
)
def test_zones_of_your_own_have_towns_only_in_the_us(lon, lat, town):
    east, north = np.random.default_rng(0).uniform(-0.03, 0.03, (2, 30))
    zones = pl.DataFrame({"geoid": map(str, range(30)), "lon": lon + east, "lat": lat + north})
    named = with_names(unnamed(zones))
    assert set(named["place"]) == {town}
    assert set(named["county"]) == {None}


def test_a_name_of_your_own_that_begins_with_near_is_a_place():
    assert is_countryside("Near Avoca, IA")
    assert not is_countryside("Near North Side")
