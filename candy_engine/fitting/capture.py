"""Every store's capture at one reach, as a smooth function of a fit's `theta`.

Nothing here sees any sales, so the folds of a cross-validation can share a model.
"""

from typing import NamedTuple

import numpy as np

from candy_engine.fitting.priors import AXIS, values_at
from candy_engine.fitting.signals import Signals
from candy_engine.jit import Flags, Floats, Ints, entry_rows
from candy_engine.model.anchoring import Choice, Links
from candy_engine.model.choice import Pulls, share_of
from candy_engine.model.demand import demand_by_category
from candy_engine.model.market import Market, Outlets
from candy_engine.model.outcome import Outcome
from candy_engine.model.travel import Pairs


class _Trips(NamedTuple):
    """One row for each outlet and demand point (a zone and a category) that it sells to."""

    outlet: Ints
    point: Ints
    km: Floats
    radius_km: Floats  # of the zone

    def log_km(self, spread: float, min_km: float) -> tuple[Floats, Floats]:
        """The log of each trip as the model counts it, and its slope in log `zone_spread`."""
        within_zone = spread**2 * self.radius_km
        squared = self.km**2 + within_zone
        counted = np.maximum(squared, min_km**2)
        return 0.5 * np.log(counted), (squared == counted) * within_zone / counted


class CaptureModel:
    def __init__(self, outcome: Outcome, max_km: float) -> None:
        market, self.max_km = outcome.market, max_km
        self.min_km, self.start = market.trade.min_km, outcome.values
        homes, workers = (
            demand_by_category(market.zones, market.trade.with_values(given), outcome.assumptions)
            for given in ({"worker_weight": 0.0}, {"worker_weight": 1.0})
        )
        ours, competitors = market.outlets_of(outcome.stores), market.rivals
        pairs = market.pairs(ours, max_km)
        ours = market.decide_segments(ours, Pulls(*pairs), outcome.demand)
        self.stocked = bool(ours.carries.any(axis=1).all())
        households = np.bincount(entry_rows(pairs.start), market.zones.households[pairs.zone])
        self.households_in_reach = float(np.median(households)) if len(households) else 0.0
        self.ours = _trips(market, pairs, ours, workers > 0)
        # Competitors matter only where one of our stores sells too.
        wanted = np.bincount(self.ours.point, minlength=homes.size).reshape(homes.shape) > 0
        self.others = _trips(market, market.rival_pairs(max_km), competitors, wanted)
        for trips in (self.ours, self.others):
            trips.point[:] = (np.cumsum(wanted) - 1)[trips.point]
        self.zone = np.nonzero(wanted)[1]
        self.links = Links(self.ours.outlet, self.ours.point, len(ours.lon), len(self.zone))
        self.homes, self.workers = homes[wanted], (workers - homes)[wanted]
        stated = ~np.isnan(market.zones.stated_demand)
        self.log_income = np.where(stated, 0.0, market.zones.log_income)[self.zone]
        self.lon, self.lat = market.zones.lon[self.zone], market.zones.lat[self.zone]
        self.log_size, self.others_log_size = np.log(ours.size), np.log(competitors.size)
        self.assumed = market.assumed
        self.sells: Flags = self.links.by_store(outcome.demand[wanted][self.ours.point]) > 0
        self.pairs = len(self.ours.point) + len(self.others.point)
        self._in_regions: dict[Signals, Floats] = {}

    def in_regions(self, signals: Signals) -> Floats:
        """Points x regions: how far each point belongs to each."""
        if signals not in self._in_regions:
            weights = [region.weights(self.lon, self.lat) for region in signals.regions]
            self._in_regions[signals] = np.reshape(weights, (len(weights), len(self.zone))).T
        return self._in_regions[signals]


