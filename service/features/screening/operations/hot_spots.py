"""`hot_spots`"""

from typing import cast

import numpy as np

from candy_engine.errors import InputError
from candy_engine.screening.hot_spots import FALSE_DISCOVERY_RATE, gi_star
from candy_engine.screening.ranking import best_first, is_flat
from candy_engine.screening.screen import Method
from candy_engine.screening.study import subject_name
from service.core.operation import Context, operation
from service.core.requests import Request, Text
from service.core.results import Note, Result
from service.features.screening.models import SCORES, ListedHex, screen_of, tested_values
from service.features.screening.notes import hex_notes
from service.features.screening.requests import TopN, Weights


class HotSpotsRequest(Request):
    field: Text = "overlay"
    """A score (`overlay`, `open`, `learned`, `embeddings`) or a field, such as `n_indep`."""
    top_n: TopN = 10
    weights: Weights = None


class Spot(ListedHex):
    value: float
    z: float
    """Above 0 in a cluster of high values, and below in one of low values."""
    p: float
    """Two-sided, and not corrected."""
    significant: bool
    """After the Benjamini-Hochberg correction, whether hot or cold."""


class HotSpots(Result):
    hexes: list[Spot]
    """The highest z first. Empty if every cell has the same value."""
    field: str
    cells: int
    """How many cells have a value, and were tested."""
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
        raise InputError(f"weights apply to the field overlay alone, not to {name}.")
    methods = [cast(Method, name)] if name in SCORES else []
    spots = gi_star(values, cells.disk(1))
    rows = best_first(spots.z)[: 0 if is_flat(values) else min(request.top_n, len(cells))]
    statistics = {key: getattr(spots, key)[rows].tolist() for key in ("z", "p", "significant")}
    caveats = []
    if is_flat(values):
        message = "Every cell has the same value, so there are no hot or cold spots."
        caveats.append(Note("no_variation", message))
    parts = screen.scores("overlay", request.weights).parts if name == "overlay" else {}
    if name in ("open", "learned", "n_shops_ring1") or np.any(parts.get("n_shops_ring1", 0)):
        message = (
            subject_name(name)
            + ": it draws on each cell's neighbours, so it clusters partly by construction."
        )
        caveats.append(Note("smoothed_field", message))
    if unknown := int(np.isnan(values).sum()):
        message = f"Cells with no value, which are left out: {unknown:,}."
        caveats.append(Note("cells_without_values", message))
    return HotSpots(
        **hex_notes(build, screen, methods, request.weights, caveats=caveats),
        hexes=Spot.listed(cells, rows, spots.z, value=values[rows], **statistics),
        field=name,
        cells=len(cells) - unknown,
        hot=int((spots.significant & (spots.z > 0)).sum()),
        cold=int((spots.significant & (spots.z < 0)).sum()),
        false_discovery_rate=FALSE_DISCOVERY_RATE,
    )
