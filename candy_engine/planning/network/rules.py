"""The linear constraints of a network plan, as sparse rows: `use @ x <= limit`."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy import sparse

from candy_engine.errors import InputError
from candy_engine.jit import Flags, Floats, Ints
from candy_engine.planning.network.items import Items
from candy_engine.planning.problem.constraints.budget import Budget
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.rows import stack
from candy_engine.wording import by_reader, named

BUDGET = "budget"
_ALWAYS = ""  # the name of rows that no argument sets


class RuleConflict(InputError):
    """No plan keeps all the rules."""


class _Row(NamedTuple):
    rule: str
    decisions: Ints
    use: Floats | float
    limit: float


class Rules:
    def __init__(self, items: Items) -> None:
        self._items = items
        rows = [*_budgets(items), *_of_sites(items), *_closures(items), *_by_store(items)]
        starts = np.cumsum([0, *(len(row.decisions) for row in rows)])
        use = np.concatenate([np.broadcast_to(row.use, len(row.decisions)) for row in rows])
        columns = np.concatenate([row.decisions for row in rows])
        listed = sparse.csr_array((use, columns, starts), (len(rows), items.years * items.count))
        once = _once(items)
        self.use = sparse.vstack([listed, once], format="csr", dtype=np.float64)
        self.use.eliminate_zeros()
        self.limit = np.append([row.limit for row in rows], np.ones(once.shape[0])) + 1e-9
        self.rule = np.array([row.rule for row in rows] + [_ALWAYS] * once.shape[0])
        self.by_decision = self.use.tocsc()
        found = (one.conflicts(items.openings) for one in items.constraints)
        self.conflict_rules = list(filter(None, found))
        self._conflicts: dict[int, Ints] = {}

    def conflicts(self, item: int) -> Ints:
        """The other sites that cannot share a plan with this item."""
        if item not in self._conflicts:
            rules = self.conflict_rules if item < self._items.opening.stop else []
            near = reduce(np.union1d, (rule(item) for rule in rules), np.empty(0, np.int64))
            self._conflicts[item] = near[near != item]
        return self._conflicts[item]

    def least_plan(self) -> list[int]:
        """Few decisions that keep every row. Where none do, it names the rules that conflict."""
        kept = np.ones(len(self.rule), np.bool_)
        if (plan := self._keeping(kept)) is not None:
            return plan
        # What is left once no rule can be spared is a smallest set that conflicts.
        for rule in filter(None, dict.fromkeys(self.rule.tolist())):
            if self._keeping(without := kept & (self.rule != rule)) is None:
                kept = without
        *others, last = map(self._described, filter(None, dict.fromkeys(self.rule[kept].tolist())))
        if not others:
            stores = len(self._items.closable)
            raise RuleConflict(
                f"No plan keeps {last}"
                + by_reader(
                    f": may_close allows {stores:,} to close.", f": only {stores:,} may close."
                )
            )
        raise RuleConflict(f"No plan keeps {', '.join(others)} and {last} together.")

    def _keeping(self, rows: Flags) -> list[int] | None:
        from scipy.optimize import LinearConstraint, milp  # slow to load, and seldom needed

        useful = np.flatnonzero(self.use[rows].minimum(0).sum(axis=0))  # others only use rows up
        if not len(useful):
            return [] if (self.limit[rows] >= 0).all() else None
        limits = LinearConstraint(self.use[rows][:, useful], ub=self.limit[rows])
        found = milp(np.ones(len(useful)), integrality=1, bounds=(0, 1), constraints=limits)
        return useful[found.x > 0.5].tolist() if found.success else None

    def _described(self, rule: str) -> str:
        brief = self._items.brief
        if rule == BUDGET:
            name = "yearly_budgets" if len(brief.yearly_budgets) else BUDGET
            return named(name) + f" ({', '.join(f'${one:,.0f}' for one in brief.budgets)})"
        if rule == "require":
            return named("require") + by_reader(f" ({', '.join(brief.require)})")
        value = getattr(brief, rule, None)
        return named(rule) + f" ({value:g})" if isinstance(value, int | float) else named(rule)


def _budgets(items: Items) -> Iterator[_Row]:
    for year, budget in enumerate(items.brief.budgets):
        decisions = year * items.count + np.arange(items.count)
        yield _Row(BUDGET, decisions, items.cost[year], budget + CENT)


def _of_sites(items: Items) -> Iterator[_Row]:
    """The rows that any plan of openings has, over all years."""
    openings = items.openings
    for site in openings.required:
        yield _Row("require", items.decisions(items.copies_of(site)), -1.0, -1)
    for constraint in items.constraints:
        if isinstance(constraint, Budget) or not (family := constraint.rows(openings)):
            continue
        stack([family], openings)  # refuses required sites that break it
        row_of, use = (np.broadcast_to(one, len(openings)) for one in (family.row, family.use))
        for row, limit in enumerate(family.limits):
            sites = np.flatnonzero(row_of == row)
            uses = np.tile(use[sites], items.years)
            yield _Row(constraint.rule, items.decisions(sites), uses, limit + family.tolerance)


def _closures(items: Items) -> Iterator[_Row]:
    brief, closures = items.brief, items.decisions(np.arange(items.count)[items.closing])
    if brief.min_closures:
        yield _Row("min_closures", closures, -1.0, -brief.min_closures)
    if brief.max_closures is not None:
        yield _Row("max_closures", closures, 1.0, brief.max_closures)


def _by_store(items: Items) -> Iterator[_Row]:
    """The rows that tie a site to the closure of one store."""

    def only_if(rule: str, site: int, closure: int, years: int) -> _Row:
        decisions = items.decisions([site, closure], years)
        return _Row(rule, decisions, np.tile([1.0, -1.0], years), 0)

    for heir, (site, store, _) in enumerate(zip(*items.heirs, strict=True), items.candidates):
        yield only_if(_ALWAYS, heir, items.closing.start + store, items.years)
        yield _Row(_ALWAYS, items.decisions([site, items.closing.start + store]), 1.0, 1)
    for closure, closed in enumerate(items.closable, items.closing.start):
        for constraint in items.constraints:
            for near in constraint.after_closing(items.sites, closed):
                for years in range(1, items.years + 1):
                    yield only_if(constraint.rule, near, closure, years)


def _once(items: Items) -> sparse.csr_array:
    return sparse.hstack([sparse.eye_array(items.count)] * items.years, format="csr")
