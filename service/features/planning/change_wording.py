"""The wording of a plan's closures, moves, added capacity and years."""

from __future__ import annotations

from typing import TYPE_CHECKING

from service.core.formatting import counted, dollars, index_points, short_dollars
from service.core.presentation import Row, Table

if TYPE_CHECKING:
    from service.features.planning.results import Closure, Move, Pick, SitePlan

_GAIN = {"profit": "Profit/yr", "npv": "NPV"}


def gain_header(result: SitePlan) -> str:
    return _GAIN.get(result.objective, "Adds a year")


def year_cell(result: SitePlan, year: int) -> Row:
    return {"Year": str(year) if len(result.years) > 1 else None}


def place_of(pick: Pick) -> str:
    place = pick.name or pick.place or f"{pick.lat:.4f}, {pick.lon:.4f}"
    return place if pick.name else place.replace("Unincorporated ", "Uninc. ")


def closures_table(result: SitePlan) -> Table:
    in_dollars, exits = result.unit == "dollars", any(one.exit_cost for one in result.closures)
    rows: list[Row] = [
        {
            "Store": one.name,
            **year_cell(result, one.year),
            "Sales": short_dollars(one.captured) if in_dollars else None,
            "We keep": _kept(one),
            "Saves": short_dollars(one.yearly_saving),
            "Exit cost": short_dollars(one.exit_cost) if exits else None,
            _GAIN.get(result.objective, "Sales/yr"): dollars(one.marginal_gain)
            if in_dollars
            else None,
            "Net new": None if in_dollars else index_points(one.net_new_index),
            "id": one.id,
        }
        for one in sorted(result.closures, key=lambda one: one.year)
    ]
    return Table("Stores to close" + ", in unfitted dollars" * bool(result.unfitted), rows)


def recapture_table(result: SitePlan) -> Table:
    rows: list[Row] = [
        {
            "Store": one.name,
            "Rivals": _share(one.to_competitors, one),
            "Elsewhere": _share(one.to_outside, one),
            "Ours, most of all": _main_heir(one),
        }
        for one in sorted(result.closures, key=lambda one: one.year)
    ]
    return Table("Where their sales go", rows, most=8)


def moves_table(result: SitePlan) -> Table:
    picks = {pick.site: pick for pick in result.picks}
    rows: list[Row] = [
        {
            "From": move.name,
            "To": f"#{picks[move.site].rank} {place_of(picks[move.site])}",
            "Distance": f"{move.km:.1f} km",
            "Between them": interval(move),
        }
        for move in result.moves
    ]
    return Table("Moves, each a closure and an opening above", rows)


def interval(move: Move) -> str | None:
    if not (years := move.opens - move.closes):
        return None
    return f"{counted(abs(years), 'year')} with {'no store' if years > 0 else 'both'}"


def expansions_table(result: SitePlan) -> Table:
    in_dollars = result.unit == "dollars"
    rows: list[Row] = [
        {
            "Center": result.names.center(one.dc),
            "Category": result.names.category(one.category),
            **year_cell(result, one.year),
            "A week": short_dollars(one.weekly, signed=True),
            "Cost": short_dollars(one.cost),
            gain_header(result): dollars(one.marginal_gain) if in_dollars else None,
        }
        for one in result.expansions
    ]
    return Table("Capacity to add", rows)


def years_table(result: SitePlan) -> Table:
    kinds = {
        "Opens": [one.year for one in result.picks],
        "Closes": [one.year for one in result.closures],
        "Expands": [one.year for one in result.expansions],
    }
    rows: list[Row] = [
        {
            "Year": str(each.year),
            "Budget": short_dollars(each.budget),
            "Spent": short_dollars(each.spent),
            **{
                verb: str(years.count(each.year)) if years else None
                for verb, years in kinds.items()
            },
        }
        for each in result.years
    ]
    return Table("By year", rows if len(rows) > 1 else [])


def summary(result: SitePlan) -> str:
    """What a plan with more than openings does in all."""
    parts = [
        f"opens {counted(len(result.picks), 'store')}" * bool(result.picks),
        f"closes {counted(len(result.closures), 'store')}" * bool(result.closures),
        f"buys {counted(len(result.expansions), 'expansion')}" * bool(result.expansions),
    ]
    does = ", ".join(filter(None, parts))
    does = " and ".join(does.rsplit(", ", 1))
    index = result.net_new_index or 0
    gain, lost = f"{index_points(abs(index))} on the index of sales", index < 0
    if result.unit == "dollars":
        measure = {"npv": "of NPV", "profit": "of profit a year"}
        unit = measure.get(result.objective, "of sales a year")
        gain, lost = f"{dollars(abs(result.gain))} {unit}", result.gain < 0
    verb = "loses" if lost else "adds"
    gain += ", in unfitted dollars" * bool(result.unfitted)
    spends = f" It spends {short_dollars(result.spent)}, and" if result.spent else " It"
    return f"The plan {does}.{spends} {verb} {gain}."


def _kept(one: Closure) -> str:
    return _share(one.to_our_stores + one.to_new_stores, one)


def _main_heir(one: Closure) -> str | None:
    return next((f"{o.name} {_share(o.captured, one)}" for o in one.recaptured_by), None)


def _share(part: float, one: Closure) -> str:
    return f"{part / one.captured:.0%}" if one.captured else "-"
