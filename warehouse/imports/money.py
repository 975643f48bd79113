"""Sales, rents and costs: whether they can be what they seem, and what else adds to them."""

import re

import polars as pl

from candy_engine import limits
from warehouse.files.columns import Column, each
from warehouse.files.figures import split_cells
from warehouse.files.numbers import read_numbers
from warehouse.files.periods import words_of
from warehouse.files.sheet import Unsettled, some
from warehouse.files.table import unused
from warehouse.imports.draft import Draft


def _by_area_too(phrases: str) -> tuple[str, ...]:
    return tuple(phrase + ending for phrase in each(phrases) for ending in ("", " psf"))


_RENT_BY_AREA = Column(
    "rent_per_sqft",
    "rate",
    ("rent psf", "rent/sf", "rent per sf", "rent/sq ft", "rate/sf", "asking rent/sf"),
    ("psf", "asking rent psf", "base rent psf", "base rent/sf"),
    further=each(
        "rate psf, asking psf, asking rate psf, lease rate psf, rental rate psf, base rate psf,"
        " net rent psf, gross rent psf, nnn rent psf, rent nnn psf, quoted rent psf"
    ),
)
_CHARGES = (
    Column(
        "charges",
        "yearly",
        further=_by_area_too(
            "cam, cam charges, nnn, nnns, nnn charges, nnn expenses, cam nnn, nnn cam, triple net,"
            " opex, operating expenses, service charge, additional rent, common area maintenance,"
            " tmi, pass throughs"
        ),
    ),
    Column(
        "taxes",
        "yearly",
        further=_by_area_too(
            "tax, taxes, property tax, property taxes, re tax, re taxes, real estate taxes"
        ),
    ),
    Column("insurance", "yearly", further=_by_area_too("insurance, ins")),
)
_OUTLAYS = (
    Column("equipment", "dollars", further=each("equipment cost, ff&e, fixtures")),
    Column("key_money", "dollars", further=each("lease premium")),
)
COLUMNS = (_RENT_BY_AREA, *_CHARGES, *_OUTLAYS)

# Past these, a figure is likelier to be in other units than to be true.
_LEAST = {"sales": 10_000, "cost": 5_000}
_FEWEST = {"sales": 4}  # fewer sales than this are no pattern, and too few to fit
_MOST = {"sales": 5e8, "cost": 1e8, "rent": 2e7}
_LOWEST_RENT, _LOW_RENT, _SMALL_RENT = 500, 10_000, 25_000
_LOWEST_RATE, _LOW_RATE, _HIGH_RATE, _HIGHEST_RATE = 2, 5, 200, 3_000
_ASTRAY = 5  # times the column's median
_OF_RENT = r"\b(rent\w*|lease|occupancy)\b"
_OF_MONEY = (
    rf"{_OF_RENT}|\$"
    r"|\b(rate|asking|price|costs?|capex|invest\w*|build ?out|fit ?out|budget|usd|psf)\b"
)
_NOT_OURS_TO_PAY = (
    r"\b(income|hhi|sales|revenue|spend\w*|demand|value|deposit|allowance|ti|term|years|months"
    r"|date|expir\w*|start|end|id|no|type|vacancy|growth|cap|escalat\w*|free|profit|ebitda)\b|%"
)
_RENT, _AREA = pl.col("rent"), pl.col("floor_area")


def check_units(draft: Draft) -> None:
    """Ask about a column whose units a title leaves open, or whose usual figure belies them."""
    for name in ("sales", "cost", "rent"):
        if name not in draft.source or draft.chosen_units(name):
            continue
        stated, usual = draft.readings[name].stated, _usual(draft, pl.col(name))
        if not usual:
            continue
        if stated.doubtful and name not in draft.settled:
            why = f"may or may not be for a year, under the title {stated.doubtful[:60]!r}"
            raise draft.ask_units(
                name, why, "yearly", "weekly" if "week" in stated.doubtful.lower() else "monthly"
            )
        dwarfs_sales = name == "rent" and (_usual(draft, _RENT / pl.col("sales")) or 0) > 0.5
        for aspect, by in stated.inherited.items():
            unit = stated.units[aspect]
            if unit.factor > 1 and (usual > _MOST[name] or dwarfs_sales):
                why = f"would usually be ${usual:,.0f} if it were {unit.words}, as {by} says"
                answers = (
                    ("ones", unit.words)
                    if aspect == "scale"
                    else ("yearly", unit.pattern.split("|")[0])
                )
                raise draft.ask_units(name, why, *answers)
        figures = draft.good[name].drop_nulls()
        is_whole = not stated.units and name not in draft.settled and "months" not in draft.source
        if (
            is_whole
            and len(figures) >= _FEWEST.get(name, 1)
            and (figures < _LEAST.get(name, 0)).all()
        ):
            scales = ("thousands", "millions", "ones", *["per sq ft"] * (name == "cost"))
            raise draft.ask_units(name, f"is usually only ${usual:,.10g}", *scales)
    usual_cost = _usual(draft, pl.col("cost")) or 0
    draft.reject(
        (pl.col("cost") > 0) & (pl.col("cost") < min(_LEAST["cost"], usual_cost / 100)),
        lambda row: f"its cost of ${row['cost']:,.10g} is far below the others. Write it in full.",
    )


