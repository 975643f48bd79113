"""The router that a market's settings name, with the cache of its answers."""

import hashlib
import os
from functools import partial
from pathlib import Path

from candy_engine.jit import Floats
from candy_engine.model.travel_times import NoRouter
from candy_engine.wording import by_reader
from warehouse.market.home import home
from warehouse.market.travel_settings import TravelSettings, map_identity
from warehouse.travel.pbf import pbf_router
from warehouse.travel.routing import Roads


def roads_of(
    settings: TravelSettings, folder: Path, zones: tuple[Floats, Floats], seconds: float
) -> Roads:
    """`seconds` is how long a server may take over one table."""
    if settings.chosen(has_matrix=False) == "osrm":
        from warehouse.travel.server import server_router  # httpx is slow to load

        address = (settings.url or os.environ.get("CANDY_OSRM_URL", "")).partition("?")[0]
        cache = _cache("osrm", address, settings.vintage)
        connect = partial(server_router, settings, seconds)
    else:
        file = settings.map_in(folder)
        if not file.is_file():
            raise NoRouter(
                by_reader("travel.file in market.toml names", "The settings name the map of roads")
                + f" {file.name}, which does not exist."
            )
        cache = _cache("pbf", *map_identity(file), settings.vintage)
        connect = partial(pbf_router, file, cache.with_suffix(""))
    return Roads(zones, settings.reference_speed, cache, connect)


def _cache(*identity: object) -> Path:
    return home() / "travel" / f"{hashlib.sha256(repr(identity).encode()).hexdigest()[:16]}.sqlite"
