"""The wording of a plan, of a budget curve and of a sweep."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from candy_engine import limits
from candy_engine.wording import named
from service.core.cash.wording import returns_sentence, terms_sentence
from service.core.formatting import (
    INDEX_MEANS,
    NO_PAYBACK,
    dollars,
    index_points,
    payback,
    pays_back,
    reach_missing_cell,
    short_dollars,
    where_known,
)
from service.core.presentation import Blocks, Heading, Row, Table
from service.core.presenters import presents
from service.core.territories.wording import owners_table
from service.features.planning import change_wording as changes
from service.features.planning.certainty_wording import chance_figure, how_sure
from service.features.supply.presenter import binding_caps

if TYPE_CHECKING:
    from service.core.exports.sheets import Sheet
    from service.core.results import Note
    from service.features.planning.operations.curve import BudgetCurve
    from service.features.planning.results import Pick, SitePlan

_LONGEST_BAR = 20
_MOST_AREAS = 15
_CENTS = "${:,.2f}".format


def _plan_sheets(result: SitePlan) -> list[Sheet]:
    from service.features.planning.sheets import plan_sheets

    return plan_sheets(result)


@presents("find_sites", sheets=_plan_sheets)
def plan(result: SitePlan) -> Blocks:
    yield from picks(result)
    yield from proof(result)


def picks(result: SitePlan) -> Blocks:
    """The part of a plan that is known before its proof."""
    yield Heading(f"{result.names.market}: {question(result)}")
    yield from result.if_unfitted()
    others = bool(result.closures or result.expansions)
    if not (result.picks or others):
        yield "No store to open." if _only_opens(result) else "No change gains anything."
        return
    yield picks_table(result)
    yield changes.closures_table(result)
    yield changes.recapture_table(result)
    yield changes.moves_table(result)
    yield changes.expansions_table(result)
    yield changes.years_table(result)
    yield from notes_on_figures(result)
    yield owners_table(result.owners, result)
    if others:
        yield changes.summary(result)
    if result.unit == "dollars":
        yield from _gains(result)
        yield from how_sure(result)


def question(result: SitePlan) -> str:
    money = short_dollars(result.budget)
    if len(result.years) > 1:
        money += f" over {len(result.years)} years"
    if _only_opens(result):
        return f"where to open with {money}"
    return f"what to change with {money}" if result.budget < limits.DOLLARS else "what to close"


def _only_opens(result: SitePlan) -> bool:
    return result.greedy_gain is not None


def picks_table(result: SitePlan) -> Table:
    in_dollars, others = result.unit == "dollars", bool(result.closures or result.expansions)
    with_payback = result.profit is not None and not result.unfitted
    title = "In unfitted dollars" if result.unfitted else "Stores to open" * others

    def figures(cost: float, adds: float, one: Pick | SitePlan) -> dict[str, str | None]:
        return {
            "Cost": short_dollars(cost),
            changes.gain_header(result): dollars(adds) if in_dollars else None,
            "Net new": None if in_dollars else index_points(one.net_new_index),
            "Payback": payback(one.payback_years) if with_payback else None,
        }

    rows: list[Row] = [
        {
            "#": str(pick.rank),
            "Place": changes.place_of(pick),
            "Zone": pick.geoid,
            "Type": pick.type + " (required)" * pick.required,
            **changes.year_cell(result, pick.year),
            **figures(pick.cost, pick.marginal_gain, pick),
            "Chance": chance_figure(pick.chance),
            **reach_missing_cell(pick.reach_missing),
            "site": pick.site,
            "lon": f"{pick.lon:.6f}",
            "lat": f"{pick.lat:.6f}",
            "size": f"{pick.size:g}",
            "segments": "+".join(pick.segments) or None,
        }
        for pick in result.best_first
    ]
    in_all = {"Place": "In all", **figures(result.spent, result.gain, result)}
    return Table(title, rows if others else [*rows, in_all])


def notes_on_figures(result: SitePlan) -> Iterator[str]:
    if len(result.picks) + len(result.closures) + len(result.expansions) > 1:
        rest = "the other picks open" if _only_opens(result) else "the rest of the plan in place"
        yield f"Each figure is with {rest}, so they need not add up."
    if result.unit == "index":
        yield INDEX_MEANS


def gain_figure(result: SitePlan, amount: float, index: float | None) -> str:
    """A gain in the plan's unit, rounded for a map."""
    return index_points(index, signed=True) if result.unit == "index" else short_dollars(amount)


def gain_label(result: SitePlan) -> str:
    if result.unit == "index":
        return "net new index"
    if result.objective == "npv":
        return "unfitted NPV" if result.unfitted else "NPV"
    return result.worded("profit a year" if result.objective == "profit" else "gain a year")


