"""What each zone spends a year, by category."""

import math
from functools import lru_cache

import numpy as np

from candy_engine.jit import Floats, kernel
from candy_engine.model.learned import Region
from candy_engine.model.trade import Assumptions, Trade
from candy_engine.model.zones import Zones


def demand_by_category(zones: Zones, trade: Trade, assumptions: Assumptions) -> Floats:
    """Dollars a year, as categories x zones.

    total = households * base_spend * (income / median) ** income_elasticity
            * max(0.2, 1 + child_boost * (child - mean_child) / mean_child)
            + jobs * worker_weight * base_spend

    A fit's regions then scale that.
    A segment whose share reaches `critical_mass` moves `share * specialty_affinity` of that into
    its specialty, all scaled down if together they would move more than the whole. The rest is
    split between the main and the other categories.
    """
    others = [trade.other_categories[name] for name in trade.categories[1 : trade.first_specialty]]
    out = np.empty((len(trade.categories), len(zones)))
    _demand(
        zones.stated_demand * trade.demand_scale,
        zones.households,
        zones.jobs * trade.worker_weight,
        np.exp(zones.log_income * assumptions.income_elasticity),
        zones.child_excess,
        zones.segment_share,
        np.array([max(1.0 - sum(others), 0.0), *others]),
        assumptions.base_spend,
        assumptions.child_boost,
        assumptions.critical_mass,
        assumptions.specialty_affinity,
        out,
    )
    if trade.learned.regions:
        out *= _regional_factors(zones, trade.learned.regions)
    return out


@lru_cache(maxsize=4)  # every run of a market asks
def _regional_factors(zones: Zones, regions: tuple[Region, ...]) -> Floats:
    factors: Floats = np.exp(sum(one.effect * one.weights(zones.lon, zones.lat) for one in regions))
    return factors


@kernel
def _demand(
    stated: Floats,
    households: Floats,
    workers: Floats,
    income_factor: Floats,
    child_excess: Floats,
    segment_share: Floats,
    split: Floats,
    base_spend: float,
    child_boost: float,
    critical_mass: float,
    affinity: float,
    out: Floats,
) -> None:
    for zone in range(len(households)):
        total = stated[zone]
        if math.isnan(total):
            children = max(0.2, 1 + child_boost * child_excess[zone])
            total = households[zone] * base_spend * income_factor[zone] * children
            total += workers[zone] * base_spend
        moved = 0.0
        for segment in range(len(segment_share)):
            share = segment_share[segment, zone]
            part = share * affinity if share >= critical_mass else 0.0  # false for NaN
            out[len(split) + segment, zone] = total * part
            moved += part
        if moved > 1:
            for category in range(len(split), len(out)):
                out[category, zone] /= moved
        for category in range(len(split)):
            out[category, zone] = total * max(1 - moved, 0.0) * split[category]
