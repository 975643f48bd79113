"""A list of expansions on offer, as the market's capacity_options.csv."""

import polars as pl

from candy_engine.model.trade import WEEKS_A_YEAR
from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch
from warehouse.imports.ordering.names import CATEGORY, CENTER
from warehouse.imports.storing import as_csv
from warehouse.market.edits import Changes
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import CAPACITY_OPTIONS
from warehouse.readers.columns import Column, each
from warehouse.readers.periods import months_in
from warehouse.tables import capacity_options
from warehouse.tables.raw import read_raw

_MORE = tuple(
    f"{more} {what}"
    for more in each("added, additional, extra, incremental")
    for what in each("capacity, throughput, volume")
)
COLUMNS = (
    CENTER,
    CATEGORY,
    # Read as dollars a year, so that its header and cells may state any period.
    Column(
        "weekly",
        "yearly",
        (*_MORE, "capacity added", "capacity increase"),
        each("capacity, throughput, volume, added, adds, increase, monthly, yearly, annual"),
    ),
    Column(
        "cost",
        "dollars",
        each("capex, capital cost, investment, one time cost, expansion cost, project cost"),
        each("total cost, price, capital, upfront cost, cost to build"),
    ),
    Column("name", "text", each("option, option name"), each("project, expansion, description")),
)
NEEDS = (("weekly", "cost"),)
_LEAST_WEEKS_OF_COST = 0.05  # a cost far below one week's added sales is in other units


def to_weekly(batch: ImportBatch) -> None:
    """A figure is a week's unless its header or its cell names another period."""
    reading, header = batch.parsed["weekly"], batch.header("weekly")
    if months_in(header) not in (None, 12) and not batch.chosen_units("weekly"):
        raise batch.ask_units("weekly", "is for a run of weeks or months", "weekly", "monthly")
    period = reading.stated.units.get("period")
    is_yearly = pl.col("line").is_in(reading.with_units) | (period is not None)
    weekly = pl.when(is_yearly).then(pl.col("weekly") / WEEKS_A_YEAR).otherwise("weekly")
    batch.update(weekly=weekly.round(2))
    if period:  # the parser has told of a factor that leads to dollars a year
        batch.table.remarks = [
            remark
            for remark in batch.table.remarks
            if not (remark.code == "units" and remark.message.startswith(repr(header)))
        ]
        units = reading.stated.units.values()
        if period.factor != WEEKS_A_YEAR or any(u.changes for u in units if u != period):
            words = " and ".join(
                filter(None, (u.words or "by the year" * (u == period) for u in units))
            )
            batch.remark("units", f"{header!r} is {words}, and was converted to dollars a week.")
    elif len(batch.good.filter(~is_yearly)):
        batch.warn(
            "taken_as_weekly",
            f"{header!r} names no period, and was read as dollars a week. If it is not, "
            + by_reader(
                "pass --units weekly=yearly or --units weekly=monthly.",
                "choose its units: yearly or monthly.",
            ),
        )


def check_costs(batch: ImportBatch) -> None:
    cost = pl.col("cost")
    weeks = batch.median((cost / pl.col("weekly")).filter(cost > 0, pl.col("weekly") > 0))
    is_stated = batch.parsed["cost"].stated.units or batch.chosen_units("cost")
    if weeks and weeks < _LEAST_WEEKS_OF_COST and not is_stated:
        why = f"is usually only ${batch.median(cost.filter(cost > 0)):,.10g}"
        raise batch.ask_units("cost", why, "thousands", "millions", "ones")


def match_market(batch: ImportBatch) -> None:
    taken = {problem.line for problem in batch.table.problems}
    batch.rows, bad = capacity_options.matched(batch.rows, batch.inputs)
    batch.table.problems += [problem for problem in bad if problem.line not in taken]
    centers = read_raw(batch.inputs, "centers").rows
    capped = {
        (id_, one["name"])
        for id_, capacities in centers["id", "capacities"].rows()
        for one in capacities
        if one["value"] is not None
    }
    good = batch.good
    is_idle = [pair not in capped for pair in good["dc", "category"].rows()]
    if any(is_idle):
        batch.warn(
            "no_cap_to_lift",
            "The center has no cap in that category, so the option would add nothing:"
            f" {batch.lines(good.filter(pl.Series(is_idle)))}.",
        )


def options_file(batch: ImportBatch, _: MarketFolder) -> Changes:
    return {CAPACITY_OPTIONS: as_csv(batch.good, capacity_options.COLUMNS)}
