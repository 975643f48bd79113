"""Merging the rows of one entity (a store, a site or a zone) that a file repeats.

It may have a row for each month, year or department, or simply the same row twice.
"""

import re
from datetime import date

import polars as pl

from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch
from warehouse.readers.attributes import PREFIX
from warehouse.readers.columns import Column
from warehouse.readers.input_table import NeedsChoice, counted, short_list
from warehouse.readers.periods import SO_FAR, YEAR, words_of
from warehouse.readers.timeline import DAY, NO_YEAR, Timeline, timeline_of

SUM_OVER = Column("sum_over", "text")
"""The column, such as `Department`, whose rows add up to one store or zone."""
_SUMMED = ("sales", "demand", "households", "pop", "jobs", "pop_2019")
_NAMING = ("id", "geoid", "name", "lon", "lat", "address")
_MOST_RENT_TO_SALES = 0.4
_WHOLE_YEAR = r"(?i)\b((sub)?total|ytd|full year)\b"
_ENTITY, _END = pl.col("_entity"), pl.col("_end")


def merge_repeats(batch: ImportBatch) -> None:
    """Leave one row for each entity, or ask which rows are meant."""
    if batch.kind == "zones":
        _check_vintages(batch)
    elif batch.kind != "candidates":
        _check_unnamed(batch)
    if not (_entities(batch).is_duplicated().any() or _timeline(batch)):
        return
    if timeline := _timeline(batch):
        totals = batch.table.text(timeline.columns[0]).str.contains(_WHOLE_YEAR)
        batch.table.note_skipped(batch.table.lines.filter(totals).to_list(), "sums of other rows")
        batch.keep(~totals)
    if timeline is None or timeline.months != DAY:  # two sales on one day may well be alike
        _drop_copies(batch)
    if timeline := _timeline(batch):
        _check_one_year(batch, timeline)
        batch.table.consulted.update(timeline.columns)
    rows = batch.rows.with_columns(
        _entity=_entities(batch), _end=timeline.ends if timeline else None
    )
    if "sum_over" not in batch.mapping and not (timeline and timeline.months == DAY):
        _check_parts(batch, rows)
    if timeline or "sum_over" in batch.mapping:
        _merge(batch, rows, timeline)
    else:
        _resolve_duplicates(batch, rows)


def latest_of_each(batch: ImportBatch) -> pl.Series:
    """For each row, the position of the latest row of the same entity."""
    at = pl.int_range(pl.len())
    if not (timeline := _timeline(batch)):
        return batch.rows.select(at).to_series()
    rows = pl.DataFrame({"_entity": _entities(batch), "_end": timeline.ends}).with_columns(at=at)
    return rows.select(pl.col("at").sort_by(_END, "at").last().over(_ENTITY)).to_series()


def _entities(batch: ImportBatch) -> pl.Series:
    """A number for each row, shared by the rows of one entity."""
    names = [name for name in _NAMING if name in batch.rows.columns]
    known = pl.any_horizontal(pl.col(names).is_not_null())
    key = pl.concat_str(pl.col(names).cast(pl.String).fill_null(""), separator="\t")
    if "zip" in batch.rows.columns:  # with no point and no street, only these tell rows apart
        locality = pl.concat_str("city", "state", "zip", separator="\t", ignore_nulls=True)
        is_rough = pl.col("lon").is_null() & pl.col("address").is_null() & (locality != "")
        key = pl.when(is_rough).then(key + locality).otherwise(key)
        known |= is_rough
    if batch.kind in ("stores", "zones"):  # rivals of different chains may share a number
        key = pl.coalesce(names[0], key)
    # A pivot table names each store only on its first row.
    key = pl.when(known).then(key).forward_fill().fill_null("")
    return batch.rows.select(key.rank("dense")).to_series()


def _timeline(batch: ImportBatch) -> Timeline | None:
    """The rows' periods, if that is why entities have several rows."""
    timeline = timeline_of(batch.table, batch.mapping.values())
    if timeline is None or timeline.ends.drop_nulls().n_unique() < 2:
        return None
    if batch.kind == "candidates" and timeline.months != 12:  # suites, listed on different days
        return None
    if batch.kind == "zones" and timeline.months == 12:
        return timeline
    rows = pl.DataFrame({"_entity": _entities(batch), "_end": timeline.ends})
    periods = rows.group_by(_ENTITY).agg(_END.drop_nulls().n_unique())["_end"]
    several = int((periods > 1).sum())
    return timeline if 2 * several >= len(periods) or (several and timeline.months == 12) else None


