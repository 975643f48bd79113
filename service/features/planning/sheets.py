"""A plan as the sheets of an export."""

from dataclasses import replace

from service.core.exports.sheets import Sheet, sheet_of, sheets_of
from service.features.planning.results import SitePlan

_ARGUMENTS = ("add", "exits", "add_capacity")
_DECISIONS = {"picks": "open", "closures": "close", "expansions": "expand"}


def plan_sheets(result: SitePlan) -> list[Sheet]:
    """A CSV file holds the first sheet alone, so that has every decision."""
    closures = [one.model_copy(update={"recaptured_by": []}) for one in result.closures]
    cash = result.cash and result.cash.model_copy(update={"years": []})
    picks, *others = sheets_of(result.model_copy(update={"closures": closures, "cash": cash}))
    rows = [[pick.rank, *row] for pick, row in zip(result.best_first, picks.rows, strict=True)]
    sheets = [replace(picks, columns=["number", *picks.columns], rows=rows)]
    unwanted = (*_ARGUMENTS, *["years"] * (len(result.years) == 1))
    *tables, summary, notes = (sheet for sheet in others if sheet.name not in unwanted)
    sheets += (_without(sheet, "recaptured_by") for sheet in tables if sheet.rows)
    if result.closures and result.unit == "dollars":
        recaptured = [
            [one.id, one.name, other.id, other.name, other.captured]
            for one in result.closures
            for other in one.recaptured_by
        ]
        columns = ["closed_id", "closed_name", "id", "name", "captured"]
        sheets.append(Sheet("recaptured_by", columns, recaptured))
    if result.cash:
        sheets.append(sheet_of("cash", [one.model_dump() for one in result.cash.years], []))
    summary = replace(summary, rows=[row for row in summary.rows if row[0] != "cash.years"])
    every = [_every_decision(sheets)] if result.closures or result.expansions else []
    return [*every, *sheets, summary, notes]


def _every_decision(sheets: list[Sheet]) -> Sheet:
    records = [
        {"decision": _DECISIONS[sheet.name]} | dict(zip(sheet.columns, row, strict=True))
        for sheet in sheets
        if sheet.name in _DECISIONS
        for row in sheet.rows
    ]
    return sheet_of("decisions", records, [])


def _without(sheet: Sheet, column: str) -> Sheet:
    kept = [at for at, name in enumerate(sheet.columns) if name != column]
    rows = [[row[at] for at in kept] for row in sheet.rows]
    return replace(sheet, columns=[sheet.columns[at] for at in kept], rows=rows)
