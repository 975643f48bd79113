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

from candy_engine.forecasting.history import run_lengths
from candy_engine.forecasting.learning.components import Component
from candy_engine.jit import Flags, Floats, Ints
from candy_engine.progress import checkpoint

_STEPS = 9
_STEPS_UNWEIGHTED = 2  # by when a holiday's peak no longer passes for an odd week
_ODD, _WILD = 3.0, 7.0  # in standard deviations
_DEGREES_OF_FREEDOM = 5
_FREE = 4.0  # the variance of the constant
_PRIOR_WEIGHT = 0.5  # as if that many figures had shown each component at its usual size
_USUAL_NOISE = 0.05
_OPTIMISM = 1.07  # real weeks to come miss by more than the weeks that set the sizes
_FEW_ERRORS, _ROUGH_WEEKS = 20, 26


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
        """First without the parts that follow recent weeks, which one odd week would sway."""
        each = np.array([one.covariance(self._days, self._days).ravel() for one in self.components])
        usual = np.array([one.usual**2 for one in self.components])
        spread = float(np.median(np.diff(logs) ** 2)) if len(logs) > 2 else _USUAL_NOISE**2
        sizes, none = usual + spread / 20, np.zeros(len(logs))
        calm = np.array([one.kind != "recent" for one in self.components])
        first = _most_probable(logs, each[calm], usual[calm], sizes[calm], spread / 2 + 1e-4, none)
        odd = _brief(first.left_out / np.sqrt(first.doubt + first.noise))
        sizes = usual.copy()
        sizes[calm] = first.sizes
        fit = _most_probable(logs, each, usual, sizes, first.noise, odd * first.left_out**2 * 100)
        self.sizes, self._inverse, self._solved = fit.sizes, fit.inverse, fit.inverse @ logs
        self.odd_days = self._days[odd]

        # One mistyped figure must not swell the mean and the band of every week to come.
        most = max(_WILD * float(np.sqrt(fit.noise)), np.log(2))
        left_out = fit.left_out.clip(-most, most)
        # The part of each error that was only doubt about the components is drawn apart.
        whole = max(float(np.mean(np.maximum(left_out**2 - fit.doubt, 0))), 1e-12)
        self._errors, self._error_days = left_out * np.sqrt(whole / (whole + fit.doubt)), self._days
        # Where the last months were rougher than the rest, the weeks to come will be so too.
        sizes = abs(left_out)
        lately = (sizes[-_ROUGH_WEEKS:].mean() + sizes.mean()) / max(2 * sizes.mean(), 1e-12)
        self._widening = _OPTIMISM * max(lately, 1.0)
        if len(logs) < _FEW_ERRORS:
            self._errors = np.random.default_rng(0).normal(0, np.sqrt(fit.noise), 500)
            self._error_days = self._days[:0]

    def part(self, days: Ints, kinds: Collection[str]) -> Floats:
        """The sum, in logs, of the components of those kinds or names."""
        return self._covariance(days, self._days, kinds) @ self._solved

    def outlook(self, days: Ints) -> Outlook:
        across = self._covariance(days, self._days) + _FREE
        covariance = self._covariance(days, days) + _FREE - across @ self._inverse @ across.T
        # The mean of a week lies above its median, by as much as odd weeks add.
        lift = np.log(np.exp(self._errors).mean())
        logs = self._mean + across @ self._solved + lift
        return Outlook(logs, covariance, self._errors * self._widening, self._error_days)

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


class _Fit(NamedTuple):
    """`left_out` is each week's error when the others foretell it, and `doubt` their variance."""

    sizes: Floats
    noise: float
    inverse: Floats
    left_out: Floats
    doubt: Floats


def _most_probable(
    logs: Floats, each: Floats, usual: Floats, sizes: Floats, noise: float, further: Floats
) -> _Fit:
    """`each` has a row for each component's covariance. `further` adds to each week's variance."""
    count, weights = len(logs), np.ones(len(logs))
    for step in range(_STEPS + 1):
        checkpoint()
        own = noise / weights + further
        covariance: Floats = (sizes @ each).reshape(count, count) + _FREE + np.diag(own)
        inverse = np.asarray(np.linalg.inv(covariance), np.float64)
        solved, precision = inverse @ logs, inverse.diagonal()
        if step == _STEPS:
            break
        shown, used = (each @ np.array([np.outer(solved, solved), inverse]).reshape(2, -1).T).T
        sizes = (sizes**2 * shown + _PRIOR_WEIGHT * usual) / (sizes * used + _PRIOR_WEIGHT)
        errors, plain = solved * own, further == 0
        squares, free = (weights * errors**2)[plain].sum(), (precision * own)[plain].sum()
        noise = float(squares + _USUAL_NOISE**2) / float(free + 1)
        if step >= _STEPS_UNWEIGHTED:
            scaled = (errors**2 + own * (1 - precision * own)) / noise
            weights = (_DEGREES_OF_FREEDOM + 1) / (_DEGREES_OF_FREEDOM + scaled * plain)
    return _Fit(sizes, noise, inverse, solved / precision, np.maximum(1 / precision - own, 0))


def _brief(scores: Floats) -> Flags:
    """The weeks that are far out, for no more than two in a row. Three are a new level."""
    found = np.zeros(len(scores), np.bool_)
    for side in (scores, -scores):
        found |= (side > _ODD) & (run_lengths((side > _ODD)[None])[0] <= 2)
    return found


def _one_thread() -> AbstractContextManager[object]:
    """On matrices this small, BLAS's threads wait on one another for longer than they work."""
    limit: AbstractContextManager[object] = _libraries().limit(limits=1, user_api="blas")
    return limit


_libraries = cache(ThreadpoolController)
