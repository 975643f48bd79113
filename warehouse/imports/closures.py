"""Leaving out the shops that are closed or only planned, and the sites that are gone."""

from datetime import date

import polars as pl

from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch
from warehouse.imports.repeats import latest_of_each
from warehouse.readers.input_table import NeedsChoice, counted, quoted_list
from warehouse.readers.status import (
    LEFT_OUT,
    StatusColumn,
    chosen_status,
    future_openings,
    said_open,
    status_columns,
    status_in_names,
    unlabelled_statuses,
)
from warehouse.readers.status_words import CLOSED, OPEN, UNCLEAR, maybe

STATUS = "status"
"""The name under which `--column` chooses the status column, or turns it off."""


def leave_out_closed(batch: ImportBatch) -> None:
    # With a row for each month, the latest row's status counts for them all.
    table, latest = batch.table, latest_of_each(batch)
    by_row = _status_columns(batch)
    found = [one._replace(states=one.states.gather(latest)) for one in by_row]
    gone = pl.repeat(False, len(batch.rows), eager=True)
    for evidence in found:
        out = evidence.states.is_in(LEFT_OUT[batch.kind]).fill_null(False) & ~gone
        if out.any():
            _check_agreed(batch, evidence, out, found)
            states = " or ".join(evidence.states.filter(out).unique().sort())
            batch.remark(
                "not_open",
                f"Left out as {states}, by {table.headers[evidence.at]!r}:"
                f" {counted(int(out.sum()), 'row')} ({table.name_lines(table.lines.filter(out))}).",
            )
        gone |= out
        table.consulted.add(evidence.at)
    undecided = ~gone & ~said_open(by_row, len(gone))
    for evidence in by_row:
        _check_clear(batch, evidence, undecided)
    if gone.all():
        raise batch.ask_column(
            "Every row is marked as closed, planned or gone.",
            "To take them all the same, "
            + by_reader("pass --column status=.", "say that no column gives the status."),
            "status=",
        )
    is_open = said_open(found + _asked_for(batch), len(gone))
    batch.update(**{STATUS: pl.when(is_open).then(pl.lit(OPEN))})
    batch.keep(~gone)
    if batch.kind == "stores" and not batch.schema.is_chosen(STATUS):
        batch.reject(
            (pl.col("opened") > date.today())
            & pl.lit(batch.mapping.get("opened") not in batch.asked),
            lambda row: f"it opens in {row['opened'].year}. Write the year with four digits.",
        )


def _asked_for(batch: ImportBatch) -> list[StatusColumn]:
    """The statuses that `--where` chose the rows by."""
    others = set(range(len(batch.table.headers))) - batch.asked
    return status_columns(batch.table, settled=others, plainly=True)


def _status_columns(batch: ImportBatch) -> list[StatusColumn]:
    table, day_first = batch.table, batch.choices.day_first
    chosen = batch.mapping.pop(STATUS, None)
    if batch.schema.is_chosen(STATUS):
        if chosen is None or chosen in batch.asked:
            return []
        return chosen_status(table, chosen, day_first)
    read = (at for name, at in batch.mapping.items() if name not in ("opened", "type", "kind"))
    settled = {*batch.asked, *read}
    found = status_columns(table, day_first, settled)
    doubts = unlabelled_statuses(table, settled | {one.at for one in found})
    if batch.kind == "candidates":
        return [one for one in found if not one.is_dated] + doubts
    if batch.asked & {one.at for one in status_columns(table, day_first) if not one.is_dated}:
        return []  # whoever asks for `Status=Planned` does not want its dates to overrule that
    found += future_openings(table, day_first, batch.asked)
    if "name" in batch.mapping:
        found.append(status_in_names(table, batch.mapping["name"]))
    return found + doubts


def _check_agreed(
    batch: ImportBatch, against: StatusColumn, out: pl.Series, found: list[StatusColumn]
) -> None:
    table = batch.table
    for other in found:
        if (both := out & other.states.eq_missing(OPEN)).any():
            says, denies = table.headers[other.at], table.headers[against.at]
            raise batch.ask_column(
                f"{says!r} and {denies!r} disagree on what is {_wanted(batch)}:"
                f" {table.name_lines(table.lines.filter(both))}.",
                by_reader(
                    f'Correct them, or name the one to believe, as in --column "status={says}".',
                    "Correct them, or choose the one to believe as the status.",
                ),
                f"status={says}",
                f"status={denies}",
            )


def _wanted(batch: ImportBatch) -> str:
    return "available" if batch.kind == "candidates" else "open"


def _check_clear(batch: ImportBatch, evidence: StatusColumn, among: pl.Series) -> None:
    # Among sites, any word may stand for a stage of the deal; but `Closed` may be a vacant shop.
    doubtful = [CLOSED if batch.kind == "candidates" else UNCLEAR]
    doubtful += map(maybe, LEFT_OUT[batch.kind])
    unclear = evidence.states.is_in(doubtful).fill_null(False) & among
    if not unclear.any():
        return
    header, text = batch.table.headers[evidence.at], batch.table.text(evidence.at)
    words = text.filter(unclear).unique(maintain_order=True).to_list()
    held = f"{header!r} holds {quoted_list(word[:30] for word in words)}"
    if evidence.is_dated and UNCLEAR in evidence.states.filter(unclear):
        raise NeedsChoice(
            f"{held}, which is past or still to come by whether the day or the month is first.",
            by_reader(
                "Say which: --dates month-first or --dates day-first.", "Say which comes first."
            ),
            "dates",
            ("month-first", "day-first"),
        )
    if evidence.is_dated:
        raise batch.ask_column(
            f"{held}, which may or may not be when a shop closed for good.",
            by_reader(
                f'If it is, pass --column "status={header}"; to keep every row, --column status=.',
                "If it is, choose it as the status. To keep every row, choose none.",
            ),
            f"status={header}",
            "status=",
        )
    raise NeedsChoice(
        f"{held}, which may or may not be {_wanted(batch)}.",
        by_reader(
            f'Leave those rows out with --where "{header}!={words[0]}", name each value to keep'
            f' with --where "{header}=VALUE", or keep every row with --column status=.',
            "Choose which rows to keep.",
        ),
        "where",
        [f"{header}!={words[0]}", *(f"{header}={word}" for word in text.unique().sort()[:8])],
        ["status="],
    )
