"""Adding a file's rows to the market's history. They replace only what they say again."""

from dataclasses import replace

import numpy as np
import polars as pl

from candy_engine.errors import InputError
from candy_engine.plain_names import plain_name
from candy_engine.wording import by_reader
from warehouse.imports.history.batch import HistoryBatch
from warehouse.imports.history.periods import weekday_of
from warehouse.readers.input_table import counted, quoted_list, short_list
from warehouse.tables.history.matching import our_ids
from warehouse.tables.history.rows import Array, SalesRows, day_of, distinct_days

_REPLACE = "Or import the whole history again, " + by_reader(
    "without --append.", "in place of the one that is loaded."
)
_LATELY = 35  # days before the history's end


def appended(batch: HistoryBatch, old: SalesRows, new: SalesRows, header: str) -> SalesRows:
    """`header` is that of the file's dates."""
    _check_alike(batch, old, new, header)
    old, new = _with_the_same_codes(old, new)
    repeats = _among(old.keys(), new.keys())
    beside = _among(old.keys(by_category=False), new.keys(by_category=False)) & ~repeats
    in_file = np.bincount(new.category, minlength=len(new.categories)) > 0
    _check_not_renamed(old, new, beside & ~in_file[old.category])
    # A file that says most of a period again restates it, so a row that it omits has gone.
    withdrawn = (
        beside & in_file[old.category] & (repeats.sum() > (beside & in_file[old.category]).sum())
    )
    _account(batch, old, new, repeats, withdrawn)
    _warn_of_absent(batch, old, new, in_file)
    keep = ~(repeats | withdrawn)

    def joined(name: str) -> Array:
        parts = (getattr(one, name) for one in (old, new))
        first, second = (
            np.full(len(one), np.nan) if part is None else part
            for one, part in zip((old, new), parts, strict=True)
        )
        return np.concatenate([first[keep], second])

    units = None if old.units is None and new.units is None else joined("units")
    store, category, day, sales = map(joined, ("store", "category", "day", "sales"))
    return replace(new, store=store, category=category, day=day, sales=sales, units=units)


def _check_alike(batch: HistoryBatch, old: SalesRows, new: SalesRows, header: str) -> None:
    if new.period != old.period:
        raise InputError(
            f"It is by {new.period}, and the market's history is by {old.period}. Add a file by"
            f" {old.period}. {_REPLACE}"
        )
    ours, theirs = int(old.day[0]), int(new.day[0])
    if new.period == "week" and (shift := (theirs - ours) % 7):
        ways = {6: ("last", "week_ending"), 1: ("first", "week")}
        hint = ""
        if shift in ways:
            which, name = ways[shift]
            hint = f" If each date is a week's {which} day, " + by_reader(
                f'pass --column "{name}={header}".',
                f"choose that column as the {plain_name(name)}.",
            )
        raise InputError(
            f"Its weeks begin on {weekday_of(theirs)}s, and those of the market's history on"
            f" {weekday_of(ours)}s, so they would overlap.{hint or ' Add weeks that match.'}"
            f" {_REPLACE}"
        )
    if new.has_categories and not old.has_categories:
        raise batch.ask_column(
            "It has categories, and the market's history has none.",
            "To add them up, "
            + by_reader("pass --column category=.", "say that no column gives the category.")
            + f" {_REPLACE}",
            "category=",
        )
    if old.has_categories and not new.has_categories:
        raise batch.ask_column(
            "It has no categories, and the market's history has"
            f" {quoted_list(filter(None, old.categories))}.",
            by_reader("Name their column with --column category=HEADER.", "Choose their column.")
            + f" {_REPLACE}",
            "category",
        )


