"""The LP relaxation, in which decisions may be taken by fractions.

Columns: each decision; what each block captures; and each supply account's need, in one piece for
each segment of `Calendar.shipped`, which is concave and piecewise linear in the need.

Rows: the problem's own; a supply account's need is at most what it captures now plus what its
center's blocks do; a category's need is at most what we capture now plus what the all-center
blocks do; the outer-approximation cuts; and clique cuts on decisions that conflict.
"""

from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ids, Ints, starts_of
from candy_engine.planning.bounds.cliques import violated_cliques
from candy_engine.planning.bounds.clusters import Cluster, group_of_points
from candy_engine.planning.bounds.cuts import EVERY_CENTER, Terms
from candy_engine.planning.bounds.linear_program import LinearProgram
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.problem.rows import BUDGET, PICKS

Branch = dict[Cluster, tuple[float, float]]  # the least and most picks in each of some clusters
_POINTS_A_BLOCK = 24
_VIOLATED = 1e-6
# Where caps bind, every plan ties and the simplex stalls. A slight reward for capture breaks the
# ties, and can only raise the bound.
_TIE_BREAK = 2e-5


class Relaxed(NamedTuple):
    """One solution of the relaxation."""

    bound: float
    after_cuts: float  # what `plan` is worth once the cuts that it led to are counted
    plan: Floats
    per_dollar: float  # the dual values: how fast the bound can grow with the budget,
    per_pick: float  # and with the number of picks


class _Blocks(NamedTuple):
    """Groups of nearby terms of one kind, whose capture is bounded as a sum."""

    category: Ids
    center: Ints  # as the terms have it
    in_total: Flags  # whether they are the chain's


