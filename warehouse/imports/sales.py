"""Summing monthly columns of sales, and finding the period that a store's sales cover."""

import re
from dataclasses import replace
from datetime import date

import polars as pl

from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch
from warehouse.readers.column_parser import ColumnParser
from warehouse.readers.input_table import NeedsChoice, counted, quoted_list, short_list
from warehouse.readers.market_csv import unused
from warehouse.readers.numbers import read_numbers
from warehouse.readers.periods import PART_OF_YEAR, SO_FAR, Period, months_in, period_in, words_of
from warehouse.readers.sales_period import A_YEAR_TO, SalesPeriod, sales_period_of
from warehouse.readers.target_schema import TargetSchema
from warehouse.readers.timeline import NO_YEAR, period_columns, timeline_of
from warehouse.readers.titles import SUBJECTS, is_plain
from warehouse.readers.unit_conversion import split_cells
from warehouse.readers.units import is_qualifier, units_in

_OF_SALES = rf"\b({SUBJECTS['sales']}|rev|volume|auv|aws|takings|receipts)\b"
_NOT_SALES = r"\b(tax(es)?|area|floor|space|id|no|code|traffic|target|budget)\b|%"
_LEAST_SALES = 1000  # smaller figures are ranks, rates or counts
_LONGEST_YEAR = 12.5  # months; a fiscal year may have 53 weeks
_SALES = pl.col("sales")


def sum_columns(batch: ImportBatch) -> None:
    """Add up sales that have a column for each month or quarter."""
    table, periods = batch.table, period_columns(batch.table)
    if not periods or batch.mapping.get("sales") in periods:
        return
    if "sales" not in batch.mapping and batch.schema.is_chosen("sales"):
        return
    ends = sorted(period.end for period in periods.values())
    if (ends[-1] - ends[0]).days >= 365 or len(set(ends)) < len(ends):
        if "sales" not in batch.mapping:
            raise _which_year(batch, ends)
        return
    problems = list(table.problems)
    parts = pl.DataFrame({str(at): _part(batch, at) for at in periods})
    total = parts.select(
        pl.when(pl.any_horizontal(pl.all().is_not_null())).then(pl.sum_horizontal(pl.all()))
    )
    sales = total.to_series().round(6)
    if "sales" in batch.mapping and not _is_their_total(batch, sales):
        table.problems = problems
        return  # the file's own total is of something else
    length = next(iter(periods.values())).months or 1
    months = parts.select(pl.sum_horizontal(pl.all() != 0) * float(length)).to_series().round(2)
    last = max(
        (periods[int(at)].end for at in parts.columns if (parts[at] != 0).any()), default=ends[-1]
    )
    batch.update(sales=sales, months=pl.when((months > 0) & (months < 12)).then(months))
    if last.year != NO_YEAR:
        batch.update(sales_until=pl.lit(min(last, date.today())))
    table.consulted.update(periods)
    batch.settled.add("sales")
    headers = [table.headers[at] for at in periods]
    batch.remark("columns_summed", f"Sales are the sum of {headers[0]!r} to {headers[-1]!r}.")


def date_sales(batch: ImportBatch) -> None:
    """Fill `months` and `sales_until` from what the file says, so that a fit takes whole years."""
    if batch.rows["sales"].is_null().all():
        _check_unnamed(batch)
        return
    own, at = "", batch.mapping.get("sales")
    if at is not None:
        group = words_of(batch.table.groups.get(at, ""))
        own = f"{group if is_plain(group) else ''} {words_of(batch.header('sales'))}"
    titled = sales_period_of(batch.table, at)
    period = _period(batch, own, titled.period)
    months = 12 if "sales" in batch.settled else _months(batch, own, titled)
    if months > _LONGEST_YEAR:
        if not batch.chosen_units("sales"):
            why = f"may be a total over {months:g} months, or a year's average"
            raise batch.ask_units("sales", why, f"{months:.0f} months", "yearly")
        batch.update(sales=(_SALES * 12 / months).round(2))
        batch.remark("units", f"Sales cover {months:g} months, and were scaled to a year.")
    elif months < 12:
        batch.update(
            months=pl.coalesce("months", pl.when(_SALES.is_not_null()).then(float(months)))
        )
        batch.remark("part_year", f"Sales cover {months:g} of 12 months.")
        batch.settled.add("sales")
    undated = _SALES.is_not_null() & pl.col("sales_until").is_null()
    if period and len(batch.rows.filter(undated)):
        until = min(period.end, date.today())
        batch.update(sales_until=pl.when(undated).then(until).otherwise("sales_until"))
        batch.remark("sales_period", f"Sales are taken to run until {until}.")


def _is_their_total(batch: ImportBatch, sales: pl.Series) -> bool:
    """Whether the file's sales equal this sum, before any scaling by a title like `Monthly`."""
    stated = batch.parsed["sales"].stated
    factor = stated.units["period"].factor if "period" in stated.inherited else 1
    return ((batch.rows["sales"] / factor / sales - 1).abs() < 0.01).all()


