"""The layers' names, apart from their code so that the command line loads quickly."""

from typing import Literal

ZoneLayerName = Literal["demand", "specialty", "share", "uncaptured", "primary"]
HexLayerName = Literal[
    "overlay", "open", "learned", "embeddings", "agreement", "hot_spots", "population"
]
