"""Each candidate site's sales if it alone opened, and its cannibalization of our stores.

A pool is one zone's demand in one category. A site that adds pull `a` to a pool whose pulls sum to
`W` wins `a / (W + a)` of it, and every outlet there loses that same fraction of its sales. So one
sparse product, (sites x pools) @ (pools x stores), gives every site's effect on every store.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from candy_engine.jit import Floats
from candy_engine.model.choice import share_of
from candy_engine.model.market import Outlets
from candy_engine.model.outcome import Outcome
from candy_engine.model.supply import calendar_of
from candy_engine.model.trade import WEEKS_A_YEAR


class Effect(NamedTuple):
    """Dollars a year. `sales`, `net_new_sales` and `lost` are capped as in an average week."""

    captured: float
    from_our_stores: float
    from_competitors: float
    from_outside: float
    sales: float
    net_new_sales: float
    lost: Floats  # by open store
    calendar_gain: float


class Appraisal:
    def __init__(self, outcome: Outcome, sites: Outlets) -> None:
        market = outcome.market
        self._outcome, self._capacity = outcome, outcome.capacity
        self._calendar = calendar_of(market.trade, "calendar_revenue")
        pulls = market.pulls(sites, outcome.assumptions)
        self.outlets = market.decide_segments(sites, pulls, outcome.demand)
        categories, zones = outcome.demand.shape

        site = pulls.outlet()
        pair, category = np.nonzero(self.outlets.carries[site])
        site, zone, pull = site[pair], pulls.zone[pair], pulls.pull[pair]
        won = share_of(pull, outcome.total_pull[category, zone] + pull)
        self._won = np.zeros(self.outlets.carries.shape)
        np.add.at(self._won, (site, category), won * outcome.demand[category, zone])
        competitor_sales = outcome.demand * share_of(outcome.competitor_pull, outcome.total_pull)
        count, taken = len(sites.lon), won * competitor_sales[category, zone]
        self._from_competitors = np.bincount(site, taken, count)

        flows, pools = outcome.flows, categories * zones
        shares = sparse.csr_array((won, (site, category * zones + zone)), shape=(count, pools))
        at = flows.category * zones + flows.zone, flows.store * categories + flows.category
        sales = sparse.csr_array((flows.captured, at), shape=(pools, outcome.captured.size))
        self._taken = shares @ sales
        self.revenue_before = self._revenue(outcome.captured, outcome.need)
        self._shipped_before = self._calendar.shipped(outcome.need, outcome.capacity)

    def effect(self, site: int, factor: float = 1.0) -> Effect:
        """One site's effect. `factor` scales its capture, and what each outlet loses to it."""
        won, taken, need = self._changes(site, factor)
        sales = float(won @ self._fill(need)[self.outlets.center[site]])
        lost = self.revenue_before - self._revenue(self._outcome.captured - taken, need)
        shipped = self._calendar.shipped(need, self._capacity) - self._shipped_before
        captured, ours, theirs = won.sum(), taken.sum(), factor * self._from_competitors[site]
        outside = max(captured - ours - theirs, 0.0)
        return Effect(
            captured, ours, theirs, outside, sales, sales - lost.sum(), lost, shipped.sum()
        )

    def _changes(self, site: int, factor: float) -> tuple[Floats, Floats, Floats]:
        """By category and before caps: what it wins, what each store loses, each center's need."""
        row = slice(*self._taken.indptr[site : site + 2])
        won, taken = factor * self._won[site], np.zeros(self._outcome.captured.shape)
        taken.flat[self._taken.indices[row]] = factor * self._taken.data[row]
        need = self._outcome.need.copy()
        np.subtract.at(need, self._outcome.outlets.center, taken)
        need[self.outlets.center[site]] += won
        return won, taken, np.maximum(need, 0)

    def _fill(self, need: Floats) -> Floats:
        most = self._capacity * WEEKS_A_YEAR
        fill: Floats = np.divide(most, need, out=np.ones(need.shape), where=need > most)
        return fill

    def _revenue(self, captured: Floats, need: Floats) -> Floats:
        revenue: Floats = (captured * self._fill(need)[self._outcome.outlets.center]).sum(axis=1)
        return revenue
