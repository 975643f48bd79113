"""The plan as a linear program in which stores may open by fractions.

Columns: each site; what each sheet wins; and each lane's need, in one piece for each stretch of
the calendar's concave curve. A lane's need is at most what it holds plus what its own sheets win,
and a category's need is at most what we hold plus what the all-center sheets win.
"""

from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ints, starts_of
from candy_engine.model.supply import Calendar
from candy_engine.planning.bounds.clusters import Cluster, blocks
from candy_engine.planning.bounds.cuts import EVERY_CENTER, sheets_of, tangents_at
from candy_engine.planning.bounds.linear_program import Program
from candy_engine.planning.bounds.losses import most_need
from candy_engine.planning.problem.incidence import pools_of
from candy_engine.planning.search.partial_solution import Draft

Counts = dict[Cluster, tuple[float, float]]
_BLOCK = 24
_VIOLATED = 1e-6
# Where caps bind, every plan ties and the simplex stalls. A slight reward for winning breaks the
# ties, and can only raise the bound.
_NUDGE = 2e-5


class Relaxed(NamedTuple):
    """One solve. `reached` is what its plan is worth once its new cuts are counted."""

    bound: float
    reached: float
    plan: Floats
    per_dollar: float  # how fast the bound can grow with the budget,
    per_pick: float  # and with the number of picks


