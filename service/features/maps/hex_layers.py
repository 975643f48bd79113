"""The values that colour a map's cells. The dashboard and the exported map share the classes."""

from typing import cast

import numpy as np

from candy_engine.jit import Floats
from candy_engine.screening.agreement import TOP_PERCENT, Consensus
from candy_engine.screening.hot_spots import FALSE_DISCOVERY_RATE, gi_star
from candy_engine.screening.ranking import best_first, is_flat, places
from candy_engine.screening.screen import Method, Screen
from candy_engine.screening.study import FIELDS, METHOD_NAMES
from service.core.operation import Context
from service.core.results import Part, known
from service.features.maps.ramps import Classes, by_rank, by_sign, by_votes
from service.features.maps.requests import CellOptions, HexLayerName, HexLayerRequest
from service.features.screening.models import query_cells, screen_of, tested_values
from warehouse.build.published import Build

LABELS: dict[HexLayerName, str] = {
    "overlay": METHOD_NAMES["overlay"],
    "open": METHOD_NAMES["open"],
    "learned": METHOD_NAMES["learned"],
    "embeddings": METHOD_NAMES["embeddings"],
    "agreement": "Agreement",
    "hot_spots": "Hot spots",
    "population": METHOD_NAMES["population"],
}


class Shade(Part):
    color: str
    label: str


class HexLayer(Part):
    """One value and one class for each cell, in the order of their ids."""

    build: str
    id: HexLayerName
    label: str
    unit: str
    """What the layer measures."""
    decimals: int
    """How many decimals to show."""
    values: list[float | None]
    classes: list[int]
    """An index in `shades`, or -1 for a cell with no value."""
    shades: list[Shade]
    """The lowest first."""
    best: list[int]
    """The rows of the ten best cells. Empty if all the cells tie."""
    numbers: list[int]
    """Their places, from 1. Cells that tie share one."""


def hex_layer(request: HexLayerRequest, context: Context) -> HexLayer:
    """One screening layer's value in every cell."""
    return layer_of(context.build(request), request.layer, request)


def offered_layers(screen: Screen, options: CellOptions) -> list[HexLayerName]:
    """Without shops, only look-alikes of given cells can be found."""
    ranked = {*screen.methods, *(set(screen.engines) - {"learned"} if options.query else [])}
    others = {"hot_spots", "population", *["agreement"] * (len(screen.methods) > 1)}
    return [name for name in LABELS if name in ranked | others]


def layer_of(build: Build, name: HexLayerName, options: CellOptions) -> HexLayer:
    screen = screen_of(build)
    colour = {"agreement": _agreement, "hot_spots": _hot_spots}.get(name)
    unit, decimals, values, classes, merit = (
        colour(screen, options) if colour else _ranking(screen, cast(Method, name), options)
    )
    best = best_first(merit)[: 0 if is_flat(merit) else 10]
    return HexLayer(
        build=build.id,
        id=name,
        label=LABELS[name],
        unit=unit,
        decimals=decimals,
        values=[known(value) for value in values.round(4).tolist()],
        classes=classes.of.tolist(),
        shades=[Shade(color=color, label=label) for color, label in classes.legend],
        best=best.tolist(),
        numbers=places(merit, best)[0].tolist(),
    )


_Drawn = tuple[str, int, Floats, Classes, Floats]
"""A layer's unit, decimals, values and classes, and the figure that its cells are ranked by."""


def _ranking(screen: Screen, method: Method, options: CellOptions) -> _Drawn:
    shops = FIELDS[screen.study.target].label
    query = query_cells(screen, options.query) if method in ("open", "embeddings") else None
    like = f"the cells with {shops}" if query is None else "the chosen cells"
    unit, decimals = {
        "overlay": ("Weighted criteria, from 1 to 10", 2),
        "open": (f"Cosine to {like}, on public figures", 3),
        "learned": (f"The chance of {shops}, by a regression", 3),
        "embeddings": (f"Cosine to {like}, on imported vectors", 3),
        "population": (f"The baseline to beat: {FIELDS[screen.cells.size_field].label}", 0),
    }[method]
    values = screen.scores(method, options.weights, query).values
    return unit, decimals, values, by_rank(values), values


def _agreement(screen: Screen, options: CellOptions) -> _Drawn:
    consensus = Consensus.of([screen.scores(one, options.weights).values for one in screen.methods])
    unit = f"Methods that put the cell in their top {TOP_PERCENT}%"
    classes = by_votes(consensus.votes, len(screen.methods))
    return unit, 0, consensus.votes.astype(np.float64), classes, consensus.merit


def _hot_spots(screen: Screen, options: CellOptions) -> _Drawn:
    name, values = tested_values(screen, options.field or "overlay", options.weights)
    spots = gi_star(values, screen.cells.disk(1))
    of = FIELDS[name].label if name in FIELDS else f"{METHOD_NAMES[name].lower()} scores"
    unit = f"Gi* z of {of}, at a false discovery rate of {FALSE_DISCOVERY_RATE:.0%}"
    return unit, 2, spots.z, by_sign(np.sign(spots.z) * spots.significant), spots.z
