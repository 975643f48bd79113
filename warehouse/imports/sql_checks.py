"""The build's own checks, run early so that a bad row is named by its line in the user's file."""

import duckdb
import polars as pl

from candy_engine.wording import is_plain
from warehouse.imports.batch import ImportBatch
from warehouse.readers.input_table import BadRow
from warehouse.sql_files import OFFLINE, sql_text
from warehouse.tables.raw import for_sql, read_raw, setting_names


def run_sql_checks(batch: ImportBatch) -> None:
    kind, inputs = batch.kind, batch.inputs
    with duckdb.connect(config={**OFFLINE}) as db:
        db.register("raw_settings", setting_names(inputs).to_arrow())
        db.execute(f"SET VARIABLE is_plain = {is_plain()}")
        db.execute(sql_text("macros", "lookups"))
        rows = for_sql(batch.good, kind).with_columns(file=pl.lit(batch.file))
        db.register(f"raw_{kind}", rows.to_arrow())
        if "type" in rows.columns and "dc" in rows.columns:
            db.register("centers", read_raw(inputs, "centers").rows.to_arrow())
            db.execute(sql_text("macros", "stores"))
        found = db.sql(sql_text("checks", f"raw_{kind}")).fetchall()
    batch.table.problems += [BadRow(line, cause) for _, line, cause in found]
