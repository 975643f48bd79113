"""`search_place` and `geocode`"""

from functools import cache
from typing import Literal

import h3
from pydantic import Field

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from service.core.formatting import listed
from service.core.notes import Notes, notes
from service.core.operation import Context, Effect, operation
from service.core.requests import Request
from service.core.results import Note, Part, Result
from service.features.places import national
from service.features.places.gazetteer import Entry, Gazetteer, gazetteer
from warehouse.build.published import Build
from warehouse.market.consent import may_geocode
from warehouse.national.towns import CREDIT
from warehouse.sources.geocoders import Unavailable, geocoders

_MARGIN_DEGREES = 0.1


class PlaceRequest(Request):
    query: str = Field(min_length=1, max_length=200)
    """A name, ZIP code, GEOID, `lat, lon`, or an address with its city."""
    limit: int = Field(5, ge=1, le=100)
    offline: bool = False
    """Ask no geocoder, as when someone is typing."""
    geocode: bool | None = None
    """Whether the query may go to a geocoder. Ask the user first."""


class Match(Part):
    name: str
    kind: Literal["place", "county", "zip", "zone", "store", "center", "point", "address"]
    lon: float
    lat: float
    geoid: str | None
    """The zone at this point; null outside the market."""
    in_area: bool
    """False outside the market and in its buffer."""
    h3: str
    """The H3 cell at this point, at the resolution of the market's hexagons."""
    source: Literal["market", "national", "census", "nominatim"]


class Places(Result):
    matches: list[Match]
    """The best first. With none, the caveats say whether a geocoder failed."""


@operation(Effect.CALLS_OUT)
def search_place(request: PlaceRequest, context: Context) -> Places:
    """Find a zone, a store or any US place, even by a partial or misspelt name.

    Other queries go to the Census geocoder, if `geocode` allows it.
    """
    return _find(request, context.build(request), fuzzy=True)


@operation(Effect.CALLS_OUT)
def geocode(request: PlaceRequest, context: Context) -> Places:
    """The point of a street address or of an exact name, with its zone and H3 cell.

    A query that is no name in the market and no US place goes to the Census geocoder.
    """
    return _find(request, context.build(request), fuzzy=False)


def _find(request: PlaceRequest, build: Build, *, fuzzy: bool) -> Places:
    if not (query := " ".join(request.query.split())):
        raise InputError("query is blank.")
    names, found, limit = gazetteer(build), notes(build), request.limit
    entries = _offline(query, limit, names, fuzzy=fuzzy)
    # For a market abroad, Paris is likelier to be the geocoder's than the one in Texas.
    abroad = [one for one in entries if one.source == "national" and not names.states]
    entries = [one for one in entries if one not in abroad]
    # Calling `geocode` counts as consent, unless the market or its user has refused.
    allowed = may_geocode(build.settings, request.geocode)
    asks = not request.offline and (allowed or (allowed is None and not fuzzy))
    if not entries and not asks and not request.offline and allowed is None and geocoders():
        titles = " and ".join(geocoder.title for geocoder in geocoders())
        message = f"{titles} may know it as an address. " + by_reader(
            "To send it there, pass geocode: true.", "It is sent there only if you allow that."
        )
        found["caveats"].append(Note("geocoder_not_asked", message))
    if not entries and asks:
        entries = _ask_geocoders(query, build, found)
    if not entries:
        entries = abroad or (national.spelt_like(query, limit, names) if fuzzy else [])
    matches = _matches(entries, limit, build)
    if any(match.source == "national" for match in matches):
        found["sources"].append(Note("us_places", CREDIT))
    # Namesakes elsewhere are no reason for care where the market has a match of its own.
    has_own = any(match.geoid for match in matches)
    doubted = (one for one in matches if not (has_own and one.source == "national"))
    if outside := [match.name for match in doubted if not match.geoid]:
        found["caveats"].append(Note("outside_market", f"Outside the market: {listed(outside)}."))
    if not matches and not any(note.code == "geocoder_unavailable" for note in found["caveats"]):
        like = _offline(query, 3, names, fuzzy=True) or national.spelt_like(query, 3, names)
        near = [entry.name for entry in like[:3]]
        hint = f"Similar: {listed(near)}." if near else "An address needs its city or ZIP code."
        if not asks or not geocoders():
            hint = f"No geocoder was asked. {hint if near else ''}".strip()
        found["caveats"].append(Note("no_match", f"Nothing matches. {hint}"))
    return Places(**found, matches=matches)


def _offline(query: str, limit: int, names: Gazetteer, *, fuzzy: bool) -> list[Entry]:
    """Exact names before partial ones, and of each the market's before the nation's."""
    entries = names.exact(query) + national.named(query, names)
    if fuzzy:
        entries += names.partial(query, limit) + national.beginning_with(query, limit, names)
        entries = entries or names.spelt_like(query, limit)
    return list(dict.fromkeys(entries))


def _matches(entries: list[Entry], limit: int, build: Build) -> list[Match]:
    """The first of the entries, once those found elsewhere that lie outside have gone last."""
    names, resolution = gazetteer(build), h3.get_resolution(build.tables["hexes"]["h3"][0].as_py())

    @cache
    def zone_of(entry: Entry) -> str | None:
        return entry.geoid or names.zone_at(entry.lon, entry.lat)

    ranked = sorted(entries, key=lambda one: one.source != "market" and not zone_of(one))
    return [
        Match.of(
            entry,
            geoid=zone_of(entry),
            in_area=names.in_area(zone_of(entry)),
            h3=h3.latlng_to_cell(entry.lat, entry.lon, resolution),
        )
        for entry in ranked[:limit]
    ]


def _ask_geocoders(query: str, build: Build, found: Notes) -> list[Entry]:
    """The matches of the first geocoder that has any. Its credit and any failures go in `found`."""
    west, south, east, north = map(float, build.zones.box)
    edge = _MARGIN_DEGREES
    for geocoder in geocoders():
        try:
            located = geocoder.find(query, (west - edge, south - edge, east + edge, north + edge))
        except Unavailable as reason:
            message = f"{geocoder.title} gave no answer: {reason}. The address may still exist."
            found["caveats"].append(Note("geocoder_unavailable", message))
            continue
        if located:
            found["sources"].append(Note(f"{geocoder.code}_geocoder", geocoder.credit))
            return [
                Entry(at.name, "address", at.lon, at.lat, None, geocoder.code) for at in located
            ]
    return []
