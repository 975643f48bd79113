"""Which rows count: not totals, nor the same row twice. And whose they are."""

import re
from collections import Counter

import numpy as np
import polars as pl

from candy_engine import limits
from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.imports.history.batch import FileRows, HistoryBatch
from warehouse.imports.history.columns import TOTAL
from warehouse.readers.input_table import NeedsChoice, counted, quoted_list
from warehouse.tables.history.matching import our_ids
from warehouse.tables.history.rows import MOST_CATEGORIES, NO_CATEGORY, Array, SalesRows

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d\d")
_NOTHING = ("(blank)", "null", "n/a", "#n/a", "nan", "none", "-")
_LONGEST_NAME = 200
_MOSTLY_ONE_ROW = 0.9


def store_names(batch: HistoryBatch, stores: pl.DataFrame) -> list[str]:
    """For each label, our store's id; or else the file's own, or "" where it gives none."""
    table = batch.labels["who"]
    columns = [table[name].str.replace(r"^(\d+)\.00?$", "${1}").to_list() for name in table.columns]
    matched = [our_ids(cells, stores) for cells in columns]
    # Names serve only if no id does, since another firm's store may share a name with ours.
    by = next((at for at, ids in enumerate(matched) if any(ids)), 0)
    return [
        matched[by][at] or (cell if cell.lower() not in _NOTHING else "") or matched[-1][at] or ""
        for at, cell in enumerate(columns[by])
    ]


def category_names(batch: HistoryBatch, rows: FileRows) -> list[str]:
    """For each label, the commonest spelling of its category."""
    cells = batch.labels["what"]["category"].to_list()
    counts = Counter(dict(zip(cells, np.bincount(rows.what, minlength=len(cells)), strict=True)))
    used = [cell for cell, count in counts.most_common() if count]
    spelled = {cell.casefold(): cell for cell in reversed(used)}
    spelled |= dict.fromkeys(_NOTHING, NO_CATEGORY)
    if len(used) == 1 and re.search(TOTAL, used[0]):
        spelled = {}
    if (count := len(set(spelled.values()) - {NO_CATEGORY})) > MOST_CATEGORIES:
        raise batch.ask_column(
            f"{batch.header('category')!r} has {count:,} categories, and the limit is"
            f" {MOST_CATEGORIES}.",
            by_reader(
                "Name a column of broader ones with --column category=HEADER, or add them all up"
                " with --column category=.",
                "Choose a column of broader ones, or none to add them all up.",
            ),
            "category",
            "category=",
        )
    return [spelled.get(cell.casefold(), NO_CATEGORY)[:_LONGEST_NAME] for cell in cells]


def skip_totals(batch: HistoryBatch, rows: FileRows, names: list[str], ours: set[str]) -> None:
    """Those that are labelled; then those with a blank label, if they add up to the other rows."""

    def flags(group: str, test: pl.Expr) -> Array:
        return batch.labels[group].select(test).to_series().to_numpy()

    total, blank = (
        pl.any_horizontal(pl.all().str.contains(TOTAL)),
        pl.all_horizontal(pl.all() == ""),
    )
    of_stores = flags("who", total) & ~np.array([name in ours for name in names])
    of_categories = flags("what", total)
    of_categories = of_categories & (~of_categories & ~flags("what", blank)).any()
    labelled = of_stores[rows.who] | flags("when", total)[rows.when] | of_categories[rows.what]
    batch.skip(rows, labelled, "a total")

    kind = (
        flags("who", blank).astype(np.int8)[rows.who]
        + 2 * flags("when", blank).astype(np.int8)[rows.when]
    )
    if not flags("what", blank).all():
        kind += 4 * flags("what", blank).astype(np.int8)[rows.what]
    if kind.any():
        sums, counts = np.bincount(kind, rows.sales), np.bincount(kind)
        adds_up = np.isclose(sums, sums[0], rtol=1e-4, atol=0) & (counts < counts[0])
        batch.skip(rows, adds_up[kind], "a total with no label")


