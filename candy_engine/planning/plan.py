"""Find a plan, and give it as tables and as a scenario."""

import math
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

import pyarrow as pa

from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import AddedCapacity, Exit, Scenario, Store
from candy_engine.planning.openings import Openings
from candy_engine.planning.problem.brief import Brief
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.problem.solution import AT_EACH_BUDGET, Proof, Solution, StopReason
from candy_engine.progress import step


def _columns(kind: pa.DataType, *names: str) -> list[tuple[str, pa.DataType]]:
    return [(name, kind) for name in names]


_GAINS = _columns(pa.float64(), "gain", "marginal_gain")
_YEAR = ("year", pa.int64())
_PICKS = pa.schema(
    [
        *_columns(pa.string(), "site", "name", "type", "geoid", "dc"),
        ("segments", pa.list_(pa.string())),
        ("required", pa.bool_()),
        *_columns(pa.float64(), "lon", "lat", "size", "cost", "yearly_cost"),
        *(*_GAINS, ("rank", pa.int64()), _YEAR),
    ]
)
_CLOSURES = pa.schema(
    [("id", pa.string()), _YEAR, *_columns(pa.float64(), "exit_cost", "yearly_saving"), *_GAINS]
)
_EXPANSIONS = pa.schema(
    [
        *_columns(pa.string(), "name", "dc", "category"),
        *(_YEAR, *_columns(pa.float64(), "weekly", "cost"), *_GAINS),
    ]
)


class Plan:
    """The result of `find_sites`. Gains are in the brief's objective.

    Closures come first, then expansions, then picks. Each adds its `gain` to all those before it,
    and its `marginal_gain` is what the plan loses without it.
    """

    def __init__(self, outcome: Outcome, brief: Brief, solution: Solution) -> None:
        self._outcome, self._brief, self._solution = outcome, brief, solution
        taken = solution.taken
        self.gain = float(sum(one.gain for one in taken))
        self.greedy_gain = solution.greedy_gain
        self.spent_by_year = [
            float(sum(one.cost for one in taken if (one.change.year or 1) == year))
            for year in range(1, len(brief.budgets) + 1)
        ]
        self.spent = sum(self.spent_by_year)
        self.yearly_cost = float(sum(one.yearly_cost for one in taken))
        self.candidates = solution.candidates
        self.ruled_out_by_territories = solution.sites.ruled_out.get("territories", 0)
        self.unstocked = solution.sites.unstocked
        self.already_open = sorted(solution.sites.opened)

    @cached_property
    def picks(self) -> pa.Table:
        """The stores to open. `rank` is 1 for the largest `marginal_gain`."""
        sites, zones, rows = self._solution.sites, self._outcome.market.zones, self._rows(Store)
        best_first = sorted(range(len(rows)), key=lambda at: -round(rows[at]["marginal_gain"], 2))
        for at, row in enumerate(rows):
            site, rank = row["site"], best_first.index(at) + 1
            row.update(site=sites.label(site), geoid=zones.ids[sites.zone(site)], rank=rank)
        return pa.Table.from_pylist(rows, _PICKS)

    @cached_property
    def closures(self) -> pa.Table:
        rows = [row | {"yearly_saving": -row["yearly_cost"]} for row in self._rows(Exit)]
        return pa.Table.from_pylist(rows, _CLOSURES)

    @cached_property
    def expansions(self) -> pa.Table:
        return pa.Table.from_pylist(self._rows(AddedCapacity), _EXPANSIONS)

    def marginal_gains(self, objective: str, kind: type = Store) -> list[float]:
        """What each pick adds to an objective with all the rest in place. Or each `Exit`."""
        gains = zip(self._solution.taken, self._solution.marginal_gains(objective), strict=True)
        return [gain for one, gain in gains if isinstance(one.change, kind)]

    @property
    def added_sales(self) -> float:
        """The gain in `calendar_revenue`, whatever the objective."""
        return self._solution.gain_in("calendar_revenue")

    @cached_property
    def proof(self) -> Proof:
        """Worked out on first use where it can be, so that the picks can be shown before it."""
        proof = self._solution.proof()
        close = math.isclose(proof.bound, self.gain, rel_tol=2e-7, abs_tol=2 * CENT)
        return proof._replace(bound=self.gain) if close else proof

    @property
    def bound(self) -> float:
        """No plan on these candidates gains more."""
        return self.proof.bound

    @property
    def gap(self) -> float | None:
        """(bound - gain) / |gain|; None where the plan gains nothing and another might.

        A loss that required sites cause, without any forced closure, counts as nothing.
        """
        if self.bound == self.gain:
            return 0.0
        measured = self.gain > 0 or (self.gain < 0 and self._brief.min_closures)
        return (self.bound - self.gain) / abs(self.gain) if measured else None

    @property
    def bound_leaves_out(self) -> list[str]:
        """The rules that the plan keeps and the bound does not, or only in part."""
        relaxed = [] if self.proof.method == "exhaustive" else self._solution.relaxed_rules
        return ["min_gain"] * bool(self._brief.min_gain and self.candidates) + relaxed

    @cached_property
    def scenario(self) -> Scenario:
        """The scenario that was planned on, with the plan's decisions."""
        before, changes = self._outcome.scenario, [one.change for one in self._solution.taken]
        capacity = (one for one in changes if isinstance(one, AddedCapacity))
        return replace(
            before,
            add=[*before.add, *(one for one in changes if isinstance(one, Store))],
            exits=[*before.exits, *(one for one in changes if isinstance(one, Exit))],
            add_capacity=[*before.add_capacity, *capacity],
        )

    @cached_property
    def stop_reason(self) -> StopReason:
        """Why the plan opens no more stores."""
        return self._solution.stop_reason()

    def _rows(self, kind: type) -> list[dict[str, Any]]:
        taken = [one for one in self._solution.taken if isinstance(one.change, kind)]
        marginal = self.marginal_gains(self._brief.objective, kind) if taken else []
        return [
            asdict(one.change)
            | one._asdict()
            | {"year": one.change.year or 1, "marginal_gain": gain}
            for one, gain in zip(taken, marginal, strict=True)
        ]


