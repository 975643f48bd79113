"""The wording of a backtest."""

from __future__ import annotations

from typing import TYPE_CHECKING

from service.core.formatting import counted, short_dollars, signed_percent, where_known
from service.core.presentation import Blocks, Heading, KeyFigure, Table
from service.core.presenters import presents

if TYPE_CHECKING:
    from service.core.exports.sheets import Sheet
    from service.features.backtest.results import (
        Backtest,
        FirstYears,
        Losses,
        PastOpening,
        PastOrders,
    )

_MOST_ROWS, _MOST_NEIGHBOURS = 20, 10
_RULES = {
    "last_52_weeks": ("Last 52 weeks' mean", "every week is the same"),
    "same_week_last_year": ("Same week last year", "nothing has changed"),
    "level_times_season": ("Level times season", "the last quarter, and past years"),
}


def _sheets(result: Backtest) -> list[Sheet]:
    from service.core.exports.sheets import sheet_of, sheets_of

    if not (orders := result.orders):
        return sheets_of(result)
    weeks = [
        {"origin": str(origin.date), **week.model_dump(mode="json")}
        for origin in orders.origins
        for week in origin.weeks
    ]
    rest = result.model_copy(update={"orders": orders.model_copy(update={"origins": []})})
    return [sheet_of("weeks", weeks, []), *sheets_of(rest)]


@presents("backtest", sheets=_sheets)
def backtest(result: Backtest) -> Blocks:
    if orders := result.orders:
        yield Heading(orders_verdict(orders))
        yield Table("", [{"Rule": one.label, "Error": one.value} for one in errors(orders)])
        yield band_and_bias(orders)
        yield origins(orders)
    else:
        yield Heading("The history is too short to test a forecast of orders.")
    if years := result.first_years:
        yield Heading(first_years_verdict(years))
        yield range_and_bias(years)
    yield openings(result.openings)
    if result.losses:
        yield Heading(losses_verdict(result.losses[-1]))
        yield losses_in_short(result)
        yield by_distance(result.losses)
    yield neighbours(result)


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


def first_years_verdict(years: FirstYears) -> str:
    return (
        f"First years: over {counted(years.openings, 'opening')}, the model's median error was"
        f" {years.median_error:.0%}, and the chain average's {years.chain_average_error:.0%}."
    )


def first_year_errors(years: FirstYears) -> list[KeyFigure]:
    return [
        KeyFigure("The model", f"{years.median_error:.0%}", "median error, fitted as of then"),
        KeyFigure("Chain average", f"{years.chain_average_error:.0%}", "as of then"),
    ]


def range_and_bias(years: FirstYears) -> str:
    return (
        f"Its 80% range held {round(years.coverage * years.openings)} of {years.openings}. The"
        f" median prediction was {abs(years.bias):.0%} too {'high' if years.bias > 0 else 'low'}."
    )


def losses_verdict(all_of_them: Losses) -> str:
    loss, error = all_of_them.loss, all_of_them.standard_error
    return (
        f"Neighbours: {counted(all_of_them.neighbours, 'case')} within {all_of_them.to_km:g} km"
        f" {'lost' if loss >= 0 else 'gained'} {abs(loss):.1%} on average, with a standard error of"
        f" {error:.1%}. The model predicted a loss of {all_of_them.predicted:.1%}."
    )


def losses_in_short(result: Backtest) -> str:
    overall, scored = result.losses[-1], [one for one in result.neighbours if one.scored]
    fits = abs(overall.loss - overall.predicted) <= 2 * overall.standard_error
    if not fits:
        said = (
            f"The model predicted too {'much' if overall.predicted > overall.loss else 'little'}."
        )
    elif overall.clear:
        said = "That loss is beyond its noise, and agrees with the model."
    else:
        said = "That is too noisy to tell the model from no loss at all."
    noisy = sum(not one.clear for one in scored)
    return f"{said} Taken singly, {noisy:,} of {len(scored):,} changes are within their noise."


def by_distance(losses: list[Losses]) -> Table:
    rows = [
        {
            "Distance": "All" if band is losses[-1] else f"{band.from_km:g} to {band.to_km:g} km",
            "Openings": f"{band.openings:,}",
            "Neighbours": f"{band.neighbours:,}",
            "Predicted": f"{band.predicted:z.1%}",
            "Lost": f"{band.loss:z.1%} ± {band.standard_error:.1%}",
            "Model's miss": f"{band.error:.1%}",
            "No loss's miss": f"{band.no_loss_error:.1%}",
        }
        for band in losses
    ]
    note = "± is one standard error. A miss is the mean for one store, and includes its noise."
    return Table("Neighbours' loss by distance", rows, note=note)


def openings(found: list[PastOpening]) -> Table:
    """Those that were scored come first, and then the latest."""
    rows = [
        {
            "Store": one.name,
            "id": one.id,
            "Opened": str(one.date),
            "First year": where_known(short_dollars, one.first_year),
            "Predicted": where_known(short_dollars, one.predicted),
            "80% range": f"{short_dollars(one.low)} to {short_dollars(one.high)}"
            if one.low and one.high
            else None,
            "Error": signed_percent(one.predicted / one.first_year - 1)
            if one.predicted and one.first_year and one.scored
            else None,
            "Note": one.note,
        }
        for one in sorted(found, key=lambda one: (one.scored, one.date), reverse=True)
    ]
    note = (
        "A first year leaves out the order that filled the shelves. Only the rows that have an"
        " error are scored."
    )
    return Table("Each opening", rows, note=note, most=_MOST_ROWS)


def neighbours(result: Backtest) -> Table:
    """Those that were scored come first, and then the nearest."""
    names = {one.id: one.name for one in result.openings}
    rows = [
        {
            "Store": one.name,
            "neighbour": one.id,
            "Opening": names[one.opening],
            "Distance": f"{one.km:.1f} km",
            "Predicted": where_known("{:z.0%}".format, one.predicted),
            "Lost": f"{one.loss:z.0%}",
            "80% range": f"{one.low:z.0%} to {one.high:z.0%}",
            "Note": one.note or (None if one.scored else "opening not scored"),
        }
        for one in sorted(result.neighbours, key=lambda one: (not one.scored, one.km))
    ]
    note = "The loss is against far-off stores of ours over the same weeks. Below 0 it is a gain."
    return Table("Each neighbour", rows, note=note, most=_MOST_NEIGHBOURS)
