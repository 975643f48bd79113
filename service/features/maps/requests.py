"""The arguments that say what a map shows."""

from typing import Literal, cast, get_args

from pydantic import Field

from candy_engine.errors import InputError
from service.core.requests import Request, ScenarioRequest, Text
from service.features.screening.requests import Query, Weights
from warehouse.build.published import Build

ZoneLayerName = Literal["demand", "specialty", "share", "uncaptured", "primary"]
HexLayerName = Literal[
    "overlay", "open", "learned", "embeddings", "agreement", "hot_spots", "population"
]


class LayersRequest(ScenarioRequest):
    segment: Text | None = None
    """The segment of the specialty layer; by default the one with the most demand."""


class CellOptions(Request):
    weights: Weights = None
    query: Query = Field([])
    field: Text | None = None
    """What the layer `hot_spots` tests; by default the overlay."""


class HexLayerRequest(CellOptions):
    layer: HexLayerName = "overlay"


class MapRequest(CellOptions, LayersRequest):
    layer: Literal[ZoneLayerName, HexLayerName, "customers"] | None = None
    """The layer shown first. Those up to `primary` (trade areas) colour zones, `customers` draws
    observed trade areas, and the rest colour cells. By default it follows the other arguments."""

    def hex_layer(self, build: Build) -> HexLayerName | None:
        """The layer of cells to open on, or None for a map of zones."""
        given = self.model_dump(exclude_defaults=True, exclude={"market", "layer"})
        of_cells = [name for name in given if name in CellOptions.model_fields]
        of_zones = [name for name in given if name in LayersRequest.model_fields]
        layer = self.layer
        if layer is None and (of_cells or not (build.can_plan or of_zones)):
            layer = "hot_spots" if self.field else "open" if self.query else "overlay"
        shows_cells = layer in get_args(HexLayerName)
        if extra := of_zones if shows_cells else of_cells:
            kind = "screening's cells" if shows_cells else "zones"
            raise InputError(f"The layer {layer} colours {kind}, so {extra[0]} has no part in it.")
        return cast(HexLayerName, layer) if shows_cells else None
