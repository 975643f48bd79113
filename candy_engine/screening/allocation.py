"""Areal interpolation from zones to H3 cells, weighted by census blocks or else by area.

A zone whose outline is drawn has more of its people near its point.
"""

from typing import NamedTuple

import h3
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from candy_engine.jit import Flags, Floats, Ints
from candy_engine.model.columns import floats
from candy_engine.model.settlement import CORE_KM, CORE_SHARE
from candy_engine.screening import grid
from candy_engine.screening.tiling import KM_A_DEGREE, Tiling, tile

_BASES = ("blocks", "area", "point", "point")  # a piece's `basis` is an index into these
_BLOCKS, _AREA, _DRAWN, _POINT = range(4)
_CORE_KM2 = np.pi * CORE_KM**2
_SAMPLES_A_CELL = 12
_MOST_SAMPLES = 1000  # of one core
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
# Each field's column in the zones, and the count that weighs it.
_MEANS = {
    "med_hh_income": ("median_income", "pop"),
    "share_25_34": ("share_25_34", "pop"),
    "child_share": ("child_share", "pop"),
    "foreign_born_share": ("foreign_born_share", "pop"),
    "no_vehicle_share": ("no_vehicle_share", "households"),
}


class _Crosswalk(NamedTuple):
    """Pieces of zones: the rows of each one's zone and cell, and its share of the zone."""

    zone: Ints
    cell: Ints
    share: Floats
    cells: int

    def total(self, of_zones: Floats) -> Floats:
        """Each cell's part of a count; NaN where none of its zones has one."""
        values = of_zones[self.zone]
        sums = np.bincount(self.cell, np.nan_to_num(values) * self.share, self.cells)
        return np.where(np.bincount(self.cell, ~np.isnan(values), self.cells) > 0, sums, np.nan)

    def mean(self, of_zones: Floats, weights: Floats) -> Floats:
        return _ratio(self.total(of_zones * weights), self.total(0 * of_zones + weights))

    def largest(self, weights: Floats) -> Ints:
        """For each cell, the piece that weighs most; of equals, that of the first zone."""
        order = np.lexsort((self.zone, -weights, self.cell))
        return order[np.searchsorted(self.cell[order], np.arange(self.cells))]


def tiling_of(zones: pa.Table, resolution: int) -> Tiling:
    """It reads only the zones' `geometry`, `lon` and `lat`."""
    shapes = shapely.from_wkb(zones["geometry"].to_pylist())
    return tile(shapes, floats(zones, "lon"), floats(zones, "lat"), resolution)


def allocate(
    zones: pa.Table, blocks: pa.Table, resolution: int, tiling: Tiling | None = None
) -> pa.Table:
    """The cells that overlap the zones, in order of id, with the zones' people shared among them.

    `zones` and `blocks` have the columns of the warehouse's `tracts` and `blocks`. Give the
    zones' `tiling` if it is known, as it is most of the work.
    """
    tiling = tiling or tiling_of(zones, resolution)
    home = pc.index_in(blocks["geoid"], zones["geoid"].combine_chunks())
    blocks, block_zone = blocks.filter(home.is_valid()), home.drop_null().to_numpy()
    block_cell = grid.cells_at(floats(blocks, "lon"), floats(blocks, "lat"), tiling.resolution)
    cells, cell = np.unique(np.concatenate([tiling.cell, block_cell]), return_inverse=True)
    zone = np.concatenate([tiling.zone, block_zone])
    is_block = np.arange(len(zone)) >= len(tiling.zone)
    km2 = np.pad(tiling.km2, (0, len(block_zone)))
    drawn = floats(zones, "outline_drawn") > 0
    basis = np.select([is_block, km2 == 0, drawn[zone]], [_BLOCKS, _POINT, _DRAWN], _AREA)
    settled = np.pad(_settled_km2(zones, tiling, drawn), (0, len(block_zone)))

    def split(column: str | None) -> _Crosswalk:
        """By this column of the blocks, in the zones where it adds up to something."""
        weight = np.where(basis == _POINT, 1.0, km2 if column == "land_km2" else settled)
        if column:
            weight[is_block] = np.nan_to_num(floats(blocks, column))
        by_blocks = np.bincount(zone, weight * is_block)[zone] > 0
        weight *= by_blocks == is_block
        return _Crosswalk(zone, cell, weight / np.bincount(zone, weight)[zone], len(cells))

    people, land = split("pop"), split("land_km2")
    counts = {name: floats(zones, name) for name in ("pop", "households", "demand")}
    size = next((v for v in counts.values() if not np.isnan(v).all()), np.ones(zones.num_rows))
    found = {name: people.total(values) for name, values in counts.items()}
    for name, (column, by) in _MEANS.items():
        weights = np.where(np.isnan(counts[by]), size, counts[by])
        found[name] = people.mean(floats(zones, column), weights)
    found["jobs"] = split("jobs").total(floats(zones, "jobs"))

    piece_land = floats(zones, "land_km2")[zone] * land.share
    piece_land[is_block] = np.nan_to_num(floats(blocks, "land_km2"))
    piece_land = np.where(np.isnan(piece_land), km2 * (land.share > 0), piece_land)
    found |= _land_columns(
        cells, cell, tiling, piece_land, (basis == _POINT) & (land.share > 0), found["pop"]
    )

    # In a cell with no people, the zone that covers most of it gives the name.
    main = people.largest(np.nan_to_num(size)[zone] * people.share + 1e-9 * km2)
    used = np.zeros(len(cells), np.int64)
    np.maximum.at(used, cell, basis * (people.share > 0) * (size[zone] > 0))
    return pa.table(
        {
            "h3": grid.cell_names(cells),
            **{name: zones[name].take(zone[main]) for name in ("geoid", "place", "county")},
            "allocated_by": np.array(_BASES)[used if len(block_zone) else basis[main]],
            **{name: pa.array(values, from_pandas=True) for name, values in found.items()},
        }
    )


