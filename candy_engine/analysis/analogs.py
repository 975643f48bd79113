"""Analog stores: those of ours whose trade areas are most like a site's."""

from typing import NamedTuple

import numpy as np

from candy_engine.jit import Floats, Ints, entry_rows
from candy_engine.model.choice import share_of
from candy_engine.model.market import Market, Outlets
from candy_engine.model.outcome import Outcome
from candy_engine.model.travel import KM_A_MILE
from candy_engine.progress import checkpoint

TRAITS = ("people nearby", "people in reach", "income", "competition", "size")
_LEAST_SPREAD = 0.15  # in logs; a trait in which our stores hardly differ must not decide alone
_OTHER_FORMAT = 2.0  # another format counts as this many standard deviations in every trait


class Match(NamedTuple):
    store: int
    similarity: float
    alike_in: list[str]


def residents(market: Market) -> Floats:
    """People by zone, or failing that whatever the zones are sized by."""
    zones = market.zones
    sizes = map(np.nan_to_num, (zones.pop, zones.households, zones.stated_demand))
    return next((size for size in sizes if size.any()), zones.households)


def people_within(market: Market, outlets: Outlets, miles: tuple[float, ...]) -> list[Floats]:
    """For each distance, the people around each outlet."""
    trips = market.pairs(outlets, min(max(miles) * KM_A_MILE, market.travel.reach_km))
    outlet, people = entry_rows(trips.start), residents(market)[trips.zone]
    return [_sums(outlet, people * (trips.km <= far * KM_A_MILE), outlets) for far in miles]


def similar_stores(outcome: Outcome, sites: Outlets, among: Ints, most: int) -> list[list[Match]]:
    """For each site, its `most` nearest neighbours among the rows `among` of `outcome.stores`.

    The distance is the root mean square of the standardised differences in `TRAITS`.
    """
    if not len(among):
        return [[] for _ in sites.lon]
    stores = outcome.outlets.take(among)
    known = _traits(outcome, stores)
    spread = np.maximum(known.std(axis=0), _LEAST_SPREAD)
    varies = np.ptp(known, axis=0) > 1e-9
    found = []
    for traits, kind in zip(_traits(outcome, sites), sites.format, strict=True):
        checkpoint()
        gaps = abs(known - traits) / spread
        distance = np.sqrt((gaps**2).mean(axis=1) + _OTHER_FORMAT**2 * (stores.format != kind))
        found.append(
            [
                Match(
                    int(among[row]),
                    float(1 / (1 + distance[row])),
                    [TRAITS[at] for at in np.flatnonzero(varies & (gaps[row] < 0.5))],
                )
                for row in np.argsort(distance, kind="stable")[:most]
            ]
        )
    return found


def _traits(outcome: Outcome, outlets: Outlets) -> Floats:
    """Outlets x `TRAITS`, in logs. Means weigh each zone by its people times the pull on it."""
    market = outcome.market
    pulls = market.pulls(outlets._replace(size=np.ones(len(outlets.lon))), outcome.assumptions)
    outlet, people = entry_rows(pulls.start), residents(market)[pulls.zone]
    drawn = _sums(outlet, people * pulls.pull, outlets)

    def mean(by_zone: Floats) -> Floats:
        return share_of(_sums(outlet, people * pulls.pull * by_zone[pulls.zone], outlets), drawn)

    competitors = outcome.competitor_pull.max(axis=0)
    return np.column_stack(
        [
            np.log1p(people_within(market, outlets, (3,))[0]),
            np.log1p(_sums(outlet, people, outlets)),
            mean(market.zones.log_income),
            mean(np.log1p(competitors / max(float(competitors.mean()), 1e-300))),
            np.log(outlets.size),
        ]
    )


def _sums(outlet: Ints, values: Floats, outlets: Outlets) -> Floats:
    return np.bincount(outlet, values, len(outlets.lon)).astype(np.float64)