def _unused_columns(batch: ImportBatch) -> list[int]:
    """The input columns that nothing has used."""
    used = {*batch.mapping.values(), *batch.table.consulted}
    return [at for at, header in enumerate(batch.table.headers) if header and at not in used]


def _check_vintages(batch: ImportBatch) -> None:
    """Ask which year is meant, if zones with no ids have about as many rows in each of several.

    Their points move between surveys, so the rows of one zone cannot be matched by position.
    """
    if batch.rows["geoid"].is_not_null().all() and batch.rows["geoid"].is_unique().all():
        return
    for at in sorted(set(_unused_columns(batch)) - batch.asked):
        cells = batch.table.text(at)
        if not cells.str.contains(rf"^({YEAR}\W)?{YEAR}$").all():
            continue
        counts = cells.unique_counts().to_list()
        if len(counts) > 1 and min(counts) > max(1, 0.7 * max(counts)):
            raise _ask_which(batch, batch.table.headers[at], sorted(cells.unique(), reverse=True))


def _check_unnamed(batch: ImportBatch) -> None:
    """Rows with no name may be neighbours in a mall, or one shop named under an unknown header."""
    if {"id", "name"} & set(batch.mapping) or batch.schema.is_chosen("name") or _timeline(batch):
        return
    entities = _entities(batch)
    if 2 * entities.is_duplicated().sum() <= len(entities):
        return
    for at in _unused_columns(batch):
        cells, header = batch.table.text(at), batch.table.headers[at]
        named = pl.DataFrame({"entity": entities, "name": cells})
        is_a_name = cells.str.contains(r"\pL").all() and 2 * cells.n_unique() > entities.n_unique()
        if is_a_name and 2 * named.is_duplicated().sum() > len(entities):
            raise batch.ask_column(
                f"Most rows repeat another's place and {header!r}, so they may be for one shop.",
                "If that names the shop, "
                + by_reader(
                    f'pass --column "name={header}"; if not, --column name=.',
                    "choose it as the name; if not, choose none.",
                ),
                f"name={header}",
                "name=",
            )


def _drop_copies(batch: ImportBatch) -> None:
    table, names = batch.table, [name for name in _NAMING[:3] if name in batch.rows.columns]
    cells = pl.DataFrame({str(at): table.text(at) for at in range(len(table.columns))})
    cells = cells.with_columns(batch.rows.select("lon", "lat"))
    named = batch.rows.select(pl.any_horizontal(pl.col(names).is_not_null())).to_series()
    copies = ~cells.select(pl.struct(pl.all()).is_first_distinct()).to_series() & named
    _skip_copies(batch, copies)


def _skip_copies(batch: ImportBatch, copies: pl.Series) -> None:
    if copies.any():
        lines = batch.table.name_lines(batch.table.lines.filter(copies))
        batch.remark("copies", f"Skipped as copies of earlier rows: {lines}.")
        batch.keep(~copies)


def _check_one_year(batch: ImportBatch, timeline: Timeline) -> None:
    ends = timeline.ends.drop_nulls().sort()
    if timeline.months is None or (timeline.months < 12 and batch.kind == "zones"):
        raise _ask_which_period(batch, timeline)
    if timeline.months == 12 or (ends[-1] - ends[0]).days >= 365:
        # The latest whole year comes first.
        years = ends.unique().dt.year().alias("year").value_counts()
        whole = pl.col("count") > 0.95 * pl.col("count").max()
        listed = years.sort(whole, "year", descending=True)["year"].cast(pl.String).to_list()
        if len(timeline.columns) > 1 or timeline.months == 12:
            at = timeline.columns[-1]
            header, cells = batch.table.headers[at], batch.table.text(at)
            spelled = dict(zip(timeline.ends.dt.year().cast(pl.String), cells, strict=True))
            raise _ask_which(batch, header, [spelled[year] for year in listed])
        raise _ask_which(batch, "year", listed)


