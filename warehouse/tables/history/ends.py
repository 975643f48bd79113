"""Where a history really begins and ends: without empty periods, or a last one that is part."""

import numpy as np

from candy_engine.wording import by_reader
from warehouse.tables.extracts import Caveat
from warehouse.tables.history.rows import Array, SalesRows, day_of, month_numbers

MOST_STORE_WEEKS = 3_000_000
_FEWEST_WEEKS = 110
_A_YEAR = {"day": 364, "week": 52, "month": 12}
_BEFORE = {"week": 4, "month": 3}
_PART = 0.75  # of the usual sales
_DEVIATIONS = 4
_MAD_TO_SD = 1.4826


def whole_periods(rows: SalesRows) -> tuple[SalesRows, list[Caveat]]:
    """The rows to learn from. A sheet may have zeros for the months still to be filled in."""
    at = month_numbers(rows.day) if rows.period == "month" else rows.day.copy()
    at -= at.min()
    if rows.period == "week":
        at //= 7
    totals = np.bincount(at, rows.sales)
    if not len(sold := np.flatnonzero(totals > 0)):
        return rows.where(np.zeros(len(rows), np.bool_)), []
    first, last, year = sold[0], sold[-1], _A_YEAR[rows.period]
    idle = np.arange(last + 1, len(totals))
    if len(idle) and idle[0] - year > first and (totals[idle - year] <= 0).mean() > 0.5:
        last = idle[-1]  # it was shut at that time of the year before, too
    caveats: list[Caveat] = []
    if share := _share_of_a_part(rows, at, totals[: last + 1]):
        message = (
            f"The history's last {rows.period}, from {day_of(rows.day[at == last][0])}, has"
            f" {share:.0%} of the usual sales, so it is taken for part of a {rows.period} and is"
            f" not used. It counts once it is replaced, or once a later {rows.period} follows it."
        )
        caveats.append({"code": "history_part_period", "message": message})
        last -= 1
    return rows.where((at >= first) & (at <= last)), caveats


def latest_weeks(rows: SalesRows) -> tuple[SalesRows, list[Caveat]]:
    """The engine holds every week of every store, so a very large chain gives it fewer years."""
    first, last = rows.span
    start = last + 1 - 7 * max(MOST_STORE_WEEKS // len(rows.stores), _FEWEST_WEEKS)
    if first >= start:
        return rows, []
    message = (
        f"With {len(rows.stores):,} stores, only the history since {day_of(start)} is learned"
        " from." + by_reader(" The table `history` has all of it.", " All of it is kept.")
    )
    return rows.where(rows.day >= start), [{"code": "history_cut", "message": message}]


def _share_of_a_part(rows: SalesRows, at: Array, totals: Array) -> float | None:
    """The last period's sales over the usual, if neither the season nor chance explains them."""
    before, last = _BEFORE.get(rows.period, 0), len(totals) - 1
    if not before or last <= before or totals[last] <= 0:
        return None
    # Only the stores that have reported it are compared: the others have a gap.
    reported = np.zeros(len(rows.stores), np.bool_)
    reported[rows.store[(at == last) & (rows.sales != 0)]] = True
    if not reported.all():
        totals = np.bincount(at, rows.sales * reported[rows.store])[: last + 1]
    usual = np.median(np.lib.stride_tricks.sliding_window_view(totals[:-1], before), axis=1)
    ratios = np.divide(totals[before:], usual, out=np.ones(len(usual)), where=usual > 0)
    year, slack = _A_YEAR[rows.period], int(rows.period == "week")
    if len(ratios) > year + slack:
        season = min(ratios[-1 - year - slack : len(ratios) - year + slack].min(), 1)
    elif last >= year:  # the year before is there, but not what led up to it
        season = min(totals[last - year] / usual[-1], 1) if usual[-1] > 0 else 0
    else:
        season = 1
    earlier = ratios[:-1][ratios[:-1] > 0]
    if season <= 0 or not len(earlier):
        return None
    chance = np.exp(-_DEVIATIONS * _MAD_TO_SD * np.median(abs(np.log(earlier))))
    return float(ratios[-1]) if ratios[-1] / season < min(_PART, chance) else None
