"""How a file that a caller sent was understood, as `import_table` and `create_market` tell it."""

import math
from typing import TYPE_CHECKING, Any

from pydantic import Field

from candy_engine.wording import by_reader
from service.core.notes import Notes
from service.core.results import Names, Note, Part
from service.core.uploads.labels import column_label
from service.core.uploads.questions import BadRow, Geocoded, Question
from service.core.uploads.requests import FileRequest
from warehouse.market.inputs import Inputs

if TYPE_CHECKING:
    from warehouse.imports.batch import ImportBatch
    from warehouse.readers.formats import UserFile
    from warehouse.readers.input_table import NeedsChoice

_MOST_POINTS = 1000
_MOST_LISTED = 1000
_EXAMPLES = 3
_NEVER_PICKED = ("rough_location", "attributes")
_WORTH_HAVING = {
    "stores": ("name", "sales", "floor_area"),
    "competitors": ("name", "floor_area"),
    "candidates": ("name", "floor_area", "rent"),
}


class FileColumn(Part):
    name: str
    """Its key in the argument `columns`."""
    label: str
    header: str | None = None
    """The file's header that gave it."""
    examples: list[str] = Field([])
    """Its first values, as they were understood."""
    usual: bool = False
    """Whether it is worth pointing out if the file lacks it."""


class FilePoint(Part):
    lon: float
    lat: float
    name: str | None


class Reading(Part):
    """How the file was understood. With a `question`, no rows were read."""

    file: str
    kind: str
    question: Question | None = None
    sheets: list[str] = Field([])
    """A workbook's visible sheets."""
    sheet: str | None = None
    unit: str = "line"
    """What `line` counts in this file: line, row or feature."""
    all_rows: int = 0
    good_rows: int = 0
    headers: list[str] = Field([])
    columns: list[FileColumn]
    """Every column that this kind of table can have."""
    attributes: list[str] = Field([])
    """The further headers that are kept as attributes."""
    unused_headers: list[str] = Field([])
    bad_rows: list[BadRow] = Field([])
    """The first 1,000."""
    can_be_rough: bool = False
    """Whether `rough` may place some of the bad rows."""
    geocoded: list[Geocoded] = Field([])
    """The first 1,000, the doubtful ones first."""
    notes: list[Note] = Field([])
    warnings: list[Note] = Field([])
    points: list[FilePoint] = Field([])
    """In a dry run, up to 1,000 of the good rows, for a map."""


def reading_of(batch: "ImportBatch", file: "UserFile", *, with_points: bool) -> Reading:
    from warehouse.imports.kinds import KINDS
    from warehouse.imports.report import Report
    from warehouse.imports.rough import could_place_more
    from warehouse.readers.formats import sheet_names

    report, sheets = Report.of(batch), sheet_names(file)
    kept = [batch.table.headers[at] for at in batch.attributes.values()]
    named = [column.name for column in KINDS[batch.kind].columns(batch.trade)]
    parts = [name for name in report.columns if name not in named]
    is_private = KINDS[batch.kind].private
    columns = [
        _column(
            batch.kind, name, report.columns.get(name), [] if is_private else _first(batch, name)
        )
        for name in (*named, *parts[:_EXAMPLES])
        if name not in _NEVER_PICKED
    ]
    return Reading.of(
        report,
        all_rows=report.rows,
        sheets=sheets,
        sheet=next((title for title in batch.table.titles[:1] if title in sheets), None),
        columns=columns,
        attributes=kept,
        unused_headers=[header for header in report.unused_columns if header not in kept],
        bad_rows=[
            BadRow(line=one["line"], cause=str(one["cause"]))
            for one in report.bad_rows[:_MOST_LISTED]
        ],
        can_be_rough=could_place_more(batch),
        geocoded=sorted(report.geocoded, key=lambda one: one["quality"] == "exact")[:_MOST_LISTED],
        notes=[Note(one["code"], str(one["message"])) for one in report.notes],
        warnings=[Note(one["code"], str(one["message"])) for one in report.warnings],
        points=_points(batch) if with_points and not is_private else [],
    )


def unread(
    doubt: "NeedsChoice", kind: str, file: "UserFile", inputs: Inputs, request: FileRequest
) -> Reading:
    from warehouse.imports.kinds import KINDS
    from warehouse.readers.formats import sheet_names

    known = KINDS[kind].columns(inputs.settings.to_trade())
    return Reading(
        file=file.name,
        kind=kind,
        question=Question.asking(doubt, kind, request),
        sheets=sheet_names(file),
        sheet=request.sheet,
        headers=doubt.options if doubt.about == "columns" else [],
        columns=[
            _column(kind, one.name, request.columns.get(one.name) or None, [])
            for one in known
            if one.name not in _NEVER_PICKED
        ],
    )


def check_rows(batch: "ImportBatch", *, skip_bad: bool) -> None:
    """Refuse to save a file with bad rows, unless the caller has said to leave them out."""
    from warehouse.imports.report import Report

    report = Report.of(batch)
    skipping = by_reader("pass skip_bad: true to leave them out", "choose to leave them out")
    way = skipping if report.good_rows else "check the columns"
    report.check(skip_bad=skip_bad, advice=f"Nothing was changed. Correct them, or {way}.")


def notes_on(reading: Reading | None, build: str = "") -> Notes:
    """A file is read against a market's files, so a market that does not build can take one."""
    caveats = list(reading.warnings) if reading else []
    if reading and reading.question:
        caveats.append(Note("file_not_read", reading.question.message))
    elif reading and (bad := reading.all_rows - reading.good_rows):
        caveats.append(
            Note("bad_rows", f"Rows that cannot be used: {bad:,} of {reading.all_rows:,}.")
        )
    return Notes(build=build, sources=[], checks=[], caveats=caveats, names=Names(), unfitted=None)


def _column(kind: str, name: str, header: str | None, examples: list[str]) -> FileColumn:
    return FileColumn(
        name=name,
        label=column_label(kind, name),
        header=header,
        examples=examples if header else [],
        usual=name in _WORTH_HAVING.get(kind, ()),
    )


def _first(batch: "ImportBatch", name: str) -> list[str]:
    if name not in batch.rows.columns:
        return []
    kinds = {column.name: column.kind for column in batch.schema.columns}
    # Those of the first rows, so that they can be read across. A sparse column shows what it has.
    if not (values := batch.good[name].head(_EXAMPLES)).count():
        values = batch.good[name].drop_nulls().head(_EXAMPLES)
    return ["none" if one is None else _written(one, kinds.get(name, "")) for one in values]


def _written(value: Any, kind: str) -> str:
    if not isinstance(value, float):
        return text if len(text := str(value)) <= 60 else text[:57] + "..."
    if kind in ("dollars", "yearly", "rate"):
        return f"${value:,.0f}" if abs(value) >= 100 else f"${value:,.2f}"
    if kind == "area":
        return f"{value:,.0f} sq ft"
    return f"{value:.5f}" if kind == "degrees" else f"{value:,.10g}"


def _points(batch: "ImportBatch") -> list[FilePoint]:
    if not {"lon", "lat"} <= set((good := batch.good).columns):
        return []
    placed = good.drop_nulls(["lon", "lat"])
    sample = placed.gather_every(max(math.ceil(len(placed) / _MOST_POINTS), 1))
    return [
        FilePoint(lon=row["lon"], lat=row["lat"], name=row.get("name"))
        for row in sample.iter_rows(named=True)
    ]