class Capture:
    """The model at one `theta`. `terms` is stores x terms, as `Signals.standardised` gives it."""

    def __init__(self, model: CaptureModel, signals: Signals, terms: Floats, theta: Floats) -> None:
        self._model, self._signals, self._terms = model, signals, terms
        self._values = at = values_at(theta)
        ours, others = model.ours, model.others
        self._ours = ours.log_km(at["zone_spread"], model.min_km)
        self._others = others.log_km(at["zone_spread"], model.min_km)
        weight = at["alpha"] * model.log_size + terms @ theta[signals.term_axes]
        log_pull = weight[ours.outlet] - at["beta"] * self._ours[0]

        listed = np.append(theta[signals.brand_axes], 0.0)[signals.brand_of]
        listed += theta[signals.sales_axis] * signals.log_sales
        self._appeal = np.exp(listed)
        weight = at["alpha"] * model.others_log_size + theta[AXIS["competitor_weight"]]
        weight += np.append(listed, np.log(model.assumed.appeal(self._appeal)))
        self._pull = np.exp(weight[others.outlet] - at["beta"] * self._others[0])
        self._competitor_pull = self._over_competitors(1.0)

        more_elastic = at["income_elasticity"] - model.start["income_elasticity"]
        self._homes = model.homes * np.exp(more_elastic * model.log_income)
        self._demand = self._homes + at["worker_weight"] * model.workers
        self._regions = model.in_regions(signals)
        demand = self._demand * np.exp(self._regions @ theta[signals.region_axes])
        other_pull = self._competitor_pull + at["outside_option"]
        self.arguments = model.links, log_pull, demand, other_pull, at["substitution"]
        self.choice = Choice(*self.arguments)
        self.log_capture = np.log(self.choice.captured.clip(1e-300))

    def slopes(self) -> Floats:
        """The Jacobian of `log_capture`, as stores x theta. It leaves out `substitution`."""
        model, signals, choice, at = self._model, self._signals, self.choice, self._values
        links, others, beta = model.links, model.others, at["beta"]
        sources, within = links.matrix(choice.sources), links.matrix(choice.within).T
        crowding, per_pull = choice.crowding, share_of(np.ones(links.points), choice.total_pull)
        by_point, own = (
            np.zeros((links.points, signals.size)),
            np.zeros((links.stores, signals.size)),
        )

        # How each parameter moves the log pull of our stores, and of competitors.
        for name, ours, theirs in (
            ("beta", -beta * self._ours[0], -beta * self._others[0]),
            ("zone_spread", -beta * self._ours[1], -beta * self._others[1]),
            ("alpha", model.log_size[links.store], model.others_log_size[others.outlet]),
        ):
            by_point[:, AXIS[name]] = crowding * links.by_point(choice.within * ours)
            by_point[:, AXIS[name]] -= per_pull * self._over_competitors(theirs)
            own[:, AXIS[name]] = links.by_store(choice.sources * ours)
        by_point[:, signals.term_axes] = crowding[:, None] * (within @ self._terms)
        own[:, signals.term_axes] = self._terms

        by_point[:, AXIS["outside_option"]] = -per_pull * at["outside_option"]
        by_point[:, AXIS["competitor_weight"]] = -per_pull * self._competitor_pull
        assumed = model.assumed
        mixes = assumed.mixes(self._appeal)
        log_sales = np.append(signals.log_sales, (mixes @ signals.log_sales)[assumed.kind])
        by_sales = self._over_competitors(log_sales[others.outlet])
        by_point[:, signals.sales_axis[0]] = -per_pull * by_sales
        by_point[:, signals.brand_axes] = -per_pull[:, None] * self._by_brand(mixes)[:, :-1]

        by_income = self._homes * model.log_income
        by_point[:, AXIS["income_elasticity"]] = share_of(by_income, self._demand)
        by_point[:, AXIS["worker_weight"]] = share_of(model.workers, self._demand)
        by_point[:, signals.region_axes] = self._regions
        slopes: Floats = sources @ by_point + own / choice.nest
        return slopes

    def _by_brand(self, mixes: Floats) -> Floats:
        """Points x brands: competitors' pull. The last column is for those of no common brand."""
        model, signals, others = self._model, self._signals, self._model.others
        brands = len(signals.brands) + 1
        # Each kind of assumed competitor has a column of its own, which is then shared out.
        columns = brands + len(mixes)
        column = np.append(signals.brand_of, brands + model.assumed.kind)[others.outlet]
        sums = np.bincount(
            others.point * columns + column, self._pull, model.links.points * columns
        )
        sums = sums.reshape(-1, columns).astype(np.float64)
        of_brand = signals.brand_of[:, None] == np.arange(brands)
        pulls: Floats = sums[:, :brands] + sums[:, brands:] @ (mixes @ of_brand)
        return pulls

    def _over_competitors(self, weights: Floats | float) -> Floats:
        """By point, the sum of the competitors' pulls times these weights."""
        model = self._model
        sums = np.bincount(model.others.point, self._pull * weights, model.links.points)
        return sums.astype(np.float64)


def _trips(market: Market, pairs: Pairs, outlets: Outlets, wanted: Flags) -> _Trips:
    outlet = entry_rows(pairs.start)
    pair, category = np.nonzero(outlets.carries[outlet] & wanted.T[pairs.zone])
    zone = pairs.zone[pair]
    point = category * wanted.shape[1] + zone
    return _Trips(outlet[pair], point, pairs.km[pair], market.zones.radius_km[zone])
