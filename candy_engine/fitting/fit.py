"""One fit to a sample of stores: the most probable parameters, given the priors and their sales.

Log sales are log capture, plus a constant for the spend, plus an error from Student's t, so that a
few odd stores do not bend the fit. Gauss-Newton steps find the mode. On the model as linearised at
each step, the evidence (the marginal likelihood) has a closed form. It scores each store as it is
predicted from the ones before it, so it keeps only what helps on stores that were not yet seen.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from candy_engine.fitting.capture import Capture, CaptureModel
from candy_engine.fitting.priors import AXIS, PRIORS, Beliefs
from candy_engine.fitting.signals import Group, Signals
from candy_engine.jit import Floats, Ints
from candy_engine.model.anchoring import log_factors
from candy_engine.progress import checkpoint

_DEGREES_OF_FREEDOM = 5
_USUAL_ERROR = 0.25  # in logs; it counts as one more store's error
_SPEND_SD = 30.0  # in logs, so it is free
_CHOOSING_STEPS, _MOST_STEPS, _SETTLED = (1, 3, 5), 25, 3e-3
_CLEARLY_BETTER = 4.0  # in log evidence


class Sample(NamedTuple):
    """The stores that one fit may learn from."""

    rows: Ints
    log_sales: Floats


class Fit(NamedTuple):
    model: CaptureModel
    capture: Capture
    theta: Floats
    sd: Floats  # of theta, after the sales; 0 where it is held or dropped
    log_spend: float  # the factor on the market's spend
    evidence: float

    def predict(self, sample: Sample) -> Floats:
        """Each store's sales as a new site's are predicted: the sample's sell what they sold."""
        sales = np.full(self.model.links.stores, np.nan)
        sales[sample.rows] = np.exp(sample.log_sales - self.log_spend)
        _, choice = log_factors(*self.capture.arguments, sales, tolerance=1e-3)
        return choice.captured * math.exp(self.log_spend)


class Fitter(NamedTuple):
    """Makes fits. Each sees only its sample's sales, so a fold's hidden ones cannot leak in."""

    models: Sequence[CaptureModel]  # one for each reach, the longest first
    signals: Signals
    beliefs: Beliefs
    free_spend: bool

    def given(self, name: str, value: float) -> "Fitter":
        """With that parameter held at a value, on its prior's scale."""
        return self._replace(beliefs=self.beliefs.given(name, value, 0.0))

    def fit(self, sample: Sample) -> Fit:
        """At the longest reach, unless a shorter one is clearly better."""
        best = self._at_reach(self.models[0], sample)
        to_beat = best.evidence + _CLEARLY_BETTER
        for model in self.models[1:]:
            fit = self._at_reach(model, sample)
            if fit.evidence > to_beat:
                best, to_beat = fit, fit.evidence
            elif fit.evidence < best.evidence - _CLEARLY_BETTER:  # shorter ones will be worse still
                break
        return best

    def _at_reach(self, model: CaptureModel, sample: Sample) -> Fit:
        signals, count = self.signals, len(sample.rows)
        terms, groups = signals.standardised(sample.rows), self._groups()
        mean, sd, low, high = self._priors()
        capture = Capture(model, signals, terms, mean)
        mean[-1] = np.median(sample.log_sales - capture.log_capture[sample.rows]) * self.free_spend
        theta, longest, last = mean.copy(), 1.0, np.zeros(len(mean))
        errors = sample.log_sales - capture.log_capture[sample.rows] - theta[-1]
        noise = math.sqrt((count * np.median(errors**2) + _USUAL_ERROR**2) / (count + 1))
        weights = _weights(errors / noise)
        for group in groups:
            sd[group.axes] = group.sds[-1] if group.hurdle <= 0 else 0.0

        for done in range(_MOST_STEPS):
            checkpoint()
            slopes = np.column_stack([capture.slopes()[sample.rows], np.ones(count)])
            linear = _Linearised(slopes, errors + slopes @ (theta - mean), weights)
            if done in _CHOOSING_STEPS:
                noise = linear.choose(groups, sd, noise)
            step = mean + linear.mode_within(sd, noise, low - mean, high - mean) - theta
            if done > _CHOOSING_STEPS[-1] and abs(slopes @ step).max() < _SETTLED:
                break
            longest *= 0.6 if step @ last < 0 and done > _CHOOSING_STEPS[-1] else 1.0
            theta, last = theta + step * longest / max(1.0, abs(step[:-1]).max()), step
            theta[sd == 0] = mean[sd == 0]
            capture = Capture(model, signals, terms, theta)
            errors = sample.log_sales - capture.log_capture[sample.rows] - theta[-1]
            weights = _weights(errors / noise)
            used = (1 - linear.remaining(sd, noise)).sum()
            noise = math.sqrt((weights @ errors**2 + _USUAL_ERROR**2) / (max(count - used, 0) + 1))
        # The weights differ from fit to fit, so they must not count when fits are compared.
        evidence = linear.evidence(sd, noise) + 0.5 * weights @ (errors / noise) ** 2
        evidence -= (
            (_DEGREES_OF_FREEDOM + 1)
            / 2
            * np.log1p((errors / noise) ** 2 / _DEGREES_OF_FREEDOM).sum()
        )
        after = sd * np.sqrt(linear.remaining(sd, noise))
        return Fit(model, capture, theta[:-1], after[:-1], float(theta[-1]), float(evidence))

    def _priors(self) -> tuple[Floats, Floats, Floats, Floats]:
        """The mean, the standard deviation and the bounds of theta and, last, of log spend."""
        effects = self.signals.size - len(PRIORS) + 1
        parts = zip((*self.beliefs, *self.beliefs.bounds), (0.0, 0.0, -6.0, 6.0), strict=True)
        mean, sd, low, high = (np.append(known, np.full(effects, rest)) for known, rest in parts)
        sd[AXIS["substitution"]] = 0.0
        sd[-1], low[-1], high[-1] = _SPEND_SD * self.free_spend, -np.inf, np.inf
        low[self.signals.sales_axis], high[self.signals.sales_axis] = 0.0, 2.0
        return mean, sd, low, high

    def _groups(self) -> list[Group]:
        workers = np.array([AXIS["worker_weight"]])
        sd = float(self.beliefs.sd[workers[0]])
        return self.signals.groups() + [Group(workers, (sd,), 0.0)] * bool(sd)


