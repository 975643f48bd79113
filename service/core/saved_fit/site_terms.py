"""The size and the rent that a proposed site is modelled with."""

from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from math import isclose
from statistics import median
from typing import Any

from candy_engine.errors import InputError
from candy_engine.planning.problem.brief import Candidate
from candy_engine.wording import by_reader
from service.core.saved_fit.reliability import reliability_of
from warehouse.build.published import Build

Row = dict[str, Any]
"""A row of the `candidates` table."""


def store_of(row: Row, build: Build, assumptions: Mapping[str, float]) -> Candidate:
    """The site for the engine, under the `assumptions` that a request gives."""
    given = {field.name: row.get(field.name) for field in fields(Candidate)}
    given["size"] = size = stated_size(row, build)
    reliability, alpha = reliability_of(build), build.market.trade.assumptions.alpha
    unmeasured = not reliability.size_measured and assumptions.get("alpha", alpha) == alpha
    if size and reliability.sizes and unmeasured and _comes_from_area(size, row, build):
        # Our sales say nothing about floor areas outside the range of our own stores.
        tried = (*reliability.sizes, build.settings.formats[_kind(row, build)].size)
        given["size"] = min(max(size, min(tried)), max(tried))
    return Candidate(**{key: value for key, value in given.items() if value is not None})


def stated_size(row: Row, build: Build) -> float | None:
    size: float | None = row["size"] or _by_area(row, build) or None
    if row["floor_area"] and not size:
        raise InputError(
            by_reader(
                "A floor_area needs `reference_size`, a usual store's square feet, under [trade]"
                " in market.toml. Or give `size`, where 1 is a usual store.",
                "A floor area needs that of a usual store, in the settings. Or give a size,"
                " where 1 is a usual store.",
            )
        )
    return size


def with_rents(rows: list[Row], build: Build) -> list[Row]:
    """Estimate the rent of each site for which neither the site nor its format states one.

    The estimate is the median rent on the list, among sites of the same format if any states a
    rent. It goes by the square foot where floor areas are known.
    """
    asking = [row for row in rows if row["rent"]]

    @cache
    def usual(kind: str) -> tuple[float, float]:
        """The median rent, and the median rent per square foot (0 if no area is known)."""
        peers = [row for row in asking if _kind(row, build) == kind] or asking
        rates = [row["rent"] / row["floor_area"] for row in peers if row["floor_area"]]
        return median(row["rent"] for row in peers), median(rates or [0])

    def charged(row: Row) -> Row:
        formats = build.settings.formats
        if row["rent"] is not None or not asking or formats[kind := _kind(row, build)].rent:
            return row | {"rent_estimated": False}
        whole, rate = usual(kind)
        return row | {"rent": rate * (row["floor_area"] or 0) or whole, "rent_estimated": True}

    return [charged(row) for row in rows]


def _comes_from_area(size: float, row: Row, build: Build) -> bool:
    """Without a `reference_size`, an import derives sizes from the list's median floor area."""
    if not build.reference_size:
        return bool(row["floor_area"])
    return isclose(size, _by_area(row, build), rel_tol=1e-3)


def _by_area(row: Row, build: Build) -> float:
    """0 where the floor area gives no size."""
    usual = build.reference_size
    return float(row["floor_area"] / usual) if usual and row["floor_area"] else 0.0


def _kind(row: Row, build: Build) -> str:
    """Its format. One that is unknown is refused later, with the site's name."""
    formats = build.settings.formats
    return row["type"] if row["type"] in formats else next(iter(formats))
