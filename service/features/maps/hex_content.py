"""Everything that an exported map of cells shows, as plain data for its script."""

import json
from typing import Any

import numpy as np

from candy_engine.screening.screen import Method
from candy_engine.screening.study import FIELDS
from service.core.formatting import listed
from service.core.notes import Notes
from service.core.results import known
from service.features.maps.content import shared_content
from service.features.maps.geography import hex_shapes, hexes_geojson
from service.features.maps.hex_layers import HexLayer, layer_of, offered_layers
from service.features.maps.markers import marker
from service.features.maps.requests import HexLayerName, MapRequest
from service.features.screening.models import Hex, screen_of, weighted_criteria
from service.features.screening.notes import hex_notes
from warehouse.build.published import Build


def hex_map_notes(build: Build, request: MapRequest) -> Notes:
    screen = screen_of(build)
    offered = offered_layers(screen, request)
    methods: list[Method] = ["overlay", *(one for one in screen.engines if one in offered)]
    return hex_notes(build, screen, methods, request.weights)


def hex_content(build: Build, opening: HexLayerName, request: MapRequest) -> dict[str, Any]:
    screen, found_notes = screen_of(build), hex_map_notes(build, request)
    first = layer_of(build, opening, request)  # which refuses one that the market cannot give
    layers = [
        first if name == opening else layer_of(build, name, request)
        for name in dict.fromkeys([*offered_layers(screen, request), opening])
    ]
    cells = screen.cells
    weights = [f"{c.label} {c.weight:.0%}" for c in weighted_criteria(screen, request.weights)]
    own = [f"The overlay weighs {', '.join(weights)}."]
    if request.query:
        own.append(f"Look-alikes are those of {listed(request.query)}, which no validation tests.")
    stores = build.tables["stores"].to_pylist()
    return shared_content(build, found_notes, hex_shapes(build)) | {
        "subtitle": "Areas to scout",
        "figures": [
            ("Cells", f"{len(cells):,}"),
            (FIELDS[screen.study.target].label.capitalize(), f"{screen.shops:,}"),
        ],
        "layer": opening,
        "cell_layers": [layer.model_dump(exclude={"build", "best", "numbers"}) for layer in layers],
        "values": {layer.id: layer.classes for layer in layers},
        "segment": None,
        "segments": [],
        "zones": json.loads(hexes_geojson(build)),
        "population": [pop and round(pop) for pop in map(known, cells.values["pop"])],
        "shops": cells.values["n_shops"].astype(int).tolist(),
        "land_km2": None,
        "numbered": {"heading": f"Top areas: {first.label}", "label": "Top area"},
        "stores": [
            *(marker(one["name"] or one["id"], one["lon"], one["lat"]) for one in stores),
            *_top_areas(build, first),
        ],
        "closed": [],
        "centers": [],
        "notes": [*own, *(note.message for note in found_notes["caveats"])],
    }


def _top_areas(build: Build, layer: HexLayer) -> list[dict[str, Any]]:
    areas = []
    cells = Hex.at(screen_of(build).cells, np.array(layer.best, np.int64))
    for number, row, cell in zip(layer.numbers, layer.best, cells, strict=True):
        figure = f"{layer.values[row]:,.{layer.decimals}f}"
        facts: dict[str, str | None] = {"Cell": cell.h3, layer.label: figure}
        listing = {"number": number, "detail": cell.h3, "figure": figure, "figure_is": ""}
        areas.append(marker(cell.label, cell.lon, cell.lat, facts) | listing)
    return areas
