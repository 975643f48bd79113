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


def _per_power(demand: Floats, powers: Floats, rivals: Floats, given: Assumptions) -> Floats:
    """The dollars that go with each unit of our stores' summed `powers`."""
    if not given.substitution:
        return demand / (powers + rivals)
    chain = powers ** (1 - given.substitution)
    return demand * chain / (chain + rivals) / np.where(powers > 0, powers, 1)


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
    power, carries = pull[:ours], outlets.carries[:ours]
    if given.substitution:
        power = power ** (1 / (1 - given.substitution))
    rivals = outlets.carries[ours:].T @ pull[ours:] + given.outside_option
    captured = (power @ _per_power(demand, carries.T @ power, rivals, given).T) * carries
    need = np.zeros(market.centers.capacity.shape)
    np.add.at(need, outlets.center[:ours], captured / 52)
    fill = np.minimum(1, market.centers.capacity / np.maximum(need, 1e-12))
    revenue: Floats = (captured * fill[outlets.center[:ours]]).sum(axis=1)
    return revenue


def gains(outcome: Outcome, sites: Outlets, pull: Floats, store_pull: Floats) -> Floats:
    """What each site would add to `revenue`, from the sites' and the stores' pull matrices."""
    stores, centers = outcome.outlets, np.arange(len(outcome.capacity))
    gain, given = np.zeros(len(pull)), outcome.assumptions
    if given.substitution:
        pull, store_pull = (one ** (1 / (1 - given.substitution)) for one in (pull, store_pull))
    for category, (demand, whole) in enumerate(
        zip(outcome.demand, outcome.total_pull, strict=True)
    ):
        rows = np.flatnonzero(sites.carries[:, category])
        members = (stores.center == centers[:, None]) & stores.carries[:, category]
        powers, own = members @ store_pull, pull[rows]
        if given.substitution:
            rivals = outcome.competitor_pull[category] + given.outside_option
            per_power = _per_power(demand, powers.sum(axis=0) + own, rivals, given)
            need, taken = per_power @ powers.T, (per_power * own).sum(axis=1)
        else:
            won = own / (whole + own)
            need, taken = (
                outcome.need[:, category] - won @ (demand * powers / whole).T,
                won @ demand,
            )
        need[np.arange(len(rows)), sites.center[rows]] += taken
        most = 52 * outcome.capacity[:, category]
        gain[rows] += (np.minimum(need, most) - np.minimum(outcome.need[:, category], most)).sum(1)
    return gain
