"""A market's saved fit: what it was made from, and whether that still holds."""

import hashlib
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from candy_engine.model.columns import floats
from candy_engine.model.outcome import Outcome
from warehouse.build.published import Build

_digests: WeakKeyDictionary[Build, dict[str, str]] = WeakKeyDictionary()


def data_digests(build: Build) -> dict[str, str]:
    """A digest of each part of the data that a fit rests on. Names and costs are no part of it.

    Market folders store these, so a change here makes every saved fit look stale.
    """
    if build not in _digests:
        market, stores = build.market, build.tables["stores"].sort_by("id")
        zones, travel, ours, rivals = market.zones, market.travel, market.chain, market.competitors
        opened = [day.toordinal() if day else 0 for day in stores["opened"].to_pylist()]
        # Only where a file shows the period, so that fits saved without one keep their digest.
        ends = [day.toordinal() for day in stores["sales_until"].drop_null().to_pylist()]
        sizes = (zones.households, zones.stated_demand, zones.log_income, zones.child_excess)
        _digests[build] = {
            "stores": _digest(ours.lon, ours.lat, ours.size, ours.carries),
            "sales": _digest(floats(stores, "sales"), floats(stores, "months"), opened + ends),
            "competitors": _digest(rivals.lon, rivals.lat, rivals.size, rivals.carries),
            "zones": _digest(zones.lon, zones.lat, *sizes, zones.segment_share),
            "travel": _digest(list(travel.kind.encode()), [travel.speed, market.trade.min_km]),
        }
    return _digests[build]


def changed_data(build: Build) -> list[str]:
    """The parts of the data that are no longer what the saved fit saw."""
    saved = build.settings.calibration.data if build.settings.calibration else {}
    return [part for part in saved if data_digests(build).get(part, saved[part]) != saved[part]]


def changed_values(build: Build, outcome: Outcome) -> list[str]:
    """The values by which an outcome departs from the saved fit."""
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
