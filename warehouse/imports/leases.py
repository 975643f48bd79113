"""The stores' lease ends and exit costs, which only a closure needs."""

import polars as pl

from candy_engine import limits
from candy_engine.wording import by_reader, labelled
from warehouse.imports.batch import ImportBatch
from warehouse.readers.column_parser import NO_PRICE
from warehouse.readers.columns import EXIT_COST, LEASE_END
from warehouse.readers.leases import AT_WILL, day_comes_first, is_understood, lease_ends

COLUMNS = (EXIT_COST, LEASE_END)


def read_lease_ends(batch: ImportBatch) -> None:
    """A lease that is not understood refuses no store: without a date, its exit cost is due."""
    if (at := batch.mapping.get("lease_end")) is None:
        return
    header, first = batch.header("lease_end"), batch.choices.day_first
    if first is None and (first := day_comes_first(batch.table, at)) is None:
        message = f"The dates of {header!r} were read month first. If not, " + by_reader(
            "pass --dates day-first.", "choose day first."
        )
        batch.warn("lease_dates", message)
    batch.update(lease_end=lease_ends(batch.rows["lease_end"], day_first=bool(first)))
    if len(odd := batch.rows.filter(~is_understood(batch.rows["lease_end"]))):
        batch.warn(
            "lease_end_unknown",
            f"{header!r} gives no one date on {batch.lines(odd)}, as in"
            f" {odd['lease_end'][0][:40]!r}. Those leases count as still running.",
        )
    if len(free := batch.rows.filter(pl.col("lease_end") == AT_WILL)):
        batch.remark("month_to_month", f"Month to month, so free to leave: {batch.lines(free)}.")


def check_exit_costs(batch: ImportBatch) -> None:
    if (at := batch.mapping.get("exit_cost")) is not None:
        cause = (
            f"its {labelled('exit_cost')} is still to be agreed, and would count as 0. Write an"
            " estimate."
        )
        batch.reject(batch.table.text(at).str.contains(NO_PRICE), cause)
    batch.reject(
        ~pl.col("exit_cost").is_between(0, limits.DOLLARS),
        lambda row: (
            f"{labelled('exit_cost')} is {row['exit_cost']:,.10g}; it must be from 0 to"
            f" {limits.DOLLARS:,.0f}."
        ),
    )
