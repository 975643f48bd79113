"""A brief turned into arrays, with its rules checked against each other."""

from copy import copy
from dataclasses import replace
from itertools import combinations

import numpy as np

from candy_engine.errors import InputError
from candy_engine.jit import Flags, Floats, Ints
from candy_engine.model.outcome import Outcome
from candy_engine.model.travel import haversine_km
from candy_engine.planning.problem.brief import Brief
from candy_engine.planning.problem.candidates import Sites, candidate_sites, within
from candy_engine.planning.problem.incidence import lay_board

CENT = 0.005  # sums of money that differ by less are equal


class Problem:
    """The sites left to choose from, and the money, picks and room left after required ones."""

    def __init__(self, outcome: Outcome, brief: Brief) -> None:
        self.outcome, self.brief = outcome, brief
        sites = candidate_sites(outcome, brief)
        wanted = [label for label in brief.require if label not in sites.opened]
        required = sorted({_one_site(sites, label) for label in wanted})
        usable = np.ones(len(sites), np.bool_)
        for label in brief.exclude:
            usable[sites.named(label)] = False
        for site in required:
            if not usable[site]:
                raise InputError(f"Site {sites.label(site)!r} is both required and excluded.")
        if brief.min_spacing_km:
            _keep_clear_of_stores(sites, required, usable, brief.min_spacing_km)
        self.sites = sites.take(np.flatnonzero(usable))
        self.required: list[int] = (np.cumsum(usable)[required] - 1).tolist()
        self.cost, self.format = self.sites.cost, self.sites.outlets.format

        self.budget = brief.budget - float(self.cost[self.required].sum())
        self.picks = brief.max_picks - len(required)
        self.room = self._room()
        self._check_required()
        self.floor: Floats = np.empty(0)
        if brief.max_store_loss is not None:
            self.floor = outcome.revenue * (1 - brief.max_store_loss - 1e-9) - CENT
        self.board = lay_board(self.sites, guard_stores=len(self.floor) > 0)
        self._too_close: dict[int, Ints] = {}

    def with_budget(self, budget: float) -> "Problem":
        """The same sites and rules under another budget."""
        other = copy(self)
        other.brief = replace(self.brief, budget=budget)
        other.budget = budget - float(self.cost[self.required].sum())
        return other

    def too_close(self, site: int) -> Ints:
        """The sites that opening this one rules out, itself among them."""
        if site not in self._too_close:
            lon, lat = self.sites.outlets.lon, self.sites.outlets.lat
            spacing = self.brief.min_spacing_km
            near = within(lon, lat, lon[site], lat[site], spacing) if spacing else np.array([site])
            self._too_close[site] = near
        return self._too_close[site]

    def _room(self) -> Ints:
        """How many more stores of each format may open."""
        trade = self.outcome.market.trade
        unlimited = self.brief.max_picks + 1
        most = np.full(len(trade.formats), unlimited)
        for name, count in self.brief.max_stores.items():
            most[trade.format_index(name)] = min(count, unlimited)
        room: Ints = most - np.bincount(self.format[self.required], minlength=len(most))
        return room

    def _check_required(self) -> None:
        brief, sites, outlets = self.brief, self.sites, self.sites.outlets
        if self.budget < -CENT:
            raise InputError(
                f"The required sites cost ${brief.budget - self.budget:,.0f},"
                f" which is more than the budget of ${brief.budget:,.0f}."
            )
        if self.picks < 0:
            raise InputError(
                f"{len(self.required)} sites are required, but max_picks is {brief.max_picks}."
            )
        for name, room in zip(self.outcome.market.trade.formats, self.room, strict=True):
            if room < 0:
                count = sum(sites.type_of(site) == name for site in self.required)
                raise InputError(
                    f"The required sites include {count} of type {name!r},"
                    f" but max_stores allows {count + room}."
                )
        for one, other in combinations(self.required if brief.min_spacing_km else [], 2):
            km = haversine_km(
                outlets.lon[one], outlets.lat[one], outlets.lon[other], outlets.lat[other]
            )
            if km < brief.min_spacing_km:
                raise InputError(
                    f"The required sites {sites.label(one)!r} and {sites.label(other)!r} are"
                    f" {km:.2f} km apart, but min_spacing_km is {brief.min_spacing_km:g}."
                )


def _one_site(sites: Sites, label: str) -> int:
    found = sites.named(label)
    if not len(found):
        raise InputError(
            f"The required site {label!r} is not a candidate: its type is not among `types`,"
            " its zone has no residents, or it has no specialty demand in reach."
        )
    if len(found) > 1:
        choices = " or ".join(repr(sites.label(site)) for site in found)
        raise InputError(f"Say which type of store is required at {label!r}: {choices}.")
    return int(found[0])


def _keep_clear_of_stores(sites: Sites, required: list[int], usable: Flags, km: float) -> None:
    for store in sites.outcome.stores:
        near = within(sites.outlets.lon, sites.outlets.lat, store.lon, store.lat, km)
        if len(clash := np.intersect1d(near, required)):
            raise InputError(
                f"The required site {sites.label(int(clash[0]))!r} is closer to store"
                f" {store.name or store.id!r} than min_spacing_km, which is {km:g}."
            )
        usable[near] = False
