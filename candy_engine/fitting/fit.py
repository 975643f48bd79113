"""One fit to a sample of stores: choose `max_km`, fit the rest, and hold what is not identified.

A held parameter keeps the market's own value. The `Reason` says why it was not fitted.
"""

import math
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

import numpy as np

from candy_engine.fitting.capture import THETA, CaptureModel, values_at
from candy_engine.fitting.least_squares import HIGHEST, LOWEST, Sample, Solution, least_squares
from candy_engine.jit import Flags, Floats

PARAMETERS = ("base_spend", "beta", "alpha", "max_km", "outside_option", "competitor_weight")
"""In the order in which a growing chain gets to fit them."""
STORES_A_PARAMETER = 4

Reason = Literal["asked", "few_stores", "same_sizes", "no_competitors", "unclear"]

_CLEARLY_BETTER = 2.0  # error variances that a change must save, as in Akaike's criterion
_LARGEST_USEFUL_ERROR = np.array([0.5, 0.3, 1.0, 1.0])  # standard errors, by theta
_Z_80 = 1.2816
_USUAL_START = np.array([1.5, 1.0, math.log(0.05), 0.0])


class Fit(NamedTuple):
    model: CaptureModel
    solution: Solution
    held: dict[str, Reason]
    errors: Floats  # standard errors of theta; NaN where held

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """An approximate 80% confidence interval for each fitted parameter of theta."""
        low, high = (
            values_at(np.clip(self.solution.theta + side * self.errors, LOWEST, HIGHEST))
            for side in (-_Z_80, _Z_80)
        )
        return {name: (low[name], high[name]) for name in THETA if name not in self.held}

    @property
    def at_limit(self) -> list[str]:
        stuck = (self.solution.theta <= LOWEST) | (self.solution.theta >= HIGHEST)
        return [name for name, at in zip(THETA, stuck, strict=True) if at and name not in self.held]


class Fitter:
    """Makes one fit. It sees only its sample's sales, so a fold's hidden ones cannot leak in."""

    def __init__(
        self,
        models: Sequence[CaptureModel],
        start: Floats,
        max_km: float,
        size: Floats,
        hold: Collection[str],
        sample: Sample,
    ) -> None:
        """Whatever the fit holds stays at `start` or `max_km`. `size` is by store."""
        self._models, self._start, self._max_km, self._sample = models, start, max_km, sample
        self._held: dict[str, Reason] = dict.fromkeys(sorted(hold), "asked")
        if np.ptp(np.log(size[sample.rows])) < 0.01:
            self._held.setdefault("alpha", "same_sizes")
        if not any(model.has_competitors for model in models):
            self._held.setdefault("competitor_weight", "no_competitors")
        wanted = [name for name in PARAMETERS if name not in self._held]
        for name in wanted[max(len(sample.rows) // STORES_A_PARAMETER, 1) :]:
            self._held[name] = "few_stores"

    def fit(self) -> Fit:
        model, best = self._choose_reach()
        while found := self._least_identified(model, best):
            name, best = found
            self._held[name] = "unclear"
        return Fit(model, best, self._held, self._standard_errors(best))

    def _choose_reach(self) -> tuple[CaptureModel, Solution]:
        """The reach nearest to the market's own, among those that no other clearly beats."""
        usable = [model for model in self._models if model.sells[self._sample.rows].all()]
        own = [model for model in usable if model.max_km == self._max_km]
        if "max_km" in self._held:
            if own:
                return own[0], self._solve(own[0], _USUAL_START)
            # Some store would sell nothing, so the reach has to grow.
            del self._held["max_km"]
            usable = usable[:1]
        rough = {each: self._solve(each, _USUAL_START, rough=True) for each in usable}
        leader = min(usable, key=lambda model: rough[model].squares)
        best = self._solve(leader, rough[leader].theta)
        # A rough fit may be a little off, so each that comes close gets an exact one.
        close = best.squares + 2 * _CLEARLY_BETTER * self._variance(best)
        for model in sorted(usable, key=lambda each: abs(math.log(each.max_km / self._max_km))):
            if model is leader:
                break
            if rough[model].squares <= close:
                nearer = self._solve(model, rough[model].theta)
                if not self._clearly_better(best, nearer):
                    if model in own:
                        self._held["max_km"] = "unclear"
                    return model, nearer
        return leader, best

    def _least_identified(self, model: CaptureModel, best: Solution) -> tuple[str, Solution] | None:
        """The least certain parameter whose market value fits about as well, and that fit."""
        uncertainty = np.nan_to_num(self._standard_errors(best)) / _LARGEST_USEFUL_ERROR
        for axis in np.argsort(-uncertainty, kind="stable")[: (uncertainty > 1).sum()].tolist():
            without = self._solve(model, best.theta, also_held=THETA[axis])
            if not self._clearly_better(best, without):
                return THETA[axis], without
        return None

    def _solve(
        self, model: CaptureModel, guess: Floats, *, also_held: str = "", rough: bool = False
    ) -> Solution:
        free = _free([*self._held, also_held])
        return least_squares(
            model.linearised if rough else model.at,
            self._sample,
            np.where(free, guess, self._start),
            free,
            free_spend="base_spend" not in self._held,
            tolerance=1e-3 if rough else 1e-5,
        )

    def _variance(self, best: Solution) -> float:
        degrees_of_freedom = len(self._sample.rows) - (len(PARAMETERS) - len(self._held))
        return best.squares / max(degrees_of_freedom, 1) + 1e-12

    def _clearly_better(self, best: Solution, other: Solution) -> bool:
        return other.squares - best.squares > _CLEARLY_BETTER * self._variance(best)

    def _standard_errors(self, best: Solution) -> Floats:
        free, errors = _free(self._held), np.full(len(THETA), np.nan)
        information = best.curvature[np.ix_(free, free)] / self._variance(best)
        # The ridge keeps two parameters that only act together from making this singular.
        ridge = 1e-6 + 1e-12 * information.trace()
        errors[free] = np.sqrt(np.linalg.inv(information + ridge * np.eye(free.sum())).diagonal())
        return errors


def _free(held: Collection[str]) -> Flags:
    return np.array([name not in held for name in THETA])
