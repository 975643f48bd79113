"""Whether points make sense: present, not swapped, near the market, and apart."""

import io

import h3
import numpy as np
import polars as pl
import pyarrow as pa

from candy_engine.errors import InputError
from candy_engine.zones import Zones
from warehouse.files.sheet import counted, some
from warehouse.imports.draft import Draft
from warehouse.inputs import READY_MADE_CELLS, Inputs
from warehouse.raw import read_raw

_LON, _LAT = pl.col("lon"), pl.col("lat")


def check_points(draft: Draft) -> None:
    wanted = "lon and lat" + ", or an address" * ("address" in draft.rows.columns)
    draft.reject(_LON.is_null() & _LAT.is_null(), lambda _: f"it has no location. Give {wanted}.")
    draft.reject(
        (_LON.abs() > 360) | (_LAT.abs() > 360),
        lambda _: "its point is not in degrees. Name the file's system, as in --crs EPSG:26916.",
    )


def check_against_market(draft: Draft) -> None:
    zones = market_zones(draft.inputs)
    lon, lat = draft.rows.select("lon", "lat").to_numpy().T
    inside = pl.Series(zones.covers(lon, lat))
    draft.reject(
        ~inside & pl.Series(zones.covers(lat, lon)),
        lambda row: (
            f"lon {row['lon']:g}, lat {row['lat']:g} is outside the market, but inside it with"
            " longitude and latitude swapped."
        ),
    )
    good = draft.good
    if not len(outside := draft.rows.filter(draft.sound & ~inside)):
        return
    message = (
        f"Outside the market: {len(outside):,} of {counted(len(good), 'row')}"
        f" ({draft.lines(outside)}). They are kept, and count only where a zone is in reach."
    )
    if len(
        unsigned := draft.rows.filter(draft.sound & ~inside, pl.Series(zones.covers(-lon, lat)))
    ):
        message += f" The longitude may have the wrong sign on {draft.lines(unsigned)}."
    if len(zeros := outside.filter(_LON == 0, _LAT == 0)):
        message += f" 0, 0 may stand for an unknown point on {draft.lines(zeros)}."
    draft.warn("outside_market", message)


def warn_of_shared_points(draft: Draft) -> None:
    groups = draft.good.group_by(_LON.round(6), _LAT.round(6), maintain_order=True).agg("line")
    if shared := [lines for lines in groups["line"].to_list() if len(lines) > 1]:
        listed = some([" = ".join(map(str, lines[:4])) for lines in shared], 4)
        draft.warn(
            "shared_coordinates",
            f"{sum(map(len, shared)):,} rows share their coordinates with another"
            f" ({draft.sheet.unit}s {listed}). They may be duplicates, or placed only by ZIP code.",
        )


def market_zones(inputs: Inputs) -> Zones:
    """Where the market is, from its files: an import must work where the last build failed."""
    points = read_raw(inputs, "zones").rows.select("lon", "lat").drop_nulls().to_numpy()
    if not len(points) and READY_MADE_CELLS in inputs.files:
        cells = pl.read_parquet(io.BytesIO(inputs.files[READY_MADE_CELLS]), columns=["h3"])
        points = np.array([h3.cell_to_latlng(cell)[::-1] for cell in cells["h3"]])
    if not len(points):
        raise InputError("None of the market's zones has a point.")
    ids, people = list(map(str, range(1, len(points) + 1))), np.ones(len(points))
    table = pa.table({"geoid": ids, "lon": points[:, 0], "lat": points[:, 1], "pop": people})
    return Zones(table, None, inputs.settings.to_trade())
