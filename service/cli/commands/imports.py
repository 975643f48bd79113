"""`candy import`"""

from functools import partial
from pathlib import Path
from typing import Literal

from service.cli.app import app
from service.cli.file_flags import NO_FILE_FLAGS, FileFlags, show_outcome
from service.cli.options import Json, Market
from service.cli.output import show
from warehouse.market.home import find_market

_NEXT = {
    "stores": "candy stores",
    "candidates": "candy evaluate",
    "customers": "candy calibrate",
    "suppliers": "candy orders",
    "stock": "candy orders",
    "territories": "candy plan",
    "capacity-options": "candy plan --imported-capacity-options",
    "history": "candy forecast",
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
    append: bool = False,
    duplicates: Literal["add", "drop"] | None = None,
    dry_run: bool = False,
    json: Json = False,
) -> None:
    """Replace one of a market's tables with a file of yours.

    Parameters
    ----------
    kind
        stores, competitors, centers, candidates, zones, customers, history, suppliers, stock,
        capacity-options, territories, travel or embeddings.
    file
        CSV, TSV, xlsx, Parquet, GeoJSON, GeoPackage or shapefile. It may be zipped.
    append
        Add the file to the market's sales history. It replaces the periods that it repeats.
    duplicates
        What to do with a history's rows that are exact copies of others.
    dry_run
        Report what would be read, and change nothing.
    """
    from service.features.market.imports import importing, save_import

    folder = find_market(market)
    read = partial(flags.read, kind, file, append=append, duplicates=duplicates)
    with importing(folder, file.expanduser(), read) as one:
        report = flags.reviewed(one.batch, json=json)
        saved = None if dry_run else save_import(one, folder)
    if json:
        show_outcome(report, saved, replaces=one.replaces)
    elif saved is None:
        instead = f", in place of {one.replaces}" if one.replaces else ""
        taken = f"{report.good_rows:,} rows would be taken{instead}"
        show(f"\nNothing was changed. Without --dry-run, {taken}.")
    else:
        where = f" --market {market}" * bool(market)
        show(f"\n{one.change.summary}.", "bold", wrap=False)
        copy = f", your own copy of {folder.name}" * folder.bundled
        show(f"Saved in {saved.path / next(iter(one.change))}{copy}", wrap=False)
        if one.replaces or append:
            show(f"To bring back what was there: candy market undo{where}", wrap=False)
        sold = one.batch.kind == "stores" and "sales" in report.examples
        if command := "candy calibrate" if sold else _NEXT.get(one.batch.kind):
            show(f"Next: {command}{where}", wrap=False)
