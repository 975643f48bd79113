"""Zones' and cells' outlines as a few arrays, which a browser can draw without parsing them.

docs/api.md has the layout.
"""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from candy_engine.jit import Ints
from service.features.maps.geography import hex_shapes, land_km2, zone_shapes
from warehouse.build.published import Build

_STEPS_A_DEGREE = 1_000_000
_INTEGER = np.dtype("<i4")


def zone_outlines(build: Build) -> bytes:
    """The published zones, in geoid order."""
    build = build.published
    zones = build.zones
    more = {"land_km2": land_km2(build), "buffer": np.flatnonzero(~zones.in_area).tolist()}
    return _packed(_names(zones.table, "geoid") | more, zone_shapes(build))


def hex_outlines(build: Build) -> bytes:
    """The cells, in the order of their ids."""
    more: dict[str, Any] = {"land_km2": None, "buffer": []}
    return _packed(_names(build.tables["hexes"], "h3") | more, hex_shapes(build))


def _names(table: pa.Table, id_column: str) -> dict[str, Any]:
    named: dict[str, Any] = {"geoid": table[id_column].to_pylist()}
    for column in ("place", "county"):
        coded = table[column].combine_chunks().dictionary_encode(null_encoding="encode")
        named[column] = {"names": coded.dictionary.to_pylist(), "of": coded.indices.to_pylist()}
    return named


def _packed(head: dict[str, Any], shapes: Any) -> bytes:
    text = json.dumps(head, separators=(",", ":")).encode()
    text += b" " * (-len(text) % _INTEGER.itemsize)
    points = np.rint(shapely.get_coordinates(shapes) * _STEPS_A_DEGREE).astype(np.int64)
    arrays = (*_ring_starts(shapes), np.diff(points, axis=0, prepend=0))  # steps compress better
    numbers = b"".join(array.astype(_INTEGER).tobytes() for array in arrays)
    return len(text).to_bytes(4, "little") + text + numbers


def _ring_starts(shapes: Any) -> tuple[Ints, Ints]:
    """Each shape's first ring and each ring's first point, both followed by their count."""
    # Taking rings apart is slow, and most shapes have only one.
    plain = shapely.get_type_id(shapes) == shapely.GeometryType.POLYGON
    plain &= shapely.get_num_interior_rings(shapes) == 0
    parts, shape_of_part = shapely.get_parts(shapes[~plain], return_index=True)
    rings, part_of_ring = shapely.get_rings(parts, return_index=True)
    others = np.flatnonzero(~plain)[shape_of_part[part_of_ring]]
    shape_of_ring = np.concatenate([np.flatnonzero(plain), others])
    order = np.argsort(shape_of_ring, kind="stable")
    sizes = shapely.get_num_coordinates(np.concatenate([shapes[plain], rings]))[order]
    first_ring = np.searchsorted(shape_of_ring[order], np.arange(len(shapes) + 1))
    return first_ring, np.concatenate([[0], np.cumsum(sizes)])
