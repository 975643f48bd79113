"""The flags that say how to read a user's file, and the account of what was read."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from candy_engine.errors import InputError
from service.cli.consent import with_consent
from service.cli.output import say, show, show_blocks, show_json
from service.core.files import note_input
from service.features.market.presenter import file_as_read
from warehouse.market.home import MarketFolder, find_market

if TYPE_CHECKING:
    from warehouse.imports.batch import ImportBatch
    from warehouse.imports.report import Report
    from warehouse.market.inputs import Inputs


@Parameter(name="*", group="Reading the file")
@dataclass(frozen=True, kw_only=True)
class FileFlags:
    column: list[str] = field(default_factory=list)
    """Which header gives a column, as NAME=HEADER. NAME= leaves it out. Repeatable."""
    where: list[str] = field(default_factory=list)
    """Read only the rows with COLUMN=VALUE. Also ~ for contains, != and !~. Repeatable."""
    units: list[str] = field(default_factory=list)
    """A column's units, where the file does not say: sales=thousands, rent=monthly. Repeatable."""
    hidden: Literal["skip", "read"] | None = None
    """What to do with a sheet's hidden and struck-out rows."""
    skip_bad: bool = False
    """Leave out the rows that cannot be used, and take the rest."""
    sheet: Annotated[str | None, Parameter(alias="--layer")] = None
    """The sheet, layer or zipped file that holds the table."""
    crs: str | None = None
    """The coordinate system, such as EPSG:26916, where the file names none or the wrong one."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, where the file does not show it."""
    dates: Literal["month-first", "day-first"] | None = None
    """How to read 03/04/2021, where no other date shows it."""
    encoding: str | None = None
    """The text's encoding, if it is not Unicode or Windows-1252."""
    geocode: Annotated[bool | None, Parameter(negative="--no-geocode")] = None
    """Whether rows with only an address may go to the Census geocoder. Default: ask, once."""
    rough: bool = False
    """Place a row that has no better location at the middle of its ZIP code or town."""

    def read(
        self,
        kind: str,
        file: Path,
        inputs: "Inputs",
        *,
        append: bool = False,
        duplicates: Literal["add", "drop"] | None = None,
    ) -> "ImportBatch":
        from warehouse.imports.kinds import read_batch
        from warehouse.readers.formats import UserFile
        from warehouse.readers.input_table import Choices, named_values

        choices = Choices(
            columns=named_values(self.column, "--column", "NAME=HEADER"),
            where=self.where,
            units=named_values(self.units, "--units", "NAME=UNITS"),
            read_hidden=None if self.hidden is None else self.hidden == "read",
            sheet=self.sheet,
            crs=self.crs,
            encoding=self.encoding,
            decimal_comma=None if self.decimal is None else self.decimal == "comma",
            day_first=None if self.dates is None else self.dates == "day-first",
            geocode=self.geocode,
            rough=self.rough,
            append=append,
            duplicates=duplicates,
        )
        content = (UserFile.unread if kind.lower() == "history" else UserFile.at)(note_input(file))
        return with_consent(lambda: read_batch(kind, content, inputs, choices))

    def reviewed(self, batch: "ImportBatch", *, json: bool) -> "Report":
        """Show what was read, and stop there if bad rows stand in the way."""
        from warehouse.imports.report import Report

        report = Report.of(batch)
        if not json:
            show_blocks(file_as_read(report))
        way = "pass --skip-bad to leave them out" if report.good_rows else "check the columns"
        try:
            report.check(
                skip_bad=self.skip_bad, advice=f"Nothing was changed. Correct them, or {way}."
            )
        except InputError:
            if json:
                show_outcome(report, None)
            raise
        if report.bad_rows and not json:
            show(f"\nSkipped {report.rows - report.good_rows:,} of {report.rows:,} rows:")
            show("\n".join(f"  {line}" for line in report.bad_lines()))
        return report


NO_FILE_FLAGS = FileFlags()


def candidates_in(
    file: Path, market: str | None, flags: FileFlags = NO_FILE_FLAGS
) -> list[dict[str, object]]:
    """The sites in a file that one command uses."""
    from warehouse.imports.report import Report
    from warehouse.imports.sites import sites_of
    from warehouse.market.inputs import read_inputs

    report = Report.of(batch := flags.read("candidates", file, read_inputs(find_market(market))))
    report.check(skip_bad=flags.skip_bad, advice="Correct them, or pass --skip-bad.")
    if report.unused_columns:
        say(f"Columns not used in {file.name}: {', '.join(report.unused_columns)}.")
    for remark in (*report.notes, *report.warnings):
        say(f"{file.name}: {remark['message']}")
    for line in report.bad_lines():
        say(f"{file.name}: skipped {line}")
    return sites_of(batch)


def show_outcome(report: "Report", saved: MarketFolder | None, **more: object) -> None:
    outcome = {"imported": saved is not None, "folder": saved and str(saved.path)}
    show_json(outcome | more | asdict(report))
