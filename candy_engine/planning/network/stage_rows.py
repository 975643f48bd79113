"""One stage's part of the linear program.

Its columns are what each block of demand points yields, then each supply's need, then what each
supply ships. A *supply* is a center's account where caps tell the centers apart, and otherwise all
centers of a category together. A supply's need is at most its blocks' yield.

Shipments are concave in need and capacity together. For any level of the season they are at most
the need of the quieter weeks plus the capacity of the busier ones, which is linear in the options.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from candy_engine.jit import Floats, entry_rows, starts_of
from candy_engine.planning.bounds.clusters import group_of_points
from candy_engine.planning.bounds.cuts import EVERY_CENTER
from candy_engine.planning.network.blocks import Blocks, blocks_of
from candy_engine.planning.network.cuts import Outlets, cuts_at
from candy_engine.planning.network.items import Items
from candy_engine.planning.network.loss_cuts import LossCuts
from candy_engine.planning.network.stages import StageValue, Start
from candy_engine.progress import checkpoint

_POINTS_A_BLOCK = 48
_VIOLATED = 1e-6


class Rows(NamedTuple):
    """`decisions @ x + own @ columns <= high`"""

    decisions: Any
    own: Any
    high: Floats


class StageRows:
    def __init__(self, items: Items, stage: StageValue, unit: float) -> None:
        """`stage` has no item in place, and `unit` is the dollars of sales that count as 1."""
        links = self._links = stage.start.links
        self._by_point = stage.start.by_point
        self._calendar, self.margin, _ = stage.evaluation.objective
        self._unit, self.shipped_before = unit, float(stage.evaluation.state.shipped.sum())
        self.links = len(links.outlet_point) * (1 + 3 * len(stage.sales_limits))  # in a round
        self._place_items(items, stage)
        self._losses = [
            LossCuts(links, one.least_revenue, self._outlets.free) for one in stage.sales_limits
        ]

        capacity = links.capacity.reshape(-1, links.categories)
        apart = (np.isfinite(capacity).sum(axis=0) > 0) & (len(capacity) > 1)  # by category
        groups = group_of_points(items.outcome, np.arange(len(links.demand)), _POINTS_A_BLOCK)
        blocks = blocks_of(links, groups)
        self._blocks = blocks = _some(blocks, (blocks.center < 0) | apart[blocks.category])
        center, category = np.nonzero(apart | (np.arange(len(capacity)) == 0)[:, None])
        accounts = center * links.categories + category
        self._capacity = links.capacity[accounts] / unit
        bought = (accounts[:, None] == items.account) * items.weekly / unit
        self._more_capacity = sparse.csr_array(bought) @ self._in_place[items.expanding]

        # Each balance: the supplies whose need it sums, and the blocks that yield that.
        center = np.where(apart[category], center, EVERY_CENTER)
        keys = dict.fromkeys([*zip(center, category, strict=True), *((-1, k) for k in category)])
        of_center, of_category = np.array(list(keys)).T[:, :, None]
        self._needs = (category == of_category) & ((center == of_center) | (of_center < 0))
        self._yields = (blocks.category == of_category) & (blocks.center == of_center)

        demand = np.bincount(
            entry_rows(blocks.start), links.demand[blocks.point], len(blocks.center)
        )
        most_need = np.full(2 * len(accounts), links.demand.sum())
        self.most = np.append(demand, most_need) / unit
        self.gain = np.zeros(len(self.most))
        self.gain[len(self.most) - len(accounts) :] = self.margin
        self._ends = [len(demand), len(demand) + len(accounts)]

    def first_rows(self) -> list[Rows]:
        """The balances, and the cap on shipments at a few levels of the season."""
        own = np.hstack([-1.0 * self._yields, self._needs, np.zeros(self._needs.shape)])
        none = sparse.csr_array((len(own), self._opens.shape[1]))
        levels = np.unique(np.linspace(0, len(self._calendar.share), 8).round()).astype(np.int64)
        supplies = np.arange(len(self._capacity))
        capped = supplies[np.isfinite(self._capacity)]
        return [
            Rows(none, sparse.csr_array(own), np.zeros(len(own))),
            self._caps(supplies, np.full(len(supplies), levels[-1])),
            *(self._caps(capped, np.full(len(capped), level)) for level in levels[:-1]),
        ]

    def cuts(self, x: Floats, own: Floats | None, exact_closures: bool) -> tuple[list[Rows], float]:
        """The rows that a solution violates, or all, and what it ships once they are counted."""
        checkpoint()
        claimed, need, shipped = np.split(self.most if own is None else own, self._ends)
        plan = (self._open + self._opens @ x).clip(0, 1)
        least = (claimed - _VIOLATED) * self._unit if own is not None else claimed + np.inf
        cuts = cuts_at(
            self._by_point, self._blocks, self._outlets, plan, least, exact_closures=exact_closures
        )
        block = np.flatnonzero(least > cuts.at_plan)
        slopes = sparse.csr_array((cuts.slope, cuts.decision, cuts.start), (len(least), len(plan)))
        slopes = slopes[block] / self._unit
        high = cuts.constant[block] / self._unit + slopes @ self._open
        rows = [Rows(-(slopes @ self._opens), self._own(block, np.ones(len(block))), high)]

        capacity = self._capacity + self._more_capacity @ x
        over = np.flatnonzero(shipped > self._calendar.shipped(need, capacity) + _VIOLATED)
        if own is not None and len(over):
            share, weeks = self._calendar
            rows.append(
                self._caps(over, np.searchsorted(share / weeks, capacity[over] / need[over]))
            )
        need = need.copy()
        for supplies, most in zip(
            self._needs, self._yields @ cuts.at_plan / self._unit, strict=True
        ):
            if (asked := need[supplies].sum()) > max(most, 0):
                need[supplies] *= max(most, 0) / asked
        return rows, float(self._calendar.shipped(need, capacity).sum())

    def loss_cuts(self, x: Floats, excused: float) -> Iterator[tuple[Any, Floats]]:
        """Rows on the decisions, where a solution takes too much from one store."""
        for losses in self._losses if excused < _VIOLATED else ():
            rows, high = losses.at((self._open + self._opens @ x).clip(0, 1))
            if len(high):
                yield rows @ self._opens, high - rows @ self._open

    def _place_items(self, items: Items, stage: StageValue) -> None:
        """Which outlets are open, as `_open + _opens @ x`."""
        year, item = np.nonzero(stage.counts)
        entries = np.ones(len(item)), (item, year * items.count + item)
        self._in_place = sparse.csr_array(entries, (items.count, items.cost.size))
        outlet, outlets = stage.start.outlet, len(self._links.center)
        self._open = (np.arange(outlets) >= self._links.candidates) * 1.0
        changes = 1 - 2 * self._open[outlet], (outlet, np.arange(len(outlet)))
        self._opens = sparse.csr_array(changes, (outlets, items.count)) @ self._in_place
        self._outlets = Outlets(np.diff(self._opens.indptr) > 0, _beside(items, stage.start))

    def _caps(self, supplies: Any, levels: Any) -> Rows:
        share, weeks = self._calendar
        quiet = np.append(0, share.cumsum())[levels]
        busy = np.append(weeks[::-1].cumsum()[::-1], 0)[levels]
        own = self._own(self._ends[1] + supplies, np.ones(len(supplies)))
        own -= self._own(self._ends[0] + supplies, quiet)
        high = busy * np.where(busy > 0, self._capacity[supplies], 0)
        return Rows(-(sparse.diags_array(busy) @ self._more_capacity[supplies]), own, high)

    def _own(self, columns: Any, values: Floats) -> Any:
        shape = len(columns), len(self.most)
        return sparse.csr_array((values, columns, np.arange(len(columns) + 1)), shape)


def _some(blocks: Blocks, kept: Any) -> Blocks:
    sizes = np.diff(blocks.start)
    members = np.repeat(kept, sizes)
    by_block = blocks.center[kept], blocks.category[kept]
    return Blocks(starts_of(sizes[kept]), blocks.point[members], *by_block)


def _beside(items: Items, start: Start) -> Floats:
    """A site that has an heir opens as itself only if its nearest store stays open."""
    links, stores = start.by_point, start.outlet[items.closing][items.heirs.store]
    partner = np.full(len(links.center), -1)
    together = links.center[items.heirs.site] == links.center[stores]
    partner[items.heirs.site[together]] = stores[together]
    beside = np.zeros(len(links.point_outlet))
    if len(link := np.flatnonzero(partner[links.point_outlet] >= 0)):
        entries = links.point_power, links.point_outlet, links.point_start
        power = sparse.csr_array(entries, (len(links.demand), len(partner)))
        beside[link] = power[entry_rows(links.point_start)[link], partner[links.point_outlet[link]]]
    return beside
