"""The yes-or-no decisions that a plan is made of."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from candy_engine.planning.problem.sites import Sites


class Decisions:
    """What the search and the bounds know of each decision, as arrays in the same order.

    Decision `j` opens site `j` of `sites`, which is outlet `j` of the `Incidence`. The search and
    the bounds never read `sites`.
    """

    def __init__(self, sites: Sites, required: list[int]) -> None:
        self.sites = sites
        self.required = required  # the decisions that every plan holds
        self.cost, self.yearly_cost = sites.cost, sites.yearly_cost
        outlets = sites.outlets
        self.format, self.center, self.carries = outlets.format, outlets.center, outlets.carries
        self.lon, self.lat = outlets.lon, outlets.lat

    @cached_property
    def place(self) -> NDArray[np.complex128]:
        """Flat coordinates, which are good enough to say which sites are neighbours."""
        return self.lon * math.cos(np.radians(self.lat.mean())) + 1j * self.lat

    def __len__(self) -> int:
        return len(self.cost)