def _ask_which_period(batch: ImportBatch, timeline: Timeline) -> NeedsChoice:
    at = timeline.columns[0]
    cells = batch.table.text(at).gather(timeline.ends.arg_sort()).unique(maintain_order=True)
    return _ask_which(batch, batch.table.headers[at], cells.reverse().to_list())


def _ask_which(batch: ImportBatch, header: str, values: list[str], more: str = "") -> NeedsChoice:
    noun = batch.kind.removesuffix("s")
    return NeedsChoice(
        f"It has several rows for one {noun}, one for each {header!r}: {short_list(values, 8)}.",
        by_reader(
            f'Choose with --where "{header}={values[0]}"{more}.', f"Choose the rows to keep{more}."
        ),
        "where",
        [f"{header}={value}" for value in values[:20]],
    )


def _check_parts(batch: ImportBatch, rows: pl.DataFrame) -> None:
    """Ask if some other column tells apart the rows of most entities, as `Department` might."""
    figures = [name for name in _SUMMED if name in batch.mapping]
    key = pl.struct(_ENTITY, _END)
    repeated = rows.select(key.is_duplicated()).to_series()
    if not figures or batch.kind == "candidates" or 2 * repeated.sum() <= len(rows):
        return
    table, fewest = batch.table, None
    for at in _unused_columns(batch):
        cells = table.text(at)
        apart = not rows.select(pl.struct(_ENTITY, _END, cells).is_duplicated().any()).item()
        if apart:
            fewest = min(fewest or (len(rows) + 1, at), (cells.n_unique(), at))
    if fewest and (fewest[0] < len(rows) or rows["_entity"].n_unique() == 1):
        header, values = table.headers[fewest[1]], table.text(fewest[1])
        more = ", or add them up" + by_reader(f' with --column "sum_over={header}"')
        raise _ask_which(batch, header, values.unique(maintain_order=True).to_list(), more)


def _resolve_duplicates(batch: ImportBatch, rows: pl.DataFrame) -> None:
    """Keep one of the rows for an entity at one place. If they differ, none can be trusted."""
    if batch.kind == "candidates":  # one building may offer several suites
        return
    naming = [name for name in _NAMING[:3] if name in rows.columns]
    named = pl.any_horizontal(pl.col(naming).is_not_null())
    if batch.kind == "zones":
        named |= pl.lit("geoid" not in batch.mapping and _zips_repeat(batch, rows))
    place = pl.struct(_ENTITY, "lon", "lat")
    optional = [column.name for column in batch.schema.columns if column.apart]
    content = pl.struct(pl.exclude("line", "_end", f"^{PREFIX}.*$", *optional))
    duplicates = named & place.is_duplicated()
    disagree = rows.select(duplicates & (content.n_unique().over(place) > 1)).to_series()
    batch.reject(
        disagree,
        f"another row is for the same {batch.kind.removesuffix('s')}, and differs from it.",
    )
    again = rows.select(duplicates & ~place.is_first_distinct()).to_series()
    _skip_copies(batch, again & ~disagree)


def _zips_repeat(batch: ImportBatch, rows: pl.DataFrame) -> bool:
    """Whether a column was refused as the id only because whole zones are repeated."""
    found = batch.schema.candidates(batch.schema.column("geoid"), batch.table.headers)
    return any(batch.table.text(at).n_unique() == rows["_entity"].n_unique() for at in found)


