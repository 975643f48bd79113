"""An order plan: a periodic-review order-up-to policy with lost sales, tuned by simulation.

At the start of each week t, an item with a lead time of L weeks orders for week w = t + L:

    q(t) = max(0, m(w) + b(w) + k * s(w) - p(w))                                   (1)
    b(w) = max(0, m(w + 1) + b(w + 1) - c(w + 1))                                  (2)

    m   the forecast need          p   the stock projected for the start of w, never below 0
    c   the room under a cap       s   the standard deviation of the need from t to w, or on
                                       to the end of a peak that is being built for
    b   the stock built ahead      k   the item's safety factor

q is then raised to whole cases and to the minimums, and cut to the room. (2) is the latest build
that meets every week. Items under one cap carry its excess in proportion to what each needs.

k is found by bisection, so that the share of weeks whose whole need is met is the item's service
level on one set of runs. What is reported comes from a second set. The weeks from the start of a
build to the end of its peak all count as the weakest of them. Otherwise the early ones, which the
built stock makes safe, would pay for a shortage at the peak.

Without a cap or a projected shortage, (1) is the usual (R, S) policy. Ordering up to a projected
stock, since lost sales are never made up, follows van Jaarsveld and Arts (2024), Projected
Inventory-Level Policies for Lost Sales Inventory Systems, doi:10.1287/opre.2021.0032. They project
the expected stock, where this takes the stock that the forecast would leave.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from candy_engine import limits
from candy_engine.errors import InputError, check_range
from candy_engine.forecasting.need import Need
from candy_engine.forecasting.replenishment.items import Item, Network, network_of, positions
from candy_engine.forecasting.replenishment.policy import Played, play
from candy_engine.forecasting.replenishment.targets import Targets, targets_of
from candy_engine.jit import Flags, Floats
from candy_engine.model.choice import share_of
from candy_engine.progress import Progress, checkpoint, report

LOOK_AHEAD = 13  # weeks past the last delivery, for a peak that must be built for
FEWEST_RUNS, USUAL_RUNS = 200, 2_000
_USUAL_DRAWS, _DRAWS_PER_BATCH = 4_000_000, 1_000_000
_MOST_FACTOR, _HALVINGS = 12.0, 10
_SURE = 0.99


class Service(NamedTuple):
    """By item, over the weeks that the plan's orders serve, as means over the runs.

    `weeks` counts those with any need, and `met` those in which all of it was met. `needed` and
    `lost` are dollars, as is `lost_before`, of the weeks before a first delivery could arrive.
    """

    weeks: Floats
    met: Floats
    needed: Floats
    lost: Floats
    lost_before: Floats

    @property
    def levels(self) -> Floats:
        return 1 - share_of(self.weeks - self.met, self.weeks)

    @property
    def fill_rates(self) -> Floats:
        return 1 - share_of(self.lost, self.needed)

    @property
    def level(self) -> float:
        """The share of all items' weeks."""
        return float(self.met.sum() / self.weeks.sum()) if self.weeks.any() else 1.0

    @property
    def fill_rate(self) -> float:
        """The share of all dollars."""
        return 1 - float(self.lost.sum() / self.needed.sum()) if self.needed.any() else 1.0


@dataclass(frozen=True, eq=False)
class Replenishment:
    """Cases, as weeks x items, for orders in the first `weeks`.

    `listed` is what happens if need is as forecast: its `received` are the orders to list.
    `as_forecast` sums that up. `revised` is the service on fresh runs when the orders are worked
    out again each week, and `unrevised` when the listed ones stand whatever happens. `met` is
    the share of the revised runs that meet each week.
    """

    weeks: int
    runs: int
    network: Network
    on_hand: Floats
    due: Floats
    safety_stock: Floats
    build_ahead: Floats
    reserved: Floats
    listed: Played
    met: Floats
    as_forecast: Service
    revised: Service
    unrevised: Service

    def tried_on(self, needs: Floats) -> Service:
        """The service of the weekly rule against other `needs`: dollars, runs x weeks x items."""
        network = self.network
        runs = np.ascontiguousarray(needs[:, : len(self.listed.met)] / network.value)
        target = network.mean + self.build_ahead + self.safety_stock
        played = play(network, runs, self.on_hand, self.due, self.weeks, target, self.reserved)
        return _service(network, self.weeks, self.build_ahead, runs, played)


