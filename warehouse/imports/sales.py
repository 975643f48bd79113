"""The stretch of time that a store's sales cover."""

import re
from dataclasses import replace
from datetime import date

import polars as pl

from warehouse.files.layout import Layout
from warehouse.files.periods import Period, months_in, period_in, words_of
from warehouse.files.sheet import Unsettled, some
from warehouse.files.table import unused
from warehouse.files.timeline import NO_YEAR, period_columns, timeline_of
from warehouse.files.typist import Typist
from warehouse.files.units import is_qualifier
from warehouse.imports.draft import Draft

_WHEN_SAVED = re.compile(
    r"(\b(generated|exported|printed|prepared|updated|created|run|source|copyright)\b|©).*", re.I
)
_SO_FAR = r"\b(f?ytd|year[ -]to[ -]date)\b"
_A_YEAR_TO = r"\b(year|y/?e|fye?|as (of|at))\b"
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
    if "sales" in draft.source and not ((draft.rows["sales"] / sales - 1).abs() < 0.01).all():
        sheet.problems = problems
        return  # the file's own total is of something else
    length = next(iter(periods.values())).months or 1
    months = parts.select(pl.sum_horizontal(pl.all() != 0) * float(length)).to_series()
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
    own = ""
    if "sales" in draft.source:
        own = f"{draft.sheet.groups.get(draft.source['sales'], '')} {draft.header('sales')}"
    titles = " ; ".join(_WHEN_SAVED.sub("", title) for title in draft.sheet.titles)
    period = _period(draft, own, titles)
    if "sales" not in draft.settled and (months := _months(draft, own, titles)) < 12:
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


def _check_unnamed(draft: Draft) -> None:
    """Under the title `Sales by store`, a column may be headed by no more than its year."""
    headers = [header for header in unused(draft.sheet, draft.source) if is_qualifier(header)]
    dated = [header for header in headers if period_in(header)]
    if dated and "sales" not in draft.source and not draft.layout.is_chosen("sales"):
        raise Unsettled(
            f"No column is named for sales, but they may be under {some(list(map(repr, dated)))}.",
            f'Name it with --column "sales={dated[-1]}", or say that there are none with'
            " --column sales=.",
            "columns",
            draft.sheet.headers,
        )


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


def _period(draft: Draft, own: str, titles: str) -> Period | None:
    stated, titled = period_in(own) or _shared_period(draft), period_in(titles)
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


def _months(draft: Draft, own: str, titles: str) -> float:
    """How many months the sales cover, where they are no rate such as `Weekly Sales`."""
    if chosen := draft.chosen_units("sales"):
        if months := months_in(chosen):
            return months
    elif months := months_in(own):
        return months
    if "period" in draft.readings["sales"].stated.units:
        return 12
    if re.search(_SO_FAR, words_of(f"{own} {titles}")) and not re.search(_A_YEAR_TO, words_of(own)):
        period = period_in(own) or period_in(titles)
        guess = period.end.month if period and period.months != 12 else 6
        raise draft.ask_units("sales", "is for part of a year", f"{guess} months", "yearly")
    if period := period_in(own):
        is_yearly = re.search(_A_YEAR_TO, words_of(own)) and period.months in (1, None)
        return 12 if is_yearly else period.months or 12
    if months := months_in(titles):
        return months
    timeline = timeline_of(draft.sheet, draft.source.values())
    length = timeline.months if timeline and timeline.ends.n_unique() == 1 else None
    period = period_in(titles)
    if not length and period and not re.search(_A_YEAR_TO, words_of(titles)):
        # `Store list, March 2024` only dates the list.
        about_sales = period.months != 1 or re.search(r"sales|revenue|results", titles, re.I)
        length = period.months if about_sales else None
    if length and length < 12:
        part = {1: "1 month", 3: "3 months", 6: "6 months"}.get(int(length), "weekly")
        raise draft.ask_units("sales", "may be for a year, or for part of one", "yearly", part)
    return 12
