"""The LP relaxation of a network plan, in which decisions may be taken by fractions.

Columns: the decisions; one that breaks any row which demands decisions, at a price that no plan
can pay, so that the program is never infeasible; and each stage's own. Rows join once a solution
violates them.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from candy_engine.jit import Floats, Ints
from candy_engine.planning.bounds.cliques import violated_cliques
from candy_engine.planning.bounds.prices import rounded_budgets
from candy_engine.planning.network.items import Items
from candy_engine.planning.network.schedule import Schedule
from candy_engine.planning.network.sifting import SiftedProgram
from candy_engine.planning.network.stage_rows import Rows, StageRows
from candy_engine.planning.problem.objective import CENT

Branch = dict[tuple[Hashable, int], tuple[Ints, float]]  # sign * the sum of decisions <= limit
_WORK_A_LINK = 30


class Relaxed(NamedTuple):
    bound: float
    after_cuts: float  # what `plan` is worth once the rows that it violated are counted
    plan: Floats


class Relaxation:
    def __init__(self, plan: Schedule) -> None:
        plan.set_picks([])
        self._items, self._rules = items, rules = plan.problem.items, plan.problem.rules
        self._charge, self._count = plan.charge, len(plan.charge)
        stages = [
            stage
            for stage in plan.stages
            if stage.evaluation.objective.margin or stage.sales_limits
        ]
        demand = max(float(items.outcome.demand.sum()), 1.0)
        unit = demand / 1e4
        self._stages = [StageRows(items, stage, unit) for stage in stages]
        margin = sum(stage.margin for stage in self._stages) or 1.0
        self._unit, self._scale = unit, unit * margin  # dollars of the objective that count as 1
        self._before = sum(stage.margin * stage.shipped_before for stage in self._stages)
        self.all_demand = margin * demand - self._before - plan.charge.clip(max=0).sum()
        """A bound that needs no program: all demand is ours, and every saving too."""
        self._firsts = np.cumsum([self._count + 1, *(len(stage.most) for stage in self._stages)])

        price = 10 * (1e4 + abs(plan.charge).max(initial=0) * items.count / self._scale)
        gain = [
            -plan.charge / self._scale,
            np.array([-price]),
            *(s.gain / margin for s in self._stages),
        ]
        most = [np.ones(self._count), np.array([self._count + 1]), *(s.most for s in self._stages)]
        first = np.arange(self._firsts[-1]) >= self._count
        first[items.decisions(np.arange(items.opening.stop, items.count))] = True
        self._program = SiftedProgram(np.concatenate(gain), np.concatenate(most), first)
        self._branch: Branch = {}
        self._cutting = 0.0
        self.rounds = 0

        size = abs(rules.use).max(axis=1).toarray().ravel().clip(1e-9)
        self._use, self._limit = sparse.diags_array(1 / size) @ rules.use, rules.limit / size
        wide = np.diff(rules.use.indptr) > 2 * items.years
        self._add_on_decisions(self._use[wide], self._limit[wide], lasting=True)
        self._add_on_decisions(*_rounded_budgets(items), lasting=True)
        self._add([stage.first_rows() for stage in self._stages], lasting=True)
        self.cut_at([])

    @property
    def work(self) -> float:
        return self._program.work + self._cutting

    def cut_at(self, picks: list[int]) -> None:
        """Add the cuts that are tight at a plan."""
        x = np.bincount(picks, minlength=self._count).astype(np.float64)
        self._program.add_columns(np.array(picks, np.int64))
        for exact_closures in (False, True)[: 1 + bool(self._items.closable)]:
            self._add([stage.cuts(x, None, exact_closures)[0] for stage in self._stages])

    def exclude(self, picks: list[int]) -> None:
        """Rule out exactly this plan."""
        signs = 2.0 * np.bincount(picks, minlength=self._count) - 1
        self._add_on_decisions(sparse.csr_array(signs[None]), np.array([len(picks) - 1.0]), True)

    def solve(self, branch: Branch, tolerance: float) -> Relaxed | None:
        """Solve within a branch, then add the rows that the solution violates."""
        program = self._program
        for key in self._branch.keys() - branch.keys():
            program.limit(key, np.inf)
        for key, (decisions, limit) in branch.items():
            if key not in program:
                signs = key[1] * np.bincount(decisions, minlength=self._count).astype(np.float64)
                program.add_limit(key, self._widened(sparse.csr_array(signs[None])))
            program.limit(key, limit)
        self._branch = branch
        if (found := program.solve(tolerance / self._scale)) is None:
            return None
        x, *own = np.split(found.values, self._firsts[:-1])
        x = np.where(x[:-1] < 1e-9, 0, np.where(x[:-1] > 1 - 1e-9, 1, x[:-1]))
        self.rounds += 1
        exact_closures = bool(self._items.closable) and self.rounds % 2 == 1
        cut = [s.cuts(x, one, exact_closures) for s, one in zip(self._stages, own, strict=True)]
        self._add([rows for rows, _ in cut])
        shipped = sum(s.margin * one for s, (_, one) in zip(self._stages, cut, strict=True))
        gain = shipped * self._unit - self._before - float(self._charge @ x)
        broke = self._add_broken_rules(x, float(found.values[self._count]))
        return Relaxed(found.bound * self._scale - self._before, -np.inf if broke else gain, x)

    def _add_broken_rules(self, x: Floats, excused: float) -> bool:
        items, rules = self._items, self._rules
        broken = self._use @ x > self._limit + excused + 1e-6
        if broken.any():
            self._add_on_decisions(self._use[broken], self._limit[broken], lasting=False)
        taken = x.reshape(items.years, -1).sum(axis=0)
        cliques = list(violated_cliques(taken, rules.conflicts)) if rules.conflict_rules else []
        for clique in cliques:
            row = np.bincount(items.decisions(clique), minlength=self._count) * 1.0
            self._add_on_decisions(sparse.csr_array(row[None]), np.ones(1), lasting=False)
        losses = [family for stage in self._stages for family in stage.loss_cuts(x, excused)]
        for rows, high in losses:
            self._add_on_decisions(rows, high, lasting=False)
        return bool(broken.any() or cliques or losses)

    def _add_on_decisions(self, rows: Any, high: Floats, lasting: bool) -> None:
        self._program.add_rows(self._widened(rows), high, lasting=lasting)

    def _widened(self, rows: Any) -> Any:
        """Rows on the decisions, over all columns. Those that can demand decisions can break."""
        demanding = -1.0 * (rows.minimum(0).sum(axis=1) < 0)
        rest = sparse.csr_array((rows.shape[0], self._firsts[-1] - self._count - 1))
        return sparse.hstack([rows, sparse.csr_array(demanding[:, None]), rest], format="csr")

    def _add(self, by_stage: list[list[Rows]], *, lasting: bool = False) -> None:
        matrices, highs, width = [], [], self._firsts[-1]
        for first, stage, families in zip(self._firsts, self._stages, by_stage, strict=False):
            self._cutting += _WORK_A_LINK * stage.links
            for decisions, own, high in families:
                left = (decisions.data, decisions.indices, decisions.indptr)
                right = (own.data, own.indices + first, own.indptr)
                shape = len(high), width
                matrices.append(sparse.csr_array(left, shape) + sparse.csr_array(right, shape))
                highs.append(high)
        if highs:
            rows = sparse.vstack(matrices, format="csr")
            self._program.add_rows(rows, np.concatenate(highs), lasting=lasting)


def _rounded_budgets(items: Items) -> tuple[Any, Floats]:
    rows, highs = [sparse.csr_array((0, items.cost.size))], []
    for year, (costs, budget) in enumerate(zip(items.cost, items.brief.budgets, strict=True)):
        for use, most in rounded_budgets(costs, budget + CENT):
            row = np.zeros(items.cost.shape)
            row[year] = use
            rows.append(sparse.csr_array(row.reshape(1, -1)))
            highs.append(most)
    return sparse.vstack(rows, format="csr"), np.array(highs)
