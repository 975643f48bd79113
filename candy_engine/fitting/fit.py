"""One fit to a sample of stores: choose `max_km`, fit the rest, and hold what is not identified.

A held parameter keeps the market's own value. The `Reason` says why it was not fitted.
"""

import math
from collections.abc import Mapping, Sequence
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
    """Fits samples of one chain. It holds no sales, so each fit knows only its own sample's."""

    def __init__(
        self,
        models: Sequence[CaptureModel],
        start: Floats,
        reach_km: float,
        size: Floats,
        held: Mapping[str, Reason],
    ) -> None:
        """Whatever a fit holds stays at `start` or `reach_km`."""
        self._models, self._start, self._reach_km = models, start, reach_km
        self._size, self._held = size, held

    def fit(self, sample: Sample) -> Fit:
        held = self._held_from_the_start(sample)
        model, best = self._choose_reach(sample, held)
        while name := self._least_identified(model, sample, held, best):
            held[name] = "unclear"
            best = self._solve(model, sample, held, best.theta)
        return Fit(model, best, held, _standard_errors(best, sample, held))

    def _held_from_the_start(self, sample: Sample) -> dict[str, Reason]:
        held = dict(self._held)
        if np.ptp(np.log(self._size[sample.rows])) < 0.01:
            held.setdefault("alpha", "same_sizes")
        if not any(model.has_competitors for model in self._models):
            held.setdefault("competitor_weight", "no_competitors")
        wanted = [name for name in PARAMETERS if name not in held]
        for name in wanted[max(len(sample.rows) // STORES_A_PARAMETER, 1) :]:
            held[name] = "few_stores"
        return held

    def _choose_reach(
        self, sample: Sample, held: dict[str, Reason]
    ) -> tuple[CaptureModel, Solution]:
        """The reach nearest to the market's own, among those that no other clearly beats."""
        usable = [model for model in self._models if model.sells[sample.rows].all()]
        own = [model for model in usable if model.reach_km == self._reach_km]
        if "max_km" in held:
            if own:
                return own[0], self._solve(own[0], sample, held, _USUAL_START)
            # Some store would sell nothing, so the reach has to grow.
            del held["max_km"]
            usable = usable[:1]
        rough = {each: self._solve(each, sample, held, _USUAL_START, rough=True) for each in usable}
        leader = min(usable, key=lambda model: rough[model].squares)
        best = self._solve(leader, sample, held, rough[leader].theta)
        # A rough fit may be a little off, so each that comes close gets an exact one.
        close = best.squares + 2 * _CLEARLY_BETTER * _variance(best, sample, held)
        for model in sorted(usable, key=lambda each: abs(math.log(each.reach_km / self._reach_km))):
            if model is leader:
                break
            if rough[model].squares <= close:
                nearer = self._solve(model, sample, held, rough[model].theta)
                if not _clearly_better(best, nearer, sample, held):
                    if model in own:
                        held["max_km"] = "unclear"
                    return model, nearer
        return leader, best

    def _least_identified(
        self, model: CaptureModel, sample: Sample, held: dict[str, Reason], best: Solution
    ) -> str | None:
        """The least certain parameter, of those whose market value fits the sales about as well."""
        uncertainty = np.nan_to_num(_standard_errors(best, sample, held)) / _LARGEST_USEFUL_ERROR
        for axis in np.argsort(-uncertainty, kind="stable")[: (uncertainty > 1).sum()].tolist():
            name: str = THETA[axis]
            without = self._solve(model, sample, held | {name: "unclear"}, best.theta)
            if not _clearly_better(best, without, sample, held):
                return name
        return None

    def _solve(
        self,
        model: CaptureModel,
        sample: Sample,
        held: Mapping[str, Reason],
        guess: Floats,
        *,
        rough: bool = False,
    ) -> Solution:
        free = _free(held)
        return least_squares(
            model.linearised if rough else model.at,
            sample,
            np.where(free, guess, self._start),
            free,
            free_spend="base_spend" not in held,
            tolerance=1e-3 if rough else 1e-5,
        )


def _free(held: Mapping[str, Reason]) -> Flags:
    return np.array([name not in held for name in THETA])


def _variance(best: Solution, sample: Sample, held: Mapping[str, Reason]) -> float:
    spare = len(sample.rows) - (len(PARAMETERS) - len(held))
    return best.squares / max(spare, 1) + 1e-12


def _clearly_better(
    best: Solution, other: Solution, sample: Sample, held: Mapping[str, Reason]
) -> bool:
    return other.squares - best.squares > _CLEARLY_BETTER * _variance(best, sample, held)


def _standard_errors(best: Solution, sample: Sample, held: Mapping[str, Reason]) -> Floats:
    free, errors = _free(held), np.full(len(THETA), np.nan)
    information = best.curvature[np.ix_(free, free)] / _variance(best, sample, held)
    # The ridge keeps two parameters that only act together from making this singular.
    ridge = 1e-6 + 1e-12 * information.trace()
    errors[free] = np.sqrt(np.linalg.inv(information + ridge * np.eye(free.sum())).diagonal())
    return errors
