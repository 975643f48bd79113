"""`find_sites`"""

import math
from contextlib import AbstractContextManager
from typing import Any

from pydantic import Field, model_validator

from candy_engine import limits
from candy_engine.analysis import profit
from candy_engine.analysis.already_open import label_of
from candy_engine.analysis.cash_flow import cash_flow, gain_in
from candy_engine.errors import InputError
from candy_engine.model.outcome import run_market
from candy_engine.planning import plan as planning
from candy_engine.planning.problem.brief import Brief
from candy_engine.progress import retold
from candy_engine.wording import named
from service.core.cash.results import CashFlows
from service.core.formatting import short_dollars
from service.core.notes import equal, notes
from service.core.operation import Context, Effect, operation
from service.core.requests import Dollars, Share
from service.core.results import CenterLoad, Unit
from service.core.saved_fit.notes import CANNOT_RANK
from service.core.saved_fit.reliability import SalesIndex, can_rank, reliability_of
from service.core.territories.results import encroachment_caveats, owners_of
from service.features.planning.certainty import with_certainty
from service.features.planning.decisions import changes_of, closures_of, moves_of, picks_of
from service.features.planning.notes import (
    closure_caveats,
    gap_caveats,
    plan_caveats,
    proof_of,
    unspent_caveats,
)
from service.features.planning.requests import PlanningRequest
from service.features.planning.results import Expansion, PlanYear, SitePlan
from service.features.planning.workload import plan_workload
from service.features.sites.own_sites import rent_caveats


class SitesRequest(PlanningRequest):
    budget: Dollars = Brief.budget
    """Dollars to spend on new stores, exit costs and capacity."""
    yearly_budgets: list[Dollars] = Field([], max_length=limits.PLAN_YEARS)
    """In place of `budget`, one for each year, with the objective npv. None carries over."""
    hurdle_rate: Share | None = Field(None, ge=0, le=0.99)
    """The IRR that each pick's `chance` is of; by default discount_rate."""

    @model_validator(mode="before")
    @classmethod
    def _years_mean_npv(cls, values: Any) -> Any:
        has_years = isinstance(values, dict) and values.get("yearly_budgets")
        return {"objective": "npv"} | values if has_years else values

    @model_validator(mode="after")
    def _one_budget(self) -> "SitesRequest":
        total = sum(self.yearly_budgets)
        if self.yearly_budgets and "budget" in self.model_fields_set and self.budget != total:
            raise InputError(
                f"{named('budget', first=True)} is {short_dollars(self.budget)}, but"
                f" {named('yearly_budgets')} add up to {short_dollars(total)}. Give one of the"
                " two."
            )
        return self


@operation(Effect.SLOW)
def find_sites(request: SitesRequest, context: Context) -> SitePlan:
    """Where to open, close or add capacity under a budget, with a proof of how good the plan is.

    Pass the result's `add`, `exits` and `add_capacity` to `what_if` to see the plan in place.
    """
    build = context.build(request)
    before = request.outcome(build)
    brief = request.brief(request.budget, build, before)
    context.expect(plan_workload(before, brief))
    unit = reliability_of(build).unit
    with _told_in(unit):
        plan = planning.find_sites(before, brief)
    after = run_market(build.market, before.assumptions, plan.scenario)
    replayed = equal(
        "gain_replayed",
        "The picks' gains add up to the change that a fresh run of the market shows.",
        plan.gain,
        gain_in(request.objective, before, after, brief.terms),
        scale=before.totals.market,
    )
    index, ranks = SalesIndex(before), can_rank(build, before)
    margin = build.market.trade.margin if unit == "dollars" else None
    earned = gain_in("profit", before, after, brief.terms) if margin else None
    own = zip(brief.candidates or [], request.own_rows(build) or [], strict=True)
    rows = {label_of(site, at): row for at, (site, row) in enumerate(own)}
    picks = list(picks_of(build, plan, before, index, margin))
    owners = owners_of(before, after, index)
    caveats = [*plan_caveats(brief, before, plan), *encroachment_caveats(owners)]
    caveats += closure_caveats(build, brief, before, plan)
    caveats += unspent_caveats(brief, plan) if ranks else [CANNOT_RANK]
    if margin:
        estimated = (p for p in picks if p.site in rows and rows[p.site]["rent_estimated"])
        caveats += rent_caveats([pick.name or pick.site for pick in estimated])
    years = enumerate(zip(brief.budgets, plan.spent_by_year, strict=True), 1)
    unproven = SitePlan.of(
        plan,
        **notes(build, after, checks=[replayed], caveats=caveats),
        **changes_of(request.resolved(build.folder), plan, rows),
        unit=unit,
        net_new_index=index.of(after.totals.calendar_revenue - before.totals.calendar_revenue),
        method=request.method,
        objective=request.objective,
        budget=brief.budget,
        picks=picks,
        owners=owners,
        closures=closures_of(plan, before, after, index),
        moves=moves_of(plan, before),
        expansions=Expansion.rows(plan.expansions),
        years=[PlanYear(year=year, budget=most, spent=spent) for year, (most, spent) in years],
        bound=math.inf,
        gap=None,
        proof="",
        bound_leaves_out=[],
        profit=earned,
        payback_years=profit.payback_years(plan.spent, earned),
        cash=CashFlows.of_flow(cash_flow(after, brief.terms, before)) if margin else None,
        before=before.totals,
        after=after.totals,
        centers=CenterLoad.rows(after.center_table()),
    )
    unproven = with_certainty(unproven, build, before, after, brief.terms, request.hurdle_rate)
    context.preview(unproven)
    with _told_in(unit):
        bound = plan.bound
    proven = {
        "bound": bound,
        "gap": plan.gap,
        "proof": proof_of(plan, brief, unit)
        if ranks
        else "The saved fit cannot choose among sites.",
        "bound_leaves_out": plan.bound_leaves_out,
        "caveats": [*unproven.caveats, *(gap_caveats(brief, [plan.gap]) if ranks else [])],
    }
    return unproven.model_copy(update=proven)


def _told_in(unit: Unit) -> AbstractContextManager[None]:
    """Progress shows no dollars where the result gives an index in their place."""
    return retold(lambda now: now if unit == "dollars" else now._replace(gain=None, bound=None))
