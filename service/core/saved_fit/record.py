"""A market's saved fit: what it was made from, and whether that still holds."""

import hashlib

import numpy as np
from numpy.typing import ArrayLike

from candy_engine.model.columns import floats
from candy_engine.model.outcome import Outcome
from service.core.caching import cached_per_build
from warehouse.build.published import Build


@cached_per_build
def data_digests(build: Build) -> dict[str, str]:
    """A hash of each part of the data that a fit depends on. Names and costs are not included.

    Market folders store these, so a change here makes every saved fit look stale.
    """
    market, stores = build.market, build.tables["stores"].sort_by("id")
    zones, travel, ours, others = market.zones, market.travel, market.chain, market.competitors
    opened = [day.toordinal() if day else 0 for day in stores["opened"].to_pylist()]
    # Only where a file shows the period, so that fits saved without one keep their digest.
    ends = [day.toordinal() for day in stores["sales_until"].drop_null().to_pylist()]
    sizes = (zones.households, zones.stated_demand, zones.log_income, zones.child_excess)
    return {
        "stores": _digest(ours.lon, ours.lat, ours.size, ours.carries),
        "sales": _digest(floats(stores, "sales"), floats(stores, "months"), opened + ends),
        "competitors": _digest(others.lon, others.lat, others.size, others.carries),
        "zones": _digest(zones.lon, zones.lat, *sizes, zones.segment_share),
        "travel": _digest(list(travel.kind.encode()), [travel.speed, market.trade.min_km]),
    }


def changed_data(build: Build) -> list[str]:
    """The parts of the data that have changed since the saved fit."""
    saved = build.settings.calibration.data if build.settings.calibration else {}
    return [part for part in saved if data_digests(build).get(part, saved[part]) != saved[part]]


def changed_values(build: Build, outcome: Outcome) -> list[str]:
    """The parameters whose values in this outcome are not those of the saved fit."""
    saved = build.settings.calibration.values if build.settings.calibration else {}
    return [name for name, value in outcome.values.items() if saved.get(name, value) != value]


def values_before_fit(build: Build, values: dict[str, float]) -> dict[str, float]:
    """`values` with the saved fit undone, except where someone has changed them since."""
    if not (saved := build.settings.calibration):
        return values
    return {
        name: saved.before.get(name, value) if saved.values.get(name) == value else value
        for name, value in values.items()
    }


def _digest(*columns: ArrayLike) -> str:
    digest = hashlib.sha256()
    for column in columns:
        # Single precision hides the last bits, in which machines' logarithms differ.
        digest.update(np.nan_to_num(np.asarray(column, "<f4"), nan=-1).tobytes() + b"|")
    return digest.hexdigest()[:12]
