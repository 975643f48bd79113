"""Sizes and capacities, which files state in several ways."""

import polars as pl

from candy_engine import limits
from candy_engine.model.trade import SPECIALTY
from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch
from warehouse.readers.column_parser import LARGEST_SIZE
from warehouse.readers.input_table import short_list
from warehouse.tables.raw import median_area, reference_size


def resolve_sizes(batch: ImportBatch) -> None:
    if (batch.median(pl.col("size").replace(0, None)) or 0) > LARGEST_SIZE:
        batch.remark("size_is_area", f"{batch.header('size')!r} holds floor areas, by its figures.")
        batch.mapping.setdefault("floor_area", batch.mapping.pop("size"))
        batch.update(floor_area=pl.coalesce("floor_area", "size"), size=pl.lit(None, pl.Float64))
    if len(unmeasured := batch.good.filter(pl.col("floor_area") == 0)):
        batch.update(floor_area=pl.col("floor_area").replace(0, None))
        batch.remark("zero_area", f"A floor area of 0 is unknown: {batch.lines(unmeasured)}.")
    batch.reject(
        pl.col("floor_area") < 0,
        lambda row: f"the floor area is {row['floor_area']:g}. Leave it blank if it is unknown.",
    )
    batch.reject(
        pl.col("floor_area") < min(LARGEST_SIZE, (batch.median(pl.col("floor_area")) or 0) / 100),
        lambda row: f"its floor area of {row['floor_area']:g} sq ft is far below the others.",
    )
    batch.reject(
        (pl.col("size") > 0) & ~pl.col("size").is_between(limits.SIZE[0], LARGEST_SIZE),
        lambda row: f"size is {row['size']:g}, where 1 is a usual store.",
    )


def explain_sizes(batch: ImportBatch) -> None:
    by_area = pl.col("size").is_null() & pl.col("floor_area").is_not_null()
    if "size" not in batch.rows.columns or not len(batch.good.filter(by_area)):
        return
    stated = batch.inputs.settings.trade.reference_size
    ours = stated or (median_area(batch.good) if batch.kind == "stores" else None)
    if usual := ours or reference_size(batch.inputs):
        basis = (
            by_reader("reference_size in market.toml", "that of a usual store in the settings")
            if stated
            else "the median of our stores"
        )
        batch.remark("reference_size", f"Size is floor area over {usual:,.10g}, {basis}.")
    else:
        batch.warn(
            "no_reference_size",
            "Our stores have no floor areas, so size is floor area over this file's median,"
            f" {median_area(batch.good):,.10g}. To compare with a usual store of ours, set"
            + by_reader(
                " reference_size under [trade] in market.toml.", " its floor area in the settings."
            ),
        )


def warn_of_no_capacity(batch: ImportBatch) -> None:
    if not any(name.startswith("capacity:") for name in batch.mapping):
        names = [by_reader(one, one.removeprefix(SPECIALTY)) for one in batch.trade.categories]
        batch.warn(
            "no_capacity",
            "No column gives a capacity, so these centers ship without limit. Weekly dollars go"
            f" under a category's name: {short_list(names)}.",
        )
