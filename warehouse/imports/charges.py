"""Lease charges (CAM, NNN, taxes) that add to the rent, and outlays that add to the cost."""

import re
from dataclasses import replace

import polars as pl

from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch
from warehouse.readers.columns import Column, each, header_key
from warehouse.readers.input_table import quoted_list
from warehouse.readers.market_csv import unused
from warehouse.readers.numbers import read_numbers
from warehouse.readers.periods import words_of
from warehouse.readers.target_schema import TargetSchema
from warehouse.readers.unit_conversion import split_cells
from warehouse.readers.units import is_qualifier


def _by_area_too(phrases: str) -> tuple[str, ...]:
    return tuple(phrase + ending for phrase in each(phrases) for ending in ("", " psf"))


_CHARGES = (
    Column(  # this holds the other three
        "charges",
        "yearly",
        further=_by_area_too(
            "nnn, nnns, nnn charges, nnn expenses, cam nnn, nnn cam, triple net, tmi, ticam,"
            " pass throughs"
        ),
    ),
    Column(
        "cam",
        "yearly",
        further=_by_area_too("cam, cam charges, common area maintenance, additional rent"),
    ),
    Column("tax_charge", "yearly"),
    Column("insurance_charge", "yearly"),
)
# A landlord's list means charges by these. In accounts they are the costs of the business.
_IN_A_LISTING = {
    "charges": _by_area_too("opex, operating expenses"),
    "cam": _by_area_too("service charge"),
    "tax_charge": (
        "tax psf",
        *_by_area_too("taxes, property tax, property taxes, re tax, re taxes, real estate taxes"),
    ),
    "insurance_charge": _by_area_too("insurance, ins"),
}
_OF_ACCOUNTS = r"\b(sales(?! tax)|revenues?|turnover|ebitda|profit|labou?r|payroll|cogs)\b"
_OUTLAYS = (
    Column("equipment", "dollars", further=each("equipment cost, ff&e, fixtures")),
    Column("key_money", "dollars", further=each("lease premium")),
)
COLUMNS = (*_CHARGES, *_OUTLAYS)
_OF_RENT = r"\b(rent\w*|lease|occupancy)\b"
_OF_MONEY = (
    rf"{_OF_RENT}|\$|\b(rate|asking|price|costs?|fees?|utilities|capex|invest\w*|build ?out"
    r"|fit ?out|up ?front|outlay|budget|usd|psf)\b"
)
_NOT_OURS_TO_PAY = (
    r"\b(income|sales|revenue|spend\w*|demand|value|deposit|allowance|ti|term|years|months"
    r"|date|expir\w*|start|end|id|no|type|vacancy|growth|cap|escalat\w*|free|profit|ebitda)\b|%"
    # What describes the people and the traffic around a site.
    r"|hhi|\d ?-?(mi|miles?|km|min|minutes?)\b|\b(median|household|hh|capita|homes?|traffic)\b"
)
_A_CHARGE = (
    r"\b((ti)?cam|nnn|opex|expenses?|charges?|dues|outgoings|recoveries|tax(es)?"
    r"|ins(urance)?)\b(\W|\d|psf|sf|sq|ft|(per |/)year|per|yr|mo|month|est)*$"
)
_RECURRING = r"\b(utilit\w*|maintenance|parking|marketing|month\w*|mo|annual|year\w*|yr)\b"
_HIGHEST_RATE = 50  # a charge below this is by the square foot
_GIVEN_BY = {"rent": ("rent", "rent_per_sqft"), "cost": ("cost",), "exit_cost": ("exit_cost",)}
_RENT, _AREA = pl.col("rent"), pl.col("floor_area")


