"""A competitor as cleaning and corrections see it, and when two are the same shop."""

import math
from dataclasses import dataclass
from functools import cached_property

from warehouse.national.names import normalize_name

FILLER = {"the", "and", "of", "co", "company", "inc", "llc", "shop", "store"}
_METRES_A_DEGREE = 111_195


@dataclass
class Shop:
    file: str
    line: int
    id: str | None = None
    name: str | None = None
    kind: str | None = None
    lon: float | None = None
    lat: float | None = None
    size: float | None = None
    carries: str | None = None
    chain: bool | None = None
    brand: str | None = None
    confidence: float | None = None
    closed: bool = False
    categories: list[str] | None = None
    beyond_edge: bool = False
    dropped: str | None = None
    detail: str | None = None
    sales: float | None = None
    rough_location: str | None = None
    independent: bool = False
    """Whether the user says that it is of no chain."""

    @cached_property
    def words(self) -> str:
        return normalize_name(self.name)

    def metres_to(self, other: "Shop") -> float:
        """On a flat Earth, which is near enough within a street."""
        if self.lon is None or self.lat is None or other.lon is None or other.lat is None:
            return math.inf
        east = (self.lon - other.lon) * math.cos(math.radians(self.lat))
        return _METRES_A_DEGREE * math.hypot(east, self.lat - other.lat)


def has_phrase(words: str, phrase: str) -> bool:
    """Whether a name has the phrase as whole words, or with a closing s: donut is in Donuts."""
    return bool(phrase) and any(f" {phrase}{ending} " in f" {words} " for ending in ("", "s"))
