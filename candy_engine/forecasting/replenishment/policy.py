"""The weekly ordering rule, played out against runs of need. Quantities are cases."""

from typing import NamedTuple

import numpy as np

from candy_engine.forecasting.replenishment.items import Network
from candy_engine.jit import Floats, kernel
from candy_engine.progress import checkpoint

_NEEDS_PER_BATCH = 500_000
_TINY = 1e-7
_TOP_UPS = 24  # each looks twice as many weeks ahead as the last


class Played(NamedTuple):
    """Means over the runs, as weeks x items.

    `received` is new orders, by the week that they first serve. `stock` is what is left at the
    end of a week, `short` the need that is lost, and `met` the share of runs that lose none.
    """

    received: Floats
    stock: Floats
    short: Floats
    met: Floats


class _Run(NamedTuple):
    """One run's state. `arriving` is weeks x items and `room` weeks x caps; the rest is by item.

    `gap` is what this week's order lacks of the target before any rounding, and `order` is the
    order so far.
    """

    arriving: Floats
    room: Floats
    stock: Floats
    gap: Floats
    order: Floats


def play(
    network: Network,
    runs: Floats,
    on_hand: Floats,
    due: Floats,
    weeks: int,
    target: Floats,
    reserved: Floats,
) -> Played:
    """Order in each of the first `weeks`, and go on until every order has arrived.

    `runs` is need, as runs x weeks x items. `due` is already on order, and `target` is the stock to
    have at the start of each week, both as weeks x items. With 0 `weeks`, only `due` arrives.
    """
    played = Played(*(np.zeros(runs.shape[1:]) for _ in Played._fields))
    room = np.ascontiguousarray(network.room_after(due))
    run = _Run(due.copy(), room.copy(), *(np.zeros(len(on_hand)) for _ in range(3)))
    batch = max(_NEEDS_PER_BATCH // runs[0].size, 1)
    for low in range(0, len(runs), batch):
        checkpoint()
        some = runs[low : low + batch]
        _play(network, some, on_hand, due, room, weeks, target, reserved, run, played)
    return Played(*(total / len(runs) for total in played))


@kernel
def _play(
    network: Network,
    runs: Floats,
    on_hand: Floats,
    due: Floats,
    room: Floats,
    weeks: int,
    target: Floats,
    reserved: Floats,
    run: _Run,
    played: Played,
) -> None:
    count = len(on_hand)
    for needs in runs:
        for week in range(len(due)):
            for item in range(count):
                run.arriving[week, item] = due[week, item]
            for cap in range(room.shape[1]):
                run.room[week, cap] = room[week, cap]
        for item in range(count):
            run.stock[item] = on_hand[item]
        for week in range(len(needs)):
            if week < weeks:
                _order(network, run, week, target, reserved)
            for item in range(count):
                left = run.stock[item] + run.arriving[week, item] - needs[week, item]
                run.stock[item] = max(left, 0.0)
                played.received[week, item] += run.arriving[week, item] - due[week, item]
                played.stock[week, item] += run.stock[item]
                if left < -_TINY:
                    played.short[week, item] -= left
                else:
                    played.met[week, item] += 1


@kernel
def _order(network: Network, run: _Run, week: int, target: Floats, reserved: Floats) -> None:
    """Minimums take their room first, since less than a minimum cannot be ordered at all."""
    count = len(run.stock)
    for item in range(count):
        # Need that is lost before the delivery is gone, and must not be ordered for.
        projected, arrival = run.stock[item], week + network.lead[item]
        for before in range(week, arrival):
            projected = max(projected + run.arriving[before, item] - network.mean[before, item], 0)
        run.gap[item] = target[arrival, item] - projected - run.arriving[arrival, item]
        run.order[item] = 0
    # Each week another goes first, so that a tight cap does not always refuse the same one.
    purchases = len(network.least_cases)
    for turn in range(purchases):
        purchase = (turn + week) % purchases
        if network.least_cases[purchase] or network.least_dollars[purchase]:
            _reach_minimum(network, run, week, purchase)
    for turn in range(count):
        item = (turn + week) % count
        if run.gap[item] > _TINY and not run.order[item]:
            _add(network, run, week, item, 1.0)
    for group in range(len(network.rivals.start) - 1):
        _share_room(network, run, week, group, reserved)
    for item in range(count):
        run.arriving[week + network.lead[item], item] += run.order[item]


@kernel
def _add(network: Network, run: _Run, week: int, item: int, cases: float) -> float:
    """Add whole cases to an order, as far as there is room and no less than its minimum."""
    arrival, cap, value = week + network.lead[item], network.cap[item], network.value[item]
    least = network.fewest[item] - run.order[item]
    cases = min(max(cases, least), np.floor(run.room[arrival, cap] / value + _TINY))
    if cases < max(least, 1.0):
        return 0.0
    run.order[item] += cases
    run.room[arrival, cap] -= cases * value
    return float(cases)


@kernel
def _reach_minimum(network: Network, run: _Run, week: int, purchase: int) -> None:
    """Bring later weeks' need forward until a supplier's minimum is met, or else order nothing."""
    items = network.purchases.members[
        network.purchases.start[purchase] : network.purchases.start[purchase + 1]
    ]
    wanted = False
    for item in items:
        wanted |= run.gap[item] > _TINY
    if not wanted:
        return
    cases, dollars = network.least_cases[purchase], network.least_dollars[purchase]
    for step in range(_TOP_UPS):
        ahead, all_cases, all_dollars = (1 << step) >> 1, 0.0, 0.0
        for item in items:
            more = _coming(network, run, week, item, ahead)
            all_cases += more
            all_dollars += more * network.price[item]
        if not all_cases:
            continue
        part = min(max(cases / all_cases, dollars / all_dollars), 1.0)
        for item in items:
            more = _coming(network, run, week, item, ahead)
            if more > 0:
                added = _add(network, run, week, item, np.ceil(more * part - _TINY))
                cases -= added
                dollars -= added * network.price[item]
                if cases <= _TINY and dollars <= _TINY:
                    return
    for item in items:
        freed = run.order[item] * network.value[item]
        run.room[week + network.lead[item], network.cap[item]] += freed
        run.order[item] = run.gap[item] = 0.0


@kernel
def _coming(network: Network, run: _Run, week: int, item: int, ahead: int) -> float:
    """What an order lacks to last `ahead` more weeks. It is 0 if it could not or need not grow."""
    arrival, last = week + network.lead[item], len(network.mean)
    least = max(network.fewest[item] - run.order[item], 1.0)
    if run.room[arrival, network.cap[item]] / network.value[item] + _TINY < least:
        return 0.0
    until = min(arrival + 1 + ahead, last)
    more = network.so_far[until, item] - network.so_far[arrival + 1, item]
    more += (arrival + 1 + ahead - until) * network.so_far[last, item] / last
    more += run.gap[item] - run.order[item]
    is_due = run.gap[item] > _TINY or run.order[item] > 0
    return float(more) if more > (_TINY if is_due else least) else 0.0


@kernel
def _share_room(network: Network, run: _Run, week: int, group: int, reserved: Floats) -> None:
    """Fill the gaps of the items that arrive together under a cap, each by the same share."""
    items = network.rivals.members[network.rivals.start[group] : network.rivals.start[group + 1]]
    arrival, cap, dollars = week + network.lead[items[0]], network.cap[items[0]], 0.0
    for item in items:
        dollars += _lacking(run, item) * network.value[item]
    if not dollars:
        return
    kept = reserved[arrival, items[0]]
    part = min((run.room[arrival, cap] - kept) / dollars, 1.0)
    for item in items:
        cases = np.floor(_lacking(run, item) * part)
        if cases > 0:
            _add(network, run, week, item, cases)
    if part < 1:  # rounding down has left some room
        for item in items:
            if _lacking(run, item) and run.room[arrival, cap] - kept + _TINY >= network.value[item]:
                _add(network, run, week, item, 1.0)


@kernel
def _lacking(run: _Run, item: int) -> float:
    if not run.order[item]:  # it needs nothing, or its minimum did not fit
        return 0.0
    return float(max(np.ceil(run.gap[item] - _TINY) - run.order[item], 0.0))
