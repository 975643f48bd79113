"""What results say where a reach runs past the zones that are loaded."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from candy_engine.jit import Floats
from candy_engine.model.market import Outlets
from candy_engine.model.outcome import Outcome
from candy_engine.model.travel import haversine_km
from candy_engine.wording import by_reader
from service.core.formatting import listed
from service.core.results import Note
from warehouse.build.published import Build

Row = dict[str, Any]
_NOTABLE, _FAR = 0.005, 0.05


def with_reach_missing(build: Build, outcome: Outcome, rows: list[Row]) -> list[Row]:
    """Rows that have `lon` and `lat`, each with the field `reach_missing`."""
    points = np.array([(row["lon"], row["lat"]) for row in rows]).reshape(-1, 2)
    shares = _missing(build, outcome, points)
    return [row | {"reach_missing": share} for row, share in zip(rows, shares, strict=True)]


def past_the_buffer(build: Build, outcome: Outcome) -> set[str]:
    """The ids of our stores that stand too far from the area for their customers to be loaded."""
    if outcome.market.zones.in_area.all():
        return set()
    stores, reached = outcome.stores, np.diff(outcome.pulls.start) > 0
    shares = _missing(build, outcome, np.column_stack([outcome.outlets.lon, outcome.outlets.lat]))
    found = zip(stores, shares, reached, strict=True)
    return {one.id for one, share, has_zones in found if not has_zones or (share or 0) > _FAR}


def _missing(build: Build, outcome: Outcome, points: Floats) -> list[float | None]:
    if not build.missing_reach.is_measured:
        return [None] * len(points)
    shares = build.missing_reach.share(points, outcome.assumptions.max_km)
    return [round(share, 4) if share >= _NOTABLE else 0.0 for share in shares.tolist()]


def edge_caveats(build: Build, outcome: Outcome, sites: Outlets | None) -> Iterator[Note]:
    """`sites` and added stores are named first, as the result is about them."""
    reach = outcome.assumptions.max_km
    outlets = Outlets.joined(*filter(None, [sites, outcome.outlets]))
    names = outlets.name.tolist()
    if not build.missing_reach.is_measured:  # outside the US tracts, only the edge is known
        lon, lat = (build.tables["market_edge"][axis].to_numpy() for axis in ("lon", "lat"))
        away = (
            haversine_km(lon, lat, *at).min(initial=math.inf)
            for at in zip(*outlets[:2], strict=True)
        )
        if near := [name for name, km in zip(names, away, strict=True) if km < reach]:
            message = f"A reach of {reach:g} km runs past the zones, where no demand is counted"
            yield Note("reach_past_edge", f"{message}: {listed(list(dict.fromkeys(near)))}.")
        return
    asked = np.arange(len(names)) < len(names) - len(outcome.stores)
    asked[len(names) - len(outcome.added) :] = True
    shares = _missing(build, outcome, np.column_stack([outlets.lon, outlets.lat]))
    short = sorted((not asked[at], -share, names[at]) for at, share in enumerate(shares) if share)
    if parts := list(dict.fromkeys(f"{name} {-share:.0%}" for _, share, name in short)):
        yield Note(
            "reach_past_edge",
            f"This part of the households within {reach:g} km lives past the market's zones, and"
            f" is not counted: {listed(parts)}." + _remedy(build),
        )


def _remedy(build: Build) -> str:
    """Where the zones are Census tracts, the tracts around them can be loaded."""
    zones = build.market.zones
    if build.settings.area.buffer or "chain" in build.settings.examples:
        return ""
    if not (np.isnan(zones.stated_demand).all() and _are_tracts(zones.ids)):
        return ""
    return by_reader(
        " `candy market set area.buffer=true` counts them.",
        " To count them, turn on the buffer in the settings.",
    )


def _are_tracts(ids: list[str]) -> bool:
    return all(id_.isdigit() and len(id_) in (11, 12, 15) for id_ in ids)
