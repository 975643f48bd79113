"""The stretch of time that a store's sales cover."""

import re
from dataclasses import replace
from datetime import date

import polars as pl

from warehouse.imports.draft import Draft
from warehouse.readers.coverage import A_YEAR_TO, Coverage, coverage_of
from warehouse.readers.figures import split_cells
from warehouse.readers.layout import Layout
from warehouse.readers.numbers import read_numbers
from warehouse.readers.periods import PART_OF_YEAR, SO_FAR, Period, months_in, period_in, words_of
from warehouse.readers.sheet import Unsettled, some
from warehouse.readers.table import unused
from warehouse.readers.timeline import NO_YEAR, period_columns, timeline_of
from warehouse.readers.titles import SUBJECTS, is_plain
from warehouse.readers.typist import Typist
from warehouse.readers.units import is_qualifier, units_in

_OF_SALES = rf"\b({SUBJECTS['sales']}|rev|volume|auv|aws|takings|receipts)\b"
_NOT_SALES = r"\b(tax(es)?|area|floor|space|id|no|code|traffic|target|budget)\b|%"
_LEAST_SALES = 1000  # smaller figures are ranks, rates or counts
_LONGEST_YEAR = 12.5  # months; a fiscal year may have 53 weeks
_SALES = pl.col("sales")


def sum_columns(draft: Draft) -> None:
    """Add up sales that have a column for each month or quarter."""
    sheet, periods = draft.sheet, period_columns(draft.sheet)
    if not periods or draft.source.get("sales") in periods:
        return
    if "sales" not in draft.source and draft.layout.is_chosen("sales"):
        return
    ends = sorted(period.end for period in periods.values())
    if (ends[-1] - ends[0]).days >= 365 or len(set(ends)) < len(ends):
        if "sales" not in draft.source:
            raise _which_year(draft, ends)
        return
    problems = list(sheet.problems)
    parts = pl.DataFrame({str(at): _part(draft, at) for at in periods})
    total = parts.select(
        pl.when(pl.any_horizontal(pl.all().is_not_null())).then(pl.sum_horizontal(pl.all()))
    )
    sales = total.to_series().round(6)
    if "sales" in draft.source and not _is_their_total(draft, sales):
        sheet.problems = problems
        return  # the file's own total is of something else
    length = next(iter(periods.values())).months or 1
    months = parts.select(pl.sum_horizontal(pl.all() != 0) * float(length)).to_series().round(2)
    last = max(
        (periods[int(at)].end for at in parts.columns if (parts[at] != 0).any()), default=ends[-1]
    )
    draft.update(sales=sales, months=pl.when((months > 0) & (months < 12)).then(months))
    if last.year != NO_YEAR:
        draft.update(sales_until=pl.lit(min(last, date.today())))
    sheet.consulted.update(periods)
    draft.settled.add("sales")
    headers = [sheet.headers[at] for at in periods]
    draft.remark("columns_summed", f"Sales are the sum of {headers[0]!r} to {headers[-1]!r}.")


def date_sales(draft: Draft) -> None:
    """Fill `months` and `sales_until` from what the file says, so that a fit takes whole years."""
    if draft.rows["sales"].is_null().all():
        _check_unnamed(draft)
        return
    own, at = "", draft.source.get("sales")
    if at is not None:
        group = words_of(draft.sheet.groups.get(at, ""))
        own = f"{group if is_plain(group) else ''} {words_of(draft.header('sales'))}"
    titled = coverage_of(draft.sheet, at)
    period = _period(draft, own, titled.period)
    months = 12 if "sales" in draft.settled else _months(draft, own, titled)
    if months > _LONGEST_YEAR:
        if not draft.chosen_units("sales"):
            why = f"may be a total over {months:g} months, or a year's average"
            raise draft.ask_units("sales", why, f"{months:.0f} months", "yearly")
        draft.update(sales=(_SALES * 12 / months).round(2))
        draft.remark("units", f"Sales cover {months:g} months, and were scaled to a year.")
    elif months < 12:
        draft.update(
            months=pl.coalesce("months", pl.when(_SALES.is_not_null()).then(float(months)))
        )
        draft.remark("part_year", f"Sales cover {months:g} of 12 months.")
        draft.settled.add("sales")
    undated = _SALES.is_not_null() & pl.col("sales_until").is_null()
    if period and len(draft.rows.filter(undated)):
        until = min(period.end, date.today())
        draft.update(sales_until=pl.when(undated).then(until).otherwise("sales_until"))
        draft.remark("sales_period", f"Sales are taken to run until {until}.")


def _is_their_total(draft: Draft, sales: pl.Series) -> bool:
    """Under the title `Monthly sales`, the total was taken for a month's too."""
    stated = draft.readings["sales"].stated
    factor = stated.units["period"].factor if "period" in stated.inherited else 1
    return ((draft.rows["sales"] / factor / sales - 1).abs() < 0.01).all()


