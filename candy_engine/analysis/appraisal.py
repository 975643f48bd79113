"""Each candidate site's sales if it alone opened, and its cannibalization of our stores.

A demand point is one zone's demand for one category. A site that adds `a` to the chain's pull where
the total is `W` takes `a / (W + a)` of each competitor's sales there. Our stores all lose one
fraction too, which substitution makes larger. So one sparse product, (sites x points) @
(points x stores), gives every site's effect on every store.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from candy_engine.analysis.entry import added_pull
from candy_engine.errors import position
from candy_engine.jit import Floats, entry_rows
from candy_engine.model.choice import part_of_chain, share_of
from candy_engine.model.market import Market, Outlets
from candy_engine.model.outcome import Outcome, kept_factor
from candy_engine.model.scenario import Store
from candy_engine.model.supply import apply_caps, calendar_of
from candy_engine.model.travel import haversine_km
from candy_engine.progress import checkpoint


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


def inherited_pull(market: Market, sites: Sequence[Store]) -> Floats:
    """The factor that each site keeps from the fitted store that it `replaces`, or else 1."""
    kept, ids = np.ones(len(sites)), [store.id for store in market.stores]
    for at, site in enumerate(sites):
        if site.replaces:
            row = np.array([position("store", site.replaces, ids)])
            km = haversine_km(market.chain.lon[row], market.chain.lat[row], site.lon, site.lat)
            kept[at] = kept_factor(market.anchors, row, km)[0] if market.anchors else 1.0
    return kept


class Appraisal:
    def __init__(self, outcome: Outcome, sites: Outlets) -> None:
        market = outcome.market
        self._outcome = outcome
        self._calendar = calendar_of(market.trade, "calendar_revenue")
        pulls = market.pulls(sites, outcome.assumptions)
        self.outlets = market.decide_segments(sites, pulls, outcome.demand)
        categories, zones = outcome.demand.shape

        site = entry_rows(pulls.start)
        pair, category = np.nonzero(self.outlets.carries[site])
        site, zone, pull = site[pair], pulls.zone[pair], pulls.pull[pair]
        chain, substitution = outcome.own_pull[category, zone], outcome.assumptions.substitution
        added = added_pull(chain, pull, substitution)
        total = outcome.total_pull[category, zone] + added
        won = share_of(part_of_chain(pull, chain + added, substitution), total)
        rivals_lose = share_of(added, total)
        kept_part = share_of(part_of_chain(chain, chain + added, substitution), chain)
        ours_lose = rivals_lose + (1 - rivals_lose) * (1 - kept_part)
        self._won = np.zeros(self.outlets.carries.shape)
        np.add.at(self._won, (site, category), won * outcome.demand[category, zone])
        competitor_sales = outcome.demand * share_of(outcome.competitor_pull, outcome.total_pull)
        count, taken = len(sites.lon), rivals_lose * competitor_sales[category, zone]
        self._from_competitors = np.bincount(site, taken, count)

        flows, points = outcome.flows, categories * zones
        shares = sparse.csr_array(
            (ours_lose, (site, category * zones + zone)), shape=(count, points)
        )
        at = flows.category * zones + flows.zone, flows.store * categories + flows.category
        sales = sparse.csr_array((flows.captured, at), shape=(points, outcome.captured.size))
        self._taken = shares @ sales
        self.revenue_before = outcome.revenue
        self._shipped_before = self._calendar.shipped(outcome.need, outcome.capacity)

    def effect(self, site: int, factor: float = 1.0) -> Effect:
        """One site's effect. `factor` scales its capture, and what each outlet loses to it."""
        outcome, row = self._outcome, slice(*self._taken.indptr[site : site + 2])
        won, taken = factor * self._won[site], np.zeros(outcome.captured.shape)
        taken.flat[self._taken.indices[row]] = factor * self._taken.data[row]
        after = np.concatenate([outcome.captured - taken, won[None]])  # the site is the last store
        center = np.append(outcome.outlets.center, self.outlets.center[site])
        need, _, revenue = apply_caps(after, center, outcome.capacity)
        sales, lost = float(revenue[-1]), outcome.revenue - revenue[:-1]
        gain = self._calendar.shipped(np.maximum(need, 0), outcome.capacity) - self._shipped_before
        captured, ours, theirs = won.sum(), taken.sum(), factor * self._from_competitors[site]
        outside = max(captured - ours - theirs, 0.0)
        return Effect(captured, ours, theirs, outside, sales, sales - lost.sum(), lost, gain.sum())

    def calendar_gains(self, growth: Floats) -> Floats:
        """Sites x factors: each `calendar_gain` with all demand so grown, under the same caps."""
        outcome, count, categories = self._outcome, len(self._won), self._outcome.need.shape[1]
        taken, won = self._taken.tocoo(), sparse.coo_array(self._won)
        store, category = np.divmod(taken.col, categories)
        site = np.append(won.row, taken.row)
        center = np.append(self.outlets.center[won.row], outcome.outlets.center[store])
        item = center * categories + np.append(won.col, category)
        change = sparse.csr_array(
            (np.append(won.data, -taken.data), (site, item)), shape=(count, outcome.need.size)
        ).tocoo()
        need, capacity = outcome.need.ravel(), outcome.capacity.ravel()
        after, shipped = np.maximum(need[change.col] + change.data, 0), self._calendar.shipped
        factors, column = np.unique(growth, return_inverse=True)
        gains = np.empty((count, len(factors)))
        for at, factor in enumerate(factors):
            checkpoint()
            more = shipped(factor * after, capacity[change.col])
            more -= shipped(factor * need, capacity)[change.col]
            gains[:, at] = np.bincount(change.row, more, count)
        return gains[:, column]
