"""Draws of how far new stores' sales will be from their predictions, all at once.

One store's error, log(sales / prediction), is distributed as the fit's held-out errors are. So its
skew is kept, and a prediction that is a median is not taken for a mean. The stores are joined by a
Gaussian copula, in which two that are `km` apart have the correlation

    shared + sum over the scales of nearby[scale] * exp(-km / scale)

A plan picks the sites that are predicted best, and a fit often overrates just those. `Overrating`
measures that, as the slope of the held-out errors on the predictions.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtri, stdtrit

from candy_engine.jit import Floats, Ints
from candy_engine.model.travel import haversine_km
from candy_engine.progress import checkpoint

DRAWS = 2_000
TAILS = (0.1, 0.9)
_SCALES_KM = (5.0, 50.0)  # a trade area, and a region
_USUAL_NEARBY, _NEARBY_SD = 0.1, 0.1  # the prior on each scale's share of the variance
_MOST_NEARBY = 0.8
# Held-out stores cannot show what all new stores have in common, as against those that survived.
_LEAST_SHARED = 0.1
_FITTED_TERMS = 2  # about how many of a fit's parameters move every prediction together
_SLOPE_SD = 0.4  # of the prior on the slope of the errors, whose mean is 0
_FEWEST_FOR_QUANTILES = 9
_MOST_COMPARED = 600  # stores, whose pairs give the correlations
_LARGEST_ERROR = math.log(100.0)
_LEVELS = (np.arange(DRAWS) + 0.5) / DRAWS


@dataclass(frozen=True)
class Overrating:
    """How a store's log error falls as its log prediction rises above its format's usual one."""

    slope: float = 0.0
    sd: float = 0.0
    usual: dict[int, float] = field(default_factory=dict)  # by format
    seen: tuple[float, float] = (0.0, 0.0)  # the least and the most that a store was above that

    @staticmethod
    def of(log_predicted: Floats, errors: Floats, formats: Ints) -> "Overrating":
        usual = {one: float(log_predicted[formats == one].mean()) for one in set(formats.tolist())}
        above = log_predicted - np.array([usual[one] for one in formats.tolist()])
        variance = max(float(errors.var()), 1e-12)
        weight = above @ above + variance / _SLOPE_SD**2
        slope = float(np.clip(above @ errors / weight, -1, 0))
        return Overrating(slope, math.sqrt(variance / weight), usual, (above.min(), above.max()))

    def draw(self, predicted: Floats, formats: Ints, rng: np.random.Generator) -> Floats:
        """What to add to the log errors, as draws x stores. It is never extrapolated."""
        usual = np.array([self.usual.get(one, np.nan) for one in formats.tolist()])
        above = np.nan_to_num(np.log(predicted.clip(1e-9)) - usual).clip(*self.seen)
        return np.asarray(np.outer(self.slope + self.sd * normal_scores(rng), above))


@dataclass(frozen=True)
class SiteErrors:
    """What a fit's held-out errors say about stores that it has not seen."""

    quantiles: Floats  # of one store's log error, at `DRAWS` even levels
    shared: float
    nearby: Floats  # by scale
    overrating: Overrating = field(default_factory=Overrating)

    @staticmethod
    def of(
        held_out: Floats, actual: Floats, lon: Floats, lat: Floats, formats: Ints
    ) -> "SiteErrors":
        """From two or more stores' held-out predictions, real sales, places and formats."""
        errors = np.log(actual / np.maximum(held_out, 1e-9)).clip(-_LARGEST_ERROR, _LARGEST_ERROR)
        shared = _shared(len(errors))
        overrating = Overrating.of(np.log(actual) - errors, errors, formats)
        nearby = (1 - shared) * _nearby(errors, lon, lat)
        return SiteErrors(_quantiles(errors), shared, nearby, overrating)

    @staticmethod
    def of_range(low: float, high: float, stores: int) -> "SiteErrors":
        """Where only the 80% range of a fit to so many stores is known, as factors."""
        scores, shared = ndtri(_LEVELS) / ndtri(TAILS[1]), _shared(stores)
        quantiles = abs(scores) * np.log(np.where(scores < 0, low, high).clip(1e-9))
        return SiteErrors(quantiles, shared, (1 - shared) * np.full(len(_SCALES_KM), _USUAL_NEARBY))

    @property
    def ends(self) -> Floats:
        """Those of one store's 80% range, in logs."""
        return np.interp(TAILS, _LEVELS, self.quantiles)

    def draw(self, lon: Floats, lat: Floats, ends: Floats, rng: np.random.Generator) -> Floats:
        """Log errors as draws x stores. `ends` is stores x 2: each one's own 80% range, in logs.

        A range is wider than the usual one where the fit extrapolates. It does so alike for all
        such stores, so they share the extra variance.
        """
        usual = np.minimum(np.ptp(self.ends) / np.ptp(ends, axis=1).clip(1e-9), 1)
        between = self.shared + np.tensordot(self.nearby, _closeness(lon, lat), 1)
        np.fill_diagonal(between, 1)
        extra = np.sqrt(1 - usual**2)
        correlation = between * np.outer(usual, usual) + np.outer(extra, extra)
        root = np.linalg.cholesky(correlation + 1e-9 * np.eye(len(lon)))
        scores = root @ rng.standard_normal((len(lon), DRAWS))
        # Each store takes every quantile once, so its own range has no sampling error.
        errors = np.empty(scores.shape)
        np.put_along_axis(errors, scores.argsort(axis=1), self.quantiles, axis=1)
        median = float(np.median(self.quantiles))
        spread, wanted = abs(self.ends - median).clip(1e-9), abs(ends - median)
        stretch = np.where(errors < median, *(wanted / spread).T[:, :, None])
        stretched: Floats = median + (errors - median) * stretch
        return stretched.clip(-_LARGEST_ERROR, _LARGEST_ERROR).T


