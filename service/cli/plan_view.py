"""A plan on one screen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from service.cli.output import show, show_table
from service.cli.views import heading
from service.core.formatting import (
    INDEX_MEANS,
    dollars,
    index_points,
    payback,
    pays_back,
    short_dollars,
)

if TYPE_CHECKING:
    from service.core.results import CenterLoad
    from service.features.planning.results import Pick, SitePlan
    from service.features.supply.orders import Orders

SHOWN_AS_CAPS = ("supply_capped", "peaks_capped")
_MOST_CENTERS = 6
_WEEKS_A_ROW = 8


def picks(title: str, plan: SitePlan) -> None:
    show(f"{title}: where to open with {short_dollars(plan.budget)}", "bold")
    if not plan.picks:
        show("No store to open.")
        return
    in_dollars, has_profit = plan.unit == "dollars", plan.profit is not None
    rows = [
        [
            str(pick.rank),
            _place(pick),
            pick.geoid,
            pick.type + " (required)" * pick.required,
            short_dollars(pick.cost),
            dollars(pick.marginal_gain) if in_dollars else index_points(pick.net_new_index),
            *[payback(pick.payback_years)] * has_profit,
        ]
        for pick in plan.best_first
    ]
    whole = dollars(plan.gain) if in_dollars else index_points(plan.net_new_index)
    paid = [payback(plan.payback_years)] * has_profit
    rows.append(["", "In all", "", "", short_dollars(plan.spent), whole, *paid])
    gain = ">Profit/yr" if plan.objective == "profit" else ">Adds a year"
    headers = [">#", "Place", "Zone", "Type", ">Cost", gain if in_dollars else ">Net new"]
    show_table(headers + [">Payback"] * has_profit, rows)
    if len(plan.picks) > 1:
        show("Each figure is with the other picks open, so they need not add up.")
    if in_dollars:
        _gains(plan)
    else:
        show(INDEX_MEANS)


def _gains(plan: SitePlan) -> None:
    measure = "calendar_revenue" if plan.objective == "profit" else plan.objective
    before, after = (short_dollars(getattr(one, measure)) for one in (plan.before, plan.after))
    show(f"{measure.replace('_', ' ').capitalize()} goes from {before} to {after} a year.")
    if plan.objective == "profit":
        costs = short_dollars(plan.yearly_cost)
        show(f"After {costs} a year of costs, the plan {pays_back(plan.payback_years)}.")
    if plan.method != "greedy":
        lead = plan.gain - plan.greedy_gain
        share = f" ({lead / plan.greedy_gain:+.1%})" if plan.greedy_gain > 0 else ""
        verdict = f"this plan gains {short_dollars(lead)} more{share}" if lead >= 1 else "the same"
        show(f"The greedy method gains {dollars(plan.greedy_gain)}: {verdict}.")


def caps(plan: SitePlan) -> None:
    binding = [load for load in plan.centers if load.peak_fill < 1]
    if not binding:
        heading("No supply cap binds.")
        return
    lost = plan.after.captured - plan.after.calendar_revenue
    heading(f"Supply caps that bind, at a cost of {short_dollars(lost)} a year")
    centers = list(dict.fromkeys(load.dc for load in binding))
    for dc in centers[:_MOST_CENTERS]:
        loads = [load for load in binding if load.dc == dc]
        always = [f"{_category(load)} ({load.fill:.0%} filled)" for load in loads if load.fill < 1]
        peaks = [_category(load) for load in loads if load.fill == 1]
        parts = {"in an average week": always, "at peaks": peaks}
        said = (f"{', '.join(names)} {when}" for when, names in parts.items() if names)
        show(f" {dc}: {'; '.join(said)}")
    if len(centers) > _MOST_CENTERS:
        show(f" and {len(centers) - _MOST_CENTERS} more centers; --json lists them all.")


def orders(result: Orders) -> None:
    heading(
        f"Orders to expect with the plan open: {short_dollars(result.expected_orders)},"
        f" after {short_dollars(result.expected_lost)} lost"
    )
    by_center: dict[str, list[float]] = {}
    for order in result.weeks:
        by_center.setdefault(order.dc or "all", []).append(order.mean)
    weeks = [order.week for order in result.weeks[:: len(by_center)]]
    if len(by_center) > _MOST_CENTERS:
        by_center = {"all": [sum(week) for week in zip(*by_center.values(), strict=True)]}
    for first in range(0, len(weeks), _WEEKS_A_ROW):
        span = slice(first, first + _WEEKS_A_ROW)
        show_table(
            ["Week", *(f">{week}" for week in weeks[span])],
            ([dc, *map(short_dollars, means[span])] for dc, means in by_center.items()),
        )


def _place(pick: Pick) -> str:
    return pick.name or (pick.place or f"{pick.lat:.4f}, {pick.lon:.4f}").replace(
        "Unincorporated ", "Uninc. "
    )


def _category(load: CenterLoad) -> str:
    return load.category.removeprefix("specialty:")
