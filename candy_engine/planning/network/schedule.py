"""A network plan under construction: its exact gain, and what the rules still allow."""

from functools import cache
from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ids, Ints, kernel
from candy_engine.planning.network.problem import NetworkProblem
from candy_engine.planning.problem.constraints.min_gain import Picks
from candy_engine.planning.problem.picked import Picked
from candy_engine.progress import checkpoint

_MOST_ORDERED = 8  # openings, for which every order is tried


class Allowed(NamedTuple):
    """A plan that keeps every rule, with its decisions in the order that a plan lists them."""

    gain: float
    picks: list[int]


class Schedule(Picked):
    def __init__(self, problem: NetworkProblem, objective: str | None = None) -> None:
        self.problem, self._items, self._rules = problem, problem.items, problem.rules
        objective = objective or problem.brief.objective
        self.stages, self.charge = problem.stages.of(objective), problem.items.charges(objective)
        self.picks: list[int] = []
        self.slack = self._rules.limit.copy()  # by row
        self._blocked = np.zeros(self._items.count, np.int64)  # by item: the picks in conflict
        self._scan = sum(len(stage.start.links.outlet_point) for stage in self.stages) / 40 + 2e4
        self.work = 0.0  # roughly, in links visited

    @property
    def gain(self) -> float:
        shipped = sum(stage.evaluation.gain for stage in self.stages)
        return float(shipped - self.charge[self.picks].sum())

    def add(self, decision: int) -> None:
        self.picks.append(decision)
        self._toggle(decision, 1)

    def remove(self, decision: int) -> None:
        self.picks.remove(decision)
        self._toggle(decision, -1)

    def gain_of(self, decision: int) -> float:
        """What one more decision would add."""
        year, item = divmod(decision, self._items.count)
        if item < self._items.opening.stop:
            stages = (stage for stage in self.stages if stage.counts[year, item])
            return float(sum(s.evaluation.gain_of(item) for s in stages) - self.charge[decision])
        before = self.gain
        self.add(decision)
        gain = self.gain - before
        self.remove(decision)
        return gain

    def loss_without(self, decision: int) -> float:
        picks, before = self.picks[:], self.gain
        self.remove(decision)
        loss = before - self.gain
        self.set_picks(picks)
        return loss

    def gains(self) -> Floats:
        """Nearly what each decision would add. It means nothing for an item that is taken."""
        self.work += 4 * self._scan
        return sum((np.ravel(one.counts * one.gains()) for one in self.stages), -self.charge)

    def fitting(self, slack: Floats | None = None) -> Flags:
        """The decisions that break no row which holds now, and conflict with no pick."""
        columns, found = self._rules.by_decision, np.tile(self._blocked == 0, self._items.years)
        slack = self.slack if slack is None else slack
        _clear_unfitting(columns.indptr, columns.indices, columns.data, slack, found)
        return found

    def violation(self) -> str | None:
        """How it breaks a limit on sales."""
        for stage in self.stages:
            for limit in stage.sales_limits:
                if violation := limit.violation(stage.evaluation, -1):
                    return violation
        return None

    def keeps_rules(self) -> bool:
        """All but `min_gain`."""
        in_conflict = self._blocked[np.array(self.picks, np.int64) % self._items.count].any()
        return bool(self.slack.min() >= 0 and not in_conflict and not self.violation())

    def allowed(self) -> Allowed | None:
        """The plan without any openings that `min_gain` refuses, if that keeps the other rules."""
        picks, min_gain = self.picks[:], self.problem.min_gain
        openings = _Openings(self, sorted(filter(self.is_exempt, picks), key=self._place))
        optional = [pick for pick in picks if pick not in openings.first]
        min_gain.arrange(openings, optional, keep_order=False)
        if len(openings.picks) < len(optional) <= _MOST_ORDERED:
            found = openings.picks[:]
            order = min_gain.exact_order(cache(openings.gain_with))(tuple(sorted(optional)))
            openings.set_picks(found if order is None else order)
        kept = Allowed(self.gain, openings.first + openings.picks) if self.keeps_rules() else None
        self.set_picks(picks)
        return kept

    def is_exempt(self, decision: int) -> bool:
        """From `min_gain`."""
        item = decision % self._items.count
        return item >= self._items.opening.stop or self._items.is_required(item)

    def _place(self, decision: int) -> tuple[int, int]:
        item, items = decision % self._items.count, self._items
        return (item >= items.expanding.start) + 2 * (item < items.closing.start), decision

    def _toggle(self, decision: int, sign: int) -> None:
        checkpoint()
        year, item = divmod(decision, self._items.count)
        for stage in self.stages:
            if stage.counts[year, item]:
                stage.toggle(item)
        columns = self._rules.by_decision
        entries = slice(columns.indptr[decision], columns.indptr[decision + 1])
        self.slack[columns.indices[entries]] -= sign * columns.data[entries]
        self._blocked[self._rules.conflicts(item)] += sign
        self.work += self._scan


class _Openings(Picked):
    """A schedule as `MinGain` sees it: the openings that follow its `first` decisions."""

    def __init__(self, schedule: Schedule, first: list[int]) -> None:
        self._schedule, self.first, self.picks = schedule, first, []
        schedule.set_picks(first)

    def add(self, decision: int) -> None:
        self.picks.append(decision)
        self._schedule.add(decision)

    def remove(self, decision: int) -> None:
        self.picks.remove(decision)
        self._schedule.remove(decision)

    def gain_of(self, decision: int) -> float:
        return self._schedule.gain_of(decision)

    def gain_with(self, picks: Picks) -> float:
        self.set_picks(picks)
        return self._schedule.gain


@kernel
def _clear_unfitting(
    start: Ids | Ints, row: Ids | Ints, use: Floats, slack: Floats, out: Flags
) -> None:
    for decision in range(len(out)):
        for k in range(start[decision], start[decision + 1]):
            if use[k] > 0 and use[k] > slack[row[k]]:
                out[decision] = False
