"""The rows of suppliers.csv and stock.csv, matched to the centers and categories of a need."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields, replace
from datetime import date
from typing import Any

import numpy as np

from candy_engine.errors import InputError
from candy_engine.forecasting.need import Need
from candy_engine.forecasting.replenishment.items import Item, Terms
from candy_engine.model.trade import SPECIALTY
from candy_engine.wording import by_reader, labelled, named
from service.core.formatting import listed, short_dollars
from service.core.results import Note, names_of
from warehouse.build.published import Build

Row = dict[str, Any]
Cell = tuple[int, int]
"""A center and a category, as positions in the need."""
_EVERY = "*"
_UNITS = ("cases", "value", "cost")
_MINIMUMS = ("supplier_min_cases", "supplier_min_dollars")


def terms_of(row: Row) -> Terms:
    return Terms(**{f.name: row[f.name] for f in fields(Terms) if row[f.name] is not None})


class Matching:
    """The `items` to order over the first `weeks` of a need, and caveats on what did not match."""

    def __init__(self, build: Build, need: Need, weeks: int, service_level: float | None) -> None:
        assert need.weeks.first is not None
        self._first, self._names = need.weeks.first, names_of(build)
        self._ids, self._categories = build.market.centers.ids, need.categories
        self._needed, self._in_weeks = need.mean.sum(axis=0), need.mean[:weeks].sum(axis=0)
        self._centers = {
            _key(spelling): at
            for spell in (lambda id_: id_.lstrip("0"), self._names.center, str)
            for at, id_ in enumerate(build.market.centers.named)
            for spelling in [spell(id_)]
        }
        self._columns = {
            _key(spell(name)): at
            for spell in (self._names.category, lambda name: name.removeprefix(SPECIALTY), str)
            for at, name in enumerate(need.categories)
        }
        self.caveats: list[Note] = []
        terms = self._terms(build.tables["suppliers"].to_pylist())
        if service_level is not None:
            terms = {at: replace(one, service_level=service_level) for at, one in terms.items()}
        stock = build.tables["stock"].to_pylist()
        self.items = list(self._stocked(terms, stock)) if stock else self._unstocked(terms)

    def label(self, center: int, category: int) -> str:
        name = self._names.category(self._categories[category])
        return f"{name} at {self._names.center(self._ids[center])}" if self._ids[1:] else name

    def _terms(self, rows: list[Row]) -> dict[Cell, Terms]:
        """A row for the category counts before one for all, and then one for the center."""
        spelled: dict[str, str] = {}
        by_cell: dict[tuple[int | None, int | None], Terms] = {}
        least: dict[tuple[str, int | None, str], float] = defaultdict(float)
        for center, category, row in self._matched(rows, "suppliers", every=True):
            supplier = spelled.setdefault(_key(row["supplier"]), row["supplier"])
            one = terms_of(row | {"supplier": supplier})
            if by_cell.setdefault((center, category), one) != one:
                why = "" if self._centers else " The market has no centers to tell them apart."
                raise InputError(
                    f"{named('suppliers.csv', first=True)} has two rows for the category"
                    f" {row['category'][:80]!r}.{why} Keep one."
                )
            for name in _MINIMUMS:  # one of a supplier's rows may state it for all
                least[supplier, center, name] = max(least[supplier, center, name], row[name] or 0)
        terms, lacking = {}, []
        for center, category in np.argwhere(self._needed > 0).tolist():
            tried = ((center, category), (None, category), (center, None), (None, None))
            if found := next((by_cell[key] for key in tried if key in by_cell), None):
                whole: dict[str, Any] = {
                    name: least[found.supplier, center, name] or least[found.supplier, None, name]
                    for name in _MINIMUMS
                }
                terms[center, category] = replace(found, **whole)
            else:
                lacking.append((center, category))
        if not terms and not lacking:
            raise InputError(
                "The stores need nothing in these weeks, so there is nothing to order."
            )
        if not terms:
            causes = (note.message for note in self.caveats)
            needed = listed([self.label(*cell) for cell in lacking], 12)
            raise InputError(
                " ".join([f"No row of {named('suppliers.csv')} is for {needed}.", *causes])
            )
        if lacking:
            dollars = sum(self._in_weeks[cell] for cell in lacking)
            self._note(
                "no_supplier",
                f"No supplier is listed, and so nothing is ordered, for {short_dollars(dollars)} of"
                f" need: {listed([self.label(*cell) for cell in lacking])}.",
            )
        return terms

    def _unstocked(self, terms: dict[Cell, Terms]) -> list[Item]:
        self._note(
            "stock_assumed",
            "The stock is not known, so each center is taken to hold the need of its lead time"
            " and its safety stock. "
            + by_reader("Load it with `candy import stock FILE` before", "Load your stock before")
            + " you order.",
        )
        return [Item(*cell, one) for cell, one in terms.items()]

    def _stocked(self, terms: dict[Cell, Terms], rows: list[Row]) -> Iterator[Item]:
        on_hand: dict[Cell, float] = defaultdict(float)
        on_order: dict[Cell, list[tuple[int, float]]] = defaultdict(list)
        shared, counted = False, set[Cell]()
        for center, category, row in self._matched(rows, "stock", every=not self._categories[1:]):
            category = category or 0
            centers = range(len(self._ids)) if center is None else [center]
            cells = [(at, category) for at in centers if (at, category) in terms]
            shared |= len(cells) > 1
            if any(row[f"on_hand_{unit}"] is not None for unit in _UNITS):
                counted.update(cells)
            for cell in cells:
                share = float(self._needed[cell] / sum(self._needed[one] for one in cells))
                on_hand[cell] += share * _cases(row, "on_hand", terms[cell])
                cases = share * _cases(row, "on_order", terms[cell])
                on_order[cell].append((self._week_served(row["due"], terms[cell]), cases))
        if shared:
            self._note("stock_shared", "Stock with no center is shared among them by their need.")
        if missing := [self.label(*cell) for cell in terms if cell not in counted]:
            message = (
                named("stock.csv", first=True)
                + f" gives no stock of these, so they have none: {listed(missing)}."
            )
            self._note("stock_missing", message)
        return (Item(*cell, one, on_hand[cell], on_order[cell]) for cell, one in terms.items())

    def _week_served(self, due: date | None, terms: Terms) -> int:
        return terms.lead_weeks if due is None else math.ceil((due - self._first).days / 7)

    def _matched(
        self, rows: list[Row], kind: str, *, every: bool
    ) -> list[tuple[int | None, int | None, Row]]:
        """Each row's center and category, or None for all. With no centers, any name is ours."""
        found, centers, categories = [], dict[str, None](), dict[str, None]()
        for row in rows:
            named = row["dc"] and row["dc"] != _EVERY and self._centers
            center = self._centers.get(_key(row["dc"])) if named else None
            category = self._columns.get(_key(row["category"]))
            if category is None and not (every and row["category"] == _EVERY):
                categories[repr(row["category"][:40])] = None
            elif named and center is None:
                centers[repr(row["dc"][:40])] = None
            else:
                found.append((center, category, row))
        causes = []
        if categories:
            known = listed([name.removeprefix(SPECIALTY) for name in self._categories], 12)
            causes.append(
                f"no category {listed([*categories])} (it has {known}; a history with a category"
                " column brings its own)"
            )
        if centers:
            causes.append(f"no center {listed([*centers])}")
        if causes:
            message = (
                by_reader(f"Rows of {kind}.csv are", f"Rows of the list of {kind} are")
                + f" left out, as the market has {' and '.join(causes)}."
            )
            self._note("rows_unmatched", message)
        return found

    def _note(self, code: str, message: str) -> None:
        self.caveats.append(Note(code, message))


def _cases(row: Row, what: str, terms: Terms) -> float:
    """From the first of cases, value and cost that the row gives."""
    cases, value, cost = (row[f"{what}_{unit}"] for unit in _UNITS)
    if cases is not None:
        return float(cases)
    if value is not None:
        return float(value / terms.case_value)
    if cost and terms.case_cost is None:
        raise InputError(
            f"{named('stock.csv', first=True)} values {row['category'][:80]!r} at cost, and"
            f" {named('suppliers.csv')} gives it no {labelled('case_cost')}. Add that, or give the"
            " stock in cases."
        )
    return float((cost or 0) / terms.price)


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
