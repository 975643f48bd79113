"""Leaving out the shops that are closed or only planned, and the sites that are gone."""

from datetime import date

import polars as pl

from warehouse.imports.draft import Draft
from warehouse.imports.repeats import latest_of_each
from warehouse.readers.sheet import Unsettled, counted, some
from warehouse.readers.status import (
    LEFT_OUT,
    Evidence,
    chosen_evidence,
    evidence_in,
    future_openings,
    named_states,
    said_open,
    unheaded_states,
)
from warehouse.readers.status_words import CLOSED, OPEN, UNCLEAR, maybe

STATUS = "status"
"""The name under which `--column` chooses the status column, or turns it off."""


def leave_out_closed(draft: Draft) -> None:
    # With a row for each month, the last one speaks for them all.
    sheet, speaker = draft.sheet, latest_of_each(draft)
    spoken = _evidence(draft)
    found = [one._replace(states=one.states.gather(speaker)) for one in spoken]
    gone = pl.repeat(False, len(draft.rows), eager=True)
    for evidence in found:
        out = evidence.states.is_in(LEFT_OUT[draft.kind]).fill_null(False) & ~gone
        if out.any():
            _check_agreed(draft, evidence, out, found)
            states = " or ".join(evidence.states.filter(out).unique().sort())
            draft.remark(
                "not_open",
                f"Left out as {states}, by {sheet.headers[evidence.at]!r}:"
                f" {counted(int(out.sum()), 'row')} ({sheet.name_lines(sheet.lines.filter(out))}).",
            )
        gone |= out
        sheet.consulted.add(evidence.at)
    undecided = ~gone & ~said_open(spoken, len(gone))
    for evidence in spoken:
        _check_clear(draft, evidence, undecided)
    if gone.all():
        raise Unsettled(
            "Every row is marked as closed, planned or gone.",
            "To take them all the same, pass --column status=.",
            "columns",
            sheet.headers,
        )
    draft.keep(~gone)
    if draft.kind == "stores" and not draft.layout.is_chosen(STATUS):
        draft.reject(
            (pl.col("opened") > date.today())
            & pl.lit(draft.source.get("opened") not in draft.asked),
            lambda row: f"it opens in {row['opened'].year}. Write the year with four digits.",
        )


def _evidence(draft: Draft) -> list[Evidence]:
    sheet, day_first = draft.sheet, draft.choices.day_first
    chosen = draft.source.pop(STATUS, None)
    if draft.layout.is_chosen(STATUS):
        if chosen is None or chosen in draft.asked:
            return []
        return chosen_evidence(sheet, chosen, day_first)
    read = (at for name, at in draft.source.items() if name not in ("opened", "type", "kind"))
    settled = {*draft.asked, *read}
    found = evidence_in(sheet, day_first, settled)
    doubts = unheaded_states(sheet, settled | {one.at for one in found})
    if draft.kind == "candidates":
        return [one for one in found if not one.is_dated] + doubts
    if draft.asked & {one.at for one in evidence_in(sheet, day_first) if not one.is_dated}:
        return []  # whoever asks for `Status=Planned` does not want its dates to overrule that
    found += future_openings(sheet, day_first, draft.asked)
    if "name" in draft.source:
        found.append(named_states(sheet, draft.source["name"]))
    return found + doubts


def _check_agreed(draft: Draft, against: Evidence, out: pl.Series, found: list[Evidence]) -> None:
    sheet = draft.sheet
    for other in found:
        if (both := out & other.states.eq_missing(OPEN)).any():
            says, denies = sheet.headers[other.at], sheet.headers[against.at]
            raise Unsettled(
                f"{says!r} and {denies!r} disagree on what is {_wanted(draft)}:"
                f" {sheet.name_lines(sheet.lines.filter(both))}.",
                f'Correct them, or name the one to believe, as in --column "status={says}".',
                "columns",
                sheet.headers,
            )


def _wanted(draft: Draft) -> str:
    return "available" if draft.kind == "candidates" else "open"


def _check_clear(draft: Draft, evidence: Evidence, among: pl.Series) -> None:
    # Among sites, any word may stand for a stage of the deal; but `Closed` may be a vacant shop.
    doubtful = [CLOSED if draft.kind == "candidates" else UNCLEAR]
    doubtful += map(maybe, LEFT_OUT[draft.kind])
    unclear = evidence.states.is_in(doubtful).fill_null(False) & among
    if not unclear.any():
        return
    header, text = draft.sheet.headers[evidence.at], draft.sheet.text(evidence.at)
    words = text.filter(unclear).unique(maintain_order=True).to_list()
    held = f"{header!r} holds {some([repr(word[:30]) for word in words])}"
    if evidence.is_dated and UNCLEAR in evidence.states.filter(unclear):
        raise Unsettled(
            f"{held}, which is past or still to come by whether the day or the month is first.",
            "Say which: --dates month-first or --dates day-first.",
            "dates",
            ("month-first", "day-first"),
        )
    if evidence.is_dated:
        raise Unsettled(
            f"{held}, which may or may not be when a shop closed for good.",
            f'If it is, pass --column "status={header}"; to keep every row, --column status=.',
            "columns",
            draft.sheet.headers,
        )
    raise Unsettled(
        f"{held}, which may or may not be {_wanted(draft)}.",
        f'Leave those rows out with --where "{header}!={words[0]}", name each value to keep with'
        f' --where "{header}=VALUE", or keep every row with --column status=.',
        "where",
        [f"{header}!={words[0]}", *(f"{header}={word}" for word in text.unique().sort()[:8])],
    )
