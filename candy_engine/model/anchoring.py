"""Factors on our stores' pulls, at which each captures the sales that it really made.

Stores take from each other, so the factors are solved jointly, by Newton's method in logs. This is
the inversion of market shares that demand estimation uses. The factors are ordinary pull: every
dollar is still some zone's demand, and a scenario or a plan leaves them as they are.
"""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from candy_engine.jit import Flags, Floats, Ints, entry_rows, starts_of
from candy_engine.model.choice import share_of
from candy_engine.model.demand import demand_by_category
from candy_engine.model.market import Anchors, Market
from candy_engine.progress import checkpoint

_LEAST, _MOST = math.log(1e-9), math.log(100.0)  # of a log factor
_EXACT, _MATCHED = 1e-10, 0.004  # misses, in logs
_MOST_STEPS = 60
_CONTRACTIONS = 100


class Links:
    """Our stores and the demand points that they sell to, in the order of the stores."""

    def __init__(self, store: Ints, point: Ints, stores: int, points: int) -> None:
        self.store, self.point, self.stores, self.points = store, point, stores, points
        self._start = starts_of(np.bincount(store, minlength=stores))

    def by_store(self, values: Floats) -> Floats:
        return np.bincount(self.store, values, self.stores).astype(np.float64)

    def by_point(self, values: Floats) -> Floats:
        return np.bincount(self.point, values, self.points).astype(np.float64)

    def matrix(self, values: Floats) -> Any:
        """A value for each link, as a sparse matrix of stores x points."""
        from scipy import sparse  # slow to load

        return sparse.csr_array((values, self.point, self._start), (self.stores, self.points))


class Choice:
    """The nested choice of `model/choice.py`, from log pulls and with its derivatives.

    By link, `within` is the store's share of what the chain takes, and `flows` its dollars. With
    `within` as weights, a point's mean change in log pull moves each log flow there by `crowding`,
    on top of the store's own change over `nest`.
    """

    def __init__(
        self, links: Links, log_pull: Floats, demand: Floats, others: Floats, substitution: float
    ) -> None:
        self.links, self.nest = links, 1 - substitution
        strongest = np.full(links.points, -700.0)
        np.maximum.at(strongest, links.point, log_pull)
        powers = np.exp((log_pull - strongest[links.point]) / self.nest)
        summed = links.by_point(powers)
        chain = np.exp(strongest) * summed**self.nest
        self.total_pull = chain + others
        self.share = share_of(chain, self.total_pull)
        self.within = share_of(powers, summed[links.point])
        self.flows = (demand * self.share)[links.point] * self.within
        self.captured = links.by_store(self.flows)
        self.crowding = 1 - 1 / self.nest - self.share

    @property
    def sources(self) -> Floats:
        """By link, the share of its store's sales that comes from there."""
        return share_of(self.flows, self.captured[self.links.store])


def log_factors(
    links: Links,
    log_pull: Floats,
    demand: Floats,
    others: Floats,
    substitution: float,
    sales: Floats,
    tolerance: float = _EXACT,
) -> tuple[Floats, Choice]:
    """By store, the log of its factor; 0 where `sales` is NaN. And the choice that they give.

    It is 0 too where no factor gives the store its sales. The largest one would empty the store's
    zones, drive up its neighbours' factors, and leave a new site there with nothing.
    """
    model, sales = (links, log_pull, demand, others, substitution), sales.copy()
    groups = _monopolies(links, others, sales)
    for stores, points in groups:  # they share all of their demand, whatever their factors
        sales[stores] *= demand[points].sum() / sales[stores].sum()
    while True:
        factors, choice = _solved(*model, sales, tolerance, _MOST)
        miss = abs(_log_miss(sales, choice))
        if miss.max(initial=0) < _MATCHED:
            break
        # The worst go first, as they may be all that keeps the others from their sales.
        sales[miss >= miss.max() / 2] = np.nan
    for stores, _ in groups:
        if (sales[stores] > 0).all():
            factors[stores] -= factors[stores].mean()
    return factors, Choice(links, log_pull + factors[links.store], *model[2:]) if groups else choice


def _monopolies(links: Links, others: Floats, sales: Floats) -> list[tuple[Flags, Flags]]:
    """The stores and points of each area where people can buy only from stores with `sales`."""
    if (others[links.point] > 0).all():
        return []
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    matrix = links.matrix(np.ones(len(links.store)))
    _, area = connected_components(sparse.bmat([[None, matrix], [matrix.T, None]]))
    of_store, of_point = area[: links.stores], area[links.stores :]
    contested = np.append(of_point[others > 0], of_store[~(sales > 0)])
    alone = np.setdiff1d(of_store[links.store], contested)
    return [(of_store == one, of_point == one) for one in alone]


