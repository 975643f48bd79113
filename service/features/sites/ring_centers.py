"""Where a ring study is centered, and which market, if any, its figures come from."""

from typing import NamedTuple

from candy_engine.errors import InputError
from service.core.operation import Context
from service.core.requests import Request
from service.features.places.gazetteer import Entry, gazetteer
from service.features.places.locating import locate, locate_in_us
from warehouse.market.inputs import read_inputs
from warehouse.national.places import is_explicit


class Center(NamedTuple):
    entry: Entry
    in_market: bool
    """False where no market was named and the default one does not cover the point."""


def center_of(place: str, market: str | None, context: Context) -> Center:
    if market is None and (far := _far_from_default_market(place, context)):
        return Center(far, in_market=False)
    build = context.build(Request(market=market))
    entry = locate(place, build)
    covered = build.can_plan and (entry.geoid or gazetteer(build).zone_at(entry.lon, entry.lat))
    return Center(entry, market is not None or bool(covered))


def _far_from_default_market(place: str, context: Context) -> Entry | None:
    """Judged by the market's files, so that it need not be built only to be passed over."""
    from warehouse.imports.coordinates import market_zones  # slow to load

    if not is_explicit(place):
        return None
    try:
        entry, zones = locate_in_us(place), market_zones(read_inputs(context.folder(None)))
    except InputError:  # the market may know better
        return None
    return None if zones.covers(entry.lon, entry.lat) else entry
