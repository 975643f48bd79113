"""A linear program in HiGHS, to which cuts are added and from which idle ones are dropped."""

from collections.abc import Hashable
from typing import NamedTuple

import highspy
import numpy as np

from candy_engine.jit import Floats, Ids, Ints
from candy_engine.progress import checkpoint

_MOST_ITERATIONS = 10_000
_IDLE_SOLVES = 12
_WORK_OF_CUTTING = 2e6  # what a round costs outside HiGHS, which is most of it in a small program


class Solution(NamedTuple):
    bound: float
    values: Floats
    duals: Floats


def new_highs() -> highspy.Highs:
    highs = highspy.Highs()  # type: ignore[no-untyped-call]
    options: dict[str, bool | int | float | str] = {
        "output_flag": False,
        "presolve": "off",
        "solver": "simplex",
        "simplex_iteration_limit": _MOST_ITERATIONS,
        "simplex_dual_edge_weight_strategy": 1,
        "small_matrix_value": 1e-12,
    }
    for name, value in options.items():
        highs.setOptionValue(name, value)
    return highs


def run_highs(highs: highspy.Highs) -> tuple[highspy.HighsModelStatus, float]:
    """Solve, and count the work as simplex iterations x the program's size."""
    work = 0.0
    for cold in (False, True):
        if cold:  # a warm start can mislead the simplex, so only a cold start's failure is believed
            highs.clearSolver()
        highs.run()
        checkpoint()
        iterations = max(highs.getInfo().simplex_iteration_count, 0)
        work += (iterations + 30) * (highs.getNumNz() + 20_000) + _WORK_OF_CUTTING
        if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
            break
    return highs.getModelStatus(), work


class LinearProgram:
    """Maximise `gain @ values`, with each value from 0 to `most`. Rows without a key are cuts."""

    def __init__(self, gain: Floats, most: Floats) -> None:
        self._highs = new_highs()
        self._highs.addVars(len(gain), np.zeros(len(gain)), most)
        self._highs.changeColsCost(len(gain), np.arange(len(gain), dtype=np.int32), -gain)
        self._most = most
        self._low, self._high = np.empty(0), np.empty(0)
        self._idle = np.empty(0)  # solves since each cut was last binding; -inf for other rows
        self.row_of: dict[Hashable, int] = {}
        self.work = 0.0

    def add_row(self, key: Hashable, columns: Ints, values: Floats | float, high: float) -> None:
        self.row_of[key] = len(self._high)
        start = np.array([0, len(columns)])
        self.add_cuts(start, columns, np.full(len(columns), values), np.array([high]))
        self._idle[-1] = -np.inf

    def add_cuts(self, start: Ints, columns: Ints | Ids, values: Floats, high: Floats) -> None:
        low = np.full(len(high), -np.inf)
        sparse = (len(values), start[:-1].astype(np.int32), columns.astype(np.int32), values)
        self._highs.addRows(len(high), low, high, *sparse)
        self._low, self._high = np.append(self._low, low), np.append(self._high, high)
        self._idle = np.append(self._idle, np.zeros(len(high)))

    def limit(self, key: Hashable, low: float, high: float) -> None:
        row = self.row_of[key]
        self._low[row], self._high[row] = low, high
        self._highs.changeRowBounds(row, low, high)

    def solve(self) -> Solution | None:
        """The optimum. Its bound is -inf if the program is infeasible. None if HiGHS gives up."""
        self._drop_idle_cuts()
        status, work = run_highs(self._highs)
        self.work += work
        if status == highspy.HighsModelStatus.kInfeasible:
            return Solution(-np.inf, np.empty(0), np.empty(0))
        if status != highspy.HighsModelStatus.kOptimal:
            return None
        found = self._highs.getSolution()
        duals, reduced = -np.array(found.row_dual), -np.array(found.col_dual)
        # Weak duality holds for any duals, so this is a bound even where HiGHS stopped short.
        side = np.where(duals > 0, self._high, self._low)
        rows = duals[np.isfinite(side)] @ side[np.isfinite(side)]
        self._idle = np.where((duals != 0) & (self._idle >= 0), 0, self._idle + 1)
        return Solution(
            rows + np.maximum(reduced, 0) @ self._most, np.array(found.col_value), duals
        )

    def _drop_idle_cuts(self) -> None:
        idle = self._idle > _IDLE_SOLVES
        if idle.sum() > len(idle) / 4:
            self._highs.deleteRows(int(idle.sum()), np.flatnonzero(idle).astype(np.int32))
            moved = np.cumsum(~idle) - 1
            self.row_of = {key: int(moved[row]) for key, row in self.row_of.items()}
            self._low, self._high = self._low[~idle], self._high[~idle]
            self._idle = self._idle[~idle]
