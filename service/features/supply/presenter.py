"""The wording of orders, of the centers' loads, and of what more capacity is worth."""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from service.core.formatting import (
    INDEX_MEANS,
    counted,
    dollars,
    index_points,
    short_dollars,
    signed_percent,
    where_known,
)
from service.core.presentation import Blocks, Heading, Row, Table
from service.core.presenters import presents

if TYPE_CHECKING:
    from service.core.exports.sheets import Sheet
    from service.core.results import CenterLoad, Names, Result
    from service.features.supply.learned import Learned, Setting
    from service.features.supply.operations.capacity import CapacityValue
    from service.features.supply.operations.orders import Orders
    from service.features.supply.results import SupplyResult

_MOST_CENTERS = 6
_WEEKS_A_ROW, _DATES_A_ROW = 8, 4
_MARKED = 0.1
_A_YEAR = 52

_WEEKLY_INDEX = (
    "The saved fit is too weak to give this scenario's orders in dollars, so they are an index,"
    " where our average store's usual week is 100. With no scenario, they are in dollars."
)


def _orders_sheets(result: Orders) -> list[Sheet]:
    from service.core.exports.sheets import sheets_of

    weeks, categories, *rest = sheets_of(result)
    centers = [one.dc and result.names.center(one.dc) for one in result.weeks]
    names = [result.names.category(one.category) for one in result.categories]
    return [
        weeks.with_columns(center=centers, year=_years(result)),
        categories.with_columns(name=names),
        *rest,
    ]


def _years(result: Orders) -> list[int]:
    """Which year of the forecast each row lies in. A lower week's number begins another."""
    turns = (later.week < one.week for one, later in pairwise(result.weeks))
    return list(accumulate(turns, initial=1))


def _amounts(
    result: SupplyResult, write: Callable[[float], str], weeks: int
) -> Callable[[float], str]:
    """Dollars as `write` gives them, or an index where 100 is so many weeks of an average store."""
    if (points := result.index_a_dollar) is None:
        return write
    return lambda amount: index_points(amount * points * _A_YEAR / weeks)


@presents("forecast_orders", command="forecast", sheets=_orders_sheets)
def orders(result: Orders) -> Blocks:
    """Weekly orders for suppliers, from your history or the model, through peaks and outages."""
    whole, short, years = (
        _amounts(result, dollars, 1),
        _amounts(result, short_dollars, 1),
        _years(result),
    )
    repeats = len({(one.week, one.dc) for one in result.weeks}) < len(result.weeks)
    weeks = [
        {
            "Week": str(order.week),
            "Year": str(year) if repeats and not order.date else None,
            "From": where_known(str, order.date),
            "Center": order.dc and result.names.center(order.dc),
            "Mean": whole(order.mean),
            "Heaviest": whole(order.peak),
            "10th percentile": where_known(whole, order.p10),
            "90th percentile": where_known(whole, order.p90),
        }
        for order, year in zip(result.weeks, years, strict=True)
    ]
    error = f" (standard error {whole(result.standard_error)})" if result.standard_error else ""
    is_index = result.index_a_dollar is not None
    in_all = f"{'an index of ' * is_index}{short(result.expected_orders)} in all"
    if result.orders_p10 is not None and result.orders_p90 is not None:
        low, high = short(result.orders_p10), short(result.orders_p90)
        in_all += f", with an 80% range of {low} to {high}"
    yield Heading(f"{result.worded('Orders')} to suppliers: {in_all}")
    yield from result.if_unfitted()
    yield from [_WEEKLY_INDEX] * is_index
    if result.weeks[0].dc:
        yield (
            f"Expected lost revenue is {whole(result.expected_lost)}{error}:"
            f" {whole(result.lost_to_peaks)} to peaks and {whole(result.lost_to_outages)} to"
            f" outages. {result.outage_share:.0%} of {result.runs:,} runs had an outage."
        )
    skewed = any(order.p10 and order.mean < order.p10 for order in result.weeks)
    note = "A rare outage can pull a week's mean below its 10th percentile." if skewed else ""
    yield Table("By week", weeks, note)
    categories = [
        {"Category": result.names.category(one.category), "Ordered": whole(one.ordered)}
        for one in result.categories
    ]
    yield Table("By category", categories)
    if result.learned:
        yield from _learned(result.learned)