def _settled_km2(zones: pa.Table, tiling: Tiling, drawn: Flags) -> Floats:
    """Each piece's area, with that of drawn zones weighted toward their cores."""
    whole = np.bincount(tiling.zone, tiling.km2, zones.num_rows)
    is_cut = np.bincount(tiling.zone, minlength=zones.num_rows) > 1
    rows = np.flatnonzero(drawn & is_cut & (whole > _CORE_KM2))
    if not len(rows):
        return tiling.km2
    # Points that fill a core evenly, as seeds do a sunflower. Those outside the zone are dropped.
    count = _SAMPLES_A_CELL * _CORE_KM2 / h3.average_hexagon_area(tiling.resolution)
    seeds = np.arange(min(np.ceil(count), _MOST_SAMPLES))
    offsets = (
        CORE_KM / KM_A_DEGREE * np.sqrt(seeds / len(seeds)) * np.exp(1j * _GOLDEN_ANGLE * seeds)
    )
    lon, lat = (floats(zones, axis)[rows, None] for axis in ("lon", "lat"))
    lon, lat = lon + offsets.real / np.cos(np.radians(lat)), lat + offsets.imag
    sampled = grid.cells_at(lon.ravel(), lat.ravel(), tiling.resolution)
    cells, cell = np.unique(np.concatenate([tiling.cell, sampled]), return_inverse=True)
    keys = np.concatenate([tiling.zone, rows.repeat(len(seeds))]) * len(cells) + cell
    pair = np.unique(keys, return_inverse=True)[1]
    piece, sample = np.split(pair, [len(tiling.zone)])
    # A cell that a zone only grazes cannot hold more of the core than it does of the zone.
    in_pair = np.bincount(piece, tiling.km2)[piece]
    found = np.bincount(sample, minlength=pair.max() + 1)[piece] * _CORE_KM2 / len(seeds)
    core = np.minimum(found, in_pair) * tiling.km2 / np.where(in_pair > 0, in_pair, 1)
    of_zone = np.bincount(tiling.zone, core, zones.num_rows)[tiling.zone]
    as_km2 = np.divide(core * whole[tiling.zone], of_zone, tiling.km2.copy(), where=of_zone > 0)
    settled: Floats = tiling.km2 + CORE_SHARE * (as_km2 - tiling.km2)
    return settled


def _land_columns(
    cells: Ints, cell: Ints, tiling: Tiling, piece_land: Floats, is_point: Flags, pop: Floats
) -> dict[str, Floats]:
    """Each cell's part inside the market, its land, and its density."""
    whole = grid.areas_km2(cells)
    inside = np.minimum(np.bincount(cell[: len(tiling.km2)], tiling.km2, len(cells)), whole)
    land = np.bincount(cell, piece_land, len(cells))
    # A point says nothing of where its zone ends, so its people get at least the whole cell.
    has_point = np.bincount(cell, is_point, len(cells)) > 0
    capped = np.where(has_point, whole, np.minimum(land, np.where(inside > 0, inside, whole)))
    return {
        "frac_in_area": np.where(inside > 0, (inside / whole).round(4), np.nan),
        "land_km2": capped,
        "pop_density_km2": _ratio(pop, np.where(has_point, np.maximum(land, whole), capped)),
    }


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 0, bottom, np.nan)
