"""The screening report's maps."""

from collections.abc import Iterable, Sequence

import numpy as np
import shapely

from candy_engine.jit import Floats
from service.features.maps.geography import hex_shapes, landmarks
from service.features.maps.ramps import BLOCKS, Classes, by_rank, by_sign, by_votes
from service.features.screening.models import Hex, ListedHex
from service.features.screening.operations.agreement import Agreement
from service.features.screening.operations.hot_spots import HotSpots
from service.features.screening.operations.validation import Block
from service.reports.drawing.maps import Figure, Map
from warehouse.build.published import Build
from warehouse.national.outlines import dissolved

_LARGE, _SMALL, _INSET = (720, 330), (352, 250), (230, 160)
_MOST_OUTLINED = 4_000  # the lines between more cells would hide their colours
_MOST_PLACES = 30


class HexMaps:
    def __init__(self, build: Build) -> None:
        self._row = {h3: row for row, h3 in enumerate(build.tables["hexes"]["h3"].to_pylist())}
        # Rounded, so that neighbours share their corners exactly.
        self._shapes = shapely.transform(hex_shapes(build), lambda points: points.round(7))
        self._places = landmarks(build)["places"][:_MOST_PLACES]

    def agreement(self, result: Agreement, areas: Sequence[ListedHex]) -> Figure:
        votes = self._values((cell.h3, cell.votes) for cell in result.hexes)
        classes = by_votes(votes.astype(int), len(result.methods))
        drawn = self._drawn(classes, _LARGE)
        for area in areas:
            drawn.badge(area.lon, area.lat, area.number, "badge chosen")
        drawn.name_places(self._places)
        return drawn.figure("How many methods put each cell near the top", classes)

    def ranked(self, cells: Sequence[Hex], field: str, name: str) -> Figure:
        classes = by_rank(self._values((cell.h3, getattr(cell, field)) for cell in cells))
        return self._drawn(classes, _SMALL).figure(f"{name}: each cell's rank", classes)

    def hot_spots(self, result: HotSpots, name: str) -> Figure:
        classes = by_sign(self._values((c.h3, np.sign(c.z) * c.significant) for c in result.hexes))
        return self._drawn(classes, _SMALL).figure(f"Hot and cold spots of {name}", classes)

    def blocks(self, blocks: Sequence[Block]) -> Figure:
        of = self._values((h3, at) for at, block in enumerate(blocks) for h3 in block.hexes)
        colors = BLOCKS[: len(blocks)]
        drawn = self._drawn(Classes(of.astype(int), colors, [""] * len(colors)), _INSET)
        for block in blocks:
            drawn.badge(block.lon, block.lat, block.block, "badge")
        return drawn.figure("The blocks that validation hides in turn")

    def _values(self, pairs: Iterable[tuple[str, float | None]]) -> Floats:
        values = np.full(len(self._row), np.nan)
        for h3, value in pairs:
            values[self._row[h3]] = value
        return values

    def _drawn(self, classes: Classes, size: tuple[int, int]) -> Map:
        drawn = Map.fitting(self._shapes, *size)
        if len(self._row) <= _MOST_OUTLINED:
            drawn.classes(self._shapes, classes, "cell")
            return drawn
        for at, color in enumerate(classes.colors):  # merged, as a state's cells fill megabytes
            if len(cells := self._shapes[classes.of == at]):
                drawn.areas(
                    shapely.get_parts(dissolved(cells, np.ones(len(cells), bool))), "", color
                )
        return drawn
