"""`import_table` and `identify_file`"""

from typing import Literal

from candy_engine.errors import unknown
from candy_engine.progress import Progress, report
from service.core.operation import Context, Effect, operation
from service.core.requests import Text
from service.core.results import Part, Result
from service.core.uploads.labels import KIND_LABELS
from service.core.uploads.reading import Reading, check_rows, notes_on, reading_of, unread
from service.core.uploads.requests import FileRequest, Upload
from warehouse.market.inputs import read_inputs


class ImportRequest(FileRequest):
    kind: Text
    """stores, competitors, candidates, history, customers, centers, suppliers, stock,
    capacity-options, territories, zones, travel or embeddings."""
    name: Text = "The file"
    """What messages call it."""
    append: bool = False
    """Add to the sales history, in place of only the periods that the file repeats."""
    duplicates: Literal["add", "drop"] | None = None
    """What to do with a history's rows that are exact copies."""
    skip_bad: bool = False
    """Leave out the rows that cannot be used. Otherwise one of them stops the import."""
    dry_run: bool = False
    """Say how the file is understood, and change nothing."""


class TableImport(Result):
    imported: bool
    """False after a dry run or a question."""
    summary: str | None = None
    """The change, as the market's history has it."""
    replaces: str | None = None
    """Such as "42 stores"."""
    reading: Reading


class IdentifyRequest(Upload):
    market: Text | None = None
    """The market whose stores and competitors to compare it with. By default none."""
    name: Text = "The file"
    """Its name, which is a hint."""


class KindOfFile(Part):
    kind: str
    """As `import_table` takes it."""
    label: str
    reason: str
    likely: bool
    """False if little speaks for it but that the file has its columns."""
    known: bool
    """Whether they are stores, most of which the market has."""


class FileTable(Part):
    sheet: str | None
    kinds: list[KindOfFile]
    """What it looks like, the likeliest first. It may be none."""


class FileKinds(Result):
    tables: list[FileTable]
    """A workbook has one for each sheet that looks like a table."""


@operation(Effect.WRITES | Effect.CALLS_OUT)
def import_table(request: ImportRequest, context: Context) -> TableImport:
    """Replace one of a market's tables with a file. `undo_change` brings back what was there."""
    from service.features.market.imports import importing, save_import
    from warehouse.imports.kinds import read_batch
    from warehouse.readers.input_table import NeedsChoice

    if (kind := request.kind.lower().replace("_", "-")) not in KIND_LABELS:
        raise unknown("kind of table", request.kind, KIND_LABELS)
    folder, file = context.folder(request.market), request.file(request.name)
    choices = request.choices(
        append=request.append, duplicates=request.duplicates, reuse_matches=True
    )
    report(lambda: Progress("Reading the file", 0))
    try:
        with importing(folder, None, lambda inputs: read_batch(kind, file, inputs, choices)) as one:
            reading = reading_of(one.batch, file, with_points=request.dry_run)
            if not request.dry_run:
                check_rows(one.batch, skip_bad=request.skip_bad)
                folder = save_import(one, folder)
    except NeedsChoice as doubt:
        reading = unread(doubt, kind, file, read_inputs(folder), request)
        return TableImport(**notes_on(reading), imported=False, reading=reading)
    return TableImport(
        **notes_on(reading),
        imported=not request.dry_run,
        summary=None if request.dry_run else str(one.change.summary),
        replaces=one.replaces and str(one.replaces),
        reading=reading,
    )


@operation(Effect.BULK)
def identify_file(request: IdentifyRequest, context: Context) -> FileKinds:
    """Which kinds of table a file looks like, by its headers and first rows. Nothing is saved."""
    from warehouse.imports.identifying.guesses import identify

    file = request.file(request.name)
    folder = context.folder(request.market) if request.market else None
    tables = [
        FileTable(
            sheet=sheet,
            kinds=[KindOfFile.of(guess, label=KIND_LABELS[guess.kind]) for guess in guesses],
        )
        for sheet, guesses in identify(file, folder).items()
    ]
    return FileKinds(**notes_on(None), tables=tables)
