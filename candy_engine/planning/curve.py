"""Plans for a run of budgets."""

from collections.abc import Iterable

from candy_engine.model.outcome import Outcome
from candy_engine.planning.plan import Plan
from candy_engine.planning.problem.brief import Brief
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.problem import Problem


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
