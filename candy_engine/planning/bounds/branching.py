"""Branch and bound over the relaxation, for each way of dividing the budget between parts.

Sites that share no category do not affect each other, so each *part* has a program of its own.
The bound on the whole is the largest sum of the parts' bounds over all divisions, and each step
works on whichever division holds that largest sum.
"""

import heapq
import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from candy_engine.jit import Flags, Ints
from candy_engine.planning.bounds.tree import Part, Share
from candy_engine.planning.search.partial_solution import Draft

_MOST_DIVISIONS = 2000


def branch_and_bound(
    root: Draft, free: Flags, picks: list[int], target: float, upper: float, work: float
) -> float:
    """The most that free sites can add to `root`, which is known to be at most `upper`.

    It stops on reaching `target`, or once `work` is spent.
    """
    groups = _independent(root, np.flatnonzero(free))
    divisions = list(
        islice(_divisions(root, groups, root.left, root.problem.picks), _MOST_DIVISIONS)
    )
    if len(divisions) == _MOST_DIVISIONS:
        groups, divisions = [np.flatnonzero(free)], [((root.left, root.problem.picks),)]
    scale = max(target, upper / 10, 1.0) / 100
    parts = [Part(root, sites, scale) for sites in groups]
    for part in parts:
        part.relaxation.hint(picks)
    trees = [
        [part.tree(share) for part, share in zip(parts, each, strict=True)] for each in divisions
    ]

    # Bounds only fall, so a division needs another look only when it comes to the top.
    spent = [root.problem.cost[np.intersect1d(sites, picks).astype(int)].sum() for sites in groups]
    unlike = [
        sum(abs(own - share[0]) for own, share in zip(spent, each, strict=True))
        for each in divisions
    ]
    queue = sorted((-math.inf, unlike[number], number) for number in range(len(trees)))
    while True:
        stale, tie, number = queue[0]
        bound = sum(tree.bound for tree in trees[number])
        if bound < -stale:
            heapq.heapreplace(queue, (-bound, tie, number))
            continue
        unsettled = [tree for tree in trees[number] if not tree.settled]
        if bound <= target or not unsettled or sum(part.relaxation.work for part in parts) > work:
            return min(bound, upper)
        tree = min(unsettled, key=lambda tree: tree.work)
        others = sum(other.bound for other in trees[number] if other is not tree)
        tree.step(target - others)


def _independent(root: Draft, sites: Ints) -> list[Ints]:
    """Sites in parts that share no category. All but the last part have one cost throughout."""
    problem = root.problem
    carries, kinds = problem.sites.outlets.carries[sites], problem.format[sites]
    label = np.arange(carries.shape[1])
    for kind in np.unique(kinds):
        linked = np.isin(label, label[carries[kinds == kind].any(axis=0)])
        label[linked] = label[linked].min()
    part = label[carries.argmax(axis=1)]
    groups = [sites[part == each] for each in np.unique(part)]
    mixed = [group for group in groups if np.ptp(problem.cost[group])]
    even = [group for group in groups if not np.ptp(problem.cost[group])]
    return even + ([np.sort(np.concatenate(mixed))] if mixed else [])


def _divisions(
    root: Draft, groups: list[Ints], left: float, picks: int
) -> Iterator[tuple[Share, ...]]:
    """Each count of stores for the parts with one cost; the last part gets what remains."""
    problem, sites = root.problem, groups[0]
    cost = float(problem.cost[sites].min())
    room = sum(root.room[kind] for kind in np.unique(problem.format[sites]))
    most = min(picks, int(max(left, 0) / cost), len(sites), room)
    if len(groups) == 1:
        yield ((min(left, most * float(problem.cost[sites].max())), most),)
        return
    for stores in range(most + 1):
        for rest in _divisions(root, groups[1:], left - stores * cost, picks - stores):
            yield ((stores * cost, stores), *rest)
