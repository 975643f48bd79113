"""Distance decay and substitution from where our stores' customers live, by maximum likelihood.

The model says what share of a store's sales comes from each area. A store's customers are a
multinomial sample of those shares, so neither its sales nor the size of its sample matter. How fast
the chain's share fades gives `beta`; how sharply neighbouring stores divide an area between them
gives `substitution`.
"""

import math

import numpy as np
import pyarrow as pa

from candy_engine.fitting.capture import Capture, CaptureModel
from candy_engine.fitting.priors import AXIS, Beliefs, Prior
from candy_engine.fitting.signals import Signals
from candy_engine.jit import Floats, Ints
from candy_engine.model.choice import share_of
from candy_engine.model.columns import floats, labels
from candy_engine.model.outcome import Outcome
from candy_engine.model.zones import Zones

MEASURED = ("beta", "substitution", "zone_spread")  # these are then held while sales are fitted
_INFORMED = ("income_elasticity", "worker_weight")  # these get a better prior
# These absorb competitors' unknown strengths, so what the customers say of them is not kept.
_NUISANCE = ("alpha", "outside_option", "competitor_weight")
_OF_CUSTOMERS_IN_REACH = 0.995
_STRAYS = Prior(0.001, 0.01, 1e-4, 0.2)  # the share of customers that come from anywhere at all
_POINT_ZONES = math.log(0.01)  # a zone_spread that is as good as none
_LEAST_SD = 0.3  # of the prior's: no model is so exact that a million customers settle a figure


class Customers:
    """Visits, or else spend, by open store and area. An area is one zone or a group of them."""

    def __init__(self, outcome: Outcome, table: pa.Table, areas: pa.Table | None = None) -> None:
        zones, row_of = outcome.market.zones, {s.id: row for row, s in enumerate(outcome.stores)}
        self.area = _areas(zones, areas)
        store = np.array([row_of.get(id_, -1) for id_ in labels(table, "customers", "store_id")])
        zone = np.array([zones.row(geoid) for geoid in labels(table, "customers", "geoid")], int)
        visits, spend = floats(table, "visits"), floats(table, "spend")
        self.are_counts = bool((visits > 0).sum() >= (spend > 0).sum())
        weight = visits if self.are_counts else spend
        kept = (store >= 0) & (weight > 0)
        self.cell, of_row = np.unique(self._cell(store[kept], zone[kept]), return_inverse=True)
        self.weight = np.bincount(of_row, weight[kept]).astype(np.float64)

    def reach_km(self, model: CaptureModel) -> float:
        """The trip within which nearly all of those in the model's reach live."""
        store, link_cell, weight = self.cells_in(model)
        km = np.full(len(store), np.inf)
        np.minimum.at(km, link_cell, model.ours.km)
        if not weight.any():
            return 0.0
        order = np.argsort(km, kind="stable")
        enough = np.cumsum(weight[order]) >= _OF_CUSTOMERS_IN_REACH * weight.sum()
        return float(km[order][enough][0])

    def cells_in(self, model: CaptureModel) -> tuple[Ints, Ints, Floats]:
        """For each store and area in reach, the store and its customers; and each link's cell."""
        of_link = self._cell(model.ours.outlet, model.zone[model.ours.point])
        cells, link_cell = np.unique(of_link, return_inverse=True)
        weight = np.zeros(len(cells))
        _, here, there = np.intersect1d(cells, self.cell, assume_unique=True, return_indices=True)
        weight[here] = self.weight[there]
        return cells // len(self.area), link_cell, weight

    def _cell(self, store: Ints, zone: Ints) -> Ints:
        return store.astype(np.int64) * len(self.area) + self.area[zone]


def fit_customers(
    customers: Customers, model: CaptureModel, signals: Signals, before: Beliefs
) -> Beliefs:
    """The beliefs after seeing the customers. At least one must live in the model's reach."""
    from scipy.optimize import least_squares  # slow to load

    store, link_cell, observed = customers.cells_in(model)
    if not customers.are_counts:  # the dispersion, below, finds how many dollars count as one
        observed = observed * (100 * np.count_nonzero(observed) / observed.sum())
    total, areas = np.bincount(store, observed)[store], np.bincount(store)[store]
    axes = [AXIS[name] for name in (*MEASURED, *_INFORMED, *_NUISANCE) if before.sd[AXIS[name]]]
    terms = np.zeros((model.links.stores, len(signals.terms)))
    low, high = before.bounds
    # Customers may be placed at their zones' points. Denying that would distort the decay.
    tried_low = np.where(np.arange(len(low)) == AXIS["zone_spread"], _POINT_ZONES, low)
    of_axes = np.array([*before, tried_low, high])[:, axes]
    centre, width, *bounds = np.column_stack([of_axes, np.array(_STRAYS[:4])])
    is_beta = np.array([*axes, -1]) == AXIS["beta"]

    def expected(free: Floats) -> Floats:
        theta = np.append(before.mean, np.zeros(signals.size - len(low)))
        theta[axes], strays = free[:-1], free[-1]
        sources = Capture(model, signals, terms, theta).choice.sources
        shares = np.bincount(link_cell, sources).astype(np.float64)
        counts: Floats = total * ((1 - strays) * shares + strays / areas)
        return counts

    def residuals(free: Floats, dispersion: float) -> Floats:
        """Their squares add up to the deviance, and to the priors' penalty."""
        counts = expected(free)
        ratio = np.where(observed > 0, share_of(observed, counts), 1.0)
        deviance = 2 * (observed * np.log(ratio) - observed + counts).clip(0) / dispersion
        # Customers can show what sales cannot, so here the prior of `beta` has Cauchy's tails.
        off = (free - centre) / width
        from_prior = np.where(is_beta, np.sign(off) * np.sqrt(2 * np.log1p(off**2 / 2)), off)
        return np.append((np.sign(observed - counts) * np.sqrt(deviance))[total > 0], from_prior)

    free, dispersion = centre, 1.0
    for _ in range(2):
        found = least_squares(
            residuals, free, bounds=bounds, args=(dispersion,), x_scale=width, ftol=1e-7
        )
        # Real customers scatter more than a multinomial sample, which makes them count for less.
        counts = expected(free := found.x)[total > 0]
        large = counts >= min(1.0, counts.max())
        dispersion = max(dispersion * float((found.fun[: len(counts)][large] ** 2).mean()), 1.0)
    mean, sd = before.mean.copy(), before.sd.copy()
    mean[axes], sd[axes] = (
        free[:-1],
        np.sqrt(np.linalg.inv(found.jac.T @ found.jac).diagonal())[:-1],
    )
    forgotten = [AXIS[name] for name in _NUISANCE]
    mean[forgotten], sd[forgotten] = before.mean[forgotten], before.sd[forgotten]
    return Beliefs(mean.clip(low, high), np.maximum(sd, _LEAST_SD * before.sd))


def _areas(zones: Zones, table: pa.Table | None) -> Ints:
    names = list(zones.ids)
    if table is not None:
        for geoid, area in zip(
            *(labels(table, "areas", k) for k in ("geoid", "area")), strict=True
        ):
            names[zones.row(geoid)] = area
    return np.unique(names, return_inverse=True)[1].astype(np.int64)
