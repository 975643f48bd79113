"""Single weeks of a store that are too high to learn from, as when a decimal point is lost."""

import numpy as np

from candy_engine.forecasting.history import History
from candy_engine.jit import Flags, Floats
from candy_engine.model.trade import WEEKS_A_YEAR

_LEAST_RATIO = 3.0
_STANDARD_DEVIATIONS = 6.0
_MAD_TO_SD = 1.4826
_FEWEST_STORES, _FIRST_WEEKS = 3, 4


def spikes(history: History) -> Flags:
    """Stores x weeks: far above the store's usual week, given how the other stores did.

    A peak that lasts three weeks, or is also there a year away, is the store's own season.
    A new store's first orders fill its shelves, and belong to its ramp-up.
    """
    sold = history.dollars > 0
    logs = np.log(np.where(sold, history.dollars, np.nan))
    logs -= _medians(logs)[:, None]
    logs -= _medians(logs.T)
    sold &= sold.sum(axis=0) >= _FEWEST_STORES
    if not sold.any():
        return sold
    spread = _MAD_TO_SD * float(np.median(abs(logs[sold])))
    far = max(_STANDARD_DEVIATIONS * spread, np.log(_LEAST_RATIO))
    store, week = np.nonzero(sold & (logs > far))
    # A month's figure is spread over all its weeks.
    near = [-6, 6, -6, 6] if history.period == "month" else [-1, 1, -2, 2]
    years = [sign * (WEEKS_A_YEAR + n) for sign in (-1, 1) for n in (-1, 0, 1)]
    others = week[:, None] + np.array([*near, *years])
    inside = (others >= 0) & (others < history.weeks)
    beside = np.nan_to_num(logs[store[:, None], others * inside]) * inside
    beside[:, :2] = beside[:, :2].min(axis=1, keepdims=True)  # two weeks are still a spike
    found = np.zeros(sold.shape, np.bool_)
    alone = logs[store, week] - beside.max(axis=1) > far
    found[store, week] = alone & (week - history.opened[store] >= _FIRST_WEEKS)
    return found


def _medians(values: Floats) -> Floats:
    """Of each row's known values, or NaN. It is far quicker than `nanmedian` on many rows."""
    count, rows = np.isfinite(values).sum(axis=1), np.arange(len(values))
    ordered = np.sort(values, axis=1)
    return np.asarray((ordered[rows, (count - 1) // 2] + ordered[rows, count // 2]) / 2)