def normal_scores(rng: np.random.Generator) -> Floats:
    """`DRAWS` even quantiles of the standard normal, in a random order."""
    return np.asarray(rng.permutation(ndtri(_LEVELS)))


def _shared(stores: int) -> float:
    return _LEAST_SHARED + (1 - _LEAST_SHARED) * _FITTED_TERMS / (stores + _FITTED_TERMS)


def _quantiles(errors: Floats) -> Floats:
    """As in `prediction_interval`. Past the extreme errors, the tails are normal."""
    count, size = len(errors), math.sqrt((errors**2).mean())
    if count < _FEWEST_FOR_QUANTILES:
        return np.asarray(stdtrit(count - 1, _LEVELS) * size)
    seen = _LEVELS.clip(1 / (count + 1), count / (count + 1))
    beyond = (ndtri(_LEVELS) - ndtri(seen)) * errors.std()
    return np.asarray(np.quantile(errors, _LEVELS, method="weibull") + beyond)


def _closeness(lon: Floats, lat: Floats) -> Floats:
    """Scales x stores x stores."""
    km = np.array([haversine_km(lon, lat, x, y) for x, y in zip(lon, lat, strict=True)])
    return np.asarray(np.exp(-km / np.array(_SCALES_KM)[:, None, None]))


def _nearby(errors: Floats, lon: Floats, lat: Floats) -> Floats:
    """Each scale's share of the variance: a ridge regression of pairs' products on closeness."""
    ranks = np.argsort(np.argsort(errors, kind="stable")) + 1
    scores = ndtri(ranks / (len(errors) + 1))
    scores /= scores.std()
    # A large chain is cut into strips, which keep most neighbours together.
    strips = np.array_split(np.argsort(lon, kind="stable"), math.ceil(len(lon) / _MOST_COMPARED))
    weight = np.eye(len(_SCALES_KM)) / _NEARBY_SD**2
    total = weight.sum(axis=1) * _USUAL_NEARBY
    for rows in strips:
        checkpoint()
        one, other = np.triu_indices(len(rows), 1)
        close = _closeness(lon[rows], lat[rows])[:, one, other]
        weight += close @ close.T
        total += close @ (scores[rows][one] * scores[rows][other])
    shares: Floats = np.linalg.solve(weight, total).clip(0)
    return shares * min(1, _MOST_NEARBY / max(shares.sum(), 1e-9))
