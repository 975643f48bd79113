"""Several rows for one thing: one for each month, year or department, or the same row twice."""

import re
from datetime import date

import polars as pl

from warehouse.imports.draft import Draft
from warehouse.readers.columns import Column
from warehouse.readers.periods import SO_FAR, YEAR, words_of
from warehouse.readers.sheet import Unsettled, counted, some
from warehouse.readers.timeline import DAY, NO_YEAR, Timeline, timeline_of

SUM_OVER = Column("sum_over", "text")
"""The column, such as `Department`, whose rows add up to one store or zone."""
_SUMMED = ("sales", "demand", "households", "pop", "jobs", "pop_2019")
_NAMING = ("id", "geoid", "name", "lon", "lat", "address")
_MOST_RENT_TO_SALES = 0.4
_WHOLE_YEAR = r"(?i)\b((sub)?total|ytd|full year)\b"
_THING, _END = pl.col("_thing"), pl.col("_end")


def merge_repeats(draft: Draft) -> None:
    """Leave one row for each thing, or ask which rows are meant."""
    if draft.kind == "zones":
        _check_vintages(draft)
    elif draft.kind != "candidates":
        _check_unnamed(draft)
    if not (_things(draft).is_duplicated().any() or _timeline(draft)):
        return
    if timeline := _timeline(draft):
        totals = draft.sheet.text(timeline.columns[0]).str.contains(_WHOLE_YEAR)
        draft.sheet.note_skipped(draft.sheet.lines.filter(totals).to_list(), "sums of other rows")
        draft.keep(~totals)
    if timeline is None or timeline.months != DAY:  # two sales on one day may well be alike
        _drop_copies(draft)
    if timeline := _timeline(draft):
        _check_one_year(draft, timeline)
        draft.sheet.consulted.update(timeline.columns)
    rows = draft.rows.with_columns(_thing=_things(draft), _end=timeline.ends if timeline else None)
    if "sum_over" not in draft.source and not (timeline and timeline.months == DAY):
        _check_parts(draft, rows)
    if timeline or "sum_over" in draft.source:
        _merge(draft, rows, timeline)
    else:
        _settle_twins(draft, rows)


def latest_of_each(draft: Draft) -> pl.Series:
    """For each row, the position of the last in time of those for the same thing."""
    at = pl.int_range(pl.len())
    if not (timeline := _timeline(draft)):
        return draft.rows.select(at).to_series()
    rows = pl.DataFrame({"_thing": _things(draft), "_end": timeline.ends}).with_columns(at=at)
    return rows.select(pl.col("at").sort_by(_END, "at").last().over(_THING)).to_series()


def _things(draft: Draft) -> pl.Series:
    """A number for each row, shared by the rows that are about one thing."""
    names = [name for name in _NAMING if name in draft.rows.columns]
    known = pl.any_horizontal(pl.col(names).is_not_null())
    key = pl.concat_str(pl.col(names).cast(pl.String).fill_null(""), separator="\t")
    if draft.kind in ("stores", "zones"):  # rivals of different chains may share a number
        key = pl.coalesce(names[0], key)
    # A pivot table names each store only on its first row.
    key = pl.when(known).then(key).forward_fill().fill_null("")
    return draft.rows.select(key.rank("dense")).to_series()


def _timeline(draft: Draft) -> Timeline | None:
    """The rows' periods, if that is why things have several rows."""
    timeline = timeline_of(draft.sheet, draft.source.values())
    if timeline is None or timeline.ends.drop_nulls().n_unique() < 2:
        return None
    if draft.kind == "candidates" and timeline.months != 12:  # suites, listed on different days
        return None
    if draft.kind == "zones" and timeline.months == 12:
        return timeline
    rows = pl.DataFrame({"_thing": _things(draft), "_end": timeline.ends})
    periods = rows.group_by(_THING).agg(_END.drop_nulls().n_unique())["_end"]
    several = int((periods > 1).sum())
    return timeline if 2 * several >= len(periods) or (several and timeline.months == 12) else None