def _learned(learned: Learned) -> Blocks:
    def both(what: str, write: Callable[[str], str | None]) -> Row:
        return {"": what, "Learned": write("learned") or "not shown", "Typed": write("typed")}

    def season(side: str) -> str | None:
        known = [(factor, one.week) for one in learned.season if (factor := getattr(one, side))]
        if not known:
            return None
        return "from {:.2f} in week {} to {:.2f} in week {}".format(*min(known), *max(known))

    def ramp(side: str) -> str | None:
        shares = [getattr(one, side) for one in learned.ramp]
        if shares[0] is None:
            return None
        return ", ".join(f"{shares[month - 1]:.0%}" for month in (1, 3, 6, 12))

    def share(setting: Setting, form: str) -> Callable[[str], str | None]:
        return lambda side: where_known(form.format, getattr(setting, side))

    rows = [
        both("Season", season),
        both("Trend a year", share(learned.growth, "{:+z.1%}")),
        both("A week's variation", share(learned.demand_cv, "{:.0%}")),
        both("Ramp-up, months 1, 3, 6, 12", ramp),
    ]
    note = "What was typed wins." if any(row["Typed"] for row in rows) else ""
    if learned.openings:
        note += f" The learned ramp-up rests on {counted(learned.openings, 'opening')}."
    if learned.zero_weeks or learned.gap_weeks:
        note += (
            f" Of the stores' weeks with no sales, {learned.zero_weeks:,} count as 0 and"
            f" {learned.gap_weeks:,} as not known."
        )
    span = f"{counted(learned.stores, 'store')}, {learned.first_day} to {learned.last_day}"
    yield Table(f"From the history of {span}", rows, note.strip())
    marked = [
        {
            "Holiday": one.name,
            "Date": str(one.date),
            "Week before": signed_percent(one.week_before - 1),
            "Its week": signed_percent(one.week - 1),
        }
        for one in learned.holidays
        if max(abs(one.week_before - 1), abs(one.week - 1)) >= _MARKED
    ]
    yield Table("Holidays that stand out, against the weeks around them", marked)


def orders_with_plan(result: Orders) -> Blocks:
    """The mean orders alone, with the weeks across, to fit under a plan."""
    orders = "Unfitted orders" if result.unfitted else "Orders to expect"
    yield Heading(
        f"{orders} with the plan open: {short_dollars(result.expected_orders)},"
        f" after {short_dollars(result.expected_lost)} lost"
    )
    means: dict[str | None, list[float]] = {}
    for order in result.weeks:
        means.setdefault(order.dc, []).append(order.mean)
    weeks = [str(order.date or order.week) for order in result.weeks[:: len(means)]]
    if len(means) > _MOST_CENTERS:
        means = {None: [sum(week) for week in zip(*means.values(), strict=True)]}
    across = _DATES_A_ROW if result.weeks[0].date else _WEEKS_A_ROW
    for first in range(0, len(weeks), across):
        span = slice(first, first + across)
        rows = [
            {"Week": result.names.center(dc)}
            | dict(zip(weeks[span], map(short_dollars, own[span]), strict=True))
            for dc, own in means.items()
        ]
        yield Table("", rows)


@presents("capacity_value", command="capacity")
def capacity(result: CapacityValue) -> Blocks:
    """What more weekly capacity is worth at each center."""
    yearly, is_index = _amounts(result, dollars, _A_YEAR), result.index_a_dollar is not None
    rows = [
        {
            **_center_and_category(load, result.names),
            "Adds a year": yearly(load.value),
            "Cap costs": yearly(load.lost),
            "Short at peak": None if is_index else dollars(load.shortfall),
        }
        for load in result.centers
        if load.shortfall
    ]
    yield from result.if_unfitted()
    yield from [INDEX_MEANS] * (is_index and bool(rows))
    if not rows:
        yield "No cap binds in any week, so more capacity is worth nothing."
    yield Table(f"What another {dollars(result.step)} of capacity a week is worth", rows)


def center_loads(loads: list[CenterLoad], result: Result) -> Table:
    rows: list[Row] = [
        {
            **_center_and_category(load, result.names),
            result.worded("Need"): dollars(load.weekly_need),
            "Capacity": where_known(dollars, load.capacity) or "unlimited",
            "Fill": f"{load.fill:.0%}",
            "At peak": f"{load.peak_fill:.0%}",
        }
        for load in loads
        if load.dc and load.weekly_need
    ]
    return Table("Centers, a week", rows)


def binding_caps(loads: list[CenterLoad], names: Names, lost: float) -> Blocks:
    """A line for each center that cannot ship all that is needed, at a cost of `lost` a year."""
    binding = [load for load in loads if load.peak_fill < 1]
    if not binding:
        yield Heading("No supply cap binds.")
        return
    yield Heading(f"Supply caps that bind, at a cost of {short_dollars(lost)} a year")
    centers = list(dict.fromkeys(load.dc for load in binding))
    for dc in centers[:_MOST_CENTERS]:
        fills = {names.category(load.category): load.fill for load in binding if load.dc == dc}
        always = [f"{name} ({fill:.0%} filled)" for name, fill in fills.items() if fill < 1]
        peaks = [name for name, fill in fills.items() if fill == 1]
        parts = {"in an average week": always, "at peaks": peaks}
        phrases = (f"{', '.join(short)} {when}" for when, short in parts.items() if short)
        yield f" {names.center(dc)}: {'; '.join(phrases)}"
    if len(centers) > _MOST_CENTERS:
        yield f" Caps bind at {len(centers) - _MOST_CENTERS:,} more centers."


def _center_and_category(load: CenterLoad, names: Names) -> dict[str, str | None]:
    shown = {"Center": names.center(load.dc), "Category": names.category(load.category)}
    return {**shown, "dc": load.dc, "category": load.category}
