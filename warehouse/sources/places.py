"""A market's competitors and other places, from the source that its settings name."""

import math
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import shapely

from warehouse.market.source_settings import CompetitorSettings
from warehouse.sources import overpass, overture
from warehouse.sources.edge import outline
from warehouse.sources.remote_parquet import Box
from warehouse.tables.extracts import Extract, credit

_KM_A_DEGREE = 111.195


class Surroundings(NamedTuple):
    """The zones' outline, and how far beyond it a shop still draws on them."""

    area: Any
    beyond_km: float

    @property
    def box(self) -> Box:
        west, south, east, north = self.area.bounds
        up = self.beyond_km / _KM_A_DEGREE
        across = up / math.cos(math.radians(min(max(abs(south), abs(north)) + up, 85)))
        return max(west - across, -180), south - up, min(east + across, 180), north + up

    def keep(self, places: pl.DataFrame) -> pl.DataFrame:
        """The places within reach, with `beyond_edge` for those outside the zones."""
        scale = _KM_A_DEGREE * np.array([math.cos(math.radians(self.area.centroid.y)), 1])
        area = shapely.transform(self.area, lambda points: points * scale)
        shapely.prepare(area)
        points = shapely.points(places.select("lon", "lat").to_numpy().reshape(-1, 2) * scale)
        marked = places.with_columns(beyond_edge=~shapely.intersects(area, points))
        return marked.filter(shapely.dwithin(area, points, self.beyond_km)).sort("id")


def fetch_places(shapes: Any, beyond_km: float, wanted: CompetitorSettings) -> dict[str, Extract]:
    """The extracts by name. Empty, if the settings name no kind of competitor for their source."""
    around = Surroundings(outline(shapes), beyond_km)
    if wanted.source == "overture":
        return _from_overture(around, wanted) if wanted.categories else {}
    return _from_overpass(around, wanted) if wanted.osm_tags else {}


def _from_overture(around: Surroundings, wanted: CompetitorSettings) -> dict[str, Extract]:
    release = wanted.release or overture.newest_release()
    places = around.keep(overture.places_in(around.box, release))
    competes = pl.col("categories").list.eval(pl.element().is_in(wanted.categories)).list.any()
    others = places.filter(
        ~competes, ~pl.col("closed"), pl.col("confidence") >= wanted.min_confidence
    ).select("lon", "lat", category=pl.col("categories").list.first().fill_null("other"))
    sources = credit(
        "overture",
        f"Places release {release}",
        "Overture Maps Foundation (CDLA-Permissive-2.0; rows from Foursquare are Apache-2.0).",
    )
    seen = set(places["categories"].explode().drop_nulls())
    caveats = [
        {
            "code": "category_not_found",
            "message": f"Overture lists no {name!r} in or near this market."
            + "".join(f" Did you mean {near!r}?" for near in get_close_matches(name, seen, 1, 0.8)),
        }
        for name in wanted.categories
        if name not in seen
    ]
    return {
        "competitors": Extract(places.filter(competes), sources, caveats),
        "other_places": Extract(others, sources),
    }


def _from_overpass(around: Surroundings, wanted: CompetitorSettings) -> dict[str, Extract]:
    shops, day = overpass.tagged_shops(around.box, wanted.osm_tags)
    vintage = f"Places tagged {', '.join(wanted.osm_tags)}" + (f", {day}" if day else "")
    sources = credit("openstreetmap", vintage, "© OpenStreetMap contributors (ODbL).")
    return {"competitors": Extract(around.keep(shops).drop("confidence"), sources)}
