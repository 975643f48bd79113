"""Plausibility checks on sales, rents and costs, which catch figures in the wrong units."""

import polars as pl

from candy_engine import limits
from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch
from warehouse.readers.columns import Column, each

RENT_BY_AREA = Column(
    "rent_per_sqft",
    "rate",
    ("rent psf", "rent/sf", "rent per sf", "rent/sq ft", "rate/sf", "asking rent/sf"),
    ("psf", "asking rent psf", "base rent psf", "base rent/sf"),
    further=each(
        "rate psf, asking psf, asking rate psf, lease rate psf, rental rate psf, base rate psf,"
        " net rent psf, gross rent psf, nnn rent psf, rent nnn psf, quoted rent psf"
    ),
)
# Past these, a figure is likelier to be in other units than to be true.
_LEAST = {"sales": 10_000, "cost": 5_000}
_FEWEST = {"sales": 4}  # fewer sales than this are no pattern, and too few to fit
_MOST = {"sales": 5e8, "cost": 1e8, "rent": 2e7}
_LOWEST_RENT, _LOW_RENT, _SMALL_RENT = 500, 10_000, 25_000
_LOWEST_RATE, _LOW_RATE, _HIGH_RATE, _HIGHEST_RATE = 2, 5, 200, 3_000
_OUTLIER = 5  # times the column's median
_RENT, _AREA = pl.col("rent"), pl.col("floor_area")


def check_units(batch: ImportBatch) -> None:
    """Ask about a column whose median is implausible in the units that it seems to have."""
    for name in ("sales", "cost", "rent"):
        if name not in batch.mapping or batch.chosen_units(name):
            continue
        stated, usual = batch.parsed[name].stated, _usual(batch, pl.col(name))
        if not usual:
            continue
        dwarfs_sales = name == "rent" and (_usual(batch, _RENT / pl.col("sales")) or 0) > 0.5
        for aspect, by in stated.inherited.items():
            unit = stated.units[aspect]
            if unit.factor > 1 and (usual > _MOST[name] or dwarfs_sales):
                why = f"would usually be ${usual:,.0f} if it were {unit.words}, as {by} says"
                raise batch.ask_units(name, why, *unit.answers)
        figures = batch.good[name].drop_nulls()
        is_whole = not stated.units and name not in batch.settled and "months" not in batch.mapping
        if (
            is_whole
            and len(figures) >= _FEWEST.get(name, 1)
            and (figures < _LEAST.get(name, 0)).all()
        ):
            scales = ("thousands", "millions", "ones", *["per sq ft"] * (name == "cost"))
            raise batch.ask_units(name, f"is usually only ${usual:,.10g}", *scales)
    usual_cost = _usual(batch, pl.col("cost")) or 0
    batch.reject(
        (pl.col("cost") > 0) & (pl.col("cost") < min(_LEAST["cost"], usual_cost / 100)),
        lambda row: f"its cost of ${row['cost']:,.10g} is far below the others. Write it in full.",
    )


def resolve_rents(batch: ImportBatch) -> None:
    if "rent" in batch.mapping:
        _check_rents(batch)
    if "rent_per_sqft" in batch.mapping:
        _multiply_rates(batch)


def check_dollars(batch: ImportBatch) -> None:
    batch.reject(
        pl.max_horizontal("sales", "cost", "rent") > limits.DOLLARS,
        f"its sales, cost or rent is above the limit of ${limits.DOLLARS:,.0f}.",
    )


def _check_rents(batch: ImportBatch) -> None:
    reading, header = batch.parsed["rent"], batch.header("rent")
    bare = (_RENT > 0) & ~pl.col("line").is_in(reading.with_units)
    rate = _RENT / _AREA
    low = _RENT < _LOWEST_RENT
    if not ({"period", "per area"} & set(reading.stated.units) or "rent" in batch.settled):
        # As a month's rent would be, under a header that names no period.
        for_its_size = (rate < _LOWEST_RATE) | ((rate < _LOW_RATE) & (_RENT < _SMALL_RENT))
        low |= for_its_size.fill_null(_RENT < _LOW_RENT)
    doubtful = batch.good.filter(bare & low)
    if 2 * len(doubtful) > len(batch.good.filter(_RENT > 0)) and not batch.chosen_units("rent"):
        usual = doubtful.select(_RENT.median()).item()
        if usual >= _LOWEST_RENT:
            why = f"is usually ${usual:,.10g}, which is more like a month's rent than a year's"
            raise batch.ask_units("rent", why, "monthly", "yearly")
        raise batch.ask_column(
            f"{header!r} is usually ${usual:,.2f} a year, so it may be by the square foot.",
            by_reader(
                f'If so, pass --column "rent_per_sqft={header}". Or name its units, as in --units'
                " rent=thousands.",
                "If so, choose it as the rent per square foot. Or choose its units, such as"
                " thousands.",
            ),
            f"rent_per_sqft={header}",
            "rent=",
        )
    usual_rent = _usual(batch, pl.when(~(bare & low)).then(_RENT)) or 0
    advice = "Write its units, as in $24/SF, $4,500/mo or $54,000/yr."
    batch.reject(
        bare & low & (usual_rent / _OUTLIER > _RENT),
        lambda row: f"its rent of ${row['rent']:,.10g} a year is far below the others. {advice}",
    )
    batch.reject(
        bare & (rate > max(_HIGH_RATE, _OUTLIER * (_usual(batch, rate) or 0))),
        lambda row: f"its rent of ${row['rent']:,.10g} a year is far above the others. {advice}",
    )


def _multiply_rates(batch: ImportBatch) -> None:
    rate, reading = pl.col("rent_per_sqft"), batch.parsed["rent_per_sqft"]
    by_area = _RENT.is_null() & rate.is_not_null()
    if not len(batch.good.filter(by_area)):
        return
    usual = _usual(batch, rate) or 0
    if 0 < usual < _LOW_RATE and "period" not in reading.stated.units and not reading.with_units:
        why = f"is usually ${usual:,.2f}, which is more like a month's rent than a year's"
        raise batch.ask_units("rent_per_sqft", why, "monthly", "yearly")
    batch.reject(
        by_area & _AREA.is_null(), "its rent is by the square foot, and it has no floor area."
    )
    batch.reject(
        by_area & ((rate > _HIGHEST_RATE) | (rate > max(_HIGH_RATE, _OUTLIER * usual))),
        lambda row: f"${row['rent_per_sqft']:,.10g} a year is no rent for one square foot.",
    )
    batch.reject(
        by_area
        & rate.is_between(0, min(_LOW_RATE, usual / _OUTLIER), closed="none")
        & ~pl.col("line").is_in(reading.with_units),
        lambda row: (
            f"its rent of ${row['rent_per_sqft']:g} a square foot is far below the others."
            " Write /mo or /yr after it."
        ),
    )
    batch.update(rent=pl.coalesce("rent", (rate * _AREA).round(2)))
    batch.remark("rent_by_area", f"Rent is {batch.header('rent_per_sqft')!r} times floor area.")


def _usual(batch: ImportBatch, figure: pl.Expr) -> float | None:
    return batch.median(figure.filter(figure > 0))