class Relaxation:
    """The program for some of the sites: those that share no category with the others."""

    def __init__(self, root: Draft, sites: Ints, scale: float) -> None:
        """`scale` is the dollars that count as 1 in the program."""
        board, problem = root.board, root.problem
        self.cluster = Cluster(problem, sites)
        self._root, self._sites, self._scale = root, sites, scale
        self._free = np.zeros(len(board.center), np.bool_)
        self._free[sites] = True
        self._column = np.cumsum(self._free) - 1
        self._calendar = Calendar(root.state.share, root.state.weeks)
        self._dearest = float(problem.cost[sites].max())
        self._counts: Counts = {}

        sold = problem.sites.outlets.carries[sites].sum(axis=0) > 0
        centers = len(board.capacity) // board.categories
        self._sheets = sheets_of(root, _block_of_pools(root, sold), totals=centers > 1)
        self._lanes = np.flatnonzero(np.tile(sold, centers))
        self._held = root.state.held[self._lanes]
        self._margin, self._upkeep = root.state.margin, root.state.upkeep[sites]
        self._shipped = float(root.state.shipped[self._lanes].sum())
        self._program = self._lay_out()
        self._cut(np.zeros(len(self._free)), None)

    @property
    def work(self) -> float:
        return self._program.work

    def hint(self, picks: list[int]) -> None:
        """Start with the cuts that are tight at a good plan."""
        plan = np.zeros(len(self._free))
        plan[picks] = 1
        self._cut(plan * self._free, None)

    def solve(self, budget: float, picks: int, counts: Counts) -> Relaxed | None:
        """Solve with these limits on clusters' stores, and cut the solution off if it errs."""
        program = self._program
        program.limit("budget", -np.inf, budget / self._dearest)
        program.limit("picks", -np.inf, picks)
        for cluster in [*self._counts, *counts]:
            if cluster not in program.row_of:
                program.add_row(cluster, self._column[cluster.sites], 1.0, np.inf)
            program.limit(cluster, *counts.get(cluster, (-np.inf, np.inf)))
        self._counts = counts
        if (found := program.solve()) is None:
            return None
        plan = np.zeros(len(self._free))
        if found.bound == -np.inf:
            return Relaxed(-np.inf, -np.inf, plan, 0, 0)
        plan[self._sites], claimed, pieces = np.split(found.values, self._first_columns)
        plan[plan < 1e-9] = 0
        won = self._cut(plan, claimed)
        crowded = self._cut_crowding(plan)
        need = pieces.reshape(len(self._lanes), -1).sum(axis=1) * self._scale
        per_dollar, per_pick = (
            max(found.duals[program.row_of[key]], 0) for key in ("budget", "picks")
        )
        upkeep = float(self._upkeep @ plan[self._sites])
        return Relaxed(
            bound=found.bound * self._scale - self._margin * self._shipped,
            reached=-np.inf if crowded else self._margin * self._more_shipped(need, won) - upkeep,
            plan=plan,
            per_dollar=per_dollar * self._scale / self._dearest,
            per_pick=per_pick * self._scale,
        )

    def _lay_out(self) -> Program:
        board, problem, sheets = self._root.board, self._root.problem, self._sheets
        sites, lanes, scale = self._sites, self._lanes, self._scale
        share, weeks = self._calendar
        # The busiest weeks fill first, and each level that fills takes its share off the slope.
        full_at = np.outer(board.capacity[lanes], (weeks / share)[::-1])
        most = np.minimum(most_need(self._root)[lanes], board.demand.sum())
        width = np.diff(np.minimum(full_at, most[:, None]), axis=1, prepend=0)
        slope = np.tile(np.cumsum(share)[::-1], len(lanes))
        sheet_of = np.repeat(np.arange(len(sheets.center)), np.diff(sheets.start))
        to_win = np.bincount(sheet_of, sheets.open_to_win, len(sheets.center))
        self._first_columns = [len(sites), len(sites) + len(to_win)]
        earned = self._margin * np.concatenate([np.full(len(to_win), _NUDGE), slope])
        program = Program(
            np.concatenate([-self._upkeep / scale, earned]),
            np.concatenate([np.ones(len(sites)), to_win / scale, width.ravel() / scale]),
        )
        program.add_row("budget", self._column[sites], problem.cost[sites] / self._dearest, np.inf)
        program.add_row("picks", self._column[sites], 1.0, np.inf)
        for kind in np.unique(problem.format[sites]):
            of_kind = self._column[sites[problem.format[sites] == kind]]
            program.add_row(("room", kind), of_kind, 1.0, self._root.room[kind])

        center, category = np.divmod(lanes, board.categories)
        pieces = self._first_columns[1] + np.arange(width.size).reshape(width.shape)
        holders = list(zip(center, category, strict=True))
        if len(np.unique(center)) > 1:
            holders += [(EVERY_CENTER, k) for k in np.unique(category)]
        self._balances: list[tuple[Ints, Ints]] = []
        for c, k in holders:
            own_lanes = np.flatnonzero((category == k) & ((center == c) | (c == EVERY_CENTER)))
            own_sheets = np.flatnonzero((sheets.center == c) & (sheets.category == k))
            self._balances.append((own_lanes, own_sheets))
            columns = np.concatenate([pieces[own_lanes].ravel(), len(sites) + own_sheets])
            signs = np.where(columns >= self._first_columns[1], 1.0, -1.0)
            program.add_row((c, k), columns, signs, self._held[own_lanes].sum() / scale)
        return program

    def _cut(self, plan: Floats, claimed: Floats | None) -> Floats:
        """Add the tangents at `plan` that `claimed` breaks; return what each sheet wins there."""
        found, scale = tangents_at(self._root, self._sheets, self._free, plan), self._scale
        broken = np.ones(len(found.constant), np.bool_)
        if claimed is not None:
            broken = claimed > found.at_plan / scale + _VIOLATED
        lengths = np.diff(found.start)
        kept, start = np.repeat(broken, lengths), starts_of(lengths[broken])
        sheet_columns = len(self._sites) + np.flatnonzero(broken)
        self._program.add_cuts(
            starts_of(lengths[broken] + 1),
            np.insert(self._column[found.site[kept]], start[:-1], sheet_columns),
            np.insert(-found.slope[kept] / scale, start[:-1], 1.0),
            found.constant[broken] / scale,
        )
        return found.at_plan

    def _cut_crowding(self, plan: Floats) -> bool:
        """Of sites that are all too close to each other, at most one opens."""
        problem, cut = self._root.problem, np.zeros(len(plan), np.bool_)
        for seed in np.flatnonzero(plan).tolist() if problem.brief.min_spacing_km else ():
            if cut[seed]:
                continue
            crowd, near = [seed], problem.too_close(seed)
            near = near[self._free[near] & (near != seed)]
            near = near[np.argsort(-plan[near], kind="stable")]
            while len(near) and (plan[near[0]] or plan[crowd].sum() > 1.01):
                crowd.append(near[0])
                near = near[1:][np.isin(near[1:], problem.too_close(near[0]))]
            if plan[crowd].sum() > 1.01:
                cut[crowd] = True
                ends = np.array([0, len(crowd)])
                self._program.add_cuts(ends, self._column[crowd], np.ones(len(crowd)), np.ones(1))
        return bool(cut.any())

    def _more_shipped(self, need: Floats, won: Floats) -> float:
        for lanes, sheets in self._balances:
            most, claimed = self._held[lanes].sum() + won[sheets].sum(), need[lanes].sum()
            if claimed > most:
                need[lanes] *= most / claimed
        capacity = self._root.board.capacity[self._lanes]
        return float(self._calendar.shipped(need, capacity).sum()) - self._shipped


def _block_of_pools(root: Draft, sold: Flags) -> Ints:
    """One cut a pool makes the program too large, and one a lane makes it converge too slowly."""
    category, zone = pools_of(root.problem.sites)
    zones = root.problem.outcome.market.zones
    block, number = np.full(len(zone), -1), 0
    for each in np.flatnonzero(sold):
        for pools in blocks(
            np.flatnonzero(category == each), zones.lon[zone], zones.lat[zone], _BLOCK
        ):
            block[pools], number = number, number + 1
    return block
