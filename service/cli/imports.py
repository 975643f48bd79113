"""`candy import`"""

from pathlib import Path

from service.cli.app import app
from service.cli.file_flags import NO_FILE_FLAGS, FileFlags, show_outcome
from service.cli.options import Json, Market
from service.cli.output import show
from warehouse.home import find_market

_NEXT = {
    "stores": "candy stores",
    "candidates": "candy evaluate",
    "embeddings": "candy similar --engine embeddings",
}


@app.command(name="import")
def import_table(
    kind: str,
    file: Path,
    /,
    *,
    market: Market = None,
    flags: FileFlags = NO_FILE_FLAGS,
    dry_run: bool = False,
    json: Json = False,
) -> None:
    """Replace one of a market's tables with a file of yours.

    Parameters
    ----------
    kind
        stores, competitors, centers, candidates, zones, travel or embeddings.
    file
        CSV, TSV, xlsx, Parquet, GeoJSON, GeoPackage or shapefile. It may be zipped.
    dry_run
        Report what would be read, and change nothing.
    """
    from service.imports import save_import
    from warehouse.files.sheet import counted
    from warehouse.imports.kinds import KINDS
    from warehouse.inputs import read_inputs

    folder = find_market(market)
    draft = flags.read(kind, file, read_inputs(folder))
    changes = KINDS[draft.kind].files(draft, folder) if len(draft.good) else {}
    report = flags.reviewed(draft, json=json)
    saved = None if dry_run else save_import(draft, folder, changes)
    if json:
        show_outcome(report, saved)
    elif saved is None:
        show(f"\nNothing was changed. Without --dry-run, {report.good_rows:,} rows would be taken.")
    else:
        where = saved.path / next(iter(changes))
        noun = "trip" if draft.kind == "travel" else draft.kind.removesuffix("s")
        show(f"\nImported {counted(report.good_rows, noun)} to {where}", "bold", wrap=False)
        if folder.bundled:
            show(f"That is your own copy of {folder.name}. Delete its folder to undo this.")
        sold = draft.kind == "stores" and "sales" in report.examples
        if command := "candy calibrate" if sold else _NEXT.get(draft.kind):
            show(f"Next: {command}" + f" --market {market}" * bool(market), wrap=False)
