"""How a new store's sales climb to their mature level."""

from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ints

WEEKS_A_MONTH = 365.25 / 12 / 7
# The first week of each span of ages. A store in the last span is mature.
_SPANS = np.array([0, 1, 2, 4, 8, 13, 19, 26, 34, 43, 52, 65, 78, 104, 156])
_MIDDLES = (_SPANS[:-1] + _SPANS[1:] - 1) / 2
# The prior's standard deviation of the step in log sales from each span to the next. A first
# order fills the shelves, and a first week may be short, so the first steps can be large.
_STEP_SD = np.array([1.0, 0.3, 0.15, 0.15, 0.12, 0.1, 0.1, 0.08, 0.06, 0.05, 0.04, 0.03, 0.02])
_DRIFT = 0.02  # how far a store's level strays from the common curve in any span
_STEPS = 8


class Ramp(NamedTuple):
    """Sales at each age in weeks, as a share of a mature store's, and the openings that show it."""

    ages: Floats = np.zeros(1)
    shares: Floats = np.ones(1)
    openings: int = 0

    def at(self, age: Floats | Ints) -> Floats:
        """It is 0 before the opening, whose week has the age 0."""
        return np.where(age < 0, 0.0, np.interp(age, self.ages, self.shares))

    def by_month(self, months: int) -> Floats:
        days = self.at(np.arange(round(months * WEEKS_A_MONTH * 7)) // 7)
        month = (np.arange(len(days)) / (WEEKS_A_MONTH * 7)).astype(np.int64)
        return np.asarray(np.bincount(month, days) / np.bincount(month))

    @property
    def first_year(self) -> float:
        return float(self.at(np.arange(52)).mean())

    @staticmethod
    def of_months(shares: tuple[float, ...]) -> "Ramp":
        """A ramp as it was typed. The store is mature after the last month."""
        ages = np.arange(np.ceil(len(shares) * WEEKS_A_MONTH) + 1)
        month = np.minimum((ages + 0.5) // WEEKS_A_MONTH, len(shares)).astype(np.int64)
        return Ramp(ages, np.append(shares, 1.0)[month])


def learn_ramp(dollars: Floats, known: Flags, opened: Floats, index: Floats, cv: float) -> Ramp:
    """The curve that young stores have in common, against the chain's weekly `index`.

    A store's sales in a span of ages are its own level, times the index, times the span's share.
    The log shares are a random walk that ends at 0, so the curve is flat where openings are few,
    and past the oldest that was seen. `cv` is how much one store's week varies.
    """
    age = np.arange(dollars.shape[1]) - opened[:, None]
    store, week = np.nonzero(known & (age >= 0) & (age < _SPANS[-1]) & (index > 0))
    shape = len(opened), len(_MIDDLES)
    cell = np.ravel_multi_index((store, np.digitize(age[store, week], _SPANS) - 1), shape)
    sold, usual, weeks = (
        np.bincount(cell, each, np.prod(shape)).reshape(shape)
        for each in (dollars[store, week], index[week], None)
    )
    # A store first seen in its second year says little, and would count as an opening.
    young = (sold.sum(axis=1) > 0) & ((weeks > 0).sum(axis=1) >= 5) & weeks[:, :7].any(axis=1)
    if not young.any():
        return Ramp()
    rate = (np.maximum(sold, 0) / np.maximum(usual, 1e-300))[young]
    weight = (weeks / (cv**2 + _DRIFT**2 * np.maximum(weeks, 1)))[young]
    within = weight / weight.sum(axis=1, keepdims=True)
    steps = np.diff(np.eye(len(_MIDDLES)), axis=0) / _STEP_SD[:, None]
    prior, gram = steps.T @ steps, np.diag(weight.sum(axis=0)) - weight.T @ within
    logs = np.zeros(len(_MIDDLES))
    for _ in range(_STEPS):  # Fisher scoring, with each store's level profiled out
        relative = rate / np.exp(logs)
        error = relative / (relative * within).sum(axis=1, keepdims=True).clip(1e-300) - 1
        slope = (weight * error).sum(axis=0) - prior @ logs
        logs[:-1] += np.linalg.solve((gram + prior)[:-1, :-1], slope[:-1]).clip(-1, 1)
    return Ramp(_MIDDLES, np.exp(logs), int(young.sum()))
