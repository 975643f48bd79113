"""A structural time series model, fitted as a Gaussian process.

The log of each week's value is a constant, plus a sum of components, plus noise from Student's t,
so that a few odd weeks do not bend it. Each component's size is the most probable one given the
weeks and a weak prior, found by the fixed-point steps of MacKay (1992). One that the weeks do not
show shrinks away. See Rasmussen and Williams (2006), Gaussian Processes for Machine Learning, 5.4.
"""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from candy_engine.forecasting.learning.components import Component
from candy_engine.jit import Floats, Ints

_STEPS = 14
_DEGREES_OF_FREEDOM = 5
_FREE = 4.0  # the variance of the constant
_PRIOR_WEIGHT = 0.5  # as if that many figures had shown each component at its usual size
_USUAL_NOISE = 0.05
_FEW_ERRORS = 20


class Outlook(NamedTuple):
    """Weeks to come, in logs. On top of the `covariance`, each has the error of some past week.

    `error_days` are the middle days of those weeks, in order, if they are real.
    """

    logs: Floats
    covariance: Floats
    errors: Floats = np.zeros(1)
    error_days: Ints = np.zeros(0, np.int64)

    @property
    def mean(self) -> Floats:
        return np.exp(self.logs)

    def past_days(self, rng: np.random.Generator, runs: int) -> Ints:
        """Runs x weeks: the past week that each is to be like."""
        days = self.error_days if len(self.error_days) else np.zeros(1, np.int64)
        return rng.choice(days, (runs, len(self.logs)))

    def factors(self, rng: np.random.Generator, runs: int, like: Ints | None = None) -> Floats:
        """Runs x weeks: what may happen, over `mean`.

        Outlooks that are given the same past days to be `like` err together as they did then.
        """
        size = runs, len(self.logs)
        root = np.linalg.cholesky(self.covariance + 1e-10 * np.eye(len(self.logs)))
        logs = rng.standard_normal(size) @ root.T - self.covariance.diagonal() / 2
        which = rng.integers(len(self.errors), size=size)
        if like is not None and len(self.error_days):
            same = np.searchsorted(self.error_days, like).clip(max=len(self.error_days) - 1)
            which = np.where(self.error_days[same] == like, same, which)
        return np.asarray(np.exp(logs + self.errors[which]) / np.exp(self.errors).mean())


class Series:
    """The fit to `logs`, in the weeks whose middle days are `days`."""

    def __init__(self, days: Ints, logs: Floats, components: Sequence[Component]) -> None:
        self._days, self.components, self._mean = days, components, float(logs.mean())
        with _one_thread():
            self._fit(logs - self._mean)

    def _fit(self, logs: Floats) -> None:
        days, components, count = self._days, self.components, len(logs)
        each = np.array([one.covariance(days, days).ravel() for one in components])
        usual = np.array([one.usual**2 for one in components])
        spread = float(np.var(np.diff(logs))) / 2 if count > 2 else _USUAL_NOISE**2
        sizes, noise, weights = usual + spread / 20, spread / 2 + 1e-4, np.ones(count)
        for step in range(_STEPS + 1):
            covariance = (sizes @ each).reshape(count, count) + _FREE + np.diag(noise / weights)
            inverse = np.linalg.inv(covariance)
            solved = inverse @ logs
            if step == _STEPS:
                break
            shown, used = (each @ np.array([np.outer(solved, solved), inverse]).reshape(2, -1).T).T
            sizes = (sizes**2 * shown + _PRIOR_WEIGHT * usual) / (sizes * used + _PRIOR_WEIGHT)
            errors = solved * noise / weights
            free = float(inverse.diagonal() @ (noise / weights))
            unsure = noise / weights * (1 - inverse.diagonal() * noise / weights)
            noise = float(weights @ errors**2 + _USUAL_NOISE**2) / (free + 1)
            if step >= 4:  # by when a holiday's peak no longer passes for an odd week
                weights = (_DEGREES_OF_FREEDOM + 1) / (
                    _DEGREES_OF_FREEDOM + (errors**2 + unsure) / noise
                )
        self.sizes, self._inverse, self._solved = sizes, inverse, solved
        # Each week's error when the others foretell it, less the part that is their own doubt.
        left_out, variance = solved / inverse.diagonal(), 1 / inverse.diagonal()
        doubt = np.maximum(variance - noise / weights, 0)
        whole = max(float(np.mean(np.maximum(left_out**2 - doubt, 0))), 1e-12)
        self._errors = left_out * np.sqrt(whole / (whole + doubt))
        self._error_days = days
        if count < _FEW_ERRORS:
            self._error_days = days[:0]
            self._errors = np.random.default_rng(0).normal(0, np.sqrt(noise), 500)

    def part(self, days: Ints, kinds: Collection[str]) -> Floats:
        """The sum, in logs, of the components of those kinds or names."""
        return self._covariance(days, self._days, kinds) @ self._solved

    def outlook(self, days: Ints) -> Outlook:
        across = self._covariance(days, self._days) + _FREE
        covariance = self._covariance(days, days) + _FREE - across @ self._inverse @ across.T
        # The mean of a week lies above its median, by as much as odd weeks add.
        lift = np.log(np.exp(self._errors).mean())
        logs = self._mean + across @ self._solved + lift
        return Outlook(logs, covariance, self._errors, self._error_days)

    @property
    def cv(self) -> float:
        """How far a week strays from what the season and the level give, as a share of that."""
        shifted = sum(
            s for s, c in zip(self.sizes, self.components, strict=True) if c.kind == "noise"
        )
        factors = np.exp(self._errors)
        return float(np.sqrt(factors.var() / factors.mean() ** 2 + shifted))

    def _covariance(self, one: Ints, other: Ints, only: Collection[str] | None = None) -> Floats:
        total = np.zeros((len(one), len(other)))
        for size, component in zip(self.sizes, self.components, strict=True):
            if only is None or component.kind in only or component.name in only:
                total += size * component.covariance(one, other)
        return total


def _one_thread() -> AbstractContextManager[object]:
    """On matrices this small, BLAS's threads wait on one another for longer than they work."""
    limit: AbstractContextManager[object] = _libraries().limit(limits=1, user_api="blas")
    return limit


_libraries = cache(ThreadpoolController)
