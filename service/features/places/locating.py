"""The one point that a place's name or an address stands for."""

import re

from h3 import great_circle_distance

from candy_engine.errors import InputError
from candy_engine.model.zones import Zones
from candy_engine.wording import by_reader
from service.core.results import Note
from service.features.places import national
from service.features.places.gazetteer import Entry, gazetteer
from warehouse.build.published import Build
from warehouse.market.consent import may_geocode
from warehouse.market.settings import Settings
from warehouse.national.places import UnknownPlace, find_place, read_point
from warehouse.readers.input_table import NeedsChoice
from warehouse.sources.geocoders import Unavailable, geocoders

_WORLD = (-180.0, -90.0, 180.0, 90.0)
_MARGIN_DEGREES = 0.1
_SAME_ADDRESS_KM = 0.3
_INSTEAD = "Its ZIP code, its town or LAT,LON needs no geocoder."


def locate_in_us(text: str) -> Entry:
    place = find_place(text)
    return Entry(place.name, place.kind, place.lon, place.lat, source="national")


def locate(text: str, build: Build) -> Entry:
    """Offline: a name in the market, else the one US place of that name in it, else any."""
    names, text = gazetteer(build), " ".join(text.split())
    point = read_point(text)
    if point and names.states and not any(build.zones.covers(*at) for at in (point, point[::-1])):
        return locate_in_us(text)  # which catches a swapped pair and a lost minus sign
    # Five digits are a ZIP code here, though they may be a county's code too.
    own = [one for one in names.exact(text) if not (one.kind == "county" and text.isdigit())]
    found = own or [one for one in national.named(text, names) if names.zone_at(one.lon, one.lat)]
    found = [one for one in found if one.kind == found[0].kind]
    if not found:
        try:
            return locate_in_us(text)
        except UnknownPlace:
            if not (near := names.spelt_like(text, 1)):
                raise
            raise UnknownPlace(
                f"Nothing is called {text!r}. Did you mean {near[0].name}?"
            ) from None
    first = found[0]
    if found[1:] and first.kind in ("store", "center"):
        raise InputError(f"{len(found)} {first.kind}s are called {text!r}. Give the id of one.")
    return locate_in_us(text) if found[1:] else first


def may_be_address(text: str) -> bool:
    """A street address has a number and a word. A Nominatim server knows landmarks too."""
    has_street = bool(re.search(r"\d", text) and re.search(r"[^\W\d]{2}", text))
    return has_street or any(geocoder.code == "nominatim" for geocoder in geocoders())


def locate_address(
    text: str, settings: Settings, consent: bool | None, within: Zones | None
) -> tuple[Entry, Note]:
    """Ask the geocoders, if that is allowed. Gives the match and the credit of its source."""
    if not geocoders():
        raise InputError(f"{text!r} is no place's name, and every geocoder is off. {_INSTEAD}")
    titles = " and ".join(geocoder.title for geocoder in geocoders())
    if (allowed := may_geocode(settings, consent)) is None:
        cause = f"{titles} can place {text!r}, if it is sent there. Nothing else is sent."
        raise NeedsChoice(
            cause,
            by_reader("Allow that with --geocode.", "Say whether to allow that.") + f" {_INSTEAD}",
            "geocode",
            ("yes", "no"),
        )
    if not allowed:
        raise InputError(
            "You chose not to send addresses"
            + by_reader(", which --geocode allows.", ".")
            + f" {_INSTEAD}"
        )
    failures = []
    for geocoder in geocoders():
        try:
            found = list(geocoder.find(text, _box(within)))
        except Unavailable as reason:
            failures.append(f"{geocoder.title} gave no answer: {reason}.")
            continue
        if found := [at for at in found if within and within.covers(at.lon, at.lat)] or found:
            best = found[0]
            if any(
                great_circle_distance((at.lat, at.lon), (best.lat, best.lon)) > _SAME_ADDRESS_KM
                for at in found
            ):
                choices = "; ".join(f"{at.name} ({at.lat:.5f},{at.lon:.5f})" for at in found[:5])
                raise InputError(f"{text!r} could be {choices}. Say which.")
            credit = Note(f"{geocoder.code}_geocoder", geocoder.credit)
            return Entry(best.name, "address", best.lon, best.lat, None, geocoder.code), credit
    why = " ".join(failures) or f"No address matches {text!r}. It needs its city or ZIP code."
    raise InputError(f"{why} {_INSTEAD}")


def _box(zones: Zones | None) -> tuple[float, float, float, float]:
    if zones is None:
        return _WORLD
    (west, south, east, north), edge = map(float, zones.box), _MARGIN_DEGREES
    return west - edge, south - edge, east + edge, north + edge
