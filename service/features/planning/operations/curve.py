"""`budget_curve`"""

from collections import Counter
from typing import ClassVar

import numpy as np
from pydantic import Field

from candy_engine.errors import InputError
from candy_engine.model.outcome import run_market
from candy_engine.model.trade import Trade
from candy_engine.planning.plan import plans_by_budget
from candy_engine.planning.problem.brief import Brief
from candy_engine.planning.problem.candidates import prices_of
from candy_engine.progress import step
from service.core.formatting import short_dollars
from service.core.notes import notes
from service.core.operation import Context, Effect, operation
from service.core.requests import Dollars
from service.core.results import Note, Part, Prediction
from service.core.saved_fit.notes import CANNOT_RANK
from service.core.saved_fit.reliability import SalesIndex, can_rank, reliability_of
from service.features.planning.notes import gap_caveats
from service.features.planning.requests import Effort, PlanningRequest
from service.features.planning.workload import curve_workload

MOST_BUDGETS, MOST_THOROUGH_BUDGETS = 50, 8
_STORES_AT_DEFAULT_BUDGETS = (1, 2, 3, 4, 6, 8, 10, 14)


class CurveRequest(PlanningRequest):
    budgets: list[Dollars] | None = Field(None, min_length=1, max_length=MOST_BUDGETS)
    """By default eight budgets, from the cost of 1 to that of 14 of the costliest site."""
    effort: Effort = "quick"
    """How hard the search and the proof work at each budget."""


class CurvePoint(Part):
    budget: float
    spent: float
    gain: float
    net_new_index: float | None
    """The sales that the plan adds, where our average store sells 100."""
    bound: float
    """No plan within this budget gains more."""
    gap: float | None
    stores: dict[str, int]
    """How many of each format."""
    marginal_gain: float | None
    """Dollars a year gained for each dollar of budget above the previous point."""
    stop_reason: str


class BudgetCurve(Prediction):
    modelled_dollars: ClassVar = {"points": {"__all__": {"gain", "bound", "marginal_gain"}}}

    objective: str
    points: list[CurvePoint]
    """In order of budget."""


@operation(Effect.SLOW)
def budget_curve(request: CurveRequest, context: Context) -> BudgetCurve:
    """The best gain at each of several budgets, to show where more money stops helping."""
    build = context.build(request)
    outcome = request.outcome(build)
    top_cost = _top_cost(request.brief(0, build, outcome), build.market.trade)
    budgets = sorted(set(request.budgets or [top_cost * n for n in _STORES_AT_DEFAULT_BUDGETS]))
    if request.effort == "thorough" and len(budgets) > MOST_THOROUGH_BUDGETS:
        raise InputError(
            f"At thorough effort a curve takes at most {MOST_THOROUGH_BUDGETS} budgets."
        )
    brief = request.brief(budgets[-1], build, outcome)
    context.expect(curve_workload(outcome, brief, budgets))
    plans = plans_by_budget(outcome, brief, budgets)
    points: list[CurvePoint] = []
    index = SalesIndex(outcome)
    for budget, plan in plans.items():
        budget_before, gain_before = (points[-1].budget, points[-1].gain) if points else (0, 0)
        extra = budget - budget_before
        with step("Proving each budget's plan", len(points), len(plans)):
            bound = plan.bound
        points.append(
            CurvePoint.of(
                plan,
                budget=budget,
                bound=bound,
                net_new_index=index.of(plan.added_sales),
                stores=Counter(plan.picks["type"].to_pylist()),
                marginal_gain=(plan.gain - gain_before) / extra if extra else None,
            )
        )
    caveats = list(gap_caveats(brief, [point.gap for point in points]))
    if not can_rank(build, outcome):
        caveats = [CANNOT_RANK]
    if skipped := [short_dollars(budget) for budget in budgets if budget not in plans]:
        required = "sites and closures" if request.min_closures else "sites"
        message = f"The required {required} cost more than these budgets: {', '.join(skipped)}."
        caveats.append(Note("budgets_skipped", message))
    largest = plans[max(plans)].scenario if plans else outcome.scenario
    after = run_market(outcome.market, outcome.assumptions, largest)
    picks = after.outlets.take(np.arange(after.first_added + len(outcome.added), len(after.stores)))
    return BudgetCurve(
        **notes(build, outcome, caveats=caveats, sites=picks),
        objective=request.objective,
        unit=reliability_of(build).unit,
        points=points,
    )


def _top_cost(brief: Brief, trade: Trade) -> float:
    prices = prices_of(trade, brief)
    if brief.candidates:
        return max(site.cost or prices[trade.format_index(site.type)] for site in brief.candidates)
    return float(max(prices[trade.format_index(name)] for name in brief.types or trade.formats))
