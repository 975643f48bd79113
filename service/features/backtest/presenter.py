"""The wording of a backtest."""

from __future__ import annotations

from typing import TYPE_CHECKING

from service.core.formatting import counted, short_dollars, signed_percent, where_known
from service.core.presentation import Blocks, Heading, KeyFigure, Table
from service.core.presenters import presents

if TYPE_CHECKING:
    from service.features.backtest.results import Backtest, PastOrders

_RULES = {
    "last_52_weeks": ("Last 52 weeks' mean", "every week is the same"),
    "same_week_last_year": ("Same week last year", "nothing has changed"),
    "level_times_season": ("Level times season", "the last quarter, and past years"),
}


@presents("backtest", command="backtest")
def backtest(result: Backtest) -> Blocks:
    """See how past orders and openings would have been predicted, from what was known then."""
    if orders := result.orders:
        yield Heading(orders_verdict(orders))
        yield Table("", [{"Rule": one.label, "Error": one.value} for one in errors(orders)])
        yield band_and_bias(orders)
        yield origins(orders)
    else:
        yield Heading("The history is too short to test a forecast of orders.")


def orders_verdict(orders: PastOrders) -> str:
    said = (
        f"Orders: over {counted(orders.weeks, 'week')}, the forecast missed by {orders.error:.1%}"
    )
    if not orders.rules:
        return f"{said}."
    best = min(orders.rules.values())
    if orders.error < best:
        return f"{said}, and the best simple rule by {best:.1%}."
    return f"{said}. A simple rule did as well or better, at {best:.1%}."


def errors(orders: PastOrders) -> list[KeyFigure]:
    figures = [("The forecast", "the misses over the orders", orders.error)]
    figures += [(*_RULES[name], error) for name, error in orders.rules.items()]
    return [KeyFigure(label, f"{error:.1%}", detail) for label, detail, error in figures]


def band_and_bias(orders: PastOrders) -> str:
    said = (
        f"Its 80% band held {orders.coverage:.0%} of the weeks. In all it was"
        f" {abs(orders.bias):.1%} too {'high' if orders.bias > 0 else 'low'}."
    )
    if abs(orders.same_store_error - orders.error) >= 0.001:
        said += (
            " It knew of no store that was yet to open; without those, it missed by"
            f" {orders.same_store_error:.1%}."
        )
    return said


def origins(orders: PastOrders) -> Table:
    rows = []
    for origin in orders.origins:
        known = [week for week in origin.weeks if week.actual is not None]
        forecast, actual = sum(w.mean for w in known), sum(w.actual or 0 for w in known)
        rows.append(
            {
                "From": str(origin.date),
                "Weeks": str(len(known)),
                "Forecast": short_dollars(forecast),
                "Actual": short_dollars(actual),
                "In all": signed_percent(forecast / actual - 1) if actual > 0 else None,
                "Weekly error": where_known("{:.1%}".format, origin.error),
                "In the band": where_known("{:.0%}".format, origin.coverage),
            }
        )
    return Table("Each forecast", rows)
