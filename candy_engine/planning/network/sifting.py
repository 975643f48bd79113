"""A linear program with many columns, of which HiGHS sees only those that have been of use."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import highspy
import numpy as np
from scipy import sparse

from candy_engine.jit import Flags, Floats, Ints
from candy_engine.planning.bounds.linear_program import new_highs, run_highs

_IDLE_SOLVES = 8
_NEW_COLUMNS = 40


class Optimum(NamedTuple):
    bound: float
    values: Floats
    reduced: Floats  # by column: how the bound moves with it


class SiftedProgram:
    """Maximise `gain @ x` where `rows @ x <= high` and `0 <= x <= most`. `x = 0` need not fit."""

    def __init__(self, gain: Floats, most: Floats, first: Flags) -> None:
        """The `first` columns must be enough to keep every row."""
        self._highs, self._gain, self._most = new_highs(), gain, most
        self._highs.setOptionValue("simplex_iteration_limit", 10 * int(first.sum()) + 10_000)
        self._rows = sparse.csr_array((0, len(gain)))
        self._high = np.empty(0)
        self._idle = np.empty(0)  # solves since each cut was last binding; -inf for other rows
        self._columns = np.empty(0, np.int64)
        self._row_of: dict[Hashable, int] = {}
        self.work = 0.0
        self.add_columns(np.flatnonzero(first))

    def __contains__(self, key: Hashable) -> bool:
        return key in self._row_of

    def add_rows(self, rows: Any, high: Floats, *, lasting: bool = False) -> None:
        """Rows that are not `lasting` are dropped once they have long been idle."""
        seen = rows[:, self._columns]
        self._highs.addRows(len(high), np.full(len(high), -np.inf), high, *_packed(seen))
        self._rows = sparse.vstack([self._rows, rows], format="csr")
        self._high = np.append(self._high, high)
        self._idle = np.append(self._idle, np.full(len(high), -np.inf if lasting else 0))

    def add_limit(self, key: Hashable, row: Any) -> None:
        """A row whose `limit` changes."""
        self._row_of[key] = len(self._high)
        self.add_rows(row, np.array([np.inf]), lasting=True)

    def limit(self, key: Hashable, high: float) -> None:
        self._high[self._row_of[key]] = high
        self._highs.changeRowBounds(self._row_of[key], -np.inf, high)

    def add_columns(self, columns: Ints) -> None:
        columns = np.setdiff1d(columns, self._columns)
        cost, least, most = -self._gain[columns], np.zeros(len(columns)), self._most[columns]
        self._highs.addCols(len(cost), cost, least, most, *_packed(self._rows[:, columns].tocsc()))
        self._columns = np.append(self._columns, columns)

    def solve(self, tolerance: float) -> Optimum | None:
        """None if HiGHS gives up. The columns that it has not seen add under `tolerance`."""
        self._drop_idle_rows()
        while True:
            status, work = run_highs(self._highs)
            self.work += work + 10 * self._rows.nnz
            if status != highspy.HighsModelStatus.kOptimal:
                return None
            found = self._highs.getSolution()
            duals = np.maximum(-np.array(found.row_dual), 0) * np.isfinite(self._high)
            binding = np.flatnonzero(duals)
            reduced = self._gain - duals[binding] @ self._rows[binding]
            unseen = np.maximum(reduced, 0)
            unseen[self._columns] = 0
            if unseen @ self._most <= tolerance:
                break
            best = np.argsort(-unseen, kind="stable")[:_NEW_COLUMNS]
            self.add_columns(best[unseen[best] > 0])
        self._idle = np.where((duals > 0) & (self._idle >= 0), 0, self._idle + 1)
        values = np.zeros(len(reduced))
        values[self._columns] = found.col_value
        # Weak duality holds for any duals, so this is a bound whatever HiGHS saw.
        bound = duals[binding] @ self._high[binding] + np.maximum(reduced, 0) @ self._most
        return Optimum(float(bound), values, reduced)

    def _drop_idle_rows(self) -> None:
        idle = self._idle > _IDLE_SOLVES
        if idle.sum() > len(idle) / 4:
            self._highs.deleteRows(int(idle.sum()), np.flatnonzero(idle).astype(np.int32))
            moved = np.cumsum(~idle) - 1
            self._row_of = {key: int(moved[row]) for key, row in self._row_of.items()}
            self._rows, self._high = self._rows[~idle], self._high[~idle]
            self._idle = self._idle[~idle]


def _packed(matrix: Any) -> tuple[int, Any, Any, Floats]:
    """A compressed matrix as HiGHS takes it."""
    return (
        matrix.nnz,
        matrix.indptr[:-1].astype(np.int32),
        matrix.indices.astype(np.int32),
        matrix.data,
    )
