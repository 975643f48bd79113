"""`find_sites`"""

import math
from collections.abc import Iterator
from dataclasses import asdict

from candy_engine.analysis import profit
from candy_engine.analysis.already_open import label_of
from candy_engine.analysis.cash_flow import cash_flow
from candy_engine.model.outcome import Outcome, run_market
from candy_engine.planning import plan as planning
from candy_engine.planning.problem.brief import Brief
from service.core.cash.results import CashFlows
from service.core.edge import with_reach_missing
from service.core.formatting import dollars, listed, short_dollars
from service.core.notes import equal, notes
from service.core.operation import Context, Effect, operation
from service.core.requests import Dollars
from service.core.results import AddedStore, CenterLoad, Note, Unit
from service.core.saved_fit.notes import CANNOT_RANK
from service.core.saved_fit.reliability import SalesIndex, can_rank, reliability_of
from service.core.saved_fit.site_terms import Row
from service.features.planning.requests import PlanningRequest
from service.features.planning.results import Pick, SitePlan
from service.features.sites.own_sites import outside_caveats, rent_caveats
from warehouse.build.published import Build

_WIDE_GAP = 0.05
_HOW = {
    "exhaustive": "by trying every plan",
    "branch_and_bound": "by branch and bound",
    "knapsack": "by a quick bound",
}


class SitesRequest(PlanningRequest):
    budget: Dollars = Brief.budget
    """Dollars to spend on opening stores."""


@operation(Effect.SLOW)
def find_sites(request: SitesRequest, context: Context) -> SitePlan:
    """Where to open under a budget, what each store adds, and a proof of how good the plan is.

    Pass the result's `add` to `what_if` or `forecast_orders` to see the plan in place.
    """
    build = context.build(request)
    before = request.outcome(build)
    brief = request.brief(request.budget, build, before)
    plan = planning.find_sites(before, brief)
    after = run_market(build.market, before.assumptions, plan.scenario)
    replayed = equal(
        "gain_replayed",
        "The picks' gains add up to the change that a fresh run of the market shows.",
        plan.gain,
        profit.gain_between(before, after, request.objective, plan.yearly_cost),
        scale=before.totals.market,
    )
    unit, index, ranks = reliability_of(build).unit, SalesIndex(before), can_rank(build, before)
    margin = build.market.trade.margin if unit == "dollars" else None
    earned = profit.gain_between(before, after, "profit", plan.yearly_cost) if margin else None
    own = zip(brief.candidates or [], request.own_rows(build) or [], strict=True)
    rows = {label_of(site, at): row for at, (site, row) in enumerate(own)}
    picks = list(_picks(build, plan, before, index, margin))
    caveats = [*_caveats(brief, before, plan), *(_unspent(brief, plan) if ranks else [CANNOT_RANK])]
    if margin:
        estimated = (p for p in picks if p.site in rows and rows[p.site]["rent_estimated"])
        caveats += rent_caveats([pick.name or pick.site for pick in estimated])
    unproven = SitePlan.of(
        plan,
        **notes(build, after, checks=[replayed], caveats=caveats),
        unit=unit,
        net_new_index=index.of(after.totals.calendar_revenue - before.totals.calendar_revenue),
        method=request.method,
        objective=request.objective,
        budget=request.budget,
        picks=picks,
        bound=math.inf,
        gap=None,
        proof="",
        profit=earned,
        payback_years=profit.payback_years(plan.spent, earned),
        cash=CashFlows.of_flow(cash_flow(after, request.terms(build), before)) if margin else None,
        before=before.totals,
        after=after.totals,
        centers=CenterLoad.rows(after.center_table()),
        add=_added(request.resolved(build.folder), plan, rows),
    )
    context.preview(unproven)
    proven = {
        "bound": plan.bound,
        "gap": plan.gap,
        "proof": _proof(plan, unit) if ranks else "The saved fit cannot choose among sites.",
        "caveats": [*unproven.caveats, *(gap_caveats(request, [plan.gap]) if ranks else [])],
    }
    return unproven.model_copy(update=proven)