def _with_the_same_codes(old: SalesRows, new: SalesRows) -> tuple[SalesRows, SalesRows]:
    """The file may spell an id without its zeros, or a category in another case."""
    known = pl.DataFrame({"id": old.stores, "name": old.stores})
    ids = [id_ or own for id_, own in zip(our_ids(new.stores, known), new.stores, strict=True)]
    if len(set(ids)) < len(ids):
        ids = list(new.stores)
    spelled = {name.casefold(): name for name in old.categories}
    new = new.renamed(ids, [spelled.get(name.casefold(), name) for name in new.categories])
    stores, categories = (
        sorted({*old.stores, *new.stores}),
        sorted({*old.categories, *new.categories}),
    )

    def recoded(rows: SalesRows) -> SalesRows:
        store, category = rows.store, rows.category
        if rows.stores != stores:
            store = np.searchsorted(stores, rows.stores).astype(np.int32)[store]
        if rows.categories != categories:
            category = np.searchsorted(categories, rows.categories).astype(np.int32)[category]
        return replace(rows, stores=stores, categories=categories, store=store, category=category)

    return recoded(old), recoded(new)


def _among(keys: Array, others: Array) -> Array:
    others.sort()
    return np.asarray(others.take(np.searchsorted(others, keys), mode="clip") == keys)


def _check_not_renamed(old: SalesRows, new: SalesRows, left: Array) -> None:
    """The same sales under a new name would be counted twice."""
    if not left.any():
        return
    unseen = np.bincount(old.category, minlength=len(old.categories)) == 0
    former = old.where(left)
    fresh = unseen[new.category] & _among(
        new.keys(by_category=False), former.keys(by_category=False)
    )
    if fresh.any() and np.isclose(new.sales[fresh].sum(), former.sales.sum(), rtol=0.05):
        gained, lost = (
            quoted_list(old.categories[at] for at in np.unique(codes))
            for codes in (new.category[fresh], former.category)
        )
        raise InputError(
            f"For periods that the history has already, it gives {gained} about the sales that the"
            f" history gives {lost}. They would be counted twice if those are the same goods, so"
            f" use the history's names. {_REPLACE}"
        )


def _account(
    batch: HistoryBatch, old: SalesRows, new: SalesRows, repeats: Array, withdrawn: Array
) -> None:
    days = distinct_days(new.day)
    again = np.intersect1d(days, distinct_days(old.day))
    message = f"It adds {counted(len(days) - len(again), f'new {new.period}')} to the history."
    if repeats.any():
        message += (
            f" It replaces {counted(int(repeats.sum()), 'row')}, of"
            f" ${old.sales[repeats].sum():,.0f}, in {counted(len(again), new.period)} that it"
            " repeats."
        )
    replaced = repeats | withdrawn
    if kept := int((np.isin(old.day, again, kind="table") & ~replaced).sum()) if len(again) else 0:
        message += (
            f" In the {new.period}s that it repeats, {counted(kept, 'row')} of other stores or"
            " categories stay as they were."
        )
    batch.remark("appended", message)
    if withdrawn.any():
        gone = old.where(withdrawn)
        named = [
            f"{gone.stores[store]} {gone.categories[category]} {day_of(day)}"
            for store, category, day in zip(gone.store[:3], gone.category, gone.day, strict=False)
        ]
        batch.warn(
            "withdrawn",
            f"It gives those {new.period}s again without {counted(len(gone), 'row')}, of"
            f" ${gone.sales.sum():,.0f}, which the history no longer has: {'; '.join(named)}"
            f"{' and more' * (len(gone) > 3)}.",
        )


def _warn_of_absent(batch: HistoryBatch, old: SalesRows, new: SalesRows, in_file: Array) -> None:
    end = old.span[1]
    if new.day.max() <= end:
        return
    lately = old.where((old.day > end - _LATELY) & (old.sales > 0))
    stores = np.setdiff1d(lately.store, new.store)
    if len(stores):
        batch.warn(
            "stores_absent",
            f"It has no rows for {counted(len(stores), 'store')} with recent sales:"
            f" {short_list([old.stores[at] for at in stores])}. Append theirs too, if they traded.",
        )
    if names := [old.categories[at] for at in np.unique(lately.category) if not in_file[at]]:
        batch.warn(
            "categories_absent",
            f"It has no rows for {quoted_list(names)}, so the new {new.period}s count none of"
            " those sales. Append them too, if there were any.",
        )
