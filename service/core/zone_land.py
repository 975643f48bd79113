"""What is known of the land under a build's zones, and how much of that is estimated."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from candy_engine.analysis.rings import OtherLand, ZoneGeometry
from candy_engine.model.columns import floats
from service.core.results import Note
from warehouse.build.published import Build
from warehouse.national import tables
from warehouse.national.coverage import are_census_zones
from warehouse.national.outlines import borderlands, tract_outlines, tracts_meeting


def zone_geometry(build: Build) -> ZoneGeometry:
    return ZoneGeometry(build.market.zones, build.tables.get("blocks"), _other_land(build))


def estimate_caveats(build: Build) -> Iterator[Note]:
    """For a result that shows outlines or land areas."""
    zones = build.published.zones.table
    if drawn := int((floats(zones, "outline_drawn") > 0).sum()):
        areas = " and land areas" * bool((floats(zones, "land_estimated") > 0).any())
        yield Note(
            "outlines_estimated",
            f"Zones' outlines{areas} are estimated: {drawn:,} of {zones.num_rows:,} came as points,"
            " and are drawn as the land nearest to each.",
        )


def _other_land(build: Build) -> OtherLand | None:
    """Only Census zones say exactly which of the national tracts they leave out."""
    zones, nearby = build.market.zones.table, pl.DataFrame(build.tables["nearby_tracts"])
    is_national = build.settings.area.buffer or (floats(zones, "outline_drawn") > 0).any()
    if not (is_national and len(nearby)):
        return None
    if not are_census_zones(pl.DataFrame(zones.select(["geoid", "lon", "lat"]))):
        return None
    loaded = tables.tracts()["geoid"].is_in(nearby.filter("loaded")["geoid"].implode())
    return partial(_left_out, loaded.to_numpy())


def _left_out(loaded: Any, box: Any) -> Any:
    rows = tracts_meeting(box.bounds)
    return np.append(tract_outlines(rows[~loaded[rows]]), borderlands() & box)
