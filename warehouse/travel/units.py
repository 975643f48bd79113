"""The units that trips come in, and which of them a matrix can be in, given the straight lines."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from candy_engine.model.travel import EARTH_KM

APART_KM = 0.5
"""A shorter trip says little of pace: it is mostly parking, and where a zone's point was put."""


class TripUnit(NamedTuple):
    kept_as: str
    """minutes or km."""
    factor: float
    usual: tuple[float, float]
    """For a time, km/h as the crow flies. For a distance, km of road to a straight km."""


# From a walk to a motorway. A slow walk in minutes is a fast drive in seconds, hence the gap.
_SPEEDS, _SPEEDS_IN_SECONDS, _DETOURS = (2.2, 150), (2.2, 95), (0.9, 2.0)
UNITS = {
    "minutes": TripUnit("minutes", 1, _SPEEDS),
    "seconds": TripUnit("minutes", 1 / 60, _SPEEDS_IN_SECONDS),
    "hours": TripUnit("minutes", 60, _SPEEDS),
    "km": TripUnit("km", 1, _DETOURS),
    "miles": TripUnit("km", 1.609344, _DETOURS),
    "metres": TripUnit("km", 0.001, _DETOURS),
    "feet": TripUnit("km", 0.0003048, _DETOURS),
}
_MOST_DETOUR = 20


def with_straight_km(rows: pl.DataFrame, points: pl.DataFrame) -> pl.DataFrame:
    """Adds `straight`, between the ends of each resolved row. `points` has kind, id, lon, lat."""
    at = points.unique(["kind", "id"]).select("kind", "id", pl.col("lon", "lat").radians())
    zones = at.filter(kind="zone").select(zone="id", x="lon", y="lat")
    half = ((pl.col("lat") - pl.col("y")) / 2).sin() ** 2
    half += pl.col("lat").cos() * pl.col("y").cos() * ((pl.col("lon") - pl.col("x")) / 2).sin() ** 2
    return (
        rows.join(zones, "zone", "left", maintain_order="left")
        .join(at.rename({"id": "to"}), ["kind", "to"], "left", maintain_order="left")
        .with_columns(straight=2 * EARTH_KM * half.clip(0, 1).sqrt().arcsin())
        .drop("x", "y", "lon", "lat")
    )


class Pace(NamedTuple):
    """A matrix's lengths per straight km, from which its unit can be inferred."""

    trips: int
    median: float
    direct: float
    """Among its most direct trips, whose detours vary least from one town to the next."""

    @classmethod
    def of(cls, rows: pl.DataFrame, length: str) -> "Pace | None":
        """None if no trip is long enough to tell."""
        each = pl.col(length) / pl.col("straight")
        telling = rows.filter(pl.col("straight") > APART_KM, each > 0, each.is_finite())
        found = telling.select(n=pl.len(), median=each.median(), direct=each.quantile(0.1))
        return cls(*found.row(0)) if telling.height else None

    def fits(self, names: Iterable[str]) -> list[str]:
        """The units in which these would be ordinary trips."""
        return [name for name in names if self._is_usual(UNITS[name])]

    def rules_out(self, name: str) -> bool:
        """Whether no way of travelling gives these lengths in that unit."""
        unit = UNITS[name]
        if unit.kept_as == "km":
            return not _DETOURS[0] <= self.median * unit.factor <= _MOST_DETOUR
        return not _SPEEDS_IN_SECONDS[1] / 60 <= self._kmh(unit) <= _SPEEDS[1]

    def worded(self, name: str) -> str:
        if (unit := UNITS[name]).kept_as == "km":
            times = self.median * unit.factor
            return f"As {name}, the trips are {times:,.2f} times as long as straight lines."
        return f"As {name}, the trips run at {self._kmh(unit):,.1f} km/h as the crow flies."

    def _is_usual(self, unit: TripUnit) -> bool:
        value = self.direct * unit.factor if unit.kept_as == "km" else self._kmh(unit)
        return unit.usual[0] <= value <= unit.usual[1]

    def _kmh(self, unit: TripUnit) -> float:
        return 60 / (self.median * unit.factor)


def units_of(kept_as: str) -> list[str]:
    """The units of time, or those of distance."""
    return [name for name, unit in UNITS.items() if unit.kept_as == kept_as]
