"""Each site's figures for `evaluate_sites`, in dollars or as an index."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from candy_engine.analysis import profit
from candy_engine.analysis.analogs import Match, similar_stores
from candy_engine.analysis.appraisal import Appraisal, Effect, inherited_pull
from candy_engine.analysis.cash_terms import CashTerms
from candy_engine.analysis.site_cash import site_cash_flows
from candy_engine.jit import Floats
from candy_engine.model.outcome import Outcome
from service.core.saved_fit import record as fits
from service.core.saved_fit.reliability import SalesIndex, reliability_of
from service.core.saved_fit.site_terms import stated_size
from service.features.sites.drivers import SiteDrivers
from service.features.sites.evaluation_results import (
    Loss,
    Sensitivity,
    SimilarStore,
)
from service.features.sites.own_sites import Site
from warehouse.build.published import Build

_SIMILAR_STORES = 5
_CHANGES = (-0.1, 0.0, 0.1)
_CENT = 0.005
_GAINS = ("net_new_sales", "calendar_gain")


def _new_share(effect: Effect) -> float:
    return max(1 - effect.from_our_stores / (effect.captured or 1), 1e-9)


def _moved(central: float, end: float, ratio: float) -> float:
    """The end of a range, moved out by an independent doubt. Their logs add in quadrature."""
    if central <= 0 or end <= 0:
        return end
    one, other = math.log(end / central), math.log(ratio)
    return central * math.exp(math.copysign(math.hypot(one, other), one + other))


class SiteEvaluator:
    """Evaluates sites against an outcome in which none is open. `actual` is our stores' sales."""

    def __init__(
        self,
        build: Build,
        outcome: Outcome,
        sites: Sequence[Site],
        index: SalesIndex,
        actual: dict[str, float],
        terms: CashTerms | None,
    ) -> None:
        market, reliability = outcome.market, reliability_of(build)
        self._outcome, self._sites, self._margin = outcome, sites, market.trade.margin
        self._index, self._actual = index.of, actual
        self._in_dollars = reliability.unit == "dollars"
        self._range = None if fits.changed_values(build, outcome) else reliability.range

        stores = [site.store for site in sites]
        placed, kept = market.outlets_of(stores, "candidate"), inherited_pull(market, stores)
        placed = placed._replace(appeal=placed.appeal * kept)
        self._appraisal = Appraisal(outcome, placed)
        self.outlets = outlets = self._appraisal.outlets
        stated = [stated_size(site.row, build) for site in sites]
        self._stated = np.array([a or b for a, b in zip(stated, placed.size, strict=True)])
        # Outside our stores' sizes, the range spans from no effect of size to all that is assumed.
        self._by_size = [self._appraisal]
        if self._range and reliability.sizes:
            for sizes in (self._stated, self._stated.clip(*reliability.sizes)):
                if (sizes != placed.size).any():
                    self._by_size.append(Appraisal(outcome, placed._replace(size=sizes)))
        self._by_substitution = []
        for end in reliability.substitution_range if self._range else ():
            other = Outcome(
                market, replace(outcome.assumptions, substitution=end), outcome.scenario
            )
            there = other.market.outlets_of(stores)
            there = there._replace(appeal=there.appeal * kept)
            self._by_substitution.append(Appraisal(other, there))
        self._cash = site_cash_flows(outcome, self._appraisal, stores, terms) if terms else []
        self._drivers = SiteDrivers(outcome, stores, placed) if market.anchors else None
        self._running_cost = profit.running_costs(market.trade, outlets.format)
        self._rent = profit.rents(market.trade, outlets.format, [s.store.rent for s in sites])
        self._stores = outcome.store_table().to_pylist()
        # A similar store is most useful when its actual sales are known.
        existing = range(outcome.first_added)
        sold = [row for row in existing if outcome.stores[row].id in actual]
        among = np.array(sold if len(sold) >= _SIMILAR_STORES else existing, np.int64)
        self._similar = similar_stores(outcome, outlets, among, _SIMILAR_STORES)

    def figures(self, site: int) -> dict[str, Any]:
        """All of a `SiteVerdict` but its rank."""
        market, outlets = self._outcome.market, self.outlets
        row, store, open_as = self._sites[site]
        effect = self._appraisal.effect(site)
        cost = profit.opening_cost(market.trade, [store])
        whole = effect.captured or np.inf
        facts = {
            **{key: row[key] for key in ("address", "lon", "lat", "floor_area", "rent_estimated")},
            "id": store.id,
            "attributes": store.attributes,
            "rough_location": store.rough_location,
            "name": store.name or store.address or store.id,
            "open": open_as is not None,
            "open_as": open_as,
            "type": list(market.trade.formats)[outlets.format[site]],
            "size": outlets.size[site],
            "stated_size": self._stated[site],
            "segments": market.segments_of(outlets, site),
            "dc": market.centers.ids[outlets.center[site]],
            "cost": cost,
            "running_cost": self._running_cost[site],
            "rent": self._rent[site],
            "break_even_sales": self._yearly_cost(site) / self._margin if self._margin else None,
            "index": self._index(effect.sales),
            "net_new_index": self._index(effect.net_new_sales),
            "share_from_our_stores": effect.from_our_stores / whole,
            "share_from_competitors": effect.from_competitors / whole,
            "share_from_outside": effect.from_outside / whole,
            "takes_from": self._losses(effect.lost),
            "similar_stores": [self._similar_store(match) for match in self._similar[site]],
        } | self._interval(site, effect)
        if self._drivers:
            facts["drivers"] = self._drivers.drivers(site, effect.captured)
            facts["unlike_in"] = self._drivers.unlike_in(site)
        if self._cash:
            flow = self._cash[site]
            facts |= {"npv": flow.npv, "irr": flow.irr, "cash_flows": flow.cash.round(2).tolist()}
        return facts | self._dollars(site, effect, cost) if self._in_dollars else facts

    def _interval(self, site: int, central: Effect) -> dict[str, float | None]:
        """The ends of the 80% prediction interval, if the saved fit gives one."""
        if not self._range:
            return {}
        ends: dict[str, float | None] = {}
        # How the part that is new to us changes at each end of the range of `substitution`.
        new = [_new_share(one.effect(site)) for one in self._by_substitution]
        ratios = [1.0, *(share / _new_share(central) for share in new)]
        for end, extreme, factor in (("low", min, self._range[0]), ("high", max, self._range[1])):
            if self._drivers:
                factor = self._drivers.widened(site, central.captured, factor)
            effects = [appraisal.effect(site, factor) for appraisal in self._by_size]
            sales = extreme(effect.sales for effect in effects)
            ends[f"index_{end}"] = self._index(sales)
            if self._in_dollars:
                net, gain = (extreme(getattr(e, name) for e in effects) for name in _GAINS)
                ends |= {
                    f"sales_{end}": sales,
                    f"net_new_sales_{end}": _moved(central.net_new_sales, net, extreme(ratios)),
                    f"profit_{end}": self._profit(
                        site, _moved(central.calendar_gain, gain, extreme(ratios))
                    ),
                }
        return ends

    def _dollars(self, site: int, effect: Effect, cost: float) -> dict[str, Any]:
        cases = []
        for change in _CHANGES:
            moved = self._appraisal.effect(site, 1 + change) if change else effect
            earned = self._profit(site, moved.calendar_gain)
            years = profit.payback_years(cost, earned)
            cases.append(Sensitivity.of(moved, change=change, profit=earned, payback_years=years))
        peaks = effect.net_new_sales - effect.calendar_gain
        return cases[_CHANGES.index(0)].model_dump(exclude={"change"}) | {
            "captured": effect.captured,
            "taken_from_our_stores": effect.lost.sum(),
            "lost_at_peaks": peaks if abs(peaks) > _CENT else 0.0,
            "sensitivity": cases,
        }

    def _yearly_cost(self, site: int) -> float:
        return float(self._running_cost[site] + self._rent[site])

    def _profit(self, site: int, gain: float) -> float | None:
        return self._margin * gain - self._yearly_cost(site) if self._margin else None

    def _shown(self, dollars: float) -> float | None:
        return dollars if self._in_dollars else None

    def _losses(self, lost: Floats) -> list[Loss]:
        before, affected = self._appraisal.revenue_before, np.flatnonzero(abs(lost) > _CENT)
        return [
            Loss(
                id=self._stores[row]["id"],
                name=self._stores[row]["name"],
                before=self._shown(before[row]),
                lost=self._shown(lost[row]),
                share=lost[row] / before[row],
            )
            for row in affected[np.argsort(-lost[affected], kind="stable")]
        ]

    def _similar_store(self, match: Match) -> SimilarStore:
        store = self._stores[match.store]
        return SimilarStore.of(
            match,
            **{key: store[key] for key in ("id", "name", "type", "size")},
            sales=self._actual.get(store["id"]),
            modelled_sales=self._shown(self._appraisal.revenue_before[match.store]),
        )