def weeks_to_forecast(weeks: int, lead_weeks: int) -> int:
    """How far the need must go, for orders in `weeks` weeks with lead times up to that long."""
    most = limits.WEEKS - lead_weeks - LOOK_AHEAD
    check_range(f"With a lead time of {lead_weeks} weeks, weeks", weeks, 1, most)
    return weeks + lead_weeks + LOOK_AHEAD


def plan_orders(
    items: Sequence[Item],
    need: Need,
    capacity: Floats,
    weeks: int,
    runs: int | None = None,
    seed: int = 7,
) -> Replenishment:
    """Plan `weeks` of orders. `need` must cover `weeks_to_forecast`, or more.

    `capacity` limits each week's receipts, in dollars, as centers x the trade's categories. It may
    have one such table for each week of the need. `runs` is the size of each set, by default as
    many as are quick.
    """
    if not items:
        raise InputError("There is nothing to order.")
    runs = _run_count(need, runs)
    longest = max(item.terms.lead_weeks for item in items)
    if len(need.mean) < (span := weeks_to_forecast(weeks, longest)):
        raise InputError(f"The need covers {len(need.mean)} weeks, and this plan takes {span}.")
    network, (tuning, testing) = network_of(items, need, capacity), _streams(seed)
    drawn, due = _drawn(items, need, network, tuning, runs), _on_order(items, len(need.mean))
    targets = targets_of(network, drawn, np.zeros(due.shape))
    played = slice(0, weeks + longest)
    levels = np.array([item.terms.service_level for item in items])
    factor = _safety_factors(network, drawn[:, played].copy(), weeks, targets, levels)
    on_hand = _on_hand(items, network, drawn, factor)
    if due.any():
        targets = targets_of(network, drawn, due)
    del drawn

    safety, reserved = factor * targets.spread, targets.reserved
    target, forecast = (
        network.mean + targets.build_ahead + safety,
        network.mean[None, played].copy(),
    )
    listed = play(network, forecast, on_hand, due, weeks, target, reserved)
    fresh, standing = _drawn(items, need, network, testing, runs)[:, played].copy(), due.copy()
    standing[played] += listed.received
    revised = play(network, fresh, on_hand, due, weeks, target, reserved)
    unrevised = play(network, fresh, on_hand, standing, 0, target, reserved)
    return Replenishment(
        weeks=weeks,
        runs=runs,
        network=network,
        on_hand=on_hand,
        due=due,
        safety_stock=safety,
        build_ahead=targets.build_ahead,
        reserved=reserved,
        listed=listed._replace(received=listed.received.round()),
        met=revised.met,
        as_forecast=_service(network, weeks, targets.build_ahead, forecast, listed),
        revised=_service(network, weeks, targets.build_ahead, fresh, revised),
        unrevised=_service(network, weeks, targets.build_ahead, fresh, unrevised),
    )


