"""`hot_spots`"""

from typing import cast, get_args

import numpy as np

from candy_engine.errors import InputError
from candy_engine.jit import Floats
from candy_engine.screening.hot_spots import FALSE_DISCOVERY_RATE, gi_star
from candy_engine.screening.ranking import best_first
from candy_engine.screening.screen import Engine, Method, Screen
from candy_engine.screening.study import FIELDS, field_name
from service.core.operation import Context, operation
from service.core.requests import Request, Text
from service.core.results import Note, Result
from service.features.screening.cache import screen_of
from service.features.screening.models import Hex, TopN, Weights, hex_fields
from service.features.screening.notes import hex_notes

_SCORES = ("overlay", *get_args(Engine))


class HotSpotsRequest(Request):
    field: Text = "overlay"
    """A score (`overlay`, `open`, `learned`, `embeddings`) or a field, such as `n_indep`."""
    top_n: TopN = 10
    weights: Weights = None


class Spot(Hex):
    value: float
    z: float
    """Above 0 in a cluster of high values, and below in one of low values."""
    p: float
    """Two-sided, and not corrected."""
    significant: bool
    """After the Benjamini-Hochberg correction, whether hot or cold."""


class HotSpots(Result):
    hexes: list[Spot]
    """The highest z first."""
    field: str
    cells: int
    """Those that have a value, and were tested."""
    hot: int
    """Significant cells with z above 0."""
    cold: int
    false_discovery_rate: float


@operation()
def hot_spots(request: HotSpotsRequest, context: Context) -> HotSpots:
    """Where high values of a score or a field cluster, by Getis-Ord Gi* over each cell's ring."""
    build = context.build(request)
    screen = screen_of(build)
    cells = screen.cells
    name, values = tested_values(screen, request.field, request.weights)
    if request.weights is not None and name != "overlay":
        raise InputError(f"weights bear on the field overlay alone, not on {name}.")
    methods = [cast(Method, name)] if name in _SCORES else []
    spots = gi_star(values, cells.disk(1))
    rows = best_first(spots.z)[: min(request.top_n, len(cells))]
    caveats = []
    parts = screen.scores("overlay", request.weights).parts if name == "overlay" else {}
    if name in ("open", "learned", "n_shops_ring1") or np.any(parts.get("n_shops_ring1", 0)):
        message = f"{name} draws on each cell's neighbours, so it clusters partly by construction."
        caveats.append(Note(code="smoothed_field", message=message))
    if unknown := int(np.isnan(values).sum()):
        message = f"Cells left out for want of a value: {unknown:,}."
        caveats.append(Note(code="cells_without_values", message=message))
    return HotSpots(
        **hex_notes(build, screen, methods, request.weights, caveats=caveats),
        hexes=[
            Spot(
                **found,
                value=values[row],
                z=spots.z[row],
                p=spots.p[row],
                significant=bool(spots.significant[row]),
            )
            for row, found in zip(rows, hex_fields(cells, rows), strict=True)
        ],
        field=name,
        cells=len(cells) - unknown,
        hot=int((spots.significant & (spots.z > 0)).sum()),
        cold=int((spots.significant & (spots.z < 0)).sum()),
        false_discovery_rate=FALSE_DISCOVERY_RATE,
    )


def tested_values(screen: Screen, field: str, weights: Weights) -> tuple[str, Floats]:
    """A score's or a field's own name, and its value in each cell."""
    cells = screen.cells
    name = field_name(field, [*_SCORES, *cells.values])
    is_score = name in _SCORES
    values = screen.scores(cast(Method, name), weights).values if is_score else cells.values[name]
    if np.isnan(values).all():
        usable = ", ".join([*screen.methods, *filter(cells.has, FIELDS)])
        raise InputError(f"This market has no values for {name}. It has: {usable}.")
    return name, values
