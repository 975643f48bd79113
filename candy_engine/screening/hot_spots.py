"""Getis-Ord Gi*: where high values cluster more than chance would have them."""

from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ints
from candy_engine.screening.grid import sum_over

FALSE_DISCOVERY_RATE = 0.05


class GiStar(NamedTuple):
    """One of each for every cell. A cell with no value has NaN, and is in nobody's ring."""

    z: Floats
    p: Floats
    significant: Flags


def gi_star(values: Floats, rings: Ints) -> GiStar:
    """The Gi* statistic of Getis and Ord (1992), with binary weights.

    For a ring of w cells among n, with `s` the population standard deviation,

        z = (ring's sum - w * mean) / (s * sqrt(w * (n - w) / (n - 1)))

    `rings` is cells x neighbours: rows of `values`, with the cell's own, padded with -1. `p` is
    two-sided, and significance controls the false discovery rate (Benjamini and Hochberg).
    See https://pachterlab.github.io/voyager/articles/getisord_landing.html.
    """
    from scipy.special import ndtr
    from scipy.stats import false_discovery_control

    known = ~np.isnan(values)
    n, w = known.sum(), sum_over(rings, known.astype(np.float64))
    excess = sum_over(rings, np.nan_to_num(values - values[known].mean()))
    s = values[known].std() if np.ptp(values[known]) else 0.0
    spread = s * np.sqrt(w * (n - w) / max(n - 1, 1))
    z = np.where(known, excess / np.where(spread > 0, spread, np.inf), np.nan)
    p = 2 * ndtr(-abs(z))
    significant = known.copy()
    significant[known] = false_discovery_control(p[known], method="bh") <= FALSE_DISCOVERY_RATE
    return GiStar(z, p, significant)
