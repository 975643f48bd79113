"""The step of a build that lays the market's people and shops out on H3 cells."""

import io

import duckdb
import h3
import pyarrow as pa
import pyarrow.parquet as pq

from candy_engine import limits
from candy_engine.errors import InputError
from candy_engine.screening import grid
from candy_engine.screening.allocation import allocate, tiling_of
from candy_engine.screening.point_counts import (
    cell_shapes,
    counts_shops,
    nearest_shops,
    with_places,
)
from candy_engine.screening.tiling import Tiling
from candy_engine.wording import by_reader
from warehouse.market.inputs import Inputs
from warehouse.market.reuse import reused
from warehouse.market.screening_settings import ScreeningSettings
from warehouse.tables.zones.naming import towns_of_cells

_ZONES = """
SELECT * EXCLUDE (demand), coalesce(modelled, 0) AS demand
FROM tracts LEFT JOIN (
    SELECT geoid, sum(demand ORDER BY category) AS modelled FROM demand GROUP BY geoid
) USING (geoid)
WHERE in_area AND NOT (  -- a tract of open water has only a token outline
    outline_drawn AND land_estimated AND land_km2 = 0 AND coalesce(pop, modelled, 0) = 0
)
ORDER BY geoid
"""
_nearest_shops = reused(nearest_shops)


def allocate_hexes(
    inputs: Inputs, db: duckdb.DuckDBPyConnection
) -> tuple[pa.Table, list[dict[str, str]]]:
    """The rows for sql/tables/hexes.sql, and whom to credit if the cells came ready-made."""

    def table(query: str) -> pa.Table:
        return db.sql(query).to_arrow_table()

    settings = inputs.settings.screening
    # Ready-made cells stand until a live build brings the tracts to make them from.
    if not inputs.snapshot("zones") and (extract := inputs.snapshot("hexes")):
        cells, sources = _ready_made(extract[0], settings.resolution), extract[1]
    else:
        blocks = table("FROM blocks ORDER BY block")
        cells, sources = _allocated(table(_ZONES), blocks, settings.resolution, limits.HEXES), []
    shops = shops_among(table("FROM competitors"), settings)
    shapes = _shapes((cells := cells.sort_by("h3")).select(["h3"]))
    parts = [with_places(cells, shops, table("FROM stores"), table("FROM other_places")), shapes]
    if counts_shops(cells, shops):
        parts.append(_nearest_shops(*(one.select(["lon", "lat"]) for one in (shapes, shops))))
    return pa.table({name: part[name] for part in parts for name in part.column_names}), sources


@reused
def _allocated(zones: pa.Table, blocks: pa.Table, resolution: int, most_cells: int) -> pa.Table:
    pieces = _pieces(zones.select(["geometry", "lon", "lat"]), resolution, most_cells)
    found = int(pieces.schema.metadata[b"resolution"])
    tiling = Tiling(found, *(column.to_numpy() for column in pieces.columns))
    return allocate(zones, blocks, resolution, tiling)


@reused
def _pieces(zones: pa.Table, resolution: int, most_cells: int) -> pa.Table:
    """The tiling, which outlasts a change of demand. `most_cells` is the limit that it obeys."""
    found, *columns = tiling_of(zones, resolution)
    return pa.table(columns, names=Tiling._fields[1:], metadata={"resolution": str(found)})


@reused
def _shapes(cells: pa.Table) -> pa.Table:
    return cell_shapes(grid.cell_ids(cells["h3"].to_pylist()))


def shops_among(competitors: pa.Table, settings: ScreeningSettings) -> pa.Table:
    """The competitors that screening counts as shops."""
    wanted = [settings.counts(kind) for kind in competitors["kind"].to_pylist()]
    return competitors.filter(pa.array(wanted, pa.bool_()))


def _ready_made(content: bytes, resolution: int) -> pa.Table:
    cells = pq.read_table(io.BytesIO(content))
    if (own := h3.get_resolution(cells["h3"][0].as_py())) != resolution:
        raise InputError(
            by_reader("market.toml: screening.resolution is", "The screening's resolution is")
            + f" {resolution}, but this market's snapshot holds cells of resolution {own} and no"
            f" zones to make others from. Set it to {own}, or "
            + by_reader(
                "fetch the zones with: candy build --live", "fetch the zones from public sources."
            )
        )
    if "place" not in cells.column_names:
        cells = cells.append_column("place", towns_of_cells(cells["h3"].to_pylist()))
    return cells.append_column("allocated_by", pa.repeat("snapshot", cells.num_rows))
