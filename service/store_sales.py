"""Which stores' sales cover a full year, and so can be learned from."""

from collections import Counter
from collections.abc import Collection
from datetime import date
from typing import Any

from candy_engine.errors import InputError, unknown
from candy_engine.fitting.calibration import FEWEST_STORES
from candy_engine.outcome import Outcome
from warehouse.published import Build

ASKED = "as you asked"
NO_SALES = "no sales given"
YOUNG = "open under a year"
NO_DEMAND = "outside the market, or no demand in reach"
_DAYS_AFTER_THE_FIRST = 364


def why_unusable(store: dict[str, Any], until: date) -> str | None:
    """For a row of the `stores` table, given the last day that its sales cover."""
    if store["months"] is not None and store["months"] < 12:
        return YOUNG
    if store["opened"] and (until - store["opened"]).days < _DAYS_AFTER_THE_FIRST:
        return YOUNG
    return None if store["sales"] else NO_SALES


def usable_sales(
    build: Build, outcome: Outcome, until: date, leave_out: Collection[str]
) -> tuple[dict[str, float], dict[str, str]]:
    """By id, the sales to fit to, and why each other open store is left out."""
    is_open = {store.id for store in outcome.stores}
    stores = [row for row in build.tables["stores"].to_pylist() if row["id"] in is_open]
    left_out = {row["id"]: why for row in stores if (why := why_unusable(row, until))}
    known = [row["id"] for row in stores]
    if strange := sorted(set(leave_out).difference(known)):
        raise unknown("store", strange[0], known)
    left_out |= dict.fromkeys(sorted(leave_out), ASKED)
    sales = {row["id"]: row["sales"] for row in stores if row["id"] not in left_out}
    if len(sales) < FEWEST_STORES:
        causes = "".join(f"; {why}: {n:,}" for why, n in Counter(left_out.values()).items())
        raise InputError(
            f"Calibration needs a full year's sales of at least {FEWEST_STORES} stores, and"
            f" {build.folder.name} has {len(sales)}{causes}. Give stores.csv a `sales` column in"
            " dollars a year, or load a file that has one with `candy import stores FILE`."
        )
    return sales, left_out
