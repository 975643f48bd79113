"""The stock to aim for in each week: what is built ahead of a peak, and the spread to insure."""

from typing import NamedTuple

import numpy as np

from candy_engine.forecasting.replenishment.items import Network
from candy_engine.jit import Floats
from candy_engine.model.choice import share_of
from candy_engine.progress import checkpoint

_USUAL_FACTOR = 1.645  # of safety, for 95% under a normal distribution


class Targets(NamedTuple):
    """Cases, as weeks x items.

    `build_ahead` is what must be left at the end of a week if need is as forecast. `spread` is
    the standard deviation of what a delivery for that week has to cover. `reserved` is the
    dollars of a week's room that an item leaves to those with shorter lead times.
    """

    build_ahead: Floats
    spread: Floats
    reserved: Floats


def targets_of(network: Network, runs: Floats, due: Floats) -> Targets:
    """`runs` is need, as runs x weeks x items, and `due` what is on order, as weeks x items."""
    room = network.room_after(due)
    smallest = np.full(room.shape[1], np.inf)
    np.minimum.at(smallest, network.cap, network.value)
    room = np.floor(room / smallest + 1e-9) * smallest  # a part of a case is no use
    weeks, count = network.mean.shape
    build_ahead, spread, wanted = (np.zeros((weeks, count)) for _ in range(3))
    before, items = runs.cumsum(axis=1), np.arange(count)
    # The forecast itself goes first, and then each run.
    carried = np.zeros((len(runs) + 1, count))
    peak_end, least = np.full(count, weeks - 1), np.zeros(count)
    for week in reversed(range(weeks)):
        checkpoint()
        build_ahead[week] = carried[0]
        peak_end[carried[0] <= 0] = week
        start = week - network.lead - 1
        earlier = before[:, start.clip(0), items] * (start >= 0)
        # Near a cap, heavy weeks cannot be made up at once, which adds to the mean as well.
        further = np.maximum(carried[1:].mean(axis=0) - carried[0], 0)
        usual = (before[:, week] - earlier + carried[1:]).std(axis=0) + further / _USUAL_FACTOR
        # While receipts are at the cap, none can be made up until the peak is over.
        to_peak_end = (before[:, peak_end, items] - earlier).std(axis=0)
        spread[week] = np.max([usual, to_peak_end, least], axis=0)

        need = np.concatenate([network.mean[None, week], runs[:, week]])
        to_receive = np.maximum(need + carried - due[week], 0) * (week >= network.lead)
        dollars = network.by_cap(to_receive * network.value)
        excess = share_of(np.maximum(dollars - room[week], 0), dollars)
        carried = to_receive * excess[:, network.cap]
        wanted[week] = to_receive[0] * network.value
        # Safety stock takes room too, so what this week cannot add must be there already.
        safety = network.by_cap(spread[week] * network.value) * _USUAL_FACTOR
        spare = np.maximum(room[week] - dollars[0], 0)
        least = spread[week] * share_of(np.maximum(safety - spare, 0), safety)[network.cap]
    return Targets(build_ahead, spread, _reserved(network, wanted, room))


def _reserved(network: Network, wanted: Floats, room: Floats) -> Floats:
    """Those who order first would otherwise take all the room."""
    whole, reserved = network.by_cap(wanted), np.zeros(wanted.shape)
    room = np.where(np.isfinite(room), room, 0)
    for lead in np.unique(network.lead)[1:]:
        later = share_of(network.by_cap(wanted * (network.lead < lead)), whole) * room
        reserved[:, network.lead == lead] = later[:, network.cap[network.lead == lead]]
    return reserved
