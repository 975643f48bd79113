"""What each opening and closure between two outcomes adds to the need at each center.

Only the demand points that those stores reach are worked on, so no stage of a plan takes a run of
the whole market. There, with `power = pull ** (1 / λ)` as in `model/choice.py`, a chain whose
powers sum to `S` has the pull `S ** λ`, and its stores share what that takes by their powers.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from candy_engine.jit import Flags, Floats, Ints, entry_rows
from candy_engine.model.choice import share_of
from candy_engine.model.market import Outlets
from candy_engine.model.outcome import Outcome


class Contribution(NamedTuple):
    """By changed store, what its being open adds, in dollars a year before caps."""

    need: Floats  # stores x supply accounts, where an account is center * categories + category
    own: Floats  # what it captures itself

    @property
    def new_share(self) -> Floats:
        """The part of its own sales that our other stores would not make without it."""
        return share_of(self.need.sum(axis=1), self.own).clip(1e-9, 1)


class _Links(NamedTuple):
    store: Ints
    point: Ints
    center: Ints
    pull: Floats


class Changes:
    """The stores that are open in only one of two outcomes. Those that open come first."""

    def __init__(self, before: Outcome, after: Outcome) -> None:
        opened, closed = only_in(after, before), only_in(before, after)
        self.stores = [after.stores[row] for row in opened] + [before.stores[row] for row in closed]
        self.outlets = Outlets.joined(after.outlets.take(opened), before.outlets.take(closed))
        self.opens: Flags = np.arange(len(self.stores)) < len(opened)
        self._nest = 1 - after.assumptions.substitution
        self._centers, self._categories = after.need.shape

        new, old = _links(after, opened), _links(before, closed)
        old = old._replace(store=old.store + len(opened))
        links = _Links._make(map(np.concatenate, zip(new, old, strict=True)))
        points, self._point = np.unique(links.point, return_inverse=True)
        self._store, self._center = links.store, links.center
        self._category, zone = np.divmod(points, after.demand.shape[1])
        self._demand = after.demand[self._category, zone]
        self._others = (
            after.competitor_pull[self._category, zone] + after.assumptions.outside_option
        )
        # Powers are relative to this, as the plain ones could overflow.
        self._scale = np.maximum(before.own_pull, after.own_pull)[self._category, zone]
        self._power = self._power_of(links.pull, self._point)
        stay = _links(after, np.setdiff1d(np.arange(len(after.stores)), opened), zone)
        felt = np.isin(stay.point, points)
        point = np.searchsorted(points, stay.point[felt])
        powers = self._power_of(stay.pull[felt], point)
        self._staying = self._by_account(powers, point, stay.center[felt])

    def together(self, group: Flags, beside: Flags) -> Contribution:
        """What a `group` adds to the stores that stay and those `beside` it.

        Each point's change is shared by what the group's stores sell there, so the rows add up.
        """
        base, power = self._open(beside), self._power * group[self._store]
        without, added = base.sum(axis=1), np.bincount(self._point, power, len(self._demand))
        part = share_of(power, added[self._point].astype(np.float64))
        return self._added(base, power, without[self._point], (without + added)[self._point], part)

    def each(self, group: Flags, beside: Flags) -> Contribution:
        """What each store of a `group` adds, with the rest of it open as well."""
        power = self._power * group[self._store]
        added = np.bincount(self._point, power, len(self._demand))[self._point]
        base = self._open(beside).sum(axis=1)[self._point]
        everyone = self._open(group | beside)
        return self._added(everyone, power, base + (added - power), base + added, np.sign(power))

    def _added(
        self, others: sparse.csr_array, power: Floats, low: Floats, high: Floats, part: Floats
    ) -> Contribution:
        """By link, the store has `part` of the rise of the chain's powers from `low` to `high`."""
        point, count = self._point, len(self.stores)

        def taken(powers: Floats) -> Floats:
            chain = self._scale[point] * powers**self._nest
            return self._demand[point] * share_of(chain, chain + self._others[point])

        with_it, without = taken(high), taken(low)
        per_power = (share_of(with_it, high) - share_of(without, low)) * part
        by_point = sparse.csr_array((per_power, (self._store, point)), (count, len(self._demand)))
        need = (by_point @ others).toarray().reshape(count, self._centers, self._categories)
        # A store's own center gets whatever the other centers' losses leave of the net change.
        at = self._store * self._categories + self._category[point]
        net = np.bincount(at, (with_it - without) * part, count * self._categories)
        own_center = np.arange(count), self.outlets.center
        need[own_center] = 0
        need[own_center] = net.reshape(count, self._categories) - need.sum(axis=1)
        return Contribution(
            need.reshape(count, self._centers * self._categories),
            np.bincount(self._store, with_it * share_of(power, high), count).astype(np.float64),
        )

    def _open(self, stores: Flags) -> sparse.csr_array:
        """The powers of these stores and of those that stay, as points x supply accounts."""
        power = self._power * stores[self._store]
        return self._staying + self._by_account(power, self._point, self._center)

    def _by_account(self, power: Floats, point: Ints, center: Ints) -> sparse.csr_array:
        account = center * self._categories + self._category[point]
        shape = len(self._demand), self._centers * self._categories
        return sparse.csr_array((power, (point, account)), shape)

    def _power_of(self, pull: Floats, point: Ints) -> Floats:
        return share_of(pull, self._scale[point]) ** (1 / self._nest)


def only_in(outcome: Outcome, other: Outcome) -> Ints:
    """Rows of its stores. One that has moved under the same id is in each outcome alone."""
    theirs = {store.id: store for store in other.stores}
    rows = [
        row
        for row, store in enumerate(outcome.stores)
        if (same := theirs.get(store.id)) is not store and same != store
    ]
    return np.array(rows, np.int64)


def _links(outcome: Outcome, rows: Ints, zones: Ints | None = None) -> _Links:
    """Those of some of its stores, which they number from 0, to all zones or to the given ones."""
    pulls, count = outcome.pulls, len(outcome.market.zones)
    number = np.full(len(outcome.stores), -1)
    number[rows] = np.arange(len(rows))
    store, wanted = entry_rows(pulls.start), np.full(count, zones is None)
    if zones is not None:
        wanted[zones] = True
    pairs = np.flatnonzero((number[store] >= 0) & wanted[pulls.zone])
    at, category = np.nonzero(outcome.outlets.carries[store[pairs]])
    pair, store = pairs[at], store[pairs[at]]
    point = category * count + pulls.zone[pair]
    return _Links(number[store], point, outcome.outlets.center[store], pulls.pull[pair])
