"""Good rows as the plain CSV file that a market's folder keeps."""

from collections.abc import Sequence

import polars as pl

from warehouse.edits import Changes, edited_settings
from warehouse.files.columns import Column, columns_of
from warehouse.home import SETTINGS_FILE, MarketFolder
from warehouse.imports.draft import Draft


def table_file(draft: Draft) -> dict[str, bytes]:
    return {f"{draft.kind}.csv": as_csv(draft.good, columns_of(draft.kind, draft.trade))}


def table_files(draft: Draft, _: MarketFolder) -> Changes:
    return table_file(draft) | dict(no_longer_an_example(draft) if draft.kind == "stores" else {})


def as_csv(rows: pl.DataFrame, columns: Sequence[Column]) -> bytes:
    """The columns that hold anything. Text that a spreadsheet would run is marked as text."""
    rows = rows.select(c.name for c in columns if rows[c.name].is_not_null().any())
    rows = rows.with_columns(
        pl.col(pl.String).str.replace(r"^([=+@-])", "'${1}"),
        pl.col(pl.Float64).cast(pl.String).str.strip_suffix(".0"),
    )
    return rows.rename(lambda name: name.removeprefix("capacity:")).write_csv().encode()


def no_longer_an_example(draft: Draft) -> Changes:
    """Once the stores are the user's own, results stop saying that the chain is made up."""
    examples = draft.inputs.settings.examples
    if "chain" not in examples:
        return {}
    message = "The formats' costs in market.toml are still those of the example chain."
    if "centers.csv" in draft.inputs.files:
        message += " Check centers.csv too, as its capacities cap these stores' sales."
    draft.warn("example_settings", message)
    kept = [word for word in examples if word != "chain"]
    return {SETTINGS_FILE: edited_settings(draft.inputs.files[SETTINGS_FILE], {"examples": kept})}
