"""A brief turned into arrays, with its constraints checked against each other."""

from copy import copy
from dataclasses import replace
from functools import cached_property, reduce

import numpy as np

from candy_engine.jit import Flags, Floats, Ints
from candy_engine.model.outcome import Outcome
from candy_engine.planning.problem.brief import Brief
from candy_engine.planning.problem.candidates import allowed_decisions, candidate_sites
from candy_engine.planning.problem.constraints.min_gain import MinGain
from candy_engine.planning.problem.evaluation import Evaluation
from candy_engine.planning.problem.incidence import incidence_of
from candy_engine.planning.problem.objective import CENT, objective_of
from candy_engine.planning.problem.rows import RowMatrix, stack

_SMALL = 300_000  # links


class Problem:
    """The decisions that a brief leaves open, and its constraints in their standard forms."""

    def __init__(self, outcome: Outcome, brief: Brief) -> None:
        self.outcome, self.brief = outcome, brief
        constraints = brief.constraints()
        decisions = self.decisions = allowed_decisions(candidate_sites(outcome, brief), constraints)
        self.rows = self._stack_rows()  # with the slack that the required decisions leave
        self.conflict_rules = list(filter(None, (c.conflicts(decisions) for c in constraints)))
        self.sales_limits = list(filter(None, (c.sales_limit(decisions) for c in constraints)))
        self.min_gain = MinGain(brief.min_gain)
        self._conflicts: dict[int, Ints] = {}
        self.links = incidence_of(decisions.sites, store_accounts=bool(self.sales_limits))
        self.objective = objective_of(brief.objective, decisions, brief.terms)
        self.root = self.evaluation()  # of the required decisions alone; never add a pick to it

    def with_budget(self, budget: float) -> "Problem":
        """The same decisions and other constraints under another budget."""
        other = copy(self)
        other.brief = replace(self.brief, budget=budget)
        other.rows = other._stack_rows()
        return other

    def evaluation(self) -> Evaluation:
        """A new evaluation, which has no picks yet."""
        return Evaluation(self.links, self.objective, self.decisions.required)

    def conflicts(self, decision: int) -> Ints:
        """The decisions that this one rules out, itself among them, in ascending order."""
        if decision not in self._conflicts:
            others = (rule(decision) for rule in self.conflict_rules)
            self._conflicts[decision] = reduce(np.union1d, others, np.array([decision]))
        return self._conflicts[decision]

    def available(self) -> Flags:
        """The decisions that the rows and conflicts allow beside the required ones."""
        available = self.rows.fits()
        for decision in self.decisions.required:
            available[self.conflicts(decision)] = False
        return available

    def violation(self, plan: Evaluation, decision: int = -1) -> str | None:
        """How the plan breaks a limit on sales, as it is or with one more decision."""
        for limit in self.sales_limits:
            if violation := limit.violation(plan, decision):
                return violation
        return None

    @cached_property
    def most_need(self) -> Floats:
        """For each supply account, a yearly need that no allowed plan passes."""
        limits = (limit.most_need(self.root) for limit in self.sales_limits)
        return reduce(np.minimum, limits, np.full(len(self.links.capacity), np.inf))

    @property
    def is_small(self) -> bool:
        """Whether an LP over all its sites is solved in a moment."""
        return len(self.links.outlet_point) < _SMALL

    def caps_bind(self, picks: list[int]) -> bool:
        """Whether a supply account falls short of its need under this plan."""
        if np.isinf(self.links.capacity).all():
            return False
        plan = self.evaluation()
        plan.set_picks(picks)
        shipped = plan.state.shipped
        return bool((shipped < plan.state.captured[: len(shipped)] - CENT).any())

    def supply_pieces(self, accounts: Ints) -> tuple[Floats, Floats]:
        """Shipments are concave and piecewise linear in need: each piece's slope, and by account
        the need at which it ends. The busiest weeks fill first, and take their share off the slope.
        """
        share, weeks = self.objective.calendar
        full_at = np.outer(self.links.capacity[accounts], (weeks / share)[::-1])
        most = np.minimum(self.most_need[accounts], self.links.demand.sum())
        return np.cumsum(share)[::-1], np.minimum(full_at, most[:, None])

    def _stack_rows(self) -> RowMatrix:
        families = (constraint.rows(self.decisions) for constraint in self.brief.constraints())
        return stack([rows for rows in families if rows], self.decisions)
