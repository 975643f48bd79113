"""Sizes and capacities, which files state in several ways."""

import polars as pl

from candy_engine import limits
from warehouse.imports.draft import Draft
from warehouse.readers.sheet import some
from warehouse.readers.typist import LARGEST_SIZE
from warehouse.tables.raw import median_area, reference_size


def settle_sizes(draft: Draft) -> None:
    if (_median(draft, "size") or 0) > LARGEST_SIZE:
        draft.remark("size_is_area", f"{draft.header('size')!r} holds floor areas, by its figures.")
        draft.source.setdefault("floor_area", draft.source.pop("size"))
        draft.update(floor_area=pl.coalesce("floor_area", "size"), size=pl.lit(None, pl.Float64))
    if len(unmeasured := draft.good.filter(pl.col("floor_area") == 0)):
        draft.update(floor_area=pl.col("floor_area").replace(0, None))
        draft.remark("zero_area", f"A floor area of 0 is unknown: {draft.lines(unmeasured)}.")
    draft.reject(
        pl.col("floor_area") < 0,
        lambda row: f"the floor area is {row['floor_area']:g}. Leave it blank if it is unknown.",
    )
    draft.reject(
        pl.col("floor_area") < min(LARGEST_SIZE, (_median(draft, "floor_area") or 0) / 100),
        lambda row: f"its floor area of {row['floor_area']:g} sq ft is far below the others.",
    )
    draft.reject(
        (pl.col("size") > 0) & ~pl.col("size").is_between(limits.SIZE[0], LARGEST_SIZE),
        lambda row: f"size is {row['size']:g}, where 1 is a usual store.",
    )


def explain_sizes(draft: Draft) -> None:
    by_area = pl.col("size").is_null() & pl.col("floor_area").is_not_null()
    if "size" not in draft.rows.columns or not len(draft.good.filter(by_area)):
        return
    stated = draft.inputs.settings.trade.reference_size
    ours = stated or (median_area(draft.good) if draft.kind == "stores" else None)
    if usual := ours or reference_size(draft.inputs):
        basis = "reference_size in market.toml" if stated else "the median of our stores"
        draft.remark("reference_size", f"Size is floor area over {usual:,.10g}, {basis}.")
    else:
        draft.warn(
            "no_reference_size",
            f"Our stores have no floor areas, so size is floor area over this file's median,"
            f" {median_area(draft.good):,.10g}. To compare with a usual store of ours, set"
            " reference_size under [trade] in market.toml.",
        )


def warn_of_no_capacity(draft: Draft) -> None:
    if not any(name.startswith("capacity:") for name in draft.source):
        draft.warn(
            "no_capacity",
            "No column gives a capacity, so these centers ship without limit. Weekly dollars go"
            f" under a category's name: {some(draft.trade.categories)}.",
        )


def _median(draft: Draft, name: str) -> float | None:
    median: float | None = draft.good.select(pl.col(name).replace(0, None).median()).item()
    return median