def settle_rents(draft: Draft) -> None:
    if "rent" in draft.source:
        _check_rents(draft)
    if "rent_per_sqft" in draft.source:
        _multiply_rates(draft)
    _add_charges(draft)
    _add(draft, "cost", {column.name: pl.col(column.name) for column in _OUTLAYS})


def check_dollars(draft: Draft) -> None:
    draft.reject(
        pl.max_horizontal("sales", "cost", "rent") > limits.DOLLARS,
        lambda _: f"its sales, cost or rent is above the limit of ${limits.DOLLARS:,.0f}.",
    )


def check_unused_money(draft: Draft) -> None:
    """A rent or a cost that goes unread makes every profit too good."""
    sheet, is_site = draft.sheet, draft.kind == "candidates"
    spare = set(unused(sheet, draft.source))
    found = [
        header
        for at, header in enumerate(sheet.headers)
        if header in spare and _holds_money(header, sheet.text(at), is_site=is_site)
    ]
    if not found:
        return
    listed = some([repr(header) for header in found])
    sources = {"rent": ("rent", "rent_per_sqft"), "cost": ("cost",)}
    for name in ("rent", "cost") if is_site else ("rent",):
        if not any(one in draft.source or draft.layout.is_chosen(one) for one in sources[name]):
            if name == "cost" and all(re.search(_OF_RENT, words_of(one)) for one in found):
                continue
            what = "rent" if name == "rent" else "cost to open"
            raise Unsettled(
                f"No column gives the {what}, and money that would go unused is under {listed}.",
                f'Name it with --column "{name}={found[0]}", or say that there is none with'
                f" --column {name}=.",
                "columns",
                sheet.headers,
            )
    draft.warn("unused_money", f"Not counted in rent or in the cost to open: {listed}.")


def _holds_money(header: str, cells: pl.Series, *, is_site: bool) -> bool:
    words, cells = words_of(header), cells.filter(cells.str.contains(r"\d"))
    if cells.is_empty() or re.search(_NOT_OURS_TO_PAY, words):
        return False
    figures = split_cells(cells, "yearly").text
    read = (read_numbers(figures, "yearly", decimal_comma=comma) for comma in (False, True))
    if all(2 * values.null_count() > len(cells) for values in read):
        return False
    if not is_site:
        return bool(re.search(_OF_RENT, words))
    return bool(re.search(_OF_MONEY, words)) or 2 * cells.str.contains("[$€£]").sum() > len(cells)


def _check_rents(draft: Draft) -> None:
    reading, header = draft.readings["rent"], draft.header("rent")
    bare = (_RENT > 0) & ~pl.col("line").is_in(reading.with_units)
    rate = _RENT / _AREA
    low = _RENT < _LOWEST_RENT
    if not ({"period", "per area"} & set(reading.stated.units) or "rent" in draft.settled):
        # As a month's rent would be, under a header that names no period.
        for_its_size = (rate < _LOWEST_RATE) | ((rate < _LOW_RATE) & (_RENT < _SMALL_RENT))
        low |= for_its_size.fill_null(_RENT < _LOW_RENT)
    doubtful = draft.good.filter(bare & low)
    if 2 * len(doubtful) > len(draft.good.filter(_RENT > 0)) and not draft.chosen_units("rent"):
        usual = doubtful.select(_RENT.median()).item()
        if usual >= _LOWEST_RENT:
            why = f"is usually ${usual:,.10g}, which is more like a month's rent than a year's"
            raise draft.ask_units("rent", why, "monthly", "yearly")
        raise Unsettled(
            f"{header!r} is usually ${usual:,.2f} a year, so it may be by the square foot.",
            f'If so, pass --column "rent_per_sqft={header}". Or name its units, as in --units'
            " rent=thousands.",
            "columns",
            draft.sheet.headers,
        )
    usual_rent = _usual(draft, pl.when(~(bare & low)).then(_RENT)) or 0
    advice = "Write its units, as in $24/SF, $4,500/mo or $54,000/yr."
    draft.reject(
        bare & low & (usual_rent / _ASTRAY > _RENT),
        lambda row: f"its rent of ${row['rent']:,.10g} a year is far below the others. {advice}",
    )
    draft.reject(
        bare & (rate > max(_HIGH_RATE, _ASTRAY * (_usual(draft, rate) or 0))),
        lambda row: f"its rent of ${row['rent']:,.10g} a year is far above the others. {advice}",
    )