def with_charge_columns(schema: TargetSchema, headers: list[str]) -> TargetSchema:
    """The schema, with the columns that add to rent and cost in this file.

    Each further header of `--column "cost=Build+Permits"` gets a column of its own.
    """
    columns, chosen = list(schema.columns), dict(schema.chosen or {})
    known = set(map(header_key, headers))
    if schema.title == "candidates" and not re.search(_OF_ACCOUNTS, _all_words(headers)):
        columns = [c._replace(further=c.further + _IN_A_LISTING.get(c.name, ())) for c in columns]
    for name, pick in list(chosen.items()):
        column, (first, *more) = schema.column(name), pick.split("+")
        whole = column.name.removesuffix("_per_sqft")
        if whole in _GIVEN_BY and header_key(pick) not in known:
            chosen[name] = first
            for number, header in enumerate(more, 2):
                columns.append(Column(f"{whole} part {number}", schema.column(whole).kind))
                chosen[columns[-1].name] = header
    return replace(schema, columns=columns, chosen=chosen)


def _all_words(headers: list[str]) -> str:
    return " ".join(map(words_of, headers))


def add_charges(batch: ImportBatch) -> None:
    _add_to_rent(batch)
    for whole in ("cost", "exit_cost"):
        _add(batch, whole, {name: pl.col(name) for name in _parts(batch, whole)})


def check_unused_money(batch: ImportBatch) -> None:
    """Ask about money in unused columns, since a missed rent or cost overstates the profit."""
    table, is_site = batch.table, batch.kind == "candidates"
    spare, is_chosen = set(unused(table, batch.mapping)), batch.schema.is_chosen
    figures = {
        header: table.text(at)
        for at, header in enumerate(table.headers)
        if header in spare and _holds_figures(header, table.text(at))
    }
    charges = [header for header in figures if re.search(_A_CHARGE, words_of(header))]
    charges = [header for header in charges if not re.search(_OF_RENT, words_of(header))]
    found = [
        header
        for header, cells in figures.items()
        if header not in charges and _is_money(header, cells, is_site=is_site)
    ]
    if not any(name in batch.mapping for name in _GIVEN_BY["rent"]):
        _ask(batch, "rent", found)
    elif not (_includes_parts(batch, "rent") or "charges" in batch.mapping or is_chosen("charges")):
        # Among our own stores' accounts, a tax is the landlord's only on some sign of that.
        is_lease = is_site or "cam" in batch.mapping
        of_premises = r"\b(property|estate|re|cam|nnn|psf|sf)\b"
        _ask(batch, "rent", [h for h in charges if is_lease or re.search(of_premises, words_of(h))])
    # What is left of rent is the same rent again, such as a month's beside a year's.
    again = rf"{_OF_RENT}|\b(asking|rate)\b"
    found = [one for one in found if not (re.search(again, words_of(one)) or is_qualifier(one))]
    recurring = [header for header in found if re.search(_RECURRING, words_of(header))]
    _ask(batch, "rent", recurring)
    _ask(batch, "cost", [header for header in found if header not in recurring])


def _ask(batch: ImportBatch, name: str, headers: list[str]) -> None:
    if not headers or any(map(batch.schema.is_chosen, _GIVEN_BY[name])):
        return
    listed = quoted_list(headers)
    what = "rent" if name == "rent" else "cost to open"
    if given := next((one for one in _GIVEN_BY[name] if one in batch.mapping), None):
        own = f"{given}={batch.header(given)}"
        cause = (
            f"The {what} is {batch.header(given)!r}, and the money under {listed} may add to it."
        )
        advice = by_reader(
            f'If so, pass --column "{own}+{"+".join(headers)}"; if not, --column "{own}".',
            f"Choose the columns that make up the {what}.",
        )
        answers = ["+".join([own, *headers]), own]
    else:
        cause = f"No column gives the {what}, and money that would go unused is under {listed}."
        advice = by_reader(
            f'Name it with --column "{name}={headers[0]}", or say that there is none with'
            f" --column {name}=.",
            "Choose its column, or say that there is none.",
        )
        answers = [*(f"{name}={header}" for header in headers), f"{name}="]
    raise batch.ask_column(cause, advice, *answers)


def _parts(batch: ImportBatch, name: str) -> list[str]:
    named = [column.name for column in {"rent": _CHARGES, "cost": _OUTLAYS}.get(name, ())]
    return named + [part for part in batch.mapping if part.startswith(f"{name} part ")]


