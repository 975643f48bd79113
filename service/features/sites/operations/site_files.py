"""`read_sites`"""

import base64
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from candy_engine import limits
from candy_engine.errors import InputError
from service.core.notes import notes
from service.core.operation import Context, Effect, operation
from service.core.requests import Request, Text
from service.core.results import Note, Part, Result, if_any, if_given
from warehouse.market.inputs import read_inputs

if TYPE_CHECKING:
    from warehouse.readers.input_table import Choices

FILE_BYTES = 5_000_000


class SiteFileRequest(Request):
    text: str | None = Field(None, max_length=FILE_BYTES)
    """A table as CSV, TSV or GeoJSON, with lon and lat or an address in each row."""
    base64: str | None = Field(None, max_length=FILE_BYTES * 4 // 3 + 4)
    """Or a whole file: those formats, xlsx, Parquet, GeoPackage, or a zipped shapefile."""
    name: Text = "The file"
    """What messages call it."""
    columns: dict[Text, Text] = Field({}, max_length=100)
    """The header that gives a column, such as {"rent": "Asking"}. "" leaves a column out."""
    sheet: Text | None = None
    """The sheet or layer that holds the table."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, where the file does not show it."""
    where: list[Text] = Field([], max_length=100)
    """Read only the rows that meet these: "City=Decatur", or ~ for contains, != and !~."""
    units: list[Text] = Field([], max_length=100)
    """A column's units, where the file does not say: "rent=monthly", "cost=thousands"."""
    hidden: Literal["skip", "read"] | None = None
    """What to do with a sheet's hidden and struck-out rows."""
    dates: Literal["month-first", "day-first"] | None = None
    """How to read 03/04/2021, where no other date shows it."""
    crs: Text | None = None
    """The coordinate system, such as EPSG:26916, where the file names none or the wrong one."""
    encoding: Text | None = None
    """The encoding of a file in base64, if it is not Unicode or Windows-1252."""
    geocode: bool | None = None
    """Whether rows with only an address may go to the Census geocoder. Ask the user first."""
    rough: bool = False
    """Place other rows at the middle of their ZIP code or town."""


class FileSite(Part):
    id: str
    name: str | None
    type: str | None
    lon: float
    lat: float
    size: float | None
    segments: list[str]
    dc: str | None
    cost: float | None
    rent: float | None
    address: str | None
    floor_area: float | None
    rough_location: str | None = if_given()
    attributes: dict[str, float | str] = if_any()


class BadRow(Part):
    line: int
    cause: str


class Geocoded(Part):
    line: int
    address: str
    quality: Literal["exact", "inexact", "tie", "no match"]
    matched: str | None
    """The address that the geocoder placed."""


class Question(Part):
    """A choice that is needed to read the file. Call again with the argument in `about`.

    For `where` and `units`, add one of the `options` to that list.
    """

    about: Literal[
        "columns", "sheet", "decimal", "dates", "units", "where", "hidden", "crs", "geocode"
    ]
    message: str
    options: list[str]


class SiteFile(Result):
    sites: list[FileSite] = Field([])
    """Ready for `sites` in `evaluate_sites`, or `candidates` in `find_sites`."""
    question: Question | None = None
    """If there is one, nothing was read."""
    unit: str = "line"
    """What `line` counts in this file: line, row or feature."""
    headers: list[str] = Field([])
    columns: dict[str, str] = Field({})
    """The header that gave each column."""
    bad_rows: list[BadRow] = Field([])
    """Rows that are not among the sites."""
    geocoded: list[Geocoded] = Field([])
    notes: list[Note] = Field([])
    """How the file was understood."""
    warnings: list[Note] = Field([])
    """What to check in it. These are among the caveats too."""


@operation(Effect.CALLS_OUT)
def read_sites(request: SiteFileRequest, context: Context) -> SiteFile:
    """Read a broker's list into sites for `evaluate_sites`. Nothing is saved.

    Rows with an address and no coordinates go to the Census geocoder, if `geocode` allows it.
    """
    from warehouse.imports.kinds import read_batch
    from warehouse.imports.report import Report
    from warehouse.imports.sites import sites_of
    from warehouse.readers.formats import UserFile
    from warehouse.readers.input_table import NeedsChoice

    file, build = UserFile(request.name, _content(request)), context.build(request)
    try:
        batch = read_batch("candidates", file, read_inputs(build.folder), _choices(request))
    except NeedsChoice as open_:
        question = Question.of(open_, message=open_.cause)
        unread = Note("file_not_read", open_.cause)
        return SiteFile(**notes(build, caveats=[unread]), question=question)
    report = Report.of(batch)
    caveats = [Note(**warning) for warning in report.warnings]
    if left_out := report.rows - report.good_rows:
        message = f"Rows left out, for the causes in bad_rows: {left_out:,} of {report.rows:,}."
        caveats.append(Note("bad_rows", message))
    return SiteFile.of(report, **notes(build, caveats=caveats), sites=sites_of(batch))


def _content(request: SiteFileRequest) -> bytes:
    if (request.text is None) == (request.base64 is None):
        raise InputError("Give one of text and base64.")
    if request.text is not None:
        return request.text.encode(errors="replace")
    try:
        return base64.b64decode("".join((request.base64 or "").split()), validate=True)
    except ValueError:
        raise InputError("base64 is not valid Base64. Send plain text as `text`.") from None


def _choices(request: SiteFileRequest) -> "Choices":
    from warehouse.readers.input_table import Choices, FileLimits, named_values

    # Far below an import's limits, since anyone can send a file to a server.
    most = FileLimits(20_000_000, 20_000_000, cells=1_000_000, rows=limits.EVALUATED_SITES)
    return Choices(
        columns=request.columns,
        where=request.where,
        units=named_values(request.units, "units", "NAME=UNITS"),
        read_hidden=None if request.hidden is None else request.hidden == "read",
        sheet=request.sheet,
        crs=request.crs,
        encoding=request.encoding if request.text is None else "utf-8",
        decimal_comma=None if request.decimal is None else request.decimal == "comma",
        day_first=None if request.dates is None else request.dates == "day-first",
        limits=most,
        geocode=request.geocode,
        rough=request.rough,
    )
