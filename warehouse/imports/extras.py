"""The other columns of money, which add to a rent or to the cost of opening."""

import re
from dataclasses import replace

import polars as pl

from warehouse.files.columns import Column, each, plain
from warehouse.files.figures import split_cells
from warehouse.files.layout import Layout
from warehouse.files.numbers import read_numbers
from warehouse.files.periods import words_of
from warehouse.files.sheet import Unsettled, some
from warehouse.files.table import unused
from warehouse.files.units import is_qualifier
from warehouse.imports.draft import Draft


def _by_area_too(phrases: str) -> tuple[str, ...]:
    return tuple(phrase + ending for phrase in each(phrases) for ending in ("", " psf"))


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
COLUMNS = (*_CHARGES, *_OUTLAYS)
_OF_RENT = r"\b(rent\w*|lease|occupancy)\b"
_OF_MONEY = (
    rf"{_OF_RENT}|\$"
    r"|\b(rate|asking|price|costs?|capex|invest\w*|build ?out|fit ?out|budget|usd|psf)\b"
)
_NOT_OURS_TO_PAY = (
    r"\b(income|hhi|sales|revenue|spend\w*|demand|value|deposit|allowance|ti|term|years|months"
    r"|date|expir\w*|start|end|id|no|type|vacancy|growth|cap|escalat\w*|free|profit|ebitda)\b|%"
)
_RECURRING = r"\b(utilit\w*|maintenance|parking|marketing|month\w*|mo|annual|year\w*|yr)\b"
_HIGHEST_RATE = 50  # a charge below this is by the square foot
_GIVEN_BY = {"rent": ("rent", "rent_per_sqft"), "cost": ("cost",)}
_RENT, _AREA = pl.col("rent"), pl.col("floor_area")


def with_sums(layout: Layout, headers: list[str]) -> Layout:
    """Give a column of its own to each further header of `--column "cost=Build+Permits"`."""
    columns, chosen, known = (
        list(layout.columns),
        dict(layout.chosen or {}),
        set(map(plain, headers)),
    )
    for name, pick in list(chosen.items()):
        column, (first, *more) = layout.column(name), pick.split("+")
        whole = column.name.removesuffix("_per_sqft")
        if whole in _GIVEN_BY and plain(pick) not in known:
            chosen[name] = first
            for number, header in enumerate(more, 2):
                columns.append(Column(f"{whole} part {number}", layout.column(whole).kind))
                chosen[columns[-1].name] = header
    return replace(layout, columns=columns, chosen=chosen)


def add_extras(draft: Draft) -> None:
    _add_charges(draft)
    _add(draft, "cost", {name: pl.col(name) for name in _parts(draft, "cost")})


def check_unused_money(draft: Draft) -> None:
    """A rent or a cost that goes unread makes every profit too good."""
    sheet, is_site = draft.sheet, draft.kind == "candidates"
    spare = set(unused(sheet, draft.source))
    found = [
        header
        for at, header in enumerate(sheet.headers)
        if header in spare and _holds_money(header, sheet.text(at), is_site=is_site)
    ]
    if not any(name in draft.source for name in _GIVEN_BY["rent"]):
        _ask(draft, "rent", found)
    # What is left of rent is the same rent again, such as a month's beside a year's.
    again = rf"{_OF_RENT}|\b(asking|rate)\b"
    found = [one for one in found if not (re.search(again, words_of(one)) or is_qualifier(one))]
    recurring = [header for header in found if re.search(_RECURRING, words_of(header))]
    _ask(draft, "rent", recurring)
    _ask(draft, "cost", [header for header in found if header not in recurring])


def _ask(draft: Draft, name: str, headers: list[str]) -> None:
    if not headers or any(map(draft.layout.is_chosen, _GIVEN_BY[name])):
        return
    listed = some([repr(header) for header in headers])
    what = "rent" if name == "rent" else "cost to open"
    if given := next((one for one in _GIVEN_BY[name] if one in draft.source), None):
        own = f"{given}={draft.header(given)}"
        cause = (
            f"The {what} is {draft.header(given)!r}, and the money under {listed} may add to it."
        )
        advice = f'If so, pass --column "{own}+{"+".join(headers)}"; if not, --column "{own}".'
    else:
        cause = f"No column gives the {what}, and money that would go unused is under {listed}."
        advice = (
            f'Name it with --column "{name}={headers[0]}", or say that there is none with'
            f" --column {name}=."
        )
    raise Unsettled(cause, advice, "columns", draft.sheet.headers)


def _parts(draft: Draft, name: str) -> list[str]:
    named = [column.name for column in (_CHARGES if name == "rent" else _OUTLAYS)]
    return named + [part for part in draft.source if part.startswith(f"{name} part ")]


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


def _add_charges(draft: Draft) -> None:
    """A charge that names no units has the rent's."""
    names = [name for name in _parts(draft, "rent") if name in draft.source]
    rent = next((draft.readings[n] for n in ("rent", "rent_per_sqft") if n in draft.source), None)
    if rent is None:
        return
    if "charges" in names and re.search(r"nnn|triple|op|tmi", draft.header("charges"), re.I):
        names = [name for name in names if name not in ("taxes", "insurance")]  # it holds them
    period = rent.stated.units.get("period")
    yearly = {}
    for name in names:
        figure, reading = pl.col(name), draft.readings[name]
        bare = ~pl.col("line").is_in(reading.with_units) & ("per area" not in reading.stated.units)
        own = reading.stated.units.get("period")
        by_area = bare & (figure > 0) & (figure / (own.factor if own else 1) < _HIGHEST_RATE)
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
    added = [p for p in parts if p in draft.source and (draft.layout.is_chosen(p) or not is_whole)]
    for part in _parts(draft, name):
        if part in draft.source and part not in added:
            at = draft.source.pop(part)
            if given:
                draft.sheet.consulted.add(at)
    if added:
        extra = pl.sum_horizontal(parts[part] for part in added)
        draft.update(**{name: (pl.col(name) + extra).round(2)})
        headers = " and ".join(repr(draft.header(part)) for part in added)
        draft.remark(f"added_to_{name}", f"Added to the {name}: {headers}.")