def _multiply_rates(draft: Draft) -> None:
    rate, reading = pl.col("rent_per_sqft"), draft.readings["rent_per_sqft"]
    by_area = _RENT.is_null() & rate.is_not_null()
    if not len(draft.good.filter(by_area)):
        return
    usual = _usual(draft, rate) or 0
    if 0 < usual < _LOW_RATE and "period" not in reading.stated.units and not reading.with_units:
        why = f"is usually ${usual:,.2f}, which is more like a month's rent than a year's"
        raise draft.ask_units("rent_per_sqft", why, "monthly", "yearly")
    draft.reject(
        by_area & _AREA.is_null(),
        lambda _: "its rent is by the square foot, and it has no floor area.",
    )
    draft.reject(
        by_area & ((rate > _HIGHEST_RATE) | (rate > max(_HIGH_RATE, _ASTRAY * usual))),
        lambda row: f"${row['rent_per_sqft']:,.10g} a year is no rent for one square foot.",
    )
    draft.reject(
        by_area
        & rate.is_between(0, min(_LOW_RATE, usual / _ASTRAY), closed="none")
        & ~pl.col("line").is_in(reading.with_units),
        lambda row: (
            f"its rent of ${row['rent_per_sqft']:g} a square foot is far below the others."
            " Write /mo or /yr after it."
        ),
    )
    draft.update(rent=pl.coalesce("rent", (rate * _AREA).round(2)))
    draft.remark("rent_by_area", f"Rent is {draft.header('rent_per_sqft')!r} times floor area.")


def _add_charges(draft: Draft) -> None:
    """A charge that names no units has the rent's."""
    names = [column.name for column in _CHARGES if column.name in draft.source]
    rent = next((draft.readings[n] for n in ("rent", "rent_per_sqft") if n in draft.source), None)
    if rent is None:
        return
    if "charges" in names and re.search(r"nnn|triple|op|tmi", draft.header("charges"), re.I):
        names = ["charges"]  # these hold the taxes and the insurance
    period = rent.stated.units.get("period")
    yearly = {}
    for name in names:
        figure, reading = pl.col(name), draft.readings[name]
        bare = ~pl.col("line").is_in(reading.with_units) & ("per area" not in reading.stated.units)
        own = reading.stated.units.get("period")
        by_area = bare & (figure > 0) & (figure / (own.factor if own else 1) < _HIGH_RATE / 4)
        draft.reject(
            by_area & _AREA.is_null() & _RENT.is_not_null(),
            lambda _: "its charges are by the square foot, and it has no floor area.",
        )
        whole = figure * pl.when(by_area).then(_AREA).otherwise(1)
        if own is None:
            draft.reject(
                bare
                & ~by_area
                & (figure > 0)
                & (figure < _RENT / 25)
                & pl.col("line").is_in(rent.with_units),
                lambda _: "its charges may be a month's or a year's. Write /mo or /yr after them.",
            )
            timed = pl.col("line").is_in(reading.with_units)
            whole *= pl.when(~timed).then(period.factor if period else 1).otherwise(1)
        yearly[name] = whole
    _add(draft, "rent", yearly)


def _add(draft: Draft, name: str, parts: dict[str, pl.Expr]) -> None:
    given = [one for one in (name, f"{name}_per_sqft") if one in draft.source]
    is_whole = not given or re.search(r"total|gross|all.in|occupancy", draft.header(given[0]), re.I)
    added = [] if is_whole else [part for part in parts if part in draft.source]
    for column in _CHARGES if name == "rent" else _OUTLAYS:
        if column.name in draft.source and column.name not in added:
            at = draft.source.pop(column.name)
            if given:
                draft.sheet.consulted.add(at)
    if added:
        extra = pl.sum_horizontal(parts[part] for part in added)
        draft.update(**{name: (pl.col(name) + extra).round(2)})
        headers = " and ".join(repr(draft.header(part)) for part in added)
        draft.remark(f"added_to_{name}", f"Added to the {name}: {headers}.")


def _usual(draft: Draft, figure: pl.Expr) -> float | None:
    median: float | None = draft.good.select(figure.filter(figure > 0).median()).item()
    return median
