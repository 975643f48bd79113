"""Linear constraints of the form `sum of use * x <= limit`, where no `use` is negative."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from candy_engine.errors import InputError
from candy_engine.jit import Flags, Floats, Ints
from candy_engine.planning.problem.decisions import Decisions

# The first two rows are the plan's two resources, which the methods treat specially: the search
# ranks decisions by gain per dollar, and the bounds divide both between parts of the market.
BUDGET, PICKS = 0, 1


class Rows(NamedTuple):
    """A family of rows, such as one for each format. Each decision is in exactly one of them."""

    limits: Floats | Ints | list[float]  # by row
    refusal: Callable[[int, float], str]  # the message for a row and the required decisions' use
    row: Ints | int = 0  # by decision, or one for all
    use: Floats | float = 1.0  # by decision, or one for all
    tolerance: float = 0.0


class RowMatrix(NamedTuple):
    """Every family's rows, numbered in one sequence."""

    row: Ints  # decisions x families
    use: Floats  # decisions x families
    slack: Floats  # by row: what is left of its limit

    @property
    def budget_left(self) -> float:
        return float(self.slack[BUDGET])

    @property
    def picks_left(self) -> int:
        return int(self.slack[PICKS])

    def fits(self, *, budget: bool = True) -> Flags:
        """Whether each decision fits in all its rows, or in all but the budget's."""
        fits = self.use <= self.slack[self.row]
        return np.asarray(fits[:, BUDGET if budget else PICKS :].all(axis=1))

    def most_of(self, decisions: Ints) -> int:
        """A count of these decisions that no plan passes, whatever its budget."""
        most = len(decisions)
        for family in range(PICKS, self.row.shape[1]):
            if least := self.use[decisions, family].min():
                slack = self.slack[np.unique(self.row[decisions, family])]
                most = min(most, int(np.floor(slack / least + 1e-9).sum()))  # 1 // 0.1 is 9
        return most


def stack(families: list[Rows], decisions: Decisions) -> RowMatrix:
    """Join the families, and refuse required decisions that break a row by themselves."""
    shape, required = (len(decisions), len(families)), decisions.required
    row, use, slack = np.empty(shape, np.int64), np.empty(shape), np.empty(0)
    for at, family in enumerate(families):
        row[:, at], use[:, at] = family.row, family.use
        used = np.bincount(row[required, at], use[required, at], len(family.limits))
        left = np.asarray(family.limits, np.float64) - used + family.tolerance
        if len(broken := np.flatnonzero(left < 0)):
            raise InputError(family.refusal(int(broken[0]), float(used[broken[0]])))
        row[:, at] += len(slack)
        slack = np.append(slack, left)
    return RowMatrix(row, use, slack)