def format_and_payback(result: SitePlan, pick: Pick) -> str:
    if pick.profit is None or result.unfitted:
        return pick.type
    return f"{pick.type} · {pays_back(pick.payback_years)}"


def _gains(result: SitePlan) -> Blocks:
    measure = "revenue" if result.objective == "revenue" else "calendar_revenue"
    before, after = (short_dollars(getattr(one, measure)) for one in (result.before, result.after))
    label = result.worded(measure.replace("_", " ").capitalize())
    yield f"{label} goes from {before} to {after} a year."
    if result.unfitted:
        yield from [NO_PAYBACK] * (result.profit is not None and bool(result.picks))
    elif result.objective == "npv" and result.cash:
        yield from [returns_sentence(result.cash)] * (result.cash.irr is not None)
        yield terms_sentence(result.cash.terms)
    elif result.objective == "profit" and result.spent and result.yearly_cost >= 0:
        costs = short_dollars(result.yearly_cost)
        yield f"After {costs} a year of costs, the plan {pays_back(result.payback_years)}."
    if result.method != "greedy" and result.greedy_gain is not None:
        lead = result.gain - result.greedy_gain
        share = f" ({lead / result.greedy_gain:+.1%})" if result.greedy_gain > 0 else ""
        verdict = f"this plan gains {short_dollars(lead)} more{share}" if lead >= 1 else "the same"
        yield f"The greedy method gains {dollars(result.greedy_gain)}: {verdict}."


def proof(result: SitePlan) -> Blocks:
    """The rest of a plan: its proved bound, and the supply caps that limit it."""
    yield result.proof
    if result.unit == "dollars":
        lost = result.after.captured - result.after.calendar_revenue
        yield from binding_caps(result.centers, result.names, lost)


@presents("budget_curve", command="curve")
def curve(result: BudgetCurve) -> Blocks:
    """Gain against budget, to see where more money stops helping."""
    most, in_dollars = max(1, *(point.gain for point in result.points)), result.unit == "dollars"
    rows = [
        {
            "Budget": short_dollars(point.budget),
            "Stores": str(sum(point.stores.values())),
            "Net new": None if in_dollars else index_points(point.net_new_index),
            "NPV" if result.objective == "npv" else "Gain a year": dollars(point.gain)
            if in_dollars
            else None,
            "Per extra $": where_known(_CENTS, point.marginal_gain) if in_dollars else None,
            "Gap": where_known("{:.1%}".format, point.gap),
            "": "#" * round(_LONGEST_BAR * point.gain / most),
        }
        for point in result.points
    ]
    measure = result.objective.replace("_", " ") if in_dollars else "net new sales"
    yield from result.if_unfitted()
    yield Table(f"The gain in {result.worded(measure)}, by budget", rows)
    if not in_dollars:
        yield INDEX_MEANS


def sweep(summary: dict[str, Any], caveats: list[Note]) -> Blocks:
    """One market's part of a sweep."""
    base, in_dollars = summary["base_gain"], summary["unit"] == "dollars"

    def figure(key: str) -> str:
        if in_dollars:
            return short_dollars(summary[key])
        return index_points(100 * summary[key] / abs(base) if base else None)

    measure = "of NPV" if summary["objective"] == "npv" else "a year"
    gain = f"gains {short_dollars(base)} {measure}" if in_dollars else "gains 100, as an index"
    if any(note.code == "unfitted_sales" for note in caveats):
        gain += ", in unfitted dollars"
    yield Heading(f"{summary['market']}: the base plan {gain}")
    if summary["failed"]:
        yield f"{summary['failed']:,} cases could not be planned. First: {summary['first_error']}"
    if not (planned := summary["cases"] - summary["failed"]):
        return
    yield f"Over {planned:,} cases it gains {figure('lowest_gain')} to {figure('highest_gain')}."
    if breaches := summary["base_plan_breaches"]:
        yield (
            f"In {breaches:,} of them it breaks {named('max_store_loss')}, so those are not"
            " compared."
        )
    if summary["mean_regret"] is not None:
        yield (
            f"Against planning for the right assumptions, it loses {figure('mean_regret')} on"
            f" average ({summary['mean_regret_share'] or 0:.1%}), and at worst"
            f" {figure('worst_regret')}."
        )
    rows = [
        {
            "Area": area["area"],
            "Picked in": f"{area['share']:.0%}",
            "In the base plan": "yes" * area["in_base_plan"],
        }
        for at, area in enumerate(summary["areas"])
        if at < _MOST_AREAS or area["in_base_plan"]
    ]
    yield Table("", rows)
