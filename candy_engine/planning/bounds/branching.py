"""Branch and bound over the relaxation, for each way of dividing the budget between components.

Decisions that share no category do not affect each other, so each *component* has a program of its
own. The bound on the whole is the largest sum of the components' bounds over all divisions, and
each step works on whichever division holds that largest sum.
"""

import heapq
import math
from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np

from candy_engine.jit import Flags, Ints
from candy_engine.planning.bounds.cuts import Terms
from candy_engine.planning.bounds.tree import Allocation, Component, Tree
from candy_engine.planning.problem.decisions import Decisions
from candy_engine.planning.problem.problem import Problem

_MOST_DIVISIONS = 2000


def branch_and_bound(
    problem: Problem, terms: Terms, free: Flags, incumbent: list[int], target: float
) -> Iterator[tuple[float, float]]:
    """Ever lower bounds on what free decisions add to the required ones, each with the work so far.

    They end on reaching `target`, or when no branch can go lower.
    """
    whole, cost = (problem.rows.budget_left, problem.rows.picks_left), problem.decisions.cost
    groups = _independent(problem.decisions, np.flatnonzero(free))
    divisions = list(islice(_divisions(problem, groups, *whole), _MOST_DIVISIONS))
    if len(divisions) == _MOST_DIVISIONS:
        groups, divisions = [np.flatnonzero(free)], [(whole,)]
    scale = max(abs(target), problem.root.gains()[free].max(), 1.0) / 100
    components = [Component(problem, terms, group, scale) for group in groups]
    for component in components:
        component.relaxation.warm_start(incumbent)
    tree_of = cache(lambda component, allocation: Tree(component, *allocation))
    trees = [list(map(tree_of, components, division)) for division in divisions]

    # Ties go to the division that is most like the incumbent's.
    spent = [cost[np.intersect1d(group, incumbent).astype(int)].sum() for group in groups]
    distance = [
        sum(abs(own - budget) for own, (budget, _) in zip(spent, division, strict=True))
        for division in divisions
    ]
    # Bounds only fall, so a division needs another look only when it comes to the top.
    queue = sorted((-math.inf, distance[number], number) for number in range(len(trees)))
    while True:
        stale, tie, number = queue[0]
        bound = sum(tree.bound for tree in trees[number])
        if bound < -stale:
            heapq.heapreplace(queue, (-bound, tie, number))
            continue
        unsettled = [tree for tree in trees[number] if not tree.settled]
        yield bound, sum(component.relaxation.work for component in components)
        if bound <= target or not unsettled:
            return
        tree = min(unsettled, key=lambda tree: tree.work)
        others = sum(other.bound for other in trees[number] if other is not tree)
        tree.step(target - others)


def _independent(decisions: Decisions, free: Ints) -> list[Ints]:
    """`free` in groups that share no category. All but the last have one cost throughout."""
    carries, formats = decisions.carries[free], decisions.format[free]
    label = np.arange(carries.shape[1])
    for each in np.unique(formats):
        linked = np.isin(label, label[carries[formats == each].any(axis=0)])
        label[linked] = label[linked].min()
    component = label[carries.argmax(axis=1)]
    groups = [free[component == each] for each in np.unique(component)]
    mixed = [group for group in groups if np.ptp(decisions.cost[group])]
    even = [group for group in groups if not np.ptp(decisions.cost[group])]
    return even + ([np.sort(np.concatenate(mixed))] if mixed else [])


def _divisions(
    problem: Problem, groups: list[Ints], budget: float, picks: int
) -> Iterator[tuple[Allocation, ...]]:
    """Each count of picks for the groups with one cost. The last group gets what remains."""
    costs = problem.decisions.cost[groups[0]]
    cost = float(costs.min())
    most = min(picks, int(max(budget, 0) / cost), problem.rows.most_of(groups[0]))
    if len(groups) == 1:
        yield ((min(budget, most * float(costs.max())), most),)
        return
    for count in range(most + 1):
        for rest in _divisions(problem, groups[1:], budget - count * cost, picks - count):
            yield ((count * cost, count), *rest)
