"""The errors of out-of-sample predictions, and the naive baselines that they must beat."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats
from candy_engine.progress import checkpoint

COVERAGE = 0.8
UNTRIED_FORMAT = 1.5  # counts as this many standard deviations beyond our stores
_WIDEST = 2.5
_TAIL = (1 - COVERAGE) / 2
_FEWEST_FOR_QUANTILES = 9  # with fewer, even the extreme errors hold less than 80% between them
_LARGEST_RATIO = 100.0
_RESAMPLES = 2000
_WILD = 10.0  # times the median


class Baselines(NamedTuple):
    """Each store's sales as predicted from the other stores alone."""

    average: Floats
    median: Floats
    population: Floats


def percentage_errors(predicted: Floats, actual: Floats) -> Floats:
    return abs(predicted / actual - 1)


def median_error(predicted: Floats, actual: Floats) -> float:
    return float(np.median(percentage_errors(predicted, actual)))


def baselines(sales: Floats, people: Sequence[Floats], folds: Sequence[Flags]) -> Baselines:
    """`people` holds the population around each store, once for each radius to choose from."""
    found = Baselines(*np.empty((3, len(sales))))
    for hidden in folds:
        checkpoint()
        known = sales[~hidden]
        found.median[hidden] = np.median(known)
        # One store in the wrong unit must not make the average easy to beat.
        found.average[hidden] = known[known <= _WILD * np.median(known)].mean()
        lines = [_regression_line(np.log1p(counts), np.log(known), ~hidden) for counts in people]
        best = min(lines, key=lambda line: float(((line[~hidden] - np.log(known)) ** 2).sum()))
        found.population[hidden] = np.exp(np.minimum(best[hidden], 100))
    return found


def _regression_line(x: Floats, known_y: Floats, known: Flags) -> Floats:
    x = x - x[known].mean()
    spread = x[known] @ x[known]
    line: Floats = known_y.mean() + x * (x[known] @ known_y / spread if spread > 1e-9 else 0.0)
    return line


def prediction_interval(held_out: Floats, actual: Floats) -> tuple[float, float]:
    """An 80% prediction interval for a new store's sales, as factors on its prediction.

    It takes quantiles of the log errors: a new error is as likely to fall in any of the n + 1 gaps
    between n known ones. With too few stores for that, it uses Student's t.
    """
    most = math.log(_LARGEST_RATIO)
    logs = np.clip(np.log(actual / np.maximum(held_out, 1e-9)), -most, most)
    if len(logs) >= _FEWEST_FOR_QUANTILES:
        low, high = np.quantile(logs, [_TAIL, 1 - _TAIL], method="weibull")
    else:
        from scipy.special import stdtrit

        high = stdtrit(len(logs) - 1, 1 - _TAIL) * math.sqrt((logs**2).mean())
        low = -high
    return math.exp(min(low, 0)), math.exp(max(high, 0))


def widening(beyond: Iterable[float]) -> float:
    """The factor on a log range, from how far a site lies beyond our stores in each respect."""
    return min(math.hypot(1, *beyond), _WIDEST)


def bootstrap_win_rate(errors: Floats, other_errors: Floats) -> float:
    """The share of paired bootstrap samples in which `errors` has the lower median."""
    draws = np.random.default_rng(0).integers(len(errors), size=(_RESAMPLES, len(errors)))
    leads = np.median(errors[draws], axis=1) < np.median(other_errors[draws], axis=1)
    return float(leads.mean())