def _check_unnamed(draft: Draft) -> None:
    """Sales under a header that is not known would be lost without a word."""
    if "sales" in draft.source or draft.layout.is_chosen("sales"):
        return
    sheet, spare = draft.sheet, unused(draft.sheet, draft.source)
    found = [
        header
        for at, header in enumerate(sheet.headers)
        if header in spare and _may_be_sales(header, sheet.text(at))
    ]
    if found:
        raise Unsettled(
            f"No column is named for sales, but they may be under {some(list(map(repr, found)))}.",
            f'Name it with --column "sales={found[-1]}", or say that there are none with'
            " --column sales=.",
            "columns",
            sheet.headers,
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


def _part(draft: Draft, at: int) -> pl.Series:
    sheet, remarks = draft.sheet, list(draft.sheet.remarks)
    column = draft.layout.column("sales")._replace(blanks=("-", "\u2013", "\u2014", "$ -", "$-"))
    has_commas = any(remark.code == "decimal_commas" for remark in remarks) or None
    choices = replace(
        draft.choices,
        decimal_comma=has_commas or draft.choices.decimal_comma,
        units={name: to for name, to in draft.choices.units.items() if name == "sales"},
    )
    typist = Typist(sheet, Layout([column], chosen={}), {"sales": at}, choices)
    values = typist.rows()["sales"]
    sheet.remarks = remarks
    period = typist.readings["sales"].stated.units.get("period")
    return values / period.factor if period else values


def _which_year(draft: Draft, ends: list[date]) -> Unsettled:
    years = [str(year) for year in sorted({end.year for end in ends} - {NO_YEAR}, reverse=True)]
    if len(years) < 2:
        return Unsettled(
            "It has several columns of sales for the same month.",
            "Name the one that holds a year's sales with --column sales=HEADER.",
            "columns",
            draft.sheet.headers,
        )
    return Unsettled(
        f"Its columns of sales run over several years: {some(years)}.",
        f"Choose with --where year={years[0]}.",
        "where",
        [f"year={year}" for year in years],
    )


def _period(draft: Draft, own: str, titled: Period | None) -> Period | None:
    stated = period_in(own) or _shared_period(draft)
    # A title may say when the header's fiscal year ends.
    if stated and titled and stated.months == 12 and stated.end.year == titled.end.year:
        return titled
    return stated or titled


def _shared_period(draft: Draft) -> Period | None:
    """The one that a column such as `Year` or `Month` gives every row."""
    timeline = timeline_of(draft.sheet, draft.source.values())
    if timeline is None or timeline.ends.n_unique() > 1 or timeline.ends[0].year == NO_YEAR:
        return None
    return Period(timeline.ends[0], timeline.months)


def _months(draft: Draft, own: str, titled: Coverage) -> float:
    """How many months the sales cover, where they are no rate such as `Weekly Sales`."""
    stated = draft.readings["sales"].stated
    unit = stated.units.get("period")
    if unit and unit.changes:
        return 12
    chosen = draft.chosen_units("sales") or ""
    if months := months_in(chosen if "period" in units_in(chosen, "yearly") else own):
        return months
    if unit and "period" not in stated.inherited:
        return 12
    period, is_yearly = period_in(own), re.search(A_YEAR_TO, own)
    if re.search(SO_FAR, f"{own} {titled.doubt}") and not is_yearly:
        period = period or titled.period
        guess = period.end.month if period and period.months != 12 else 6
        raise draft.ask_units("sales", "is for part of a year", f"{guess} months", "yearly")
    if period and period.months != 12:
        return 12 if is_yearly and period.months in (1, None) else period.months or 12
    if re.search(PART_OF_YEAR, own):
        raise _how_long(draft, own)
    if period:
        return 12
    if titled.months:
        return titled.months
    timeline = timeline_of(draft.sheet, draft.source.values())
    length = timeline.months if timeline and timeline.ends.n_unique() == 1 else None
    if not unit and length and length < 12:
        raise _how_long(draft, "week" if length < 0.5 else f"{length:.0f} months")
    if not unit and titled.doubt:
        raise _how_long(draft, titled.doubt)
    return 12


def _how_long(draft: Draft, words: str) -> Unsettled:
    hints = {r"\bq\d|quarter": 3, r"\bh\d|half": 6, r"\b(week|wk)\b": 0}
    guess = next((months for hint, months in hints.items() if re.search(hint, words)), 1)
    months = round(months_in(words) or guess)
    part = f"{months} month{'s' * (months > 1)}" if months else "weekly"
    return draft.ask_units("sales", "may be for a year, or for part of one", "yearly", part)