def _check_unnamed(batch: ImportBatch) -> None:
    """Sales under a header that is not known would be lost without a word."""
    if "sales" in batch.mapping or batch.schema.is_chosen("sales"):
        return
    table, spare = batch.table, unused(batch.table, batch.mapping)
    found = [
        header
        for at, header in enumerate(table.headers)
        if header in spare and _may_be_sales(header, table.text(at))
    ]
    if found:
        raise batch.ask_column(
            f"No column is named for sales, but they may be under {quoted_list(found)}.",
            by_reader(
                f'Name it with --column "sales={found[-1]}", or say that there are none with'
                " --column sales=.",
                "Choose their column, or say that there are none.",
            ),
            *(f"sales={header}" for header in found),
            "sales=",
        )


def _may_be_sales(header: str, cells: pl.Series) -> bool:
    if is_qualifier(header) and period_in(header):  # under the title `Sales by store`
        return True
    words = words_of(header)
    is_named = re.search(_OF_SALES, words) or re.fullmatch(PART_OF_YEAR, words)
    if not is_named or re.search(_NOT_SALES, words):
        return False
    text = split_cells(cells, "yearly").text
    figures = (read_numbers(text, "yearly", decimal_comma=comma) for comma in (False, True))
    has_units = cells.str.contains(r"\$|\d ?[kKM]$").any() or any(
        unit.changes for unit in units_in(header, "yearly").values()
    )
    return any((one >= (0 if has_units else _LEAST_SALES)).any() for one in figures)


def _part(batch: ImportBatch, at: int) -> pl.Series:
    table, remarks = batch.table, list(batch.table.remarks)
    column = batch.schema.column("sales")._replace(blanks=("-", "\u2013", "\u2014", "$ -", "$-"))
    has_commas = table.has_decimal_commas or None
    choices = replace(
        batch.choices,
        decimal_comma=has_commas or batch.choices.decimal_comma,
        units={name: to for name, to in batch.choices.units.items() if name == "sales"},
    )
    parser = ColumnParser(table, TargetSchema([column], chosen={}), {"sales": at}, choices)
    values = parser.rows()["sales"]
    table.remarks = remarks
    period = parser.parsed["sales"].stated.units.get("period")
    return values / period.factor if period else values


def _which_year(batch: ImportBatch, ends: list[date]) -> NeedsChoice:
    years = [str(year) for year in sorted({end.year for end in ends} - {NO_YEAR}, reverse=True)]
    if len(years) < 2:
        return batch.ask_column(
            "It has several columns of sales for the same month.",
            by_reader(
                "Name the one that holds a year's sales with --column sales=HEADER.",
                "Choose the one that holds a year's sales.",
            ),
            "sales",
        )
    return NeedsChoice(
        f"Its columns of sales run over several years: {short_list(years)}.",
        by_reader(f"Choose with --where year={years[0]}.", "Choose the year."),
        "where",
        [f"year={year}" for year in years],
    )


def _period(batch: ImportBatch, own: str, titled: Period | None) -> Period | None:
    stated = period_in(own) or _shared_period(batch)
    # A title may say when the header's fiscal year ends.
    if stated and titled and stated.months == 12 and stated.end.year == titled.end.year:
        return titled
    return stated or titled


def _shared_period(batch: ImportBatch) -> Period | None:
    """The period, if a column such as `Year` or `Month` gives every row the same one."""
    timeline = timeline_of(batch.table, batch.mapping.values())
    if timeline is None or timeline.ends.n_unique() > 1 or timeline.ends[0].year == NO_YEAR:
        return None
    return Period(timeline.ends[0], timeline.months)


def _months(batch: ImportBatch, own: str, titled: SalesPeriod) -> float:
    """How many months the sales cover. A rate such as `Weekly Sales` is already scaled to 12."""
    stated = batch.parsed["sales"].stated
    unit = stated.units.get("period")
    if unit and unit.changes:
        return 12
    chosen = batch.chosen_units("sales") or ""
    if months := months_in(chosen if "period" in units_in(chosen, "yearly") else own):
        return months
    if unit and "period" not in stated.inherited:
        return 12
    period, is_yearly = period_in(own), re.search(A_YEAR_TO, own)
    if re.search(SO_FAR, f"{own} {titled.doubt}") and not is_yearly:
        period = period or titled.period
        guess = period.end.month if period and period.months != 12 else 6
        raise batch.ask_units("sales", "is for part of a year", f"{guess} months", "yearly")
    if period and period.months != 12:
        return 12 if is_yearly and period.months in (1, None) else period.months or 12
    if re.search(PART_OF_YEAR, own):
        raise _how_long(batch, own)
    if period:
        return 12
    if titled.months:
        return titled.months
    timeline = timeline_of(batch.table, batch.mapping.values())
    length = timeline.months if timeline and timeline.ends.n_unique() == 1 else None
    if not unit and length and length < 12:
        raise _how_long(batch, "week" if length < 0.5 else f"{length:.0f} months")
    if not unit and titled.doubt:
        raise _how_long(batch, titled.doubt)
    return 12


def _how_long(batch: ImportBatch, words: str) -> NeedsChoice:
    hints = {r"\bq\d|quarter": 3, r"\bh\d|half": 6, r"\b(week|wk)\b": 0}
    guess = next((months for hint, months in hints.items() if re.search(hint, words)), 1)
    months = round(months_in(words) or guess)
    part = counted(months, "month") if months else "weekly"
    return batch.ask_units("sales", "may be for a year, or for part of one", "yearly", part)
