"""The packed outlines, read as docs/api.md lays them out."""

import json
from itertools import pairwise

import numpy as np
import pytest

from service.core.operation import Context
from service.core.requests import Request
from service.features.maps.geography import hexes_geojson, zones_geojson
from service.features.maps.outlines import hex_outlines, zone_outlines


def unpacked(reply):
    start = 4 + int.from_bytes(reply[:4], "little")
    head, numbers = json.loads(reply[4:start]), np.frombuffer(reply, "<i4", offset=start)
    first_ring, rest = np.split(numbers, [len(head["geoid"]) + 1])
    first_point, steps = np.split(rest, [first_ring[-1] + 1])
    rings = np.split(steps.reshape(-1, 2).cumsum(axis=0), first_point[1:-1])
    return head, [rings[a:b] for a, b in pairwise(first_ring)]


@pytest.mark.parametrize(
    ("pack", "geojson"), [(zone_outlines, zones_geojson), (hex_outlines, hexes_geojson)]
)
def test_they_hold_what_the_geojson_holds(pack, geojson):
    build = Context().build(Request(market="atlanta"))
    (head, shapes), features = unpacked(pack(build)), json.loads(geojson(build))["features"]
    for row, (rings, feature) in enumerate(zip(shapes, features, strict=True)):
        named = {key: head[key]["names"][head[key]["of"][row]] for key in ("place", "county")}
        land = {"land_km2": head["land_km2"][row]} if head["land_km2"] else {}
        assert {"geoid": head["geoid"][row]} | named | land == feature["properties"]
        kind, parts = feature["geometry"]["type"], feature["geometry"]["coordinates"]
        expected = parts if kind == "Polygon" else [ring for part in parts for ring in part]
        for ring, other in zip(rings, expected, strict=True):
            steps = np.rint(np.array(other) * 1e6).tolist()
            assert ring.tolist() in (steps, steps[::-1])
    assert pack is hex_outlines or max(map(len, shapes)) > 1