def _spare(draft: Draft) -> list[int]:
    """The sheet's columns that nothing has used."""
    used = {*draft.source.values(), *draft.sheet.consulted}
    return [at for at, header in enumerate(draft.sheet.headers) if header and at not in used]


def _check_vintages(draft: Draft) -> None:
    """Zones with no ids, whose points move between surveys. Each year has about as many rows."""
    if draft.rows["geoid"].is_not_null().all() and draft.rows["geoid"].is_unique().all():
        return
    for at in sorted(set(_spare(draft)) - draft.asked):
        cells = draft.sheet.text(at)
        if not cells.str.contains(rf"^({YEAR}\W)?{YEAR}$").all():
            continue
        counts = cells.unique_counts().to_list()
        if len(counts) > 1 and min(counts) > max(1, 0.7 * max(counts)):
            raise _which(draft, draft.sheet.headers[at], sorted(cells.unique(), reverse=True))


def _check_unnamed(draft: Draft) -> None:
    """Rows with no name may be neighbours in a mall, or one shop named under an unknown header."""
    if {"id", "name"} & set(draft.source) or draft.layout.is_chosen("name") or _timeline(draft):
        return
    things = _things(draft)
    if 2 * things.is_duplicated().sum() <= len(things):
        return
    for at in _spare(draft):
        cells, header = draft.sheet.text(at), draft.sheet.headers[at]
        named = pl.DataFrame({"thing": things, "name": cells})
        is_a_name = cells.str.contains(r"\pL").all() and 2 * cells.n_unique() > things.n_unique()
        if is_a_name and 2 * named.is_duplicated().sum() > len(things):
            raise Unsettled(
                f"Most rows repeat another's place and {header!r}, so they may be for one shop.",
                f'If that names the shop, pass --column "name={header}"; if not, --column name=.',
                "columns",
                draft.sheet.headers,
            )


def _drop_copies(draft: Draft) -> None:
    sheet, names = draft.sheet, [name for name in _NAMING[:3] if name in draft.rows.columns]
    cells = pl.DataFrame({str(at): sheet.text(at) for at in range(len(sheet.columns))})
    cells = cells.with_columns(draft.rows.select("lon", "lat"))
    named = draft.rows.select(pl.any_horizontal(pl.col(names).is_not_null())).to_series()
    copies = ~cells.select(pl.struct(pl.all()).is_first_distinct()).to_series() & named
    if copies.any():
        lines = sheet.name_lines(sheet.lines.filter(copies))
        draft.remark("copies", f"Skipped as copies of earlier rows: {lines}.")
        draft.keep(~copies)


def _check_one_year(draft: Draft, timeline: Timeline) -> None:
    ends = timeline.ends.drop_nulls().sort()
    if timeline.months is None or (timeline.months < 12 and draft.kind == "zones"):
        raise _which_period(draft, timeline)
    if timeline.months == 12 or (ends[-1] - ends[0]).days >= 365:
        # The latest whole year comes first.
        years = ends.unique().dt.year().alias("year").value_counts()
        whole = pl.col("count") > 0.95 * pl.col("count").max()
        listed = years.sort(whole, "year", descending=True)["year"].cast(pl.String).to_list()
        if len(timeline.columns) > 1 or timeline.months == 12:
            at = timeline.columns[-1]
            header, cells = draft.sheet.headers[at], draft.sheet.text(at)
            spelled = dict(zip(timeline.ends.dt.year().cast(pl.String), cells, strict=True))
            raise _which(draft, header, [spelled[year] for year in listed])
        raise _which(draft, "year", listed)


def _which_period(draft: Draft, timeline: Timeline) -> Unsettled:
    at = timeline.columns[0]
    cells = draft.sheet.text(at).gather(timeline.ends.arg_sort()).unique(maintain_order=True)
    return _which(draft, draft.sheet.headers[at], cells.reverse().to_list())


