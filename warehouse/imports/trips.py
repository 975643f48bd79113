"""A travel matrix: a zone, where the trip goes, and its length in each row."""

import polars as pl

from warehouse.edits import Changes, edited_settings
from warehouse.files.columns import Column
from warehouse.files.sheet import counted
from warehouse.home import SETTINGS_FILE, MarketFolder
from warehouse.imports.draft import Draft
from warehouse.imports.storing import as_csv
from warehouse.inputs import MATRIX, Inputs
from warehouse.raw import read_raw
from warehouse.sources.competitors import review
from warehouse.travel import matrix

# Each other unit, the one that it becomes, and the factor.
_CONVERTED = {
    Column("seconds", aliases=("sec", "secs", "duration s", "time s"), blanks=matrix.NO_ROUTE): (
        "minutes",
        1 / 60,
    ),
    Column("miles", aliases=("mi", "distance miles", "distance mi"), blanks=matrix.NO_ROUTE): (
        "km",
        1.609344,
    ),
    Column("metres", aliases=("meters", "distance m"), blanks=matrix.NO_ROUTE): ("km", 0.001),
}
COLUMNS = (*matrix.COLUMNS, *_CONVERTED)
NEEDS = (*matrix.NEEDS, *(("zone", "to", column.name) for column in _CONVERTED))
_MADE_UP_IDS = {"candidate": "site"}


def settle_lengths(draft: Draft) -> None:
    """One column of lengths is kept. A time says more than a distance does."""
    units = {"minutes": ("minutes", 1.0), "km": ("km", 1.0)}
    units |= {column.name: unit for column, unit in _CONVERTED.items()}
    given = sorted(
        set(units) & set(draft.source), key=lambda n: (units[n][0] == "km", n not in units[n])
    )
    for spare in given[1:]:
        del draft.source[spare]
    name, factor = units[given[0]]
    other = "km" if name == "minutes" else "minutes"
    draft.update(**{name: pl.col(given[0]) * factor, other: pl.lit(None, pl.Float64)})
    if name != given[0]:
        draft.remark("units", f"{draft.header(given[0])!r} was turned from {given[0]} to {name}.")
    if blank := draft.good[name].null_count():
        draft.remark("no_route", f"Blank, and so out of reach: {counted(blank, 'pair')}.")


def settle_ends(draft: Draft) -> None:
    ids = {kind: _ids(draft.inputs, kind) for kind in matrix.ENDS}
    draft.rows = matrix.resolved(draft.rows, ids)
    draft.reject(pl.col("problem").is_not_null(), lambda row: str(row["problem"]))
    ends = draft.good.group_by("kind").agg(pl.col("to").n_unique()).sort("kind")
    if ends.height:
        listed = ", ".join(counted(count, kind) for kind, count in ends.iter_rows())
        origins = counted(draft.good["zone"].n_unique(), "zone")
        draft.remark("trips", f"Trips run from {origins} to {listed}.")
    if ends.height and "zone" not in ends["kind"]:
        message = (
            "With no trips between zones, only the outlets in this file can be run or planned."
        )
        draft.warn("no_zone_trips", message)


STEPS = (settle_lengths, settle_ends)


def matrix_files(draft: Draft, _: MarketFolder) -> Changes:
    rows = draft.good.unique(["zone", "to", "kind"], maintain_order=True)
    # A reach that was set for the last source says nothing of this matrix.
    chosen = {"travel.source": "matrix", "travel.reach_km": None}
    settings = edited_settings(draft.inputs.files[SETTINGS_FILE], chosen)
    return {MATRIX: as_csv(rows, matrix.COLUMNS), SETTINGS_FILE: settings}


def _ids(inputs: Inputs, kind: str) -> list[str]:
    """With those that a build gives to rows that have none."""
    rows = read_raw(inputs, f"{kind}s").rows
    if kind == "competitor":
        rows = review(rows, inputs).rows
    given = rows["geoid" if kind == "zone" else "id"]
    made_up = (f"{_MADE_UP_IDS.get(kind, kind)}-{n + 1}" for n in range(len(given)))
    return [*given.drop_nulls(), *(made_up if given.null_count() else ())]
