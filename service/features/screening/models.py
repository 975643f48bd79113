"""The arguments and the parts of results that the screening operations share."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from candy_engine import limits
from candy_engine.jit import Flags, Ints
from candy_engine.screening.cells import Cells
from candy_engine.screening.overlay import criteria_for
from candy_engine.screening.screen import Method, Screen
from candy_engine.screening.study import FIELDS
from service.core.requests import FlagAlias, Text
from service.core.results import Part


def _listed(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Weights = Annotated[
    dict[Text, Annotated[float, Field(ge=0, le=1e9)]] | None,
    Field(
        max_length=100,
        description="The overlay's weight for each field; one left out weighs 0. They are scaled"
        " to add up to 1. By default the market's, which describe_market lists.",
    ),
    FlagAlias("--weight"),
]
Query = Annotated[
    list[Text],
    BeforeValidator(_listed),
    Field(
        max_length=limits.HEXES,
        description="The H3 cells to find look-alikes of. By default every cell with one of the"
        " market's target shops, which are usually the independents.",
    ),
]
TopN = Annotated[
    int,
    Field(ge=1, description="How many cells to list; it may exceed the table."),
    FlagAlias("--top"),
]
Methods = Annotated[list[Method], BeforeValidator(_listed), Field(max_length=20)]


class Hex(Part):
    h3: str
    label: str
    """Its place, or `lat, lon` where the market has no place names."""
    lon: float
    lat: float
    pop: float | None
    n_shops: int
    n_indep: int


class WeightedCriterion(Part):
    field: str
    label: str
    weight: float
    """The weights add up to 1."""
    prefer: Literal["high", "low"]
    log: bool
    """Whether it is rescaled as log(1 + x)."""


def known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def hex_fields(cells: Cells, rows: Ints) -> Iterator[dict[str, Any]]:
    """The fields of `Hex` for these rows."""
    columns = ["h3", "place", "lon", "lat", "pop", "n_shops", "n_indep"]
    for row in cells.table.select(columns).take(rows).to_pylist():
        yield {"label": row.pop("place") or f"{row['lat']:.4f}, {row['lon']:.4f}", **row}


def weighted_criteria(screen: Screen, weights: Weights = None) -> list[WeightedCriterion]:
    return [
        WeightedCriterion(field=name, label=FIELDS[name].label, **criterion._asdict())
        for name, criterion in criteria_for(screen.cells, screen.study, weights).items()
    ]


def existing_cells(screen: Screen, method: Method, query: Flags | None) -> Flags:
    """The cells that a method's list leaves out on request: those with a shop, and the query's."""
    if method == "overlay":
        return screen.cells.values["n_indep"] > 0
    return screen.positive if query is None else screen.positive | query


def query_cells(screen: Screen, query: list[str]) -> Flags | None:
    """The cells named, or None for the default."""
    return np.isin(np.arange(len(screen.cells)), screen.cells.rows(query)) if query else None
