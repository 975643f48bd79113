"""`read_sites`"""

from pydantic import Field

from candy_engine import limits
from candy_engine.wording import by_reader
from service.core.notes import notes
from service.core.operation import Context, Effect, operation
from service.core.requests import Text
from service.core.results import Note, Part, Result, if_any, if_given
from service.core.uploads.questions import BadRow, Geocoded, Question
from service.core.uploads.reading import Reading, reading_of, unread
from service.core.uploads.requests import SITE_FILE_BYTES, FileRequest
from warehouse.market.inputs import read_inputs

FILE_BYTES = SITE_FILE_BYTES


class SiteFileRequest(FileRequest):
    text: str | None = Field(None, max_length=FILE_BYTES)
    """A table as CSV, TSV or GeoJSON, with lon and lat or an address in each row."""
    base64: str | None = Field(None, max_length=FILE_BYTES * 4 // 3 + 4)
    """Or a whole file: those formats, xlsx, Parquet, GeoPackage, or a zipped shapefile."""
    name: Text = "The file"
    """What messages call it."""
    details: bool = False
    """Add `reading`."""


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
    reading: Reading | None = if_given()
    """All that, with the sheets and each column's first values, as `import_table` gives it."""


@operation(Effect.CALLS_OUT)
def read_sites(request: SiteFileRequest, context: Context) -> SiteFile:
    """Read a broker's list into sites for `evaluate_sites`. Nothing is saved."""
    from warehouse.imports.kinds import read_batch
    from warehouse.imports.report import Report
    from warehouse.imports.sites import sites_of
    from warehouse.readers.input_table import FileLimits, NeedsChoice

    file, build = request.file(request.name), context.build(request)
    # Far below an import's limits, since anyone can send a file to a server.
    most = FileLimits(20_000_000, 20_000_000, cells=1_000_000, rows=limits.EVALUATED_SITES)
    inputs = read_inputs(build.folder)
    try:
        batch = read_batch("candidates", file, inputs, request.choices(limits=most))
    except NeedsChoice as open_:
        question = Question.asking(open_, "candidates", request)
        reading = unread(open_, "candidates", file, inputs, request) if request.details else None
        found = notes(build, caveats=[Note("file_not_read", open_.cause)])
        return SiteFile(**found, question=question, reading=reading)
    report = Report.of(batch)
    caveats = [Note(**warning) for warning in report.warnings]
    if left_out := report.rows - report.good_rows:
        message = (
            "Rows left out"
            + by_reader(", for the causes in bad_rows:", ":")
            + f" {left_out:,} of {report.rows:,}."
        )
        caveats.append(Note("bad_rows", message))
    reading = reading_of(batch, file, with_points=False) if request.details else None
    found = notes(build, caveats=caveats)
    return SiteFile.of(report, **found, sites=sites_of(batch), reading=reading)
