"""A build's screening models, and the parts of results that the screening operations share."""

import threading
from functools import partial
from typing import Any, Literal, Self, cast, get_args
from weakref import WeakKeyDictionary

import numpy as np

from candy_engine.errors import InputError
from candy_engine.jit import Flags, Floats, Ints
from candy_engine.screening.cells import Cells
from candy_engine.screening.overlay import criteria_for
from candy_engine.screening.ranking import places
from candy_engine.screening.screen import Engine, Method, Screen, Weights
from candy_engine.screening.study import FIELDS, field_label, field_name
from service.core.results import Part
from warehouse.build.published import Build
from warehouse.market.embeddings import embeddings_stamp, read_embeddings

SCORES = ("overlay", *get_args(Engine))
_screens: WeakKeyDictionary[Build, tuple[object, Screen]] = WeakKeyDictionary()
_screens_lock = threading.Lock()


def screen_of(build: Build) -> Screen:
    """Cached for each build. Embeddings are not in a build, so changes to them are checked here."""
    stamp = embeddings_stamp(build.folder)
    with _screens_lock:
        if build not in _screens or _screens[build][0] != stamp:
            cells = Cells(build.tables["hexes"])
            vectors = partial(read_embeddings, build.folder, cells.names) if stamp else None
            _screens[build] = stamp, Screen(cells, build.settings.screening.to_study(), vectors)
        return _screens[build][1]


class Hex(Part):
    h3: str
    label: str
    """Its place, or `lat, lon` where the market has no place names."""
    lon: float
    lat: float
    pop: float | None
    n_shops: int
    n_indep: int

    @classmethod
    def at(cls, cells: Cells, rows: Ints, **columns: Any) -> list[Self]:
        """The cells in `rows`. Each of `columns` holds a further field's value for each of them."""
        own = ["h3", "place", "lon", "lat", "pop", "n_shops", "n_indep"]
        found = cells.table.select(own).take(rows).to_pylist()
        for at, cell in enumerate(found):
            cell["label"] = cell.pop("place") or f"{cell['lat']:.4f}, {cell['lon']:.4f}"
            cell |= {name: values[at] for name, values in columns.items()}
        return [cls(**cell) for cell in found]


class ListedHex(Hex):
    number: int
    """Its place in this list, from 1. Cells that tie share the first one's."""
    tied: bool
    """Whether any other cell that could be listed ties with it."""

    @classmethod
    def listed(
        cls, cells: Cells, rows: Ints, merit: Floats, among: Flags | bool = True, **columns: Any
    ) -> list[Self]:
        """`rows` are the best by `merit`, `among` those that are not left out."""
        number, tied = places(merit, rows, among)
        return cls.at(cells, rows, number=number, tied=tied.tolist(), **columns)

    @property
    def mark(self) -> str:
        """`3`, or `=3` for a tie."""
        return f"{'=' * self.tied}{self.number}"


class WeightedCriterion(Part):
    field: str
    label: str
    weight: float
    """The weights add up to 1."""
    prefer: Literal["high", "low"]
    log: bool
    """Whether it is rescaled as log(1 + x)."""


def weighted_criteria(screen: Screen, weights: Weights = None) -> list[WeightedCriterion]:
    return [
        WeightedCriterion.of(criterion, field=name, label=FIELDS[name].label)
        for name, criterion in criteria_for(screen.cells, screen.study, weights).items()
    ]


def existing_cells(screen: Screen, method: Method, query: Flags | None) -> Flags:
    """The cells that `exclude_existing` leaves out: those with a shop, and the query's own."""
    if method == "overlay":
        return screen.cells.values["n_indep"] > 0
    return screen.positive if query is None else screen.positive | query


def query_cells(screen: Screen, query: list[str]) -> Flags | None:
    """The cells named, or None for the default."""
    return np.isin(np.arange(len(screen.cells)), screen.cells.rows(query)) if query else None


def tested_values(screen: Screen, field: str, weights: Weights) -> tuple[str, Floats]:
    """What `hot_spots` tests: the name of a score or a field, and its value in each cell."""
    cells = screen.cells
    name = field_name(field, [*SCORES, *cells.values])
    is_score = name in SCORES
    values = screen.scores(cast(Method, name), weights).values if is_score else cells.values[name]
    if np.isnan(values).all():
        usable = ", ".join(map(field_label, [*screen.methods, *filter(cells.has, FIELDS)]))
        raise InputError(f"This market has no values for {field_label(name)}. It has: {usable}.")
    return name, values