def _weights(errors: Floats) -> Floats:
    """Those with which least squares moves towards the mode under Student's t."""
    return (_DEGREES_OF_FREEDOM + 1) / (_DEGREES_OF_FREEDOM + errors**2)


class _Linearised:
    """A weighted ridge regression of `targets` on `slopes`, whose priors have a mean of 0."""

    def __init__(self, slopes: Floats, targets: Floats, weights: Floats) -> None:
        self._gram = slopes.T @ (slopes * weights[:, None])
        self._moments = slopes.T @ (targets * weights)
        self._squares, self._count = float(weights @ targets**2), len(targets)

    def evidence(self, sd: Floats, noise: float) -> float:
        free = np.flatnonzero(sd)
        root = np.linalg.cholesky(self._precision(sd, noise)[np.ix_(free, free)])
        explained = np.linalg.solve(root, (self._moments * sd)[free] / noise**2)
        misfit = self._squares / noise**2 - explained @ explained
        return float(-0.5 * misfit - np.log(root.diagonal()).sum() - self._count * math.log(noise))

    def choose(self, groups: Sequence[Group], sd: Floats, noise: float) -> float:
        """Set each group's prior in `sd` to the one with the best evidence. Returns the noise."""
        for group in groups:
            scores = {}
            for tried in (0.0, *group.sds):
                sd[group.axes] = tried
                for level in (0.8 * noise, noise, 1.25 * noise):
                    prior = 0.5 * (_USUAL_ERROR / level) ** 2 + math.log(level)
                    scores[tried, level] = (
                        self.evidence(sd, level) - prior - group.hurdle * (tried > 0)
                    )
            sd[group.axes], noise = max(scores, key=scores.__getitem__)
        return noise

    def mode_within(self, sd: Floats, noise: float, low: Floats, high: Floats) -> Floats:
        """The mode, with each coefficient that passes a bound pinned to it."""
        sd, pinned = sd.copy(), np.zeros(len(sd))
        while True:
            moments = (self._moments - self._gram @ pinned) * sd / noise**2
            mode: Floats = pinned + sd * np.linalg.solve(self._precision(sd, noise), moments)
            if not (past := (sd > 0) & ((mode < low) | (mode > high))).any():
                return mode
            pinned[past], sd[past] = mode.clip(low, high)[past], 0.0

    def remaining(self, sd: Floats, noise: float) -> Floats:
        """The share of each prior's variance that the data leaves."""
        shares: Floats = np.linalg.inv(self._precision(sd, noise)).diagonal().clip(0, 1)
        return shares

    def _precision(self, sd: Floats, noise: float) -> Floats:
        precision: Floats = self._gram * np.outer(sd, sd) / noise**2 + np.eye(len(sd))
        return precision
