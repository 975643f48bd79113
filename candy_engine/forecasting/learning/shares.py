"""How the chain's sales divide among its categories, and among groups of its stores."""

import numpy as np

from candy_engine.forecasting.history import History
from candy_engine.forecasting.learning.same_store import SameStore
from candy_engine.forecasting.learning.series import Outlook, Series
from candy_engine.forecasting.learning.weekly import (
    FEWEST_WEEKS,
    FLOOR,
    fit_weeks,
    sampled,
    weeks_a_period,
)
from candy_engine.jit import Flags, Ints
from candy_engine.model.trade import WEEKS_A_YEAR
from candy_engine.progress import checkpoint

_WEEKS_USED = 3 * WEEKS_A_YEAR + 4
_OWN_SEASONS = 40  # the largest categories each get a season, and the rest follow the chain's
_PADDING = 0.1  # of its usual share, added to a category so that its weeks of none have a log
_LEVEL_DOUBT = 0.1  # of a week's variance, for a level that rests on some ten weeks and more
_NONE = 1e-12
_LATELY = 8  # weeks
_SOLD_BEFORE = 0.75


class CategoryShares:
    """Each category's share of the last year, and how that changes from week to week."""

    def __init__(self, history: History) -> None:
        self._history, sold = history, np.nan_to_num(history.by_category)
        total = sold.sum(axis=0)
        shares = sold / np.where(total > 0, total, np.nan)
        recent = sold[:, total > 0][:, -WEEKS_A_YEAR:].sum(axis=1).clip(0)
        recent *= ~_dropped(sold[:, total > 0] > 0)
        self._usual = np.maximum(recent / max(recent.sum(), _NONE), _NONE)
        self._series: dict[int, Series] = {}
        for row in np.argsort(-self._usual, kind="stable")[:_OWN_SEASONS].tolist():
            checkpoint()
            # Before its first sale, a category was not yet carried.
            since = np.where(np.cumsum(sold[row] > 0) > 0, shares[row].clip(0), np.nan)
            enough = sampled(history, since).sum() >= FEWEST_WEEKS / weeks_a_period(history)
            if enough and _NONE < self._usual[row] < 1:
                padded = since + _PADDING * self._usual[row]
                self._series[row] = fit_weeks(history, padded, _WEEKS_USED)

    def outlooks(self, weeks: Ints) -> list[Outlook]:
        found, spread = [], (1 + _PADDING) * weeks_a_period(self._history) ** 0.5
        for row, usual in enumerate(self._usual.tolist()):
            outlook = Outlook(np.log(np.full(len(weeks), usual)), np.zeros((len(weeks),) * 2))
            if series := self._series.get(row):
                outlook, padding = series.outlook(self._history.middles(weeks)), _PADDING * usual
                shares = np.maximum(outlook.mean - padding, padding * 1e-3)
                outlook = outlook._replace(logs=np.log(shares), errors=outlook.errors * spread)
            found.append(outlook)
        return found


def group_outlook(history: History, stores: SameStore, rows: Ints, weeks: int) -> Outlook:
    """How the sales of some stores, such as a center's, stray from what their levels give."""
    last = np.arange(history.weeks)[-_WEEKS_USED:]
    cells = np.ix_(rows, last)
    known = history.known[cells] & ~stores.spikes[cells]
    sold, usual = (
        np.where(known, each[cells], 0).sum(axis=0) for each in (history.dollars, stores.expected)
    )
    if not (kept := usual > 0).any():
        return Outlook(np.zeros(weeks), np.zeros((weeks, weeks)))
    errors = np.log(np.maximum(sold[kept] / usual[kept], FLOOR)) * weeks_a_period(history) ** 0.5
    doubt = np.full((weeks, weeks), _LEVEL_DOUBT * min(np.exp(errors).var(), 1))
    return Outlook(np.zeros(weeks), doubt, errors, history.middles(last[kept]))


def _dropped(sells: Flags) -> Flags:
    """The categories that have stopped, although they sold in those weeks a year before."""
    if sells.shape[1] < WEEKS_A_YEAR + _LATELY:
        return np.zeros(len(sells), np.bool_)
    before = sells[:, -WEEKS_A_YEAR - _LATELY : -WEEKS_A_YEAR].mean(axis=1)
    return np.asarray(~sells[:, -_LATELY:].any(axis=1) & (before > _SOLD_BEFORE))
