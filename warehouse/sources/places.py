"""A market's competitors and other places, from the source that its settings name."""

import math
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
import polars as pl
import shapely

from warehouse.market.source_settings import CompetitorSettings
from warehouse.sources import overpass, overture
from warehouse.sources.gaps import Gaps
from warehouse.sources.hosts import OVERPASS, OVERTURE
from warehouse.sources.remote_parquet import Box
from warehouse.tables.extracts import Extract, credit

_KM_A_DEGREE = 111.195
_ROUGH_KM = 0.25


class Surroundings:
    """The zones' outline, and how far beyond it to look for shops."""

    def __init__(self, outlines: Sequence[Any], beyond_km: float) -> None:
        self._area, self._beyond_km = shapely.union_all(outlines), beyond_km
        self._scale = _KM_A_DEGREE * np.array([math.cos(math.radians(self._area.centroid.y)), 1])
        self._in_km = shapely.transform(self._area, lambda points: points * self._scale)
        shapely.prepare(self._in_km)

    @property
    def boxes(self) -> list[Box]:
        """One for each part that lies by itself, so that the land between is not fetched."""
        margin = self._beyond_km / self._scale
        bounds = shapely.bounds(shapely.get_parts(self._area)) + np.append(-margin, margin)
        bounds = bounds.clip([-180, -90] * 2, [180, 90] * 2)
        parts = shapely.get_parts(shapely.union_all(shapely.box(*bounds.T)))
        return sorted(part.bounds for part in parts)

    @property
    def wkt(self) -> str:
        region = self._in_km.simplify(_ROUGH_KM).buffer(self._beyond_km).simplify(_ROUGH_KM)
        return str(shapely.to_wkt(shapely.transform(region, lambda km: km / self._scale), 3))

    def keep(self, places: pl.DataFrame) -> pl.DataFrame:
        """The places within reach, with `beyond_edge` for those outside the zones."""
        points = shapely.points(places.select("lon", "lat").to_numpy().reshape(-1, 2) * self._scale)
        marked = places.with_columns(beyond_edge=~shapely.intersects(self._in_km, points))
        return marked.filter(shapely.dwithin(self._in_km, points, self._beyond_km))


def names_competitors(wanted: CompetitorSettings) -> bool:
    return bool(wanted.categories if wanted.source == "overture" else wanted.osm_tags)


def fetch_places(
    around: Surroundings, wanted: CompetitorSettings, gaps: Gaps
) -> dict[str, Extract]:
    """The extracts by name, or none if their source fails."""
    source, fetch = (
        (OVERTURE, _from_overture) if wanted.source == "overture" else (OVERPASS, _from_overpass)
    )
    with gaps.attempt(source, "competitors"):
        return fetch(around, wanted)
    return {}


def _from_overture(around: Surroundings, wanted: CompetitorSettings) -> dict[str, Extract]:
    release = wanted.release or overture.newest_release()
    competes = pl.col("categories").list.eval(pl.element().is_in(wanted.categories)).list.any()
    counts = ~competes & ~pl.col("closed") & (pl.col("confidence") >= wanted.min_confidence)
    broadest = pl.col("categories").list.first().fill_null("other")
    shops, others = [], []
    seen: set[str] = set()
    for group in overture.places_in(around.boxes, release):
        places = around.keep(group)
        shops.append(places.filter(competes))
        others.append(places.filter(counts).select("lon", "lat", category=broadest))
        seen.update(places["categories"].explode().drop_nulls().unique())
    if not seen:
        raise OVERTURE.error(f"release {release} has no place of any kind in the market.")
    sources = credit(
        "overture",
        f"Places release {release}",
        "Overture Maps Foundation (CDLA-Permissive-2.0; rows from Foursquare are Apache-2.0).",
    )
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
        "competitors": Extract(pl.concat(shops).sort("id"), sources, caveats, around.wkt),
        "other_places": Extract(pl.concat(others).sort("lon", "lat", "category"), sources),
    }


def _from_overpass(around: Surroundings, wanted: CompetitorSettings) -> dict[str, Extract]:
    shops, day = overpass.tagged_shops(around.boxes, wanted.osm_tags)
    vintage = f"Places tagged {', '.join(wanted.osm_tags)}" + (f", {day}" if day else "")
    sources = credit("openstreetmap", vintage, "© OpenStreetMap contributors (ODbL).")
    return {
        "competitors": Extract(
            around.keep(shops).drop("confidence").sort("id"), sources, searched=around.wkt
        )
    }
