"""`find_sites`"""

import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Literal

from candy_engine import profit
from candy_engine.outcome import Outcome, run_market
from candy_engine.planning import plan as planning
from candy_engine.planning.brief import Brief
from service.money import dollars, short_dollars
from service.operations.briefs import BriefRequest
from service.operations.notes import equal, listed, notes
from service.operations.operation import Context, Effect, operation
from service.operations.requests import Dollars
from service.operations.results import CenterLoad, Note, Part, Result, Totals

_WIDE_GAP = 0.05
_HOW = {
    "exhaustive": "by trying every plan",
    "branch_and_bound": "by branch and bound",
    "knapsack": "by a quick bound",
}


class SitesRequest(BriefRequest):
    budget: Dollars = Brief.budget
    """Dollars to spend on opening stores."""


class AddedStore(Part):
    """A store in the form that `add` takes."""

    type: str | None
    lon: float
    lat: float
    size: float | None
    segments: list[str]
    name: str | None
    dc: str | None


class Pick(Part):
    site: str
    """Its name in `require` and `exclude`."""
    type: str
    geoid: str
    name: str | None
    place: str | None
    county: str | None
    lon: float
    lat: float
    size: float
    segments: list[str]
    dc: str | None
    required: bool
    cost: float
    yearly_cost: float
    """Running cost and rent."""
    gain: float
    """What it adds to the picks before it."""


class SitePlan(Result):
    method: str
    objective: str
    budget: float
    picks: list[Pick]
    spent: float
    gain: float
    """Dollars a year in the objective, against the request's own scenario."""
    bound: float
    """No plan on these candidates gains more, whatever `min_gain` is."""
    gap: float | None
    """bound / gain - 1. Null where the plan gains nothing and another might."""
    proof: str
    """What was proved, and how."""
    greedy_gain: float
    yearly_cost: float
    """The picks' running costs and rent."""
    profit: float | None
    """What the plan adds a year after those, whatever the objective; null without a margin."""
    payback_years: float | None
    """spent / profit; null where it never pays back."""
    stop_reason: Literal["budget", "min_gain", "exhausted", "max_picks"]
    candidates: int
    before: Totals
    after: Totals
    centers: list[CenterLoad]
    """With the picks open."""
    add: list[AddedStore]
    """The scenario's added stores plus the picks, ready for the next call."""


@operation(Effect.SLOW)
def find_sites(request: SitesRequest, context: Context) -> SitePlan:
    """Where to open under a budget, what each store adds, and a proof of how good the plan is.

    Pass the result's `add` to `what_if` or `forecast_orders` to see the plan in place.
    """
    build = context.build(request)
    before = request.outcome(build)
    brief = request.brief(request.budget, build)
    plan = planning.find_sites(before, brief)
    after = run_market(build.market, before.assumptions, plan.scenario)
    replayed = equal(
        "gain_replayed",
        "The picks' gains add up to the change that a fresh run of the market shows.",
        plan.gain,
        profit.gain_between(before, after, request.objective, plan.yearly_cost),
        scale=before.totals.market,
    )
    zones, earned = build.market.zones, None
    if build.market.trade.margin:
        earned = profit.gain_between(before, after, "profit", plan.yearly_cost)
    picks = [
        Pick.model_validate(
            row
            | {
                key: zones.table[key][zones.row(row["geoid"])].as_py()
                for key in ("place", "county")
            }
        )
        for row in plan.picks.to_pylist()
    ]
    unproven = SitePlan(
        **notes(build, after, checks=[replayed], caveats=_caveats(brief, before, plan)),
        method=request.method,
        objective=request.objective,
        budget=request.budget,
        picks=picks,
        spent=plan.spent,
        gain=plan.gain,
        bound=math.inf,
        gap=None,
        proof="",
        greedy_gain=plan.greedy_gain,
        yearly_cost=plan.yearly_cost,
        profit=earned,
        payback_years=profit.payback_years(plan.spent, earned),
        stop_reason=plan.stop_reason,
        candidates=plan.candidates,
        before=Totals(**before.totals._asdict()),
        after=Totals(**after.totals._asdict()),
        centers=CenterLoad.rows(after.center_table()),
        add=[AddedStore.model_validate(asdict(store)) for store in plan.scenario.add],
    )
    context.preview(unproven)
    proven = {
        "bound": plan.bound,
        "gap": plan.gap,
        "proof": _proof(plan),
        "caveats": [*unproven.caveats, *gap_caveats(request, [plan.gap])],
    }
    return unproven.model_copy(update=proven)


def gap_caveats(request: BriefRequest, gaps: list[float | None]) -> Iterator[Note]:
    if (widest := max(gap or 0 for gap in gaps)) > _WIDE_GAP:
        advice = "" if request.effort == "thorough" else " More effort may narrow that."
        if request.min_gain > Brief.min_gain:
            advice = " The bound ignores min_gain, so such a plan may hold smaller picks."
        if request.method == "greedy":
            advice = " The method best may find one."
        message = f"A plan that gains up to {widest:.0%} more is not ruled out.{advice}"
        yield Note(code="wide_gap", message=message)


def _proof(plan: planning.Plan) -> str:
    how = _HOW[plan.proof.method]
    if plan.gap == 0:
        return f"Proved {how}: no plan on these {plan.candidates:,} candidates gains more."
    # Rounded up, so that the sentence is as true as the figures.
    margin = f", which is {math.ceil(plan.gap * 1e4) / 1e4:.2%} above this one" if plan.gap else ""
    return (
        f"Proved {how}: no plan on these {plan.candidates:,} candidates gains more than"
        f" {dollars(math.ceil(plan.bound))}{margin}."
    )


def _caveats(brief: Brief, before: Outcome, plan: planning.Plan) -> Iterator[Note]:
    if plan.spent and not before.stores:
        yield Note(code="no_stores", message="We have no open store, so the plan starts from none.")
    astray = [
        site.name or site.id
        for site in brief.candidates or []
        if not before.market.zones.covers(site.lon, site.lat)
    ]
    if astray:
        message = f"Candidates that lie outside the market: {listed(astray)}."
        yield Note(code="candidates_outside_market", message=message)
    if plan.unstocked:
        message = f"Left out, with no specialty demand in reach: {listed(list(plan.unstocked))}."
        yield Note(code="candidates_left_out", message=message)
    if brief.objective == "profit" and plan.spent and not plan.yearly_cost:
        message = "Profit counts no yearly cost, for want of running_cost or rent."
        yield Note(code="no_yearly_cost", message=message)
    left = brief.budget - plan.spent
    if plan.stop_reason == "budget" and not plan.spent:
        message = f"A budget of {short_dollars(brief.budget)} is below the cheapest store."
        yield Note(code="budget_too_small", message=message)
    if plan.stop_reason != "budget" and left >= 1:
        site = "shortlisted site" if brief.method == "greedy" else "site"
        why = {
            "min_gain": f"no other {site} adds min_gain ({short_dollars(brief.min_gain)} a year)",
            "exhausted": "the rules leave no other site",
            "max_picks": f"the plan reached max_picks ({brief.max_picks})",
        }[plan.stop_reason]
        yield Note(code="budget_left", message=f"{short_dollars(left)} is not spent: {why}.")
