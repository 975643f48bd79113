"""The branches of one part of the problem, highest bound first."""

import heapq
import math
from itertools import count

import numpy as np

from candy_engine.jit import Floats, Ints
from candy_engine.planning.bounds.clusters import Cluster
from candy_engine.planning.bounds.relaxation import Counts, Relaxation
from candy_engine.planning.problem.problem import CENT
from candy_engine.planning.search.partial_solution import Draft

Share = tuple[float, int]  # a part's budget and picks
_ROUNDS_A_STEP = 8
_ANY = (-math.inf, math.inf)


class Part:
    """Sites that share no category with the rest, with one program and one pool of cuts."""

    def __init__(self, root: Draft, sites: Ints, scale: float) -> None:
        self.relaxation = Relaxation(root, sites, scale)
        self.cheapest = float(root.problem.cost[sites].min())
        self.root, self.trial = root, Draft(root.problem)
        # An LP's value is concave in its limits, so one root's duals bound every other share too.
        self.planes: list[tuple[float, float, float]] = []
        self._trees: dict[Share, Tree] = {}

    def tree(self, share: Share) -> "Tree":
        return self._trees.setdefault(share, Tree(self, *share))


class Tree:
    """The open branches for one share of the budget."""

    def __init__(self, part: Part, budget: float, picks: int) -> None:
        self._part, self._budget, self._picks = part, budget, picks
        self._order = count()
        # Each branch: minus its bound, a tie-break, its limits, and whether it can go no lower.
        self._open: list[tuple[float, int, Counts, bool]] = []
        self._push(math.inf if picks else 0.0, {}, settled=not picks)
        self.work = 0.0

    @property
    def bound(self) -> float:
        planes = (base + a * self._budget + b * self._picks for base, a, b in self._part.planes)
        return min([-self._open[0][0] if self._open else -math.inf, *planes])

    @property
    def settled(self) -> bool:
        return not self._open or self._open[0][3]

    def step(self, enough: float) -> None:
        """Cut the highest branch down towards `enough`, and split it once cuts will not do."""
        relaxation, bound = self._part.relaxation, self.bound
        counts = heapq.heappop(self._open)[2]
        for _ in range(_ROUNDS_A_STEP):
            before = relaxation.work
            found = relaxation.solve(self._budget, self._picks, counts)
            self.work += relaxation.work - before
            if found is None:
                return self._push(bound, counts, settled=True)
            if found.bound == -math.inf:
                return None
            bound = min(bound, found.bound)
            if not counts:
                base = found.bound - found.per_dollar * self._budget - found.per_pick * self._picks
                self._part.planes.append((base, found.per_dollar, found.per_pick))
            if bound <= enough:
                break
            error = found.bound - found.reached
            if error <= max(2e-4 * abs(found.bound) + CENT, min((bound - enough) / 2, bound / 100)):
                return self._split(bound, counts, found.plan)
        return self._push(bound, counts)

    def _split(self, bound: float, counts: Counts, plan: Floats) -> None:
        part = self._part
        if cluster := part.relaxation.cluster.fractional(plan):
            return self._branch(bound, counts, cluster, math.floor(plan[cluster.sites].sum()))
        # A whole plan can still be overrated, as each center's sheets ignore the others' stores.
        picks = np.flatnonzero(plan > 0.5).tolist()
        for leaf in map(part.relaxation.cluster.leaf, picks):
            if counts.get(leaf, _ANY)[0] < 1:
                return self._branch(bound, counts, leaf, 0)
        left = self._budget - part.root.problem.cost[picks].sum()
        if len(picks) == self._picks or left + CENT < part.cheapest:  # the branch is this one plan
            part.trial.become(picks)
            bound = min(bound, part.trial.gain - part.root.gain)
        return self._push(bound, counts, settled=True)

    def _branch(self, bound: float, counts: Counts, cluster: Cluster, stores: int) -> None:
        low, high = counts.get(cluster, _ANY)
        self._push(bound, counts | {cluster: (low, stores)})
        self._push(bound, counts | {cluster: (stores + 1, high)})

    def _push(self, bound: float, counts: Counts, *, settled: bool = False) -> None:
        heapq.heappush(self._open, (-bound, -next(self._order), counts, settled))
