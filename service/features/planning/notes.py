"""What a plan proves, and its caveats."""

import math
from collections.abc import Iterator

from candy_engine.model.outcome import Outcome
from candy_engine.planning.plan import Plan
from candy_engine.planning.problem.brief import Brief
from candy_engine.wording import by_reader, joined, labelled, named
from service.core.formatting import dollars, listed, short_dollars
from service.core.results import Note, Unit
from service.core.saved_fit.record import known_sales
from service.features.sites.own_sites import outside_caveats
from warehouse.build.published import Build

_WIDE_GAP = 0.05
_HOW = {
    "exhaustive": "by trying every plan",
    "branch_and_bound": "by branch and bound",
    "lagrangian": "by Lagrangian relaxation",
}


def proof_of(plan: Plan, brief: Brief, unit: Unit) -> str:
    how, count = _HOW[plan.proof.method], plan.candidates
    plans = f"no plan on these {count:,} candidates" if count != 1 else "no plan on this candidate"
    if not brief.only_opens:
        plans = f"{plans}, within these rules," if count else "no plan within these rules"
    if plan.gap == 0:
        return f"Proved {how}: {plans} gains more."
    # Rounded up, so that the sentence is as true as the figures.
    above = f"{math.ceil(plan.gap * 1e4) / 1e4:.2%} above this one" if plan.gap else ""
    most = dollars(math.ceil(plan.bound)) + (above and f", which is {above}")
    if unit == "index":
        if not above:
            return "A plan that gains something is not ruled out."
        most = above
    rules = joined(" and ", map(named, plan.bound_leaves_out))
    left_out = " The bound leaves out " + rules + "." if rules else ""
    return f"Proved {how}: {plans} gains more than {most}." + left_out


def gap_caveats(brief: Brief, gaps: list[float | None]) -> Iterator[Note]:
    if (widest := max(gap or 0 for gap in gaps)) > _WIDE_GAP:
        advice = "" if brief.effort == "thorough" else " More effort may narrow that."
        if brief.min_gain > Brief.min_gain:
            advice = (
                " The bound ignores "
                + named("min_gain")
                + ", so such a plan may hold smaller picks."
            )
        if brief.method == "greedy":
            advice = " The method best may find one."
        message = f"A plan that gains up to {widest:.0%} more is not ruled out." + advice
        yield Note("wide_gap", message)


def plan_caveats(brief: Brief, before: Outcome, plan: Plan) -> Iterator[Note]:
    if plan.spent and not before.stores:
        yield Note("no_stores", "We have no open store, so the plan starts from none.")
    zones, sites = before.market.zones, brief.candidates or []
    outside = (site for site in sites if not zones.covers(site.lon, site.lat))
    yield from outside_caveats([s.name or s.id or f"{s.lat:g}, {s.lon:g}" for s in outside])
    if plan.unstocked:
        message = f"Left out, with no specialty demand in reach: {listed(list(plan.unstocked))}."
        yield Note("candidates_left_out", message)
    if brief.max_picks and (protected := plan.ruled_out_by_territories):
        message = f"Candidates ruled out, as they lie in another owner's territory: {protected:,}."
        yield Note("candidates_in_territories", message)
    counts_costs = brief.objective in ("profit", "npv")
    costs = [*plan.picks["yearly_cost"].to_pylist(), *plan.closures["yearly_saving"].to_pylist()]
    if counts_costs and costs and not any(costs):
        message = (
            "Profit counts no yearly cost, as no " + labelled("running_cost") + " or rent is set."
        )
        yield Note("no_yearly_cost", message)
    if brief.candidates and plan.already_open:
        message = f"Open already, and so not picked again: {listed(plan.already_open)}."
        yield Note("candidates_open", message)


def closure_caveats(build: Build, brief: Brief, before: Outcome, plan: Plan) -> Iterator[Note]:
    if not brief.may_close:
        return
    stores, formats = before.stores[: before.first_added], before.market.trade.formats.values()
    rents = [*(store.rent for store in stores), *(own.rent for own in formats)]
    if brief.objective not in ("profit", "npv"):
        message = by_reader(
            f"The objective {brief.objective} counts no saving from a closure. Choose profit"
            " or npv to close the stores that cost more than they add.",
            "A plan for revenue counts no saving from a closure. Plan for profit or NPV to"
            " close the stores that cost more than they add.",
        )
        yield Note("closures_save_nothing", message)
    elif any(site.rent for site in brief.candidates or []) and not any(rents):
        message = "New sites pay rent, but a closure saves none: our stores' file gives no rent."
        yield Note("closures_save_no_rent", message)
    closed, sold = set(plan.closures["id"].to_pylist()), known_sales(build)
    if sold and (names := [s.name or s.id for s in stores if s.id in closed - sold.keys()]):
        message = f"Closed on modelled sales, as they have no full year's: {listed(names)}."
        yield Note("closures_without_sales", message)
    unpriced = [s for s in stores if s.id in closed and s.exit_cost is None]
    if unpriced and brief.objective in ("profit", "npv"):
        message = (
            f"Closures that are counted as free, as the store has no exit cost: {len(unpriced):,}."
            " Each saves its format's running cost, as a new store would have it, and its rent."
        )
        yield Note("closures_cost_nothing", message)


def unspent_caveats(brief: Brief, plan: Plan) -> Iterator[Note]:
    left = brief.budget - plan.spent
    if brief.may_close and not brief.max_picks:
        return
    if plan.stop_reason == "budget" and not plan.spent:
        most = short_dollars(max(brief.budgets))
        yield Note("budget_too_small", f"A budget of {most} is below the cheapest store.")
    if plan.stop_reason != "budget" and left >= 1:
        site = "shortlisted site" if brief.method == "greedy" else "site"
        unit = "of NPV" if brief.objective == "npv" else "a year"
        amount = f"{short_dollars(brief.min_gain)} {unit}"
        least = by_reader(f"min_gain ({amount})", amount) if brief.min_gain else "anything"
        why = {
            "min_gain": f"no other {site} adds " + least,
            "exhausted": "the rules leave no other site",
            "max_picks": "the plan reached " + named("max_picks") + f" ({brief.max_picks})",
        }[plan.stop_reason]
        yield Note("budget_left", f"{short_dollars(left)} is not spent: " + why + ".")
