"""Which zones can reach which outlets, and how far the trip is."""

import math
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from candy_engine import limits
from candy_engine.errors import InputError
from candy_engine.jit import Floats, Ids, Ints, in_chunks, kernel, starts_of
from candy_engine.wording import named

KM_A_MILE = 1.609344
EARTH_KM = 6371.0088
REFERENCE_SPEED = 40.0  # km/h

Names = NDArray[np.object_]


class Pairs(NamedTuple):
    """Trip lengths, outlets x zones in CSR form: outlet `j` has `start[j]:start[j + 1]`."""

    start: Ints
    zone: Ids
    km: Floats


class Travel(Protocol):
    """A way of measuring trips from one market's zones to any points.

    A trip's `km` is its minutes at `speed`, so that every assumption in km keeps its meaning.
    """

    kind: str  # straight, matrix, osrm or pbf
    name: str  # completes "Trips are measured as ..."
    speed: float  # km/h
    reach_km: float  # a longer max_km has to be routed first, or is refused

    def pairs(self, lon: Floats, lat: Floats, max_km: float, names: Names | None = None) -> Pairs:
        """`names` tell apart outlets at one point, to which a matrix may give different trips."""


def haversine_km(
    lon: Floats, lat: Floats, to_lon: Floats | float, to_lat: Floats | float
) -> Floats:
    """Great-circle distance from many points to one, or to one each."""
    north = np.sin(np.radians(lat - to_lat) / 2)
    east = np.sin(np.radians(lon - to_lon) / 2)
    half = north**2 + np.cos(np.radians(lat)) * np.cos(np.radians(to_lat)) * east**2
    km: Floats = 2 * EARTH_KM * np.arcsin(np.sqrt(np.minimum(half, 1.0)))
    return km


class StraightLines:
    """Great-circle trips, found through a grid so that only nearby zones are measured.

    Points are unit vectors in a frame turned to face the first zone. The grid lies on that
    frame's east-north plane; projecting onto a plane never lengthens a chord, so a square
    around an outlet holds every zone in reach, at any latitude and across the date line.
    """

    kind, name, reach_km = "straight", "straight lines", math.inf

    def __init__(self, lon: Floats, lat: Floats, speed: float = REFERENCE_SPEED) -> None:
        self.speed = speed
        count = len(lon)
        grid = np.empty(4), np.empty((2, 3)), np.zeros(count + 1, np.int64)
        self._grid = _Grid(*grid, np.empty(count, np.int32), np.empty((3, count)))
        _build_grid(lon, lat, np.empty((3, count)), np.empty(count, np.int64), self._grid)

    def pairs(self, lon: Floats, lat: Floats, max_km: float, names: Names | None = None) -> Pairs:
        chord = 2 * math.sin(min(max_km / EARTH_KM, math.pi) / 2)
        counts = np.empty(len(lon), np.int64)
        in_chunks(len(lon), _count, lon, lat, chord, counts, self._grid)
        start = starts_of(counts)
        total = int(start[-1])
        if total > limits.PAIRS:
            raise too_many_pairs()
        found = Pairs(start, np.empty(total, np.int32), np.empty(total))
        in_chunks(len(lon), _measure, lon, lat, chord, found, self._grid)
        return found


def too_many_pairs() -> InputError:
    return InputError(
        f"This makes over {limits.PAIRS:,} zone-outlet pairs, which is the limit. Lower"
        f" {named('max_km')}, or use fewer zones, store types or candidates."
    )


class _Grid(NamedTuple):
    frame: Floats  # the first zone's lon, lat, sin(lat) and cos(lat)
    axes: Floats  # for east, then north: where squares begin, how many to a unit, how many in all
    start: Ints  # square `s` holds the zones `zone[start[s]:start[s + 1]]`
    zone: Ids
    point: Floats  # 3 x zones: their unit vectors, in the order of `zone`


@kernel
def _sin_cos(angle: float) -> tuple[float, float]:
    if abs(angle) > 0.05:
        return math.sin(angle), math.cos(angle)
    # Within a metro area the series is exact to the last bit, and several times faster.
    x = angle * angle
    sin = angle * (1 - x * (1 / 6 - x * (1 / 120 - x * (1 / 5040 - x * (1 / 362880)))))
    return sin, 1 - x * (1 / 2 - x * (1 / 24 - x * (1 / 720 - x * (1 / 40320))))