def _merge(batch: ImportBatch, rows: pl.DataFrame, timeline: Timeline | None) -> None:
    """Each entity's first row takes its sums, and the latest value of every other column."""
    if timeline:
        undated = timeline.ends.is_null()
        header = batch.table.headers[timeline.columns[0]]
        batch.reject(undated, f"its {header!r} names no period.")
        if timeline.months != DAY and "sales" in batch.mapping:
            key = pl.struct(_ENTITY, _END, *["sum_over"] * ("sum_over" in batch.mapping))
            twice = rows.select(key.is_duplicated()).to_series()
            batch.reject(twice, f"another row is for the same store and {header!r}.")
    # A year that lacks a bad month is no year, so the entity's other rows go with it.
    has_bad_row = rows["_entity"].is_in(rows["_entity"].filter(~batch.valid).implode())
    batch.reject(has_bad_row, "it is one of several rows for one thing, and another is bad.")
    kept = rows["_entity"].is_first_distinct() | has_bad_row
    others = [name for name in batch.rows.columns if name != "line"]
    merged = {name: pl.col(name).sort_by(_END, "line").drop_nulls().last() for name in others}
    if timeline is None:
        merged |= {name: _sum(name) for name in _SUMMED if name in batch.mapping}
    elif batch.kind in ("stores", "competitors"):
        merged |= _annual_figures(batch, rows, timeline)
    whole = rows.group_by(_ENTITY).agg(**merged)
    batch.rows = rows.select("line", _ENTITY).join(whole, "_entity", maintain_order="left")
    batch.rows = batch.rows.drop("_entity")
    batch.keep(kept)
    entities = counted(len(whole), batch.kind.removesuffix("s"))
    batch.remark("rows_merged", f"{counted(len(rows), 'row')} were merged into {entities}.")


def _sum(name: str) -> pl.Expr:
    return pl.when(pl.col(name).is_not_null().any()).then(pl.col(name).sum().round(6))


def _annual_figures(
    batch: ImportBatch, rows: pl.DataFrame, timeline: Timeline
) -> dict[str, pl.Expr]:
    """A store's sales and rent, from a row for each part of a year."""
    length, merged = timeline.months or 1, {}
    if "rent" in batch.mapping and not _is_for_a_year(batch, "rent"):
        share = rows.select((pl.col("rent") / pl.col("sales")).median()).item()
        if "sales" not in batch.mapping or not 0 < (share or 0) < _MOST_RENT_TO_SALES:
            raise batch.ask_units("rent", "may be each row's or a year's", "yearly", "monthly")
        merged["rent"] = (pl.col("rent").mean() * 12 / length).round(2)
        batch.settled.add("rent")
    if "sales" not in batch.mapping:
        return merged
    batch.settled.add("sales")
    sold = _END.filter(pl.col("sales") != 0)
    last: date = timeline.ends.drop_nulls().sort()[-1]
    if last.year != NO_YEAR:
        merged["sales_until"] = pl.lit(min(last, date.today()))
    period = batch.parsed["sales"].stated.units.get("period")
    if period and period.factor == 1 and "period" not in batch.parsed["sales"].stated.inherited:
        return merged  # each row has a whole year's sales, and the latest is taken
    # A week or a day with no row is one with no sales, in a store that was open.
    month = sold.dt.year() * 12 + sold.dt.month()
    months = sold.n_unique() * length if length > 0.9 else month.max() - month.min() + 1
    total = _sum("sales")
    if re.search(SO_FAR, _heading(batch, "sales")) and "mtd" not in _heading(batch, "sales"):
        _check_running_total(batch, rows, timeline)
        total = pl.col("sales").max()
    merged["sales"] = (total / (period.factor if period else 1)).round(6)
    merged["months"] = pl.when(months.is_between(0.1, 11.9)).then(months.round(1).cast(pl.Float64))
    batch.table.remarks = [
        remark
        for remark in batch.table.remarks
        if not (period and remark.code == "units" and repr(batch.header("sales")) in remark.message)
    ]
    return merged


def _heading(batch: ImportBatch, name: str) -> str:
    return words_of(f"{batch.table.groups.get(batch.mapping[name], '')} {batch.header(name)}")


def _check_running_total(batch: ImportBatch, rows: pl.DataFrame, timeline: Timeline) -> None:
    """The last of a year's sales to date is the year's, if the rows begin when the year does."""
    falls = pl.col("sales").sort_by(_END).drop_nulls().diff().min() < 0
    is_whole = timeline.ends.drop_nulls().n_unique() * (timeline.months or 1) > 11.9
    if "sum_over" in batch.mapping or not is_whole or rows.select(falls.over(_ENTITY).any()).item():
        raise _ask_which_period(batch, timeline)


def _is_for_a_year(batch: ImportBatch, name: str) -> bool:
    reading = batch.parsed[name]
    return bool(reading.with_units or {"period", "per area"} & set(reading.stated.units))