def find_sites(outcome: Outcome, brief: Brief | None = None) -> Plan:
    """The changes to make to `outcome`'s scenario. Gains are measured against that scenario."""
    brief = brief or Brief()
    if _only_opens(outcome, brief):
        return Plan(outcome, brief, Openings(Problem(outcome, brief)))
    from candy_engine.planning.network.solution import Network  # loads SciPy and HiGHS

    return Plan(outcome, brief, Network(outcome, brief))


def plans_by_budget(outcome: Outcome, brief: Brief, budgets: Iterable[float]) -> dict[float, Plan]:
    """A plan for each budget that pays for what is required; `brief` holds the largest.

    Each search also starts from the plan before it, so more money never gains less.
    """
    if not _only_opens(outcome, brief):
        from candy_engine.planning.network.solution import networks_by_budget

        found = networks_by_budget(outcome, brief, budgets)
        return {budget: Plan(outcome, replace(brief, budget=budget), one) for budget, one in found}
    problem = Problem(outcome, brief)
    required_cost = problem.decisions.cost[problem.decisions.required].sum()
    plans: dict[float, Plan] = {}
    cheaper = None
    affordable = sorted(budget for budget in budgets if budget - required_cost >= -CENT)
    for done, budget in enumerate(affordable):
        with step(AT_EACH_BUDGET, done, len(affordable)):
            cheaper = Openings(within := problem.with_budget(budget), cheaper)
        plans[budget] = Plan(outcome, within.brief, cheaper)
    return plans


def _only_opens(outcome: Outcome, brief: Brief) -> bool:
    """Whether one network, with or without each site, decides the gain."""
    return brief.only_opens and (brief.objective != "npv" or outcome.scenario.last_year == 1)