@kernel
def _unit_vector(lon: float, lat: float, frame: Floats) -> tuple[float, float, float]:
    sin_east, cos_east = _sin_cos(math.radians(lon - frame[0]))
    sin_north, cos_north = _sin_cos(math.radians(lat - frame[1]))
    cos_lat = frame[3] * cos_north - frame[2] * sin_north
    sag = cos_lat * (1 - cos_east)
    return cos_lat * sin_east, sin_north + frame[2] * sag, cos_north - frame[3] * sag


@kernel
def _square(at: float, axes: Floats, axis: int) -> int:
    return int(min(max((at - axes[axis, 0]) * axes[axis, 1], 0.0), axes[axis, 2] - 1))


@kernel
def _build_grid(lon: Floats, lat: Floats, vectors: Floats, square: Ints, grid: _Grid) -> None:
    """Fill `grid` by a counting sort into about one square a zone. The rest is scratch space."""
    frame, axes, start, zone, point = grid
    frame[0], frame[1] = lon[0], lat[0]
    frame[2], frame[3] = math.sin(math.radians(lat[0])), math.cos(math.radians(lat[0]))
    west = east = south = north = 0.0
    for i in range(len(lon)):
        x, y, z = _unit_vector(lon[i], lat[i], frame)
        vectors[0, i], vectors[1, i], vectors[2, i] = x, y, z
        west, east, south, north = min(west, x), max(east, x), min(south, y), max(north, y)
    width, height = east - west + 1e-9, north - south + 1e-9
    side = int(min(max(math.sqrt(len(lon) * width / height), 1), len(lon)))
    axes[0, 0], axes[0, 1], axes[0, 2] = west, side / width, side
    axes[1, 0], axes[1, 1], axes[1, 2] = south, len(lon) // side / height, len(lon) // side
    for i in range(len(lon)):
        square[i] = _square(vectors[1, i], axes, 1) * side + _square(vectors[0, i], axes, 0)
        start[square[i]] += 1
    for k in range(1, len(start)):
        start[k] += start[k - 1]
    for i in range(len(lon) - 1, -1, -1):
        start[square[i]] -= 1
        at = start[square[i]]
        zone[at] = i
        point[0, at], point[1, at], point[2, at] = vectors[0, i], vectors[1, i], vectors[2, i]


@kernel
def _window(x: float, y: float, chord: float, axes: Floats) -> tuple[int, int, int, int]:
    """First and past-the-last row, then column, of the squares that a reach touches."""
    return (
        _square(y - chord, axes, 1),
        _square(y + chord, axes, 1) + 1,
        _square(x - chord, axes, 0),
        _square(x + chord, axes, 0) + 1,
    )


@kernel
def _count(
    low: int, high: int, lon: Floats, lat: Floats, chord: float, out: Ints, grid: _Grid
) -> None:
    frame, axes, start, _, point = grid
    total, side = 0, int(axes[0, 2])
    for j in range(low, high):
        x, y, z = _unit_vector(lon[j], lat[j], frame)
        bottom, top, left, right = _window(x, y, chord, axes)
        found = 0
        # Past the limit the request will be refused, so counting on would only delay that.
        for row in range(bottom, top if total <= limits.PAIRS else bottom):
            for k in range(start[row * side + left], start[row * side + right]):
                chord2 = (point[0, k] - x) ** 2 + (point[1, k] - y) ** 2 + (point[2, k] - z) ** 2
                found += chord2 <= chord * chord
        out[j] = found
        total += found


@kernel
def _measure(
    low: int, high: int, lon: Floats, lat: Floats, chord: float, out: Pairs, grid: _Grid
) -> None:
    (out_start, out_zone, out_km), (frame, axes, start, zone, point) = out, grid
    side = int(axes[0, 2])
    for j in range(low, high):
        x, y, z = _unit_vector(lon[j], lat[j], frame)
        bottom, top, left, right = _window(x, y, chord, axes)
        at = out_start[j]
        for row in range(bottom, top):
            for k in range(start[row * side + left], start[row * side + right]):
                chord2 = (point[0, k] - x) ** 2 + (point[1, k] - y) ** 2 + (point[2, k] - z) ** 2
                if chord2 <= chord * chord:
                    out_zone[at], out_km[at] = zone[k], chord2
                    at += 1
    for k in range(out_start[low], out_start[high]):
        chord2 = out_km[k]  # so far, the squared chord
        if chord2 < 1e-4:  # under 64 km, the series for arcsine is exact too
            out_km[k] = EARTH_KM * math.sqrt(chord2) * (1 + chord2 * (1 / 24 + chord2 * (3 / 640)))
        else:
            out_km[k] = 2 * EARTH_KM * math.asin(min(math.sqrt(chord2) / 2, 1.0))