def _holds_figures(header: str, cells: pl.Series) -> bool:
    """Whether the cells may be dollars that we would pay."""
    cells = cells.filter(cells.str.contains(r"\d") & ~cells.str.ends_with("%"))
    if cells.is_empty() or re.search(_NOT_OURS_TO_PAY, words_of(header)):
        return False
    figures = split_cells(cells, "yearly").text
    read = (read_numbers(figures, "yearly", decimal_comma=comma) for comma in (False, True))
    return any(2 * values.null_count() <= len(figures) for values in read)


def _is_money(header: str, cells: pl.Series, *, is_site: bool) -> bool:
    if re.search(_OF_MONEY if is_site else _OF_RENT, words_of(header)):
        return True
    is_marked = 2 * cells.str.contains("[$€£]").sum() > cells.str.contains(r"\d").sum()
    return is_site and is_marked and not re.search(r"\b(avg|average|mean)\b", words_of(header))


def _add_to_rent(batch: ImportBatch) -> None:
    """A charge that states no units is taken to be in those of the rent."""
    names = [name for name in _parts(batch, "rent") if name in batch.mapping]
    rent = next((batch.parsed[n] for n in ("rent", "rent_per_sqft") if n in batch.mapping), None)
    if rent is None:
        return
    if "charges" in names:
        held = [column.name for column in _CHARGES[1:] if not batch.schema.is_chosen(column.name)]
        names = [name for name in names if name not in held]
    period = rent.stated.units.get("period")
    yearly = {}
    for name in names:
        figure, reading = pl.col(name), batch.parsed[name]
        bare = ~pl.col("line").is_in(reading.with_units) & ("per area" not in reading.stated.units)
        own = reading.stated.units.get("period")
        by_area = bare & (figure > 0) & (figure / (own.factor if own else 1) < _HIGHEST_RATE)
        batch.reject(
            by_area & _AREA.is_null() & _RENT.is_not_null(),
            "its charges are by the square foot, and it has no floor area.",
        )
        whole = figure * pl.when(by_area).then(_AREA).otherwise(1)
        if own is None:
            batch.reject(
                bare
                & ~by_area
                & (figure > 0)
                & (figure < _RENT / 25)
                & pl.col("line").is_in(rent.with_units),
                "its charges may be a month's or a year's. Write /mo or /yr after them.",
            )
            timed = pl.col("line").is_in(reading.with_units)
            whole *= pl.when(~timed).then(period.factor if period else 1).otherwise(1)
        yearly[name] = whole
        share = batch.median((whole / _RENT).filter(_RENT > 0)) or 0
        if share > 1 and not batch.schema.is_chosen(name) and not _includes_parts(batch, "rent"):
            header = batch.header(name)
            raise batch.ask_column(
                f"{header!r} is usually more than the rent, so it may be no charge of the lease.",
                by_reader(
                    f'Add it with --column "{name}={header}", or leave it out with --column'
                    f" {name}=.",
                    "Choose it as a charge, or leave it out.",
                ),
                f"{name}={header}",
                f"{name}=",
            )
    _add(batch, "rent", yearly)


def _includes_parts(batch: ImportBatch, name: str) -> bool:
    """Whether the header of the rent or cost says that it is a total, as `Gross rent` does."""
    headers = [batch.header(one) for one in _GIVEN_BY[name] if one in batch.mapping]
    return bool(re.search(r"total|gross|all.in|occupancy|\binc(l\w*)?\b", _all_words(headers[:1])))


def _add(batch: ImportBatch, name: str, parts: dict[str, pl.Expr]) -> None:
    given = any(one in batch.mapping for one in _GIVEN_BY[name])
    is_whole = not given or _includes_parts(batch, name)
    added = [p for p in parts if p in batch.mapping and (batch.schema.is_chosen(p) or not is_whole)]
    for part in _parts(batch, name):
        if part in batch.mapping and part not in added:
            at = batch.mapping.pop(part)
            if given:
                batch.table.consulted.add(at)
    if added:
        extra = pl.sum_horizontal(parts[part] for part in added)
        batch.update(**{name: (pl.col(name) + extra).round(2)})
        headers = " and ".join(repr(batch.header(part)) for part in added)
        batch.remark(f"added_to_{name}", f"Added to the {name}: {headers}.")