def check_rows(batch: HistoryBatch, rows: FileRows, names: list[str]) -> None:
    nameless = np.array([not name for name in names])
    if nameless.any():
        rows.keep(~nameless[rows.who] | (rows.sales != 0))
        batch.refuse(rows, nameless[rows.who], lambda _: "it has sales, but no store.")
    batch.refuse(
        rows,
        np.array([bool(_ROUNDED.fullmatch(name)) for name in names])[rows.who],
        lambda row: (
            f"a spreadsheet has rounded the id to {names[rows.who[row]]}. Save that column as text."
        ),
    )
    batch.refuse(
        rows,
        np.array([len(name) > _LONGEST_NAME for name in names])[rows.who],
        lambda _: f"its store's id is longer than {_LONGEST_NAME} characters.",
    )
    batch.refuse(
        rows,
        (rows.sales > limits.DOLLARS) | (rows.sales < -limits.DOLLARS),
        lambda _: f"its sales are above the limit of ${limits.DOLLARS:,.0f}.",
    )


def check_some_are_ours(batch: HistoryBatch, rows: SalesRows, stores: pl.DataFrame) -> None:
    if not set(stores["id"]).intersection(rows.stores):
        header = batch.header(batch.labels["who"].columns[0])
        raise InputError(
            f"None of its stores is in the market. {header!r} holds"
            f" {quoted_list((name[:40] for name in rows.stores), 3)}, and the market's ids are"
            f" {quoted_list(stores['id'], 3)}. "
            + by_reader(
                "Name the column that has those with --column store_id=HEADER, or load these"
                " stores first with `candy import stores FILE`.",
                "Choose the column that has those, or load these stores first.",
            )
        )


def without_copies(batch: HistoryBatch, rows: SalesRows, lines: Array, digests: Array) -> SalesRows:
    """Equal transactions are common, but a period's sums that come twice were pasted twice."""
    ordered = np.sort(digests)
    if not (ordered[1:] == ordered[:-1]).any():
        return rows
    order = np.argsort(digests, kind="stable")
    is_copy, has_copy = np.zeros((2, len(rows)), np.bool_)
    is_copy[order[1:]] = has_copy[order[:-1]] = ordered[1:] == ordered[:-1]
    del order, ordered
    if not (counts := is_copy & (rows.sales != 0)).any():
        return rows
    said = f"{counted(int(counts.sum()), 'row')} ({batch.lines_of(lines[counts])})"
    if batch.choices.duplicates == "drop":
        batch.remark("duplicates", f"Left out as exact copies of earlier rows: {said}.")
        return rows.where(~is_copy)
    if batch.choices.duplicates is None and _look_pasted(rows, is_copy, has_copy):
        raise NeedsChoice(
            f"It has exact copies of earlier rows: {said}. They may be further sales, or the same"
            " ones twice.",
            by_reader(
                "Say which: --duplicates add or --duplicates drop.",
                "Say whether to add them or drop them.",
            ),
            "duplicates",
            ("add", "drop"),
        )
    batch.remark("duplicates", f"Added as further sales, though equal to earlier rows: {said}.")
    return rows


def _look_pasted(rows: SalesRows, is_copy: Array, has_copy: Array) -> bool:
    """Other rows are nearly all alone in their period; or some period's rows all come twice."""
    keys = rows.keys()[~is_copy]
    keys.sort()
    if (keys[1:] != keys[:-1]).sum() + 1 >= _MOSTLY_ONE_ROW * len(keys):
        return True
    del keys
    day = rows.day - rows.day.min()
    every, twice = np.bincount(day), np.bincount(day[is_copy | has_copy], minlength=day.max() + 1)
    copies = np.bincount(day[is_copy], minlength=len(every))
    # A shop with few prices has every row many times, but not each an even number of times.
    return bool(((twice == every) & (every >= 4) & (copies <= 0.6 * every)).any())
