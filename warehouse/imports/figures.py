"""Sizes, rents and capacities, which files state in several ways."""

import polars as pl

from candy_engine import limits
from warehouse.files.columns import Column
from warehouse.files.sheet import some
from warehouse.imports.draft import Draft
from warehouse.raw import median_area, reference_size

RENT_BY_AREA = Column(
    "rent_per_sqft",
    "yearly",
    ("rent psf", "rent/sf", "rent per sf", "rent/sq ft", "rate/sf", "asking rent/sf"),
    ("psf", "asking rent psf", "base rent psf", "base rent/sf"),
)
_LARGEST_SIZE = 50  # no chain's usual store is this many times a usual store
_LOWEST_RENT = 500


def settle_sizes(draft: Draft) -> None:
    if (_median(draft, "size") or 0) > _LARGEST_SIZE:
        draft.remark("size_is_area", f"{draft.header('size')!r} holds floor areas, by its figures.")
        draft.source.setdefault("floor_area", draft.source.pop("size"))
        draft.update(floor_area=pl.coalesce("floor_area", "size"), size=pl.lit(None, pl.Float64))
    draft.reject(
        pl.col("floor_area") <= 0,
        lambda row: f"the floor area is {row['floor_area']:g}. Leave it blank if it is unknown.",
    )
    draft.reject(
        (pl.col("size") > 0) & ~pl.col("size").is_between(*limits.SIZE),
        lambda row: f"size is {row['size']:g}, where 1 is a usual store.",
    )


def check_dollars(draft: Draft) -> None:
    draft.reject(
        pl.max_horizontal("sales", "cost", "rent") > limits.DOLLARS,
        lambda _: f"its sales, cost or rent is above the limit of ${limits.DOLLARS:,.0f}.",
    )


def explain_sizes(draft: Draft) -> None:
    if "size" not in draft.rows.columns:
        return
    if len(large := draft.good.filter(pl.col("size") > _LARGEST_SIZE)):
        message = f"A usual store has size 1. Is it a floor area on {draft.lines(large)}?"
        draft.warn("unusual_sizes", message)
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


def settle_rents(draft: Draft) -> None:
    if 0 < (rent := _median(draft, "rent") or 0) < _LOWEST_RENT:
        header = draft.header("rent")
        draft.warn(
            "low_rent",
            f"The usual rent is ${rent:,.2f} a year. If that is by the square foot, pass"
            f' --column "rent_per_sqft={header}".',
        )
    by_area = pl.col("rent").is_null() & pl.col("rent_per_sqft").is_not_null()
    if len(draft.good.filter(by_area)):
        draft.reject(
            by_area & pl.col("floor_area").is_null(),
            lambda _: "its rent is by the square foot, and it has no floor area.",
        )
        whole = (pl.col("rent_per_sqft") * pl.col("floor_area")).round(2)
        draft.update(rent=pl.coalesce("rent", whole))
        draft.remark("rent_by_area", f"Rent is {draft.header('rent_per_sqft')!r} times floor area.")


def warn_of_no_capacity(draft: Draft) -> None:
    if not any(name.startswith("capacity:") for name in draft.source):
        draft.warn(
            "no_capacity",
            "No column gives a capacity, so these centers ship without limit. Weekly dollars go"
            f" under a category's name: {some(draft.trade.categories)}.",
        )


def _median(draft: Draft, name: str) -> float | None:
    median: float | None = draft.good.select(pl.col(name).median()).item()
    return median