def _which(draft: Draft, header: str, values: list[str], more: str = "") -> Unsettled:
    noun = draft.kind.removesuffix("s")
    return Unsettled(
        f"It has several rows for one {noun}, one for each {header!r}: {some(values, 8)}.",
        f'Choose with --where "{header}={values[0]}"{more}.',
        "where",
        [f"{header}={value}" for value in values[:20]],
    )


def _check_parts(draft: Draft, rows: pl.DataFrame) -> None:
    """Ask if some other column tells apart the rows of most things, as `Department` might."""
    figures = [name for name in _SUMMED if name in draft.source]
    key = pl.struct(_THING, _END)
    repeated = rows.select(key.is_duplicated()).to_series()
    if not figures or draft.kind == "candidates" or 2 * repeated.sum() <= len(rows):
        return
    sheet, fewest = draft.sheet, None
    for at in _spare(draft):
        cells = sheet.text(at)
        apart = not rows.select(pl.struct(_THING, _END, cells).is_duplicated().any()).item()
        if apart:
            fewest = min(fewest or (len(rows) + 1, at), (cells.n_unique(), at))
    if fewest and (fewest[0] < len(rows) or rows["_thing"].n_unique() == 1):
        header, values = sheet.headers[fewest[1]], sheet.text(fewest[1])
        more = f', or add them up with --column "sum_over={header}"'
        raise _which(draft, header, values.unique(maintain_order=True).to_list(), more)


def _settle_twins(draft: Draft, rows: pl.DataFrame) -> None:
    """Rows that name one thing at one place. If they disagree, neither can be trusted."""
    if draft.kind == "candidates":  # one building may offer several suites
        return
    naming = [name for name in _NAMING[:3] if name in rows.columns]
    named = pl.any_horizontal(pl.col(naming).is_not_null())
    if draft.kind == "zones":
        named |= pl.lit("geoid" not in draft.source and _zips_repeat(draft, rows))
    place = pl.struct(_THING, "lon", "lat")
    content = pl.struct(pl.exclude("line", "_end"))
    twins = named & place.is_duplicated()
    disagree = rows.select(twins & (content.n_unique().over(place) > 1)).to_series()
    draft.reject(
        disagree,
        lambda _: (
            f"another row is for the same {draft.kind.removesuffix('s')}, and differs from it."
        ),
    )
    again = rows.select(twins & ~place.is_first_distinct()).to_series() & ~disagree
    if again.any():
        lines = draft.sheet.name_lines(draft.sheet.lines.filter(again))
        draft.remark("copies", f"Skipped as copies of earlier rows: {lines}.")
        draft.keep(~again)


def _zips_repeat(draft: Draft, rows: pl.DataFrame) -> bool:
    """Whether a column was refused as the id only because whole zones are repeated."""
    found = draft.layout.candidates(draft.layout.column("geoid"), draft.sheet.headers)
    return any(draft.sheet.text(at).n_unique() == rows["_thing"].n_unique() for at in found)


def _merge(draft: Draft, rows: pl.DataFrame, timeline: Timeline | None) -> None:
    """Each thing's first row takes its sums, and the latest of all else."""
    if timeline:
        undated = timeline.ends.is_null()
        header = draft.sheet.headers[timeline.columns[0]]
        draft.reject(undated, lambda _: f"its {header!r} names no period.")
        if timeline.months != DAY and "sales" in draft.source:
            key = pl.struct(_THING, _END, *["sum_over"] * ("sum_over" in draft.source))
            twice = rows.select(key.is_duplicated()).to_series()
            draft.reject(twice, lambda _: f"another row is for the same store and {header!r}.")
    # A year that lacks a bad month is no year, so the thing's other rows go with it.
    spoiled = rows["_thing"].is_in(rows["_thing"].filter(~draft.sound).implode())
    draft.reject(spoiled, lambda _: "it is one of several rows for one thing, and another is bad.")
    kept = rows["_thing"].is_first_distinct() | spoiled
    others = [name for name in draft.rows.columns if name != "line"]
    merged = {name: pl.col(name).sort_by(_END, "line").drop_nulls().last() for name in others}
    if timeline is None:
        merged |= {name: _sum(name) for name in _SUMMED if name in draft.source}
    elif draft.kind == "stores":
        merged |= _year_of(draft, rows, timeline)
    whole = rows.group_by(_THING).agg(**merged)
    draft.rows = rows.select("line", _THING).join(whole, "_thing", maintain_order="left")
    draft.rows = draft.rows.drop("_thing")
    draft.keep(kept)
    things = counted(len(whole), draft.kind.removesuffix("s"))
    draft.remark("rows_merged", f"{counted(len(rows), 'row')} were merged into {things}.")


