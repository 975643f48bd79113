"""Choose where to open, by whichever method suits the size of the problem."""

import math
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from candy_engine.errors import InputError
from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Scenario
from candy_engine.planning.bounds.proof import Proof, prove
from candy_engine.planning.problem.brief import Brief
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.search.enumeration import best_of_all, few_plans
from candy_engine.planning.search.greedy import greedy_picks
from candy_engine.planning.search.local_search import LocalSearch
from candy_engine.planning.search.partial_solution import PartialSolution

_PICKS = pa.schema(
    [
        *((name, pa.string()) for name in ("site", "name", "type", "geoid", "dc")),
        ("segments", pa.list_(pa.string())),
        ("required", pa.bool_()),
        *((name, pa.float64()) for name in ("lon", "lat", "size", "cost", "yearly_cost", "gain")),
        ("marginal_gain", pa.float64()),
        ("rank", pa.int64()),
    ]
)


class _Ordered(NamedTuple):
    """A plan's decisions in an order in which each adds enough to those before it."""

    picks: list[int]  # without the required decisions, which come first
    gains: list[float]  # with them
    violation: str | None

    @property
    def gain(self) -> float:
        return sum(self.gains)


def _ordered(problem: Problem, picks: list[int], *, keep_order: bool = False) -> _Ordered:
    plan = problem.evaluation()
    gains = problem.min_gain.arrange(plan, picks, keep_order=keep_order)
    return _Ordered(plan.picks, plan.required_gains + gains, problem.violation(plan))


class Plan:
    """The result of `find_sites`. Money is dollars a year in the brief's objective."""

    def __init__(self, problem: Problem, cheaper: "Plan | None" = None) -> None:
        self._problem = problem
        self._cheaper: _Ordered | None = cheaper._chosen if cheaper else None
        self._greedy = _ordered(problem, greedy_picks(problem), keep_order=True)
        self._chosen: _Ordered = self._greedy if problem.brief.method == "greedy" else self._best[0]
        if self._chosen.violation:
            raise InputError(f"The required sites {self._chosen.violation}.")
        decisions = problem.decisions
        self._taken = decisions.required + self._chosen.picks
        self.gain = float(self._chosen.gain)
        self.greedy_gain = float(self._greedy.gain)
        self.spent = float(decisions.cost[self._taken].sum())
        self.yearly_cost = float(decisions.yearly_cost[self._taken].sum())
        self.candidates = len(decisions.sites)
        self.unstocked = decisions.sites.unstocked
        self.already_open = sorted(decisions.sites.opened)

    @cached_property
    def picks(self) -> pa.Table:
        """The stores in an order in which each adds its `gain` to those before it.

        `marginal_gain` is what the plan loses without one, and `rank` is 1 for the largest.
        """
        sites, zones = self._problem.decisions.sites, self._problem.outcome.market.zones
        marginal = self.marginal_gains(self._problem.brief.objective)
        best_first = sorted(range(len(marginal)), key=lambda at: -round(marginal[at], 2))
        rows = [
            asdict(sites.store(site))
            | {
                "site": sites.label(site),
                "geoid": zones.ids[sites.zone(site)],
                "required": site in self._problem.decisions.required,
                "cost": sites.cost[site],
                "yearly_cost": sites.yearly_cost[site],
                "gain": self._chosen.gains[at],
                "marginal_gain": marginal[at],
                "rank": best_first.index(at) + 1,
            }
            for at, site in enumerate(self._taken)
        ]
        return pa.Table.from_pylist(rows, _PICKS)

    def marginal_gains(self, objective: str) -> list[float]:
        """What each pick adds to an objective with all the others open."""
        return list(map(self._solution(objective).loss_without, self._taken))

    @property
    def added_sales(self) -> float:
        """The gain in `calendar_revenue`, whatever the objective."""
        return self._solution("calendar_revenue").gain

    def _solution(self, objective: str | None = None) -> PartialSolution:
        plan = PartialSolution(self._problem, objective)
        plan.set_picks(self._chosen.picks)
        return plan

    @cached_property
    def proof(self) -> Proof:
        """Worked out on first use, so the picks can be shown before it."""
        best, most = self._best
        if most is None:
            proof = prove(self._problem, best.picks, best.gain)
        else:
            proof = Proof(most, "exhaustive")
        close = math.isclose(proof.bound, self.gain, rel_tol=2e-7, abs_tol=2 * CENT)
        return proof._replace(bound=self.gain) if close else proof

    @property
    def bound(self) -> float:
        """No plan on these candidates gains more."""
        return self.proof.bound

    @property
    def gap(self) -> float | None:
        """bound / gain - 1; None where the plan gains nothing and another might."""
        if self.bound == self.gain:
            return 0.0
        return self.bound / self.gain - 1 if self.gain > 0 else None

    @cached_property
    def scenario(self) -> Scenario:
        """The scenario that was planned on, with the picks added."""
        before = self._problem.outcome.scenario
        return replace(
            before, add=[*before.add, *map(self._problem.decisions.sites.store, self._taken)]
        )

    @cached_property
    def stop_reason(self) -> Literal["max_picks", "exhausted", "budget", "min_gain"]:
        """Why the plan holds no more."""
        plan = self._solution()
        if not plan.rows.picks_left:
            return "max_picks"
        if not (plan.rows.fits(budget=False) & (plan.blocked == 0)).any():
            return "exhausted"
        affordable = plan.available(np.arange(len(plan.blocked))).tolist()
        if not affordable:
            return "budget"
        return "min_gain" if any(map(plan.within_sales_limits, affordable)) else "exhausted"

    @cached_property
    def _best(self) -> tuple[_Ordered, float | None]:
        """The best plan found and, if every plan was tried, the most that any of them gains."""
        problem, best = self._problem, self._greedy
        if few_plans(problem):
            picks, most = best_of_all(problem)
            return _ordered(problem, picks), most
        known = [best, *([self._cheaper] if self._cheaper else [])]
        improved = LocalSearch(problem).run([plan.picks for plan in known])
        for plan in [*known, _ordered(problem, improved)]:
            if not plan.violation and (best.violation or plan.gain > best.gain + CENT):
                best = plan
        return best, None


def find_sites(outcome: Outcome, brief: Brief | None = None) -> Plan:
    """The stores to add to `outcome`'s scenario. Gains are measured against that scenario."""
    return Plan(Problem(outcome, brief or Brief()))


def plans_by_budget(outcome: Outcome, brief: Brief, budgets: Iterable[float]) -> dict[float, Plan]:
    """A plan for each budget that pays for the required sites; `brief` holds the largest.

    Each search also starts from the plan before it, so more money never gains less.
    """
    problem = Problem(outcome, brief)
    required_cost = problem.decisions.cost[problem.decisions.required].sum()
    plans: dict[float, Plan] = {}
    cheaper = None
    for budget in sorted(budgets):
        if budget - required_cost >= -CENT:
            plans[budget] = cheaper = Plan(problem.with_budget(budget), cheaper)
    return plans
