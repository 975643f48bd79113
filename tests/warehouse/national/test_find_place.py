import re

import pytest

from candy_engine.errors import InputError
from candy_engine.model.travel import haversine_km
from warehouse.national.places import find_place, places_named


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        *((text, "Boise, ID") for text in ("Boise, ID", "Boise ID", " boise  idaho, USA", "Boise")),
        ("Boise City, OK", "Boise City, OK"),
        ("St. Louis", "St. Louis, MO"),
        ("saint louis county, missouri", "St. Louis County, MO"),
        ("Ft Worth TX", "Fort Worth, TX"),
        ("Nashville-Davidson", "Nashville, TN"),
        ("Honolulu", "Honolulu, HI"),
        ("San Buenaventura, CA", "Ventura, CA"),
        ("Paso Robles", "Paso Robles, CA"),
        ("New York City", "New York, NY"),
        ("Brooklyn, NY", "Brooklyn, NY"),
        ("Washington, D.C.", "Washington, DC"),
        ("Louisville, KY", "Louisville, KY"),
        ("Charleston, West Virginia", "Charleston, WV"),
        ("Canon City, CO", "Cañon City, CO"),
        ("Gwinnett", "Gwinnett County, GA"),
        *((text, "ZIP 02134") for text in ("02134", "2134", "02134-1001", "21341001", "2134.0")),
        ("Boise, ID 83702", "ZIP 83702"),
        ("43.6 N, 116.2 W", "43.6, -116.2"),
    ],
)
def test_a_place_is_found_as_people_type_it_and_again_by_its_name(typed, name):
    place = find_place(typed)
    assert place.name == name
    assert find_place(place.name) == place


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("Portland", "could be Portland, OR; Portland, ME;"),
        ("Polk County", "Polk County, FL; Polk County, IA;"),
        ("Bosie, ID", "Did you mean Boise, ID"),
        ("Boise, OR", "Did you mean Boise, ID"),
        ("Iowa", "Iowa is a state"),
        ("30301", "PO box"),
        ("-116.2,43.6", "longitude first. Did you mean 43.6,-116.2?"),
        ("-84.4,33.8", "longitude first. Did you mean 33.8,-84.4?"),
        ("43.6,116.2", "minus sign of a western longitude. Did you mean 43.6,-116.2?"),
        ("48.8,2.3", "not in the United States"),
        ("12 Main St, Boise, ID 83702", "No US town"),
        (" ", "No US town"),
    ],
)
def test_what_names_no_one_place_is_refused_with_the_cause(typed, message):
    with pytest.raises(InputError, match=re.escape(message)):
        find_place(typed)


def test_namesakes_in_one_state_are_told_apart_by_their_county():
    twins = places_named("Kailua, HI")
    assert len(twins) == 2
    assert [find_place(place.name) for place in twins] == twins


@pytest.mark.parametrize(
    ("name", "city_hall"),
    [
        ("San Francisco", (-122.419, 37.779)),
        ("Anchorage", (-149.894, 61.216)),
        ("99701", (-147.72, 64.84)),  # Fairbanks
        ("Portland, ME", (-70.257, 43.659)),
    ],
)
def test_a_place_lies_where_its_people_are(name, city_hall):
    place = find_place(name)
    assert haversine_km(place.lon, place.lat, *city_hall) < 7