def _sum(name: str) -> pl.Expr:
    return pl.when(pl.col(name).is_not_null().any()).then(pl.col(name).sum().round(6))


def _year_of(draft: Draft, rows: pl.DataFrame, timeline: Timeline) -> dict[str, pl.Expr]:
    """A store's sales and rent, from a row for each part of a year."""
    length, merged = timeline.months or 1, {}
    if "rent" in draft.source and not _is_for_a_year(draft, "rent"):
        share = rows.select((pl.col("rent") / pl.col("sales")).median()).item()
        if "sales" not in draft.source or not 0 < (share or 0) < _MOST_RENT_TO_SALES:
            raise draft.ask_units("rent", "may be each row's or a year's", "yearly", "monthly")
        merged["rent"] = (pl.col("rent").mean() * 12 / length).round(2)
        draft.settled.add("rent")
    if "sales" not in draft.source:
        return merged
    draft.settled.add("sales")
    sold = _END.filter(pl.col("sales") != 0)
    last: date = timeline.ends.drop_nulls().sort()[-1]
    if last.year != NO_YEAR:
        merged["sales_until"] = pl.lit(min(last, date.today()))
    period = draft.readings["sales"].stated.units.get("period")
    if period and period.factor == 1 and "period" not in draft.readings["sales"].stated.inherited:
        return merged  # each row has a whole year's sales, and the latest is taken
    # A week or a day with no row is one with no sales, in a store that was open.
    month = sold.dt.year() * 12 + sold.dt.month()
    months = sold.n_unique() * length if length > 0.9 else month.max() - month.min() + 1
    total = _sum("sales")
    if re.search(SO_FAR, _heading(draft, "sales")) and "mtd" not in _heading(draft, "sales"):
        _check_running_total(draft, rows, timeline)
        total = pl.col("sales").max()
    merged["sales"] = (total / (period.factor if period else 1)).round(6)
    merged["months"] = pl.when(months.is_between(0.1, 11.9)).then(months.round(1).cast(pl.Float64))
    draft.sheet.remarks = [
        remark
        for remark in draft.sheet.remarks
        if not (period and remark.code == "units" and repr(draft.header("sales")) in remark.message)
    ]
    return merged


def _heading(draft: Draft, name: str) -> str:
    return words_of(f"{draft.sheet.groups.get(draft.source[name], '')} {draft.header(name)}")


def _check_running_total(draft: Draft, rows: pl.DataFrame, timeline: Timeline) -> None:
    """The last of a year's sales to date is the year's, if the rows begin when the year does."""
    falls = pl.col("sales").sort_by(_END).drop_nulls().diff().min() < 0
    is_whole = timeline.ends.drop_nulls().n_unique() * (timeline.months or 1) > 11.9
    if "sum_over" in draft.source or not is_whole or rows.select(falls.over(_THING).any()).item():
        raise _which_period(draft, timeline)


def _is_for_a_year(draft: Draft, name: str) -> bool:
    reading = draft.readings[name]
    return bool(reading.with_units or {"period", "per area"} & set(reading.stated.units))
