"""(8) The picks have an order in which each adds at least `min_gain` to those before it.

This asks for an order, so none of `Constraint`'s forms can state it. The search and the
enumeration call it by name, and the bounds leave it out, which can only raise them.
"""

from collections.abc import Callable
from functools import cache

from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.picked import Picked
from candy_engine.progress import checkpoint

Picks = tuple[int, ...]


class MinGain:
    def __init__(self, dollars: float) -> None:
        self._dollars = dollars
        self.threshold = max(dollars, CENT)  # what the next pick of a growing plan must add

    def exact_order(self, gain: Callable[[Picks], float]) -> Callable[[Picks], Picks | None]:
        """A function that finds an allowed order if there is one, given every subset's gain."""

        @cache
        def order_of(picks: Picks) -> Picks | None:
            for at, last in enumerate(picks):
                rest = picks[:at] + picks[at + 1 :]
                if gain(picks) - gain(rest) >= self._dollars and order_of(rest) is not None:
                    return (*(order_of(rest) or ()), last)
            return None if picks else ()

        return order_of

    def arrange(self, plan: Picked, picks: list[int], *, keep_order: bool) -> list[float]:
        """Give `plan` these picks in an allowed order, and return what each one adds.

        It tries the largest gain first, unless `keep_order`. Where it finds no allowed order it
        drops the weakest pick and tries again.
        """
        picks = picks[:]
        while True:
            checkpoint()
            for order in ([] if keep_order else [_largest_first(plan, picks)]) + [picks]:
                gains = _increments(plan, order)
                if all(gain >= self._dollars - CENT for gain in gains):
                    return gains
            stuck, order = self._order_from_last(plan, picks)
            if stuck or order == picks:
                picks.remove(min(stuck or picks, key=lambda pick: gains[picks.index(pick)]))
            else:
                picks = order

    def _order_from_last(self, plan: Picked, picks: list[int]) -> tuple[list[int], list[int]]:
        """Keep removing any pick that could come last. Returns those left, and the order made."""
        plan.set_picks(picks)
        order: list[int] = []
        while True:
            before = len(order)
            for pick in plan.picks[::-1]:
                plan.remove(pick)
                if plan.gain_of(pick) >= self._dollars:
                    order.insert(0, pick)
                else:
                    plan.add(pick)
            if len(order) == before:
                return plan.picks[:], order


def _increments(plan: Picked, order: list[int]) -> list[float]:
    plan.set_picks([])
    gains = []
    for pick in order:
        gains.append(plan.gain_of(pick))
        plan.add(pick)
    return gains


def _largest_first(plan: Picked, picks: list[int]) -> list[int]:
    plan.set_picks([])
    waiting = sorted(picks)
    while waiting:
        checkpoint()
        pick = max(waiting, key=plan.gain_of)
        waiting.remove(pick)
        plan.add(pick)
    return plan.picks[:]
