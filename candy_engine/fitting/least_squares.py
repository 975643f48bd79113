"""Least squares of log sales on log capture, by Levenberg and Marquardt's method within bounds.

Leave-one-out makes thousands of these four-parameter fits, and a general solver's set-up would
cost more than the fits. Spend only shifts every log by the same amount, so centring removes it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from candy_engine.fitting.capture import THETA, LogCapture, theta_of
from candy_engine.jit import Flags, Floats, Ints

# Without bounds on the two weights, a fit could raise them and the spend together without end.
LOWEST = theta_of(dict(zip(THETA, (0, 0, 1e-6, 0.01), strict=True)))
HIGHEST = theta_of(dict(zip(THETA, (6, 3, 1e3, 100), strict=True)))
_LONGEST_STEP = np.array([0.6, 0.6, 1.5, 1.5])
_MOST_STEPS = 60


class Sample(NamedTuple):
    """The stores that one fit may learn from."""

    rows: Ints
    log_sales: Floats


class Solution(NamedTuple):
    theta: Floats
    log_sales: Floats  # predicted, for every store
    squares: float  # the sum of squared residuals r
    gradient: Floats  # J.T @ r, for the Jacobian J
    curvature: Floats  # J.T @ J


def least_squares(
    model: Callable[[Floats], LogCapture],
    sample: Sample,
    start: Floats,
    free: Flags,
    *,
    free_spend: bool,
    tolerance: float,
) -> Solution:
    """Move the `free` parameters until a step gains less than `tolerance` of the squared error."""
    count = len(sample.rows)

    def evaluate(theta: Floats) -> Solution:
        log_capture, slopes = model(theta)
        error, slope, shift = sample.log_sales - log_capture[sample.rows], slopes[sample.rows], 0.0
        if free_spend:
            shift = float(error.sum()) / count
            error, slope = error - shift, slope - slope.sum(axis=0) / count
        return Solution(
            theta, log_capture + shift, float(error @ error), error @ slope, slope.T @ slope
        )

    def within_bounds(theta: Floats) -> Floats:
        return np.where(free, np.minimum(np.maximum(theta, LOWEST), HIGHEST), start)

    best, damping = evaluate(within_bounds(start)), 1e-2
    for _ in range(_MOST_STEPS):
        moving = free & np.where(best.gradient > 0, best.theta < HIGHEST, best.theta > LOWEST)
        # Damping scales with the error, so it holds back only what the sales say little about.
        ridge = (damping * best.squares + 1e-14) / _LONGEST_STEP**2
        system = best.curvature * (moving & moving[:, None]) + np.diag(ridge)
        step = np.linalg.solve(system, best.gradient * moving)
        if step @ best.gradient <= tolerance * best.squares + 1e-16:
            break
        step /= max(1.0, (abs(step) / _LONGEST_STEP).max())
        trial = evaluate(within_bounds(best.theta + step))
        if trial.squares < best.squares:
            best, damping = trial, damping / 5
        else:
            damping *= 10
    return best
