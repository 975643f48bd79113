"""(6) Each new store is at least so far, in a straight line, from every other store of ours."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from candy_engine.errors import InputError
from candy_engine.jit import Ints
from candy_engine.model.scenario import Store
from candy_engine.model.travel import haversine_km
from candy_engine.planning.problem.constraints.base import Constraint
from candy_engine.planning.problem.decisions import Decisions
from candy_engine.planning.problem.sites import Sites
from candy_engine.wording import named


@dataclass
class MinSpacing(Constraint):
    rule = "min_spacing_km"
    km: float

    def forbidden(self, sites: Sites, required: list[int]) -> list[int]:
        too_close: list[int] = []
        for store in sites.outcome.stores:
            near = sites.within(store.lon, store.lat, self.km)
            if len(clash := np.intersect1d(near, required)):
                raise InputError(
                    f"The required site {sites.quoted(int(clash[0]))} is closer to store"
                    f" {store.name or store.id!r} than {named('min_spacing_km')}, which is"
                    f" {self.km:g}."
                )
            too_close += near.tolist()
        return too_close

    def after_closing(self, sites: Sites, store: Store) -> list[int]:
        return list(sites.within(store.lon, store.lat, self.km))

    def conflicts(self, decisions: Decisions) -> Callable[[int], Ints]:
        sites, lon, lat = decisions.sites, decisions.lon, decisions.lat
        for one, other in combinations(decisions.required, 2):
            if (km := haversine_km(lon[one], lat[one], lon[other], lat[other])) < self.km:
                raise InputError(
                    f"The required sites {sites.quoted(one)} and {sites.quoted(other)} are"
                    f" {km:.2f} km apart, but {named('min_spacing_km')} is {self.km:g}."
                )
        return lambda decision: sites.within(lon[decision], lat[decision], self.km)
