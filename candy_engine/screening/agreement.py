"""Where several rankings of the same cells agree."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ints
from candy_engine.screening.ranking import best_first, ranks

TOP_PERCENT = 10


class Consensus(NamedTuple):
    votes: Ints
    """For each cell, how many rankings have it in their top."""
    mean_percentile: Floats

    @classmethod
    def of(cls, rankings: Sequence[Floats], top_percent: float = TOP_PERCENT) -> "Consensus":
        places = np.mean([ranks(values) for values in rankings], axis=0)
        votes = np.sum([in_top(values, top_percent) for values in rankings], axis=0)
        return cls(votes, 100 * (places - 0.5) / len(places))

    @property
    def merit(self) -> Floats:
        """One figure that rises as `order` does."""
        merit: Floats = 100 * self.votes + self.mean_percentile
        return merit

    @property
    def order(self) -> Ints:
        """The rows by votes, then by mean percentile."""
        return np.lexsort((-self.mean_percentile, -self.votes))


def top_count(cells: int, top_percent: float) -> int:
    return math.ceil(round(cells * top_percent / 100, 6)) or 1


def in_top(values: Floats, top_percent: float) -> Flags:
    """Cells that tie for last never make up the number, as only their ids would choose them."""
    order, count = best_first(values), top_count(len(values), top_percent)
    best = order[:count]
    if count < len(order):
        best = best[values[best] != values[order[-1]]]
    return np.isin(np.arange(len(values)), best)
