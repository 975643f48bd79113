"""The model as an analyst would vectorise it in NumPy, with whole zones x outlets matrices."""

import numpy as np

from candy_engine.jit import Floats
from candy_engine.model.market import Market, Outlets
from candy_engine.model.outcome import Outcome
from candy_engine.model.trade import Assumptions
from candy_engine.model.travel import EARTH_KM


def pulls(market: Market, outlets: Outlets, given: Assumptions) -> Floats:
    lon, lat = np.radians(market.zones.lon), np.radians(market.zones.lat)
    to_lon, to_lat = np.radians(outlets.lon)[:, None], np.radians(outlets.lat)[:, None]
    half = np.sin((lat - to_lat) / 2) ** 2
    half += np.cos(lat) * np.cos(to_lat) * np.sin((lon - to_lon) / 2) ** 2
    km = 2 * EARTH_KM * np.arcsin(np.sqrt(half))
    pull = outlets.size[:, None] ** given.alpha / np.maximum(km, market.trade.min_km) ** given.beta
    return np.where(km <= given.max_km, pull, 0)


def store_revenue(market: Market, outlets: Outlets, given: Assumptions) -> Floats:
    """`outlets` holds our stores, then the competitors."""
    zones, ours = market.zones, len(market.stores)
    total = zones.households * given.base_spend * np.exp(zones.log_income * given.income_elasticity)
    total *= np.maximum(0.2, 1 + given.child_boost * zones.child_excess)
    moved = np.where(zones.segment_share >= given.critical_mass, zones.segment_share, 0)
    moved *= given.specialty_affinity
    moved /= np.maximum(moved.sum(axis=0), 1)
    demand = total * np.vstack([1 - moved.sum(axis=0), moved])

    pull = pulls(market, outlets, given)
    whole = outlets.carries.T @ pull + given.outside_option
    captured = (pull[:ours] @ (demand / whole).T) * outlets.carries[:ours]
    need = np.zeros(market.centers.capacity.shape)
    np.add.at(need, outlets.center[:ours], captured / 52)
    fill = np.minimum(1, market.centers.capacity / np.maximum(need, 1e-12))
    revenue: Floats = (captured * fill[outlets.center[:ours]]).sum(axis=1)
    return revenue


def gains(outcome: Outcome, sites: Outlets, pull: Floats, store_pull: Floats) -> Floats:
    """What each site would add to `revenue`, from the sites' and the stores' pull matrices."""
    stores, centers = outcome.outlets, np.arange(len(outcome.capacity))
    gain = np.zeros(len(pull))
    for category, (demand, whole) in enumerate(
        zip(outcome.demand, outcome.total_pull, strict=True)
    ):
        rows = np.flatnonzero(sites.carries[:, category])
        members = (stores.center == centers[:, None]) & stores.carries[:, category]
        held = demand * (members @ store_pull) / whole
        own = pull[rows]
        won = own / (whole + own)
        need = outcome.need[:, category] - won @ held.T
        need[np.arange(len(rows)), sites.center[rows]] += won @ demand
        most = 52 * outcome.capacity[:, category]
        gain[rows] += (np.minimum(need, most) - np.minimum(outcome.need[:, category], most)).sum(1)
    return gain
