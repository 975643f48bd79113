"""A plan that may take fractions of sites, and climbs by exponentiated gradient ascent."""

import numpy as np

from candy_engine.jit import Flags, Floats, Ints
from candy_engine.planning.bounds.prices import RowPrices
from candy_engine.planning.problem.problem import Problem

_STEP = 2.1  # the growth of a fraction's logarithm for a reduced gain as large as the site's slope
_AHEAD = 0.5  # of the last step
_SEED = 0.03  # of the average fraction: a site comes into play there, and leaves at a third of it
_FLAT = 0.02  # of a site's most: keeps steps finite where caps leave every site worthless
# Neighbouring sites differ by little, so a fraction that keeps its direction gathers speed.
_MOMENTUM, _RATE, _STEADY = 7, 0.04, 0.04


class FractionalPlan:
    def __init__(self, problem: Problem, free: Flags, most: Floats) -> None:
        """`most` is what each site adds before its charge, with no other site and no cap."""
        self.rows, self._charge, self._most = (
            RowPrices(problem, free),
            problem.objective.charge,
            most,
        )
        worth = np.maximum(most - self._charge, 0) * free
        # A site that reaches many points has as many other sites around it, to share with.
        links = np.diff(problem.links.outlet_start)[: len(free)]
        self.x = self.rows.scaled(worth**2 / links.clip(1))
        self.ahead = self.x.copy()  # the plan, carried on along its last step
        self._drift = np.zeros(len(free))

    def move(self, sites: Ints, slope: Floats, haste: float = 1.0) -> None:
        """Take one step, given the slopes of these sites. They include every site in play."""
        price, before = self.rows.by_decision(sites), self.x[sites]
        seed = _SEED * before.sum() / max(np.count_nonzero(before), 1) or _SEED
        before = np.where(slope > price, np.maximum(before, seed), before)
        size = np.maximum(slope, price) + abs(self._charge[sites]) + _FLAT * self._most[sites]
        step = haste * _STEP / (size + 1e-9)
        push, drift = step * (slope - price), self._drift[sites]
        drift = drift * (push * drift > 0) * (1 - _RATE) + _RATE * push.clip(-_STEADY, _STEADY)
        after = self.rows.fit(sites, before * np.exp((push + _MOMENTUM * drift).clip(-2, 2)), step)
        after[(after < seed / 3) & (after < before)] = 0
        self._drift[sites] = drift * (after > 0) * (after < 1)
        self.ahead = np.zeros(len(self.x))
        self.ahead[sites] = after + _AHEAD * (after - self.x[sites])
        self.x[sites] = after