def _run_count(need: Need, runs: int | None) -> int:
    if runs is None:
        runs = min(max(_USUAL_DRAWS // need.mean.size, FEWEST_RUNS), USUAL_RUNS)
    check_range("runs", runs, FEWEST_RUNS, limits.RUNS)
    if (size := runs * need.mean.size) > limits.ORDER_DRAWS:
        raise InputError(
            f"runs x weeks x centers x categories is {size:,}, and the limit is"
            f" {limits.ORDER_DRAWS:,}. The weeks include the lead time and {LOOK_AHEAD} more."
        )
    return runs


def _streams(seed: int) -> list[np.random.Generator]:
    check_range("seed", seed, 0)
    return np.random.default_rng(seed).spawn(2)


def _drawn(
    items: Sequence[Item], need: Need, network: Network, rng: np.random.Generator, runs: int
) -> Floats:
    """Cases, as runs x weeks x items."""
    (center, category), drawn = positions(items), np.empty((runs, *network.mean.shape))
    batch = max(_DRAWS_PER_BATCH // need.mean.size, 1)
    for low in range(0, runs, batch):
        checkpoint()
        some = drawn[low : low + batch]
        some[:] = need.draw(rng, len(some))[:, :, center, category] / network.value
    return drawn


def _on_order(items: Sequence[Item], weeks: int) -> Floats:
    due = np.zeros((weeks, len(items)))
    for at, item in enumerate(items):
        for week, cases in item.on_order:
            check_range("on_order", cases, 0, limits.DOLLARS)
            if week < weeks:
                due[max(week, 0), at] += cases
    return due


def _on_hand(items: Sequence[Item], network: Network, runs: Floats, factor: Floats) -> Floats:
    """Where it is unknown, that of a center which has been ordering as usual, with none built."""
    found = []
    for at, (item, lead) in enumerate(zip(items, network.lead.tolist(), strict=True)):
        if item.on_hand is None:
            safety = factor[at] * runs[:, : lead + 1, at].sum(axis=1).std()
            found.append(np.ceil(network.so_far[lead, at] + safety - 1e-7))
        else:
            check_range("on_hand", item.on_hand, 0, limits.DOLLARS)
            found.append(item.on_hand)
    return np.array(found, np.float64) + 0.0  # never a negative zero


def _safety_factors(
    network: Network, runs: Floats, weeks: int, targets: Targets, levels: Floats
) -> Floats:
    """Each run starts with the stock that the rule would have left it, whatever is on hand.

    So a glut today does not thin the safety stock, and a shortage that no order could prevent
    does not swell it.
    """
    items, nothing_due = np.arange(len(levels)), np.zeros(network.mean.shape)

    def reached(factor: Floats) -> Floats:
        spare = targets.build_ahead + factor * targets.spread
        start = network.so_far[network.lead, items] + spare[network.lead, items]
        target = network.mean + spare
        played = play(network, runs, start, nothing_due, weeks, target, targets.reserved)
        return _service(network, weeks, targets.build_ahead, runs, played).levels

    low, high = np.zeros(len(levels)), np.full(len(levels), _MOST_FACTOR)
    # Under a minimum that no week has room for, no factor reaches the level, so none is sought.
    hopeless = reached(high) < levels
    low[hopeless] = high[hopeless] = [NormalDist().inv_cdf(level) for level in levels[hopeless]]
    for done in range(_HALVINGS):
        report(partial(Progress, "Setting the safety stock", done / _HALVINGS))
        middle = (low + high) / 2
        enough = reached(middle) >= levels
        low, high = np.where(enough, low, middle), np.where(enough, middle, high)
    return np.where(low > 0, high, 0.0)


def _service(
    network: Network, weeks: int, build_ahead: Floats, runs: Floats, played: Played
) -> Service:
    since = np.arange(len(played.met))[:, None] - network.lead
    counted: Flags = (since >= 0) & (since < weeks) & (network.mean[: len(since)] > 1e-9)
    met, unfinished = _by_peak(played.met, counted, build_ahead[: len(since)] > 0)
    # The stock for a peak that lies further on makes these weeks safe, whatever the safety stock.
    tried = counted & ~(unfinished & (met > _SURE) & (counted & ~unfinished).any(axis=0))
    return Service(
        weeks=tried.sum(axis=0).astype(np.float64),
        met=(met * tried).sum(axis=0),
        needed=(runs.mean(axis=0) * counted).sum(axis=0) * network.value,
        lost=(played.short * counted).sum(axis=0) * network.value,
        lost_before=(played.short * (since < 0)).sum(axis=0) * network.value,
    )


def _by_peak(met: Floats, counted: Flags, building: Flags) -> tuple[Floats, Flags]:
    """Each week's `met` as the least of its peak, and whether that ends after the counted weeks."""
    least, unfinished = np.where(counted, met, 1.0), building & counted
    for week in range(1, len(met)):
        least[week] = np.minimum(least[week], np.where(building[week - 1], least[week - 1], 1))
    for week in reversed(range(len(met) - 1)):
        goes_on = building[week] & counted[week + 1]
        least[week, goes_on] = least[week + 1, goes_on]
        unfinished[week, goes_on] = unfinished[week + 1, goes_on]
    return least, unfinished
