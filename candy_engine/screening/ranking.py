"""Scores, and the metrics of a ranking. A metric is its mean over every way of breaking ties."""

from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ints

_DECIMALS = 9


class Scores(NamedTuple):
    values: Floats
    """One for each cell; NaN where the method cannot score it."""
    parts: dict[str, Floats]
    """What each field adds."""


def best_first(values: Floats) -> Ints:
    """The rows that have a value, from the highest down. Ties go to the lower id."""
    return np.argsort(-values, kind="stable")[: np.count_nonzero(~np.isnan(values))]


def places(values: Floats, rows: Ints, among: Flags | bool = True) -> tuple[Ints, Flags]:
    """Each row's place `among` some, from 1, and whether it is shared. Ties take the first place.

    Values that differ only by the rounding of their sums are ties.
    """
    rounded = values.round(_DECIMALS)
    rising = np.sort(rounded[among & ~np.isnan(values)])
    low, high = (np.searchsorted(rising, rounded[rows], side) for side in ("left", "right"))
    return len(rising) - high + 1, high - low > 1


def is_flat(values: Floats) -> bool:
    """Whether several cells have a value, and all the same one."""
    known = values[~np.isnan(values)].round(_DECIMALS)
    return len(known) > 1 and not np.ptp(known)


def ranks(values: Floats) -> Floats:
    """1 for the lowest, which an unknown value is. Equal values share the mean of their ranks."""
    _, group, sizes = np.unique(_filled(values), return_inverse=True, return_counts=True)
    return (np.cumsum(sizes) - (sizes - 1) / 2)[group]


def percentile(values: Floats, row: int) -> float | None:
    """The percentage of known values below this row's, with equal ones counting half."""
    if np.isnan(own := values[row]):
        return None
    known = values[~np.isnan(values)]
    return float(100 * ((known < own).mean() + (known == own).mean() / 2))


def auc(values: Floats, positive: Flags) -> float:
    """The area under the ROC curve: the chance that a positive outranks a negative."""
    ones, zeros = positive.sum(), (~positive).sum()
    return float((ranks(values)[positive].sum() - ones * (ones + 1) / 2) / (ones * zeros))


def precision(values: Floats, positive: Flags, k: int) -> float:
    """The share of positives among the `k` highest."""
    values, k = _filled(values), min(k, len(values))
    last = np.sort(values)[-k]
    above, tied = values > last, values == last
    return float((positive[above].sum() + (k - above.sum()) * positive[tied].mean()) / k)


def rank_correlation(one: Floats, other: Floats) -> float | None:
    """Spearman's, over the rows where both are known; None if either is constant there."""
    both = ~np.isnan(one + other)
    if not both.any() or not (np.ptp(one[both]) and np.ptp(other[both])):
        return None
    return float(np.corrcoef(ranks(one[both]), ranks(other[both]))[0, 1])


def _filled(values: Floats) -> Floats:
    return np.where(np.isnan(values), -np.inf, values)
