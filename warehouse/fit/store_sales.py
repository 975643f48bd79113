"""Which stores' sales cover a full year, and so can be learned from."""

from collections import Counter
from collections.abc import Collection
from datetime import date, timedelta
from typing import Any

import numpy as np

from candy_engine import limits
from candy_engine.analysis.missing_reach import MissingReach
from candy_engine.errors import InputError, unknown
from candy_engine.fitting.calibration import FEWEST_STORES
from candy_engine.model.outcome import Outcome
from candy_engine.wording import by_reader
from warehouse.fit.data import FitData

ASKED = "as you asked"
NO_SALES = "no sales given"
YOUNG = "open under a year"
SEEMS_YOUNG = "sales that look like part of a first year" + by_reader(
    "; sales_until settles it", "; the last date of the sales settles it"
)
NO_DEMAND = "outside the market, or no demand in reach"
PAST_THE_BUFFER = "too far from the market's area"
_MOST_MISSING = 0.05
_AFTER_THE_FIRST_DAY = timedelta(days=364)
_OLDEST_SALES = timedelta(days=6 * 365)
_LEAST_SPREAD = 0.1  # of log sales
_MAD_TO_SD = 1.4826


def known_sales(data: FitData) -> dict[str, float]:
    """By id, the sales that cover a full year, for the period that the saved fit was given."""
    until = (data.saved.options or {}).get("sales_until") if data.saved else None
    still_holds = until and "sales" not in data.changed
    return full_year_sales(data, date.fromisoformat(str(until)) if still_holds else None)


def full_year_sales(data: FitData, until: date | None) -> dict[str, float]:
    unusable, stores = _unusable(data, until), data.tables["stores"].to_pylist()
    return {row["id"]: row["sales"] for row in stores if row["id"] not in unusable}


def usable_sales(
    data: FitData, outcome: Outcome, until: date | None, leave_out: Collection[str]
) -> tuple[dict[str, float], dict[str, str]]:
    """By id, the sales to fit to, and why each other open store is left out."""
    closed = set(outcome.scenario.remove)
    stores = [row for row in data.tables["stores"].to_pylist() if row["id"] not in closed]
    left_out = {id_: why for id_, why in _unusable(data, until).items() if id_ not in closed}
    known = [row["id"] for row in stores]
    gone = set(data.tables["store_history"]["id"].to_pylist()).difference(known, closed)
    leave_out = [id_ for id_ in leave_out if id_ not in gone]
    if missing := sorted(set(leave_out).difference(known)):
        raise unknown("store", missing[0], known)
    left_out = dict.fromkeys(_past_the_buffer(data, stores), PAST_THE_BUFFER) | left_out
    left_out |= dict.fromkeys(sorted(leave_out), ASKED)
    sales = {row["id"]: row["sales"] for row in stores if row["id"] not in left_out}
    if len(sales) < FEWEST_STORES:
        causes = "".join(f"; {why}: {n:,}" for why, n in Counter(left_out.values()).items())
        raise InputError(
            f"Calibration needs a full year's sales of at least {FEWEST_STORES} stores, and"
            f" {data.name} has {len(sales)}{causes}. "
            + by_reader(
                "Give stores.csv a `sales` column in dollars a year, or load a file that has one"
                " with `candy import stores FILE`, or a year of sales by day, week or month with"
                " `candy import history FILE`.",
                "Load your stores with their sales in dollars a year, or a year of sales by day,"
                " week or month.",
            )
        )
    return sales, left_out


def _past_the_buffer(data: FitData, stores: list[dict[str, Any]]) -> list[str]:
    """A far store may reach the buffer's rim. Its customers beyond that would skew the fit."""
    if data.market.zones.in_area.all() or data.market.travel.kind != "straight":
        return []
    points = np.array([(row["lon"], row["lat"]) for row in stores]).reshape(-1, 2)
    shares = MissingReach(data.tables["nearby_tracts"]).share(points, limits.FITTED_KM)
    return [row["id"] for row, share in zip(stores, shares, strict=True) if share > _MOST_MISSING]


def _unusable(data: FitData, until: date | None) -> dict[str, str]:
    """By id, why a store's sales cannot be used. `until` overrides the file's `sales_until`."""
    stores, today, found = data.tables["stores"].to_pylist(), date.today(), {}
    for store in stores:
        months, end = store["months"], until or min(store["sales_until"] or today, today)
        if (months is not None and months < 12) or _opened_within(store, end):
            found[store["id"]] = YOUNG
        elif not store["sales"]:
            found[store["id"]] = NO_SALES
    undated = [s for s in stores if s["sales"] and not (until or s["sales_until"] or s["months"])]
    if end := _likely_end(data, undated):
        young = (store["id"] for store in undated if _opened_within(store, end))
        found = dict.fromkeys(young, SEEMS_YOUNG) | found
    return dict(sorted(found.items()))


def _opened_within(store: dict[str, Any], end: date) -> bool:
    return bool(store["opened"]) and end - store["opened"] < _AFTER_THE_FIRST_DAY


def _likely_end(data: FitData, stores: list[dict[str, Any]]) -> date | None:
    """Estimate when an unstated sales period ended, from how far the newest stores fall short.

    The period ends no earlier than the last opening. Each week of the following year is tried as
    the end, and the best must beat "every store traded a full year" by Akaike's criterion (AIC).
    """
    today = date.today()
    last = max((s["opened"] for s in stores if s["opened"] and s["opened"] <= today), default=None)
    if last is None or today - last > _OLDEST_SALES:
        return None
    size = dict(zip((s.id for s in data.market.stores), data.market.chain.size, strict=True))
    level = np.log([store["sales"] / size[store["id"]] for store in stores])
    recent = np.array([_opened_within(store, last) for store in stores])
    if (~recent).sum() < FEWEST_STORES:
        return None
    level -= np.median(level[~recent])
    spread = max(_MAD_TO_SD * np.median(abs(level[~recent])), _LEAST_SPREAD)
    older = np.array([(last - s["opened"]).days for s, r in zip(stores, recent, strict=True) if r])
    later = np.arange(0, min((today - last).days, 364) + 1, 7)
    traded = np.clip(later[:, None] + older + 1, 1, 365) / 365
    squares = ((level[recent] - np.log(traded)) ** 2).sum(axis=1)
    if (level[recent] ** 2).sum() - squares.min() <= 2 * spread**2:
        return None
    end: date = last + timedelta(days=int(later[squares.argmin()]))
    return end
