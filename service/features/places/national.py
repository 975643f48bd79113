"""The US towns, counties and ZIP codes that a search finds besides the market's own names."""

from collections.abc import Iterable

from h3 import great_circle_distance

from service.features.places.gazetteer import Entry, Gazetteer
from warehouse.national.places import Place, place_key, places_like, places_named, places_spelt_like

_SAME_PLACE_KM = 30
_MORE_THAN_SHOWN = 5  # as those in the market go first, however small


def named(query: str, names: Gazetteer) -> list[Entry]:
    return _entries(places_named(query), names)


def beginning_with(query: str, limit: int, names: Gazetteer) -> list[Entry]:
    return _entries(places_like(query, _MORE_THAN_SHOWN * limit, names.states), names)


def spelt_like(query: str, limit: int, names: Gazetteer) -> list[Entry]:
    return _entries(places_spelt_like(query, limit), names)


def _entries(places: Iterable[Place], names: Gazetteer) -> list[Entry]:
    """A place that the market lists too is given as the market has it."""
    return [
        _markets_own(place, names)
        or Entry(place.name, place.kind, place.lon, place.lat, source="national")
        for place in places
    ]


def _markets_own(place: Place, names: Gazetteer) -> Entry | None:
    name = place.name.partition(",")[0]
    for own in names.exact(name):
        same = own.kind == place.kind and place_key(own.name.partition(",")[0]) == place_key(name)
        if (
            same
            and great_circle_distance((own.lat, own.lon), (place.lat, place.lon)) < _SAME_PLACE_KM
        ):
            return own
    return None
