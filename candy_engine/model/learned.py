"""What a fit learns besides the assumptions. All of it enters the model as pull or as demand."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np

from candy_engine.errors import InputError, check_range

if TYPE_CHECKING:  # `candy --help` loads this module, and must not wait for numba
    from candy_engine.jit import Floats

Nearby = Literal["households", "competitors", "income"]
_LARGEST_EFFECT = 20.0  # in logs, so that no pull overflows


@dataclass(frozen=True, kw_only=True)
class Term:
    """One trait of a site, which multiplies its pull by `exp(effect * (value - usual))`.

    The trait is what lies within about `km` of the site, or else its format or one of its
    attributes. `level` makes it 1 where the site has that format or text, and 0 elsewhere. `low`,
    `high` and `spread` describe the stores that it was fitted to.
    """

    kind: Literal[Nearby, "format", "attribute"]
    km: float = 0.0
    column: str = ""
    level: str | None = None
    in_logs: bool = False
    effect: float = 0.0
    usual: float = 0.0
    low: float = 0.0
    high: float = 0.0
    spread: float = 1.0

    def __post_init__(self) -> None:
        if self.is_nearby:
            check_range("A term's km", self.km, 0.01, 500)
        check_range("A term's spread", self.spread, 1e-300, 1e300)
        if not self.low <= self.high:
            raise InputError(f"A term's low, {self.low:g}, is above its high, {self.high:g}.")

    @property
    def is_nearby(self) -> bool:
        return self.kind not in ("format", "attribute")

    def log_pull(self, values: Floats) -> Floats:
        """The effect is never extrapolated, and a value that is unknown has none."""
        effect: Floats = self.effect * np.nan_to_num(values.clip(self.low, self.high) - self.usual)
        return effect.clip(-_LARGEST_EFFECT, _LARGEST_EFFECT)

    def beyond(self, values: Floats) -> Floats:
        """How far each value lies outside those of our stores, in their standard deviations."""
        outside: Floats = np.nan_to_num(abs(values - values.clip(self.low, self.high)))
        return outside / self.spread


@dataclass(frozen=True, kw_only=True)
class Region:
    """Demand is multiplied by `exp(effect)` at this point, fading over about `km`."""

    lon: float
    lat: float
    km: float
    effect: float = 0.0

    def __post_init__(self) -> None:
        check_range("A region's km", self.km, 0.01, 20_000)
        check_range("A region's effect", self.effect, -_LARGEST_EFFECT, _LARGEST_EFFECT)

    def weights(self, lon: Floats, lat: Floats) -> Floats:
        from candy_engine.model.travel import haversine_km

        return np.exp(-0.5 * (haversine_km(lon, lat, self.lon, self.lat) / self.km) ** 2)


@dataclass(frozen=True, kw_only=True)
class Learned:
    """`brands` holds a factor on the pull of each brand's shops.

    A competitor whose sales are known has the factor `(sales / usual_sales) ** sales_exponent` too.
    """

    terms: tuple[Term, ...] = ()
    regions: tuple[Region, ...] = ()
    brands: Mapping[str, float] = field(default_factory=dict)
    sales_exponent: float = 0.0
    usual_sales: float = 1.0

    def __post_init__(self) -> None:
        for brand, factor in self.brands.items():
            check_range(f"The factor of the brand {brand!r}", factor, 1e-6, 1e6)
        check_range("sales_exponent", self.sales_exponent, 0, 3)
        check_range("usual_sales", self.usual_sales, 1e-9, 1e15)


def relative_log_sales(sales: Floats, usual: float) -> Floats:
    """Competitors' sales against the usual ones, in logs; 0 where they are unknown."""
    ratio: Floats = np.where(sales > 0, sales / usual, 1.0).clip(0.01, 100)
    return np.log(ratio)
