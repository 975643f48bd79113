"""Put a plan's picks in an order in which each adds at least `min_gain` to those before it."""

from typing import NamedTuple

from candy_engine.planning.problem.problem import CENT, Problem
from candy_engine.planning.search.partial_solution import Draft


class Ordered(NamedTuple):
    """Sites, the required ones first, with what each adds to those before it."""

    sites: list[int]
    gains: list[float]
    breach: int | None  # an existing store that loses more than is allowed

    @property
    def gain(self) -> float:
        return sum(self.gains)


def arrange(problem: Problem, picks: list[int], *, keep_order: bool = False) -> Ordered:
    """Largest gain first, unless `keep_order`. Picks that no order found allows are dropped."""
    draft, picks = Draft(problem), picks[:]
    while True:
        for order in ([] if keep_order else [_largest_first(draft, picks)]) + [picks]:
            gains = _increments(draft, order)
            if all(gain >= problem.brief.min_gain - CENT for gain in gains):
                return Ordered(
                    problem.required + order, draft.required_gains + gains, draft.breach()
                )
        stuck, peeled = _peel(draft, picks)
        if stuck or peeled == picks:
            weakest = min(stuck or picks, key=lambda site: gains[picks.index(site)])
            picks.remove(weakest)
        else:
            picks = peeled


def _increments(draft: Draft, order: list[int]) -> list[float]:
    draft.become([])
    gains = []
    for site in order:
        gains.append(draft.gain_of(site))
        draft.open(site)
    return gains


def _largest_first(draft: Draft, picks: list[int]) -> list[int]:
    draft.become([])
    waiting = sorted(picks)
    while waiting:
        site = max(waiting, key=draft.gain_of)
        waiting.remove(site)
        draft.open(site)
    return draft.picks[:]


def _peel(draft: Draft, picks: list[int]) -> tuple[list[int], list[int]]:
    """Take off whichever pick could come last, again and again: those left, and the order made."""
    draft.become(picks)
    order: list[int] = []
    while True:
        before = len(order)
        for site in draft.picks[::-1]:
            draft.close(site)
            if draft.gain_of(site) >= draft.problem.brief.min_gain:
                order.insert(0, site)
            else:
                draft.open(site)
        if len(order) == before:
            return draft.picks[:], order