def _log_miss(sales: Floats, choice: Choice) -> Floats:
    known = (sales > 0) & (choice.captured > 0)
    miss: Floats = np.log(np.divide(sales, choice.captured, out=np.ones(len(sales)), where=known))
    return miss


def _solved(
    links: Links,
    log_pull: Floats,
    demand: Floats,
    others: Floats,
    substitution: float,
    sales: Floats,
    tolerance: float,
    most: float,
) -> tuple[Floats, Choice]:
    """The log factors that come nearest to `sales`, with none above `most`."""
    from scipy import sparse
    from scipy.sparse.linalg import spsolve

    def tried(factors: Floats) -> tuple[Choice, Floats, Flags]:
        choice = Choice(links, log_pull + factors[links.store], demand, others, substitution)
        known, miss = (sales > 0) & (choice.captured > 0), _log_miss(sales, choice)
        moving = known & np.where(miss > 0, factors < most, factors > _LEAST)
        return choice, miss * moving, moving

    factors, longest = np.zeros(links.stores), 2.0
    choice, miss, moving = tried(factors)
    for taken in range(2 * _MOST_STEPS):
        checkpoint()
        if abs(miss).max(initial=0) < tolerance:
            break
        if taken == _MOST_STEPS:
            # Far from the answer Newton's method can wander, and rounding then decides whether it
            # arrives. Berry's contraction is slow but cannot overshoot, so it gives a new start.
            factors, longest = np.zeros(links.stores), 2.0
            choice, miss, moving = tried(factors)
            for _ in range(_CONTRACTIONS):
                factors = (factors + choice.nest * miss).clip(_LEAST, most)
                choice, miss, moving = tried(factors)
            continue
        crowded = links.matrix(choice.sources * choice.crowding[links.point])[moving]
        # The small extra slope keeps this solvable for a chain that takes all demand anyway.
        own = sparse.identity(int(moving.sum())) * (1 / choice.nest + 1e-3 * abs(miss).max())
        slopes = crowded @ links.matrix(choice.within)[moving].T + own
        step = np.zeros(links.stores)
        step[moving] = spsolve(slopes.tocsc(), miss[moving])
        factors, before = (factors + step.clip(-longest, longest)).clip(_LEAST, most), miss
        choice, miss, moving = tried(factors)
        if miss @ miss > before @ before:  # it overshot
            longest = max(longest / 2, 0.25)
    return factors, choice


def anchored(market: Market, sales: Mapping[str, float]) -> Market:
    """The market in which each store with `sales`, by id, captures them where it can."""
    stated = np.array([sales.get(store.id, math.nan) for store in market.stores], np.float64)
    model, substitution = choice_arguments(market), market.trade.assumptions.substitution
    factors, choice = log_factors(*model, substitution, stated)
    blind = Choice(*model, substitution).captured
    return market.with_anchors(
        Anchors(stated, np.exp(factors), blind, choice.captured, substitution)
    )


def under_substitution(market: Market, substitution: float) -> Market:
    """The market with its anchors solved for this value.

    `substitution` says what would happen to our stores' sales, and not what those are. So under
    another value each store captures what it did, while any other assumption moves its sales. New
    sites' pulls move as our stores' did on average, so that they stay in scale with them.
    """
    if market.anchors is None or market.anchors.substitution == substitution:
        return market
    return _solved_again(market, substitution)


@lru_cache(maxsize=4)  # an evaluation asks for both ends of the range, once for each open site
def _solved_again(market: Market, substitution: float) -> Market:
    anchors = market.anchors
    assert anchors is not None
    # These sales were captured once, so they can be again, though it may take larger factors.
    model = choice_arguments(market)
    factor = np.exp(_solved(*model, substitution, anchors.captured, _EXACT, -_LEAST)[0])
    moved = np.log(factor / anchors.factor)[anchors.captured > 0]
    level = anchors.level * math.exp(moved.sum() / max(len(moved), 1))
    return market.with_anchors(
        anchors._replace(factor=factor, substitution=substitution, level=level)
    )


def choice_arguments(market: Market) -> tuple[Links, Floats, Floats, Floats]:
    """The arguments of `Choice` for the market as it stands, without its anchors."""
    zones, assumptions = len(market.zones), market.trade.assumptions
    demand = demand_by_category(market.zones, market.trade, assumptions)
    others = market.rival_pull(assumptions) + assumptions.outside_option
    pulls = market.pulls(market.chain, assumptions)
    carries, store = (
        market.decide_segments(market.chain, pulls, demand).carries,
        entry_rows(pulls.start),
    )
    pair, category = np.nonzero(carries[store] & (pulls.pull > 0)[:, None])
    links = Links(store[pair], category * zones + pulls.zone[pair], len(carries), demand.size)
    return links, np.log(pulls.pull[pair]), demand.ravel(), others.ravel()
