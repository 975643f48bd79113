"""The wording of an order plan."""

from __future__ import annotations

from typing import TYPE_CHECKING

from service.core.formatting import counted, dollars, short_dollars, where_known
from service.core.presentation import Blocks, Heading, Hint, Row, Table
from service.core.presenters import presents

if TYPE_CHECKING:
    from service.core.exports.sheets import Sheet
    from service.features.ordering.results import OrderLine, OrderPlan

_MOST_ORDERS, _MOST_ROWS = 20, 10
_WELL_ABOVE, _WELL_BELOW = 0.02, 0.05


def _workbook(result: OrderPlan) -> list[Sheet]:
    from service.features.ordering.workbook import sheets

    return sheets(result)


@presents("order_plan", command="orders", sheets=_workbook)
def order_plan(result: OrderPlan) -> Blocks:
    """What to order from each supplier, and when, to reach a service level."""
    weeks = counted(result.order_weeks, "week")
    yield from result.if_unfitted()
    if result.orders:
        day = result.orders[0].order_date
        if day != result.start_date:
            yield f"Nothing needs ordering on {result.start_date}."
        lines = [line for line in result.orders if line.order_date == day]
        yield Heading(f"Order on {day:%A} {day}: {_in_all(lines)}")
        yield Table("", [_order(line, result) for line in lines], most=_MOST_ORDERS)
        yield Heading(f"Over {weeks}: {_in_all(result.orders)}")
        yield Table("", list(_suppliers(result)), most=_MOST_ROWS)
        yield from _building(result)
    else:
        yield Heading(f"Nothing is ordered in the {weeks} from {result.start_date}.")

    yield Heading(f"Service level: {result.service_level:.1%}, for a target of {result.target:.1%}")
    yield (
        "That is the share of weeks in which a center meets a category's whole need, in"
        f" {result.runs:,} fresh runs with the plan made again each week. They fill"
        f" {result.fill_rate:.1%} of the dollars needed. If these orders are never revised, they"
        f" reach {result.unrevised_service_level:.1%} and fill {result.unrevised_fill_rate:.1%}."
    )
    if result.service_level > result.target + _WELL_ABOVE:
        yield "It is above the target, as stock on hand, minimums or whole cases add to the stock."
    yield from _weakest_week(result)
    yield Table("", list(_services(result)), most=_MOST_ROWS)
    yield Hint("Add --export orders.xlsx for every order, with a sheet for each supplier.")


def _in_all(lines: list[OrderLine]) -> str:
    cases = counted(sum(line.cases for line in lines), "case")
    if any(line.cost is None for line in lines):
        return f"{cases}, which sell for {short_dollars(sum(line.value for line in lines))}"
    return f"{cases}, at a cost of {short_dollars(sum(line.cost or 0 for line in lines))}"


def _order(line: OrderLine, result: OrderPlan) -> Row:
    return {
        "Supplier": line.supplier,
        "Center": line.dc and result.names.center(line.dc),
        "Category": result.names.category(line.category),
        "Cases": f"{line.cases:,}",
        "Arrives": str(line.arrival_date),
    }


def _suppliers(result: OrderPlan) -> list[Row]:
    return [
        {
            "Supplier": one.supplier,
            "Order days": f"{one.order_days:,}",
            "Cases": f"{one.cases:,}",
            "Cost": where_known(dollars, one.cost),
            "Sells for": dollars(one.value),
        }
        for one in result.suppliers
    ]


def _building(result: OrderPlan) -> Blocks:
    built: dict[str, float] = {}
    for week in result.weeks:
        if (held := min(week.build_ahead, week.projected_stock)) > 0:
            built[str(week.date)] = built.get(str(week.date), 0) + held
    if built and built[most := max(built, key=built.__getitem__)] >= 1:
        yield (
            f"Stock is built ahead of peaks that exceed capacity from the week of {min(built)}. It"
            f" reaches {counted(round(built[most]), 'case')} in the week of {most}."
        )


def _weakest_week(result: OrderPlan) -> Blocks:
    """The level is a mean over weeks, and the end of a peak that was built for lies below it."""
    items = {(one.dc, one.category): one for one in result.items}
    below = [
        (item.target - week.service_level, week)
        for week in result.weeks
        if (item := items[week.dc, week.category]).lead_time_days
        <= (week.date - result.start_date).days
    ]
    gap, week = max(below, key=lambda pair: pair[0])
    if gap > _WELL_BELOW:
        where = f" at {result.names.center(week.dc)}" if week.dc else ""
        yield (
            f"The weakest week is that of {week.date}, when {result.names.category(week.category)}"
            f"{where} is met in {week.service_level:.0%} of the runs."
        )


def _services(result: OrderPlan) -> list[Row]:
    """Those furthest below their targets come first."""
    safety: dict[tuple[str | None, str], list[float]] = {}
    for week in result.weeks:
        safety.setdefault((week.dc, week.category), []).append(week.safety_stock)
    rows: list[Row] = []
    for one in sorted(result.items, key=lambda one: one.service_level - one.target):
        own = safety[one.dc, one.category][-result.order_weeks :]
        rows.append(
            {
                "Center": one.dc and result.names.center(one.dc),
                "Category": result.names.category(one.category),
                "Target": f"{one.target:.1%}",
                "Reached": f"{one.service_level:.1%}",
                "Filled": f"{one.fill_rate:.1%}",
                "Mean safety cases": f"{sum(own) / len(own):,.0f}",
            }
        )
    return rows
