"""What a fit believes before it sees any sales. docs/calibration.md gives the reasons.

Yearly sales say little about distance decay and nothing about substitution. Left free, a fit drifts
to a model in which distance does not matter, and a store next door takes nothing from ours.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Floats

Z_80 = 1.2816


class Prior(NamedTuple):
    """A normal prior, on the logarithm if `in_logs`. With no `centre`, the market's value is it."""

    centre: float | None
    sd: float
    low: float
    high: float
    in_logs: bool = False

    def scaled(self, value: float) -> float:
        return math.log(max(value, 1e-300)) if self.in_logs else value

    def plain(self, scaled: float) -> float:
        return math.exp(scaled) if self.in_logs else scaled


PRIORS = {
    "beta": Prior(1.3, 0.13, 0.7, 5, in_logs=True),
    "alpha": Prior(None, 0.3, 0, 3),
    "outside_option": Prior(0.15, 1.0, 1e-4, 10, in_logs=True),
    "competitor_weight": Prior(0.5, 0.7, 0.1, 20, in_logs=True),
    "income_elasticity": Prior(None, 0.4, -2, 3),
    "worker_weight": Prior(None, 0.3, 0, 5),
    "zone_spread": Prior(1.2, 0.3, 0.4, 3, in_logs=True),
    "substitution": Prior(0.35, 0.15, 0, 0.8),
}
AXIS = {name: axis for axis, name in enumerate(PRIORS)}


def theta_of(values: Mapping[str, float]) -> Floats:
    return np.array([prior.scaled(values[name]) for name, prior in PRIORS.items()])


def values_at(theta: Floats) -> dict[str, float]:
    return {name: PRIORS[name].plain(float(theta[axis])) for name, axis in AXIS.items()}


class Beliefs(NamedTuple):
    """The mean and the standard deviation of each parameter, on its prior's scale. 0 holds it."""

    mean: Floats
    sd: Floats

    @staticmethod
    def before(values: Mapping[str, float], held: Mapping[str, object]) -> "Beliefs":
        """The priors of a market with these values. A `substitution` of its own is its prior."""
        own = {*held, *(["substitution"] if values["substitution"] else [])}
        centres = {
            name: values[name] if name in own or prior.centre is None else prior.centre
            for name, prior in PRIORS.items()
        }
        sd = [0.0 if name in held else prior.sd for name, prior in PRIORS.items()]
        return Beliefs(theta_of(centres), np.array(sd))

    def given(self, name: str, mean: float, sd: float) -> "Beliefs":
        """The same, but for one parameter."""
        own = np.arange(len(self.mean)) == AXIS[name]
        return Beliefs(np.where(own, mean, self.mean), np.where(own, sd, self.sd))

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        low = theta_of({name: prior.low for name, prior in PRIORS.items()})
        high = theta_of({name: prior.high for name, prior in PRIORS.items()})
        return np.minimum(low, self.mean), np.maximum(high, self.mean)

    def interval(self, name: str) -> tuple[float, float]:
        """An approximate 80% range of the parameter."""
        low, high = (np.clip(self.mean + z * self.sd, *self.bounds) for z in (-Z_80, Z_80))
        return values_at(low)[name], values_at(high)[name]
