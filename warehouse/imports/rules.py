"""The build's own checks, run early so that a bad row is named by its line in the user's file."""

import duckdb
import polars as pl

from warehouse.imports.draft import Draft
from warehouse.readers.sheet import Problem
from warehouse.sql_files import sql_text
from warehouse.tables.raw import read_raw, setting_names, shaped


def check_rules(draft: Draft) -> None:
    kind, inputs = draft.kind, draft.inputs
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with duckdb.connect(config={**offline}) as db:
        db.register("raw_settings", setting_names(inputs).to_arrow())
        db.execute(sql_text("macros", "lookups"))
        rows = shaped(draft.good, kind).with_columns(file=pl.lit(draft.file))
        db.register(f"raw_{kind}", rows.to_arrow())
        if "dc" in rows.columns:
            db.register("centers", read_raw(inputs, "centers").rows.to_arrow())
            db.execute(sql_text("macros", "stores"))
        found = db.sql(sql_text("checks", f"raw_{kind}")).fetchall()
    draft.sheet.problems += [Problem(line, cause) for _, line, cause in found]