class Relaxation:
    """The linear program for a set of decisions that share no category with the others."""

    def __init__(self, problem: Problem, terms: Terms, decisions: Ints, scale: float) -> None:
        """`terms` are every decision's. `scale` is the dollars that count as 1 in the program."""
        links, state = problem.links, problem.root.state
        self.cluster = Cluster(problem.decisions, decisions)
        self._problem, self._decisions, self._scale = problem, decisions, scale
        self._free = np.zeros(len(links.center), np.bool_)
        self._free[decisions] = True
        self._column = np.cumsum(self._free) - 1
        self._dearest = float(problem.decisions.cost[decisions].max())
        self._branch: Branch = {}

        sold = problem.decisions.carries[decisions].sum(axis=0) > 0
        centers = len(links.capacity) // links.categories
        self._terms = terms = terms.take(decisions)
        in_total = terms.is_of_chain
        groups = group_of_points(problem.outcome, terms.point[in_total], _POINTS_A_BLOCK)
        key = (groups[terms.of_chain] * (centers + 1) + terms.center + 1) * 2 + in_total
        _, first, self._block = np.unique(key, return_index=True, return_inverse=True)
        category = links.category[terms.point[first]]
        self._blocks = _Blocks(category, terms.center[first], in_total[first])
        self._supplies = np.flatnonzero(np.tile(sold, centers))
        self._captured = state.captured[self._supplies]
        self._calendar, self._margin, charge = problem.objective
        self._charge = charge[decisions]
        self._shipped = float(state.shipped[self._supplies].sum())
        self._program = self._with_columns()
        self._add_problem_rows()
        self._balances = self._add_balance_rows()

    @property
    def work(self) -> float:
        return self._program.work

    def warm_start(self, incumbent: list[int]) -> None:
        """Add the cuts that are tight at a good plan."""
        self._cut(np.isin(self._decisions, incumbent).astype(np.float64), None)

    def solve(self, budget: float, picks: int, branch: Branch) -> Relaxed | None:
        """Solve within a branch, then add the cuts that the solution violates."""
        program = self._program
        program.limit(BUDGET, -np.inf, budget / self._dearest)
        program.limit(PICKS, -np.inf, picks)
        for cluster in [*self._branch, *branch]:
            if cluster not in program.row_of:
                program.add_row(cluster, self._column[cluster.members], 1.0, np.inf)
            program.limit(cluster, *branch.get(cluster, (-np.inf, np.inf)))
        self._branch = branch
        if (found := program.solve()) is None:
            return None
        plan = np.zeros(len(self._free))
        if found.bound == -np.inf:
            return Relaxed(-np.inf, -np.inf, plan, 0, 0)
        plan[self._decisions], claimed, pieces = np.split(found.values, self._first_columns)
        plan[plan < 1e-9] = 0
        captured = self._cut(plan[self._decisions], claimed)
        conflicting = self._cut_cliques(plan)
        need = pieces.reshape(len(self._supplies), -1).sum(axis=1) * self._scale
        per_dollar, per_pick = (max(found.duals[program.row_of[row]], 0) for row in (BUDGET, PICKS))
        charge = float(self._charge @ plan[self._decisions])
        gain = self._margin * self._more_shipped(need, captured) - charge
        return Relaxed(
            bound=found.bound * self._scale - self._margin * self._shipped,
            after_cuts=-np.inf if conflicting else gain,
            plan=plan,
            per_dollar=per_dollar * self._scale / self._dearest,
            per_pick=per_pick * self._scale,
        )

    def _with_columns(self) -> LinearProgram:
        scale, count = self._scale, len(self._decisions)
        slope, ends = self._problem.supply_pieces(self._supplies)
        width, slope = np.diff(ends, axis=1, prepend=0), np.tile(slope, len(ends))
        uncaptured = np.bincount(self._block, self._terms.uncaptured)
        self._first_columns = [count, count + len(uncaptured)]  # of the blocks, and of the pieces
        self._pieces = self._first_columns[1] + np.arange(width.size).reshape(width.shape)
        earned = self._margin * np.concatenate([np.full(len(uncaptured), _TIE_BREAK), slope])
        return LinearProgram(
            np.concatenate([-self._charge / scale, earned]),
            np.concatenate([np.ones(count), uncaptured / scale, width.ravel() / scale]),
        )

    def _add_problem_rows(self) -> None:
        """Each row, scaled to coefficients of at most 1. Other decisions only use up more of it."""
        rows, decisions = self._problem.rows, self._decisions
        for row_of, use in zip(rows.row[decisions].T, rows.use[decisions].T, strict=True):
            for row in np.unique(row_of[use > 0]).tolist():
                columns = np.flatnonzero(row_of == row)
                unit = use[columns].max()
                self._program.add_row(row, columns, use[columns] / unit, rows.slack[row] / unit)

    def _add_balance_rows(self) -> list[tuple[Ints, Ints]]:
        """The rows that hold need under capture. Returns each one's supply accounts and blocks."""
        links, of, balances = self._problem.links, self._blocks, []
        center, category = np.divmod(self._supplies, links.categories)
        capped = np.isin(category, category[np.isfinite(links.capacity[self._supplies])])
        keys = list(zip(center[capped], category[capped], strict=True))
        keys += [(EVERY_CENTER, k) for k in np.unique(category)]
        for c, k in keys:
            supplies = np.flatnonzero((category == k) & ((center == c) | (c == EVERY_CENTER)))
            counted = of.in_total if c == EVERY_CENTER else of.center == c
            blocks = np.flatnonzero(counted & (of.category == k))
            balances.append((supplies, blocks))
            columns = np.append(self._pieces[supplies], len(self._decisions) + blocks)
            signs = np.where(columns >= self._first_columns[1], 1.0, -1.0)
            captured = self._captured[supplies].sum() / self._scale
            self._program.add_row((c, k), columns, signs, captured)
        return balances

    def _cut(self, plan: Floats, claimed: Floats | None) -> Floats:
        """Add the cuts at `plan` that `claimed` violates. Returns each block's capture there."""
        terms, block, scale = self._terms, self._block, self._scale
        cuts = terms.tightest_at(plan)
        captured = np.bincount(block, terms.coverage(plan, cuts.touching).captured(cuts))
        violated = np.ones(len(captured), np.bool_)
        if claimed is not None:
            violated = claimed > captured / scale + _VIOLATED
        row = np.where(violated, violated.cumsum() - 1, -1)
        cut, column, slope = terms.slopes_by_row(cuts, row[block], count := int(violated.sum()))
        lengths = np.bincount(cut, minlength=count)
        first, own = starts_of(lengths)[:-1], len(plan) + np.flatnonzero(violated)
        self._program.add_cuts(
            starts_of(lengths + 1),
            np.insert(column, first, own),
            np.insert(-slope / scale, first, 1.0),
            np.bincount(block, cuts.constant)[violated] / scale,
        )
        return np.asarray(captured, np.float64)

    def _cut_cliques(self, plan: Floats) -> bool:
        """Returns whether `plan` takes decisions that conflict."""

        def conflicts(decision: int) -> Ints:
            near = self._problem.conflicts(decision)
            return near[self._free[near]]

        cliques = list(violated_cliques(plan, conflicts)) if self._problem.conflict_rules else []
        for clique in cliques:
            ends, ones = np.array([0, len(clique)]), np.ones(len(clique))
            self._program.add_cuts(ends, self._column[clique], ones, np.ones(1))
        return bool(cliques)

    def _more_shipped(self, need: Floats, captured: Floats) -> float:
        """What `need` ships beyond the root's, once it is cut down to what the blocks capture."""
        for supplies, blocks in self._balances:
            most = self._captured[supplies].sum() + captured[blocks].sum()
            if (claimed := need[supplies].sum()) > most:
                need[supplies] *= most / claimed
        capacity = self._problem.links.capacity[self._supplies]
        return float(self._calendar.shipped(need, capacity).sum()) - self._shipped