def _picks(
    build: Build, plan: planning.Plan, before: Outcome, index: SalesIndex, margin: float | None
) -> Iterator[Pick]:
    zones = before.market.zones
    added_sales = plan.marginal_gains("calendar_revenue")
    stores = plan.scenario.add[len(before.scenario.add) :]
    rows = with_reach_missing(build, before, plan.picks.to_pylist())
    for row, sales, store in zip(rows, added_sales, stores, strict=True):
        earned = margin * sales - row["yearly_cost"] if margin else None
        zone = zones.row(row["geoid"])
        yield Pick(
            **row,
            attributes=dict(store.attributes),
            place=zones.table["place"][zone].as_py(),
            county=zones.table["county"][zone].as_py(),
            net_new_index=index.of(sales),
            profit=earned,
            payback_years=profit.payback_years(row["cost"], earned),
            never_pays_back=earned is not None and earned <= 0,
        )


def _added(request: PlanningRequest, plan: planning.Plan, own: dict[str, Row]) -> list[AddedStore]:
    """The request's own stores as it gave them, then the picks."""
    stores = [store.model_dump() for store in request.add]
    picked = zip(plan.picks["site"].to_pylist(), plan.scenario.add[len(stores) :], strict=True)
    for site, store in picked:
        area = own[site]["floor_area"] if site in own else None
        stores.append(asdict(store) | {"id": store.id or None, "floor_area": area})
    return [AddedStore.model_validate(store) for store in stores]


def gap_caveats(request: PlanningRequest, gaps: list[float | None]) -> Iterator[Note]:
    if (widest := max(gap or 0 for gap in gaps)) > _WIDE_GAP:
        advice = "" if request.effort == "thorough" else " More effort may narrow that."
        if request.min_gain > Brief.min_gain:
            advice = " The bound ignores min_gain, so such a plan may hold smaller picks."
        if request.method == "greedy":
            advice = " The method best may find one."
        message = f"A plan that gains up to {widest:.0%} more is not ruled out.{advice}"
        yield Note("wide_gap", message)


def _proof(plan: planning.Plan, unit: Unit) -> str:
    how = _HOW[plan.proof.method]
    candidates = (
        f"these {plan.candidates:,} candidates" if plan.candidates != 1 else "this candidate"
    )
    if plan.gap == 0:
        return f"Proved {how}: no plan on {candidates} gains more."
    # Rounded up, so that the sentence is as true as the figures.
    above = f"{math.ceil(plan.gap * 1e4) / 1e4:.2%} above this one" if plan.gap else ""
    most = dollars(math.ceil(plan.bound)) + (above and f", which is {above}")
    if unit == "index":
        if not above:
            return "A plan that gains something is not ruled out."
        most = above
    return f"Proved {how}: no plan on {candidates} gains more than {most}."


def _caveats(brief: Brief, before: Outcome, plan: planning.Plan) -> Iterator[Note]:
    if plan.spent and not before.stores:
        yield Note("no_stores", "We have no open store, so the plan starts from none.")
    zones, sites = before.market.zones, brief.candidates or []
    yield from outside_caveats([s.name or s.id for s in sites if not zones.covers(s.lon, s.lat)])
    if plan.unstocked:
        message = f"Left out, with no specialty demand in reach: {listed(list(plan.unstocked))}."
        yield Note("candidates_left_out", message)
    if brief.objective == "profit" and plan.spent and not plan.yearly_cost:
        message = "Profit counts no yearly cost, as no running_cost or rent is set."
        yield Note("no_yearly_cost", message)
    if brief.candidates and plan.already_open:
        message = f"Open already, and so not picked again: {listed(plan.already_open)}."
        yield Note("candidates_open", message)


def _unspent(brief: Brief, plan: planning.Plan) -> Iterator[Note]:
    left = brief.budget - plan.spent
    if plan.stop_reason == "budget" and not plan.spent:
        message = f"A budget of {short_dollars(brief.budget)} is below the cheapest store."
        yield Note("budget_too_small", message)
    if plan.stop_reason != "budget" and left >= 1:
        site = "shortlisted site" if brief.method == "greedy" else "site"
        why = {
            "min_gain": f"no other {site} adds min_gain ({short_dollars(brief.min_gain)} a year)",
            "exhausted": "the rules leave no other site",
            "max_picks": f"the plan reached max_picks ({brief.max_picks})",
        }[plan.stop_reason]
        yield Note("budget_left", f"{short_dollars(left)} is not spent: {why}.")
