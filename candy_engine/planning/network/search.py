"""Local search over network plans: complete a start, swap one decision, then ruin and recreate."""

import random
from collections.abc import Sequence

import numpy as np

from candy_engine.jit import Flags, Floats
from candy_engine.planning.network.schedule import Allowed, Schedule
from candy_engine.planning.problem.objective import CENT

_TRIES = 12  # decisions that a limit on sales may refuse before a fill gives up


class Search:
    """It keeps the `best` allowed plan of all that it is shown or finds."""

    def __init__(self, plan: Schedule) -> None:
        self.plan, items = plan, plan.problem.items
        self.best: Allowed | None = None
        self._random, self._count = random.Random(0), items.count
        least = np.full(items.count, CENT)
        least[items.opening] = plan.problem.min_gain.threshold
        self._least = np.tile(least, items.years)
        self._by_gain = np.ones(items.cost.size)
        self._per_dollar = 1 / np.maximum(items.cost.ravel(), 1)
        self._banned = np.zeros(items.cost.size, np.bool_)
        self._others = items.decisions(np.arange(items.opening.stop, items.count))

    @property
    def gain(self) -> float:
        return self.best.gain if self.best else -np.inf

    def offer(self) -> None:
        """Keep the plan as it stands, if it is allowed and the best so far."""
        if self.plan.gain > self.gain + CENT and self.plan.keeps_rules():
            allowed = self.plan.allowed()
            if allowed and allowed.gain > self.gain + CENT:
                self.best = allowed

    def start_from(self, wanted: Sequence[int], work: float) -> None:
        """Take those of these decisions that fit, in order, and then complete and improve."""
        plan, most = self.plan, self.plan.work + work
        plan.set_picks(wanted)
        if not plan.keeps_rules():
            plan.set_picks([])
            for decision in [*wanted, *wanted]:  # one may have to wait for a closure
                if plan.fitting()[decision]:
                    self._try(decision)
        self._complete(self._per_dollar)
        self.offer()
        self._swap(most)

    def improve(self, rounds: int, work: float) -> None:
        most = self.plan.work + work
        for _ in range(rounds):
            if not self.best or self.plan.work > most:
                return
            self.plan.set_picks(self.best.picks)
            self._ruin_and_recreate()
            if self._value() > self.gain - 0.02 * abs(self.gain):
                self._swap(most)

    def prune(self) -> None:
        """Drop what adds nothing, as ties under supply caps let a plan hold."""
        for decision in self.best.picks[::-1] if self.best else ():
            assert self.best
            self.plan.set_picks(pick for pick in self.best.picks if pick != decision)
            if self.plan.gain > self.gain - CENT and self.plan.keeps_rules():
                allowed = self.plan.allowed()
                if allowed and allowed.gain > self.gain - CENT:
                    self.best = allowed

    def _value(self) -> float:
        return self.plan.gain if self.plan.keeps_rules() else -np.inf

    def _try(self, decision: int) -> bool:
        """Add a decision, unless a limit on sales that holds now would then break."""
        held = not self.plan.violation()
        self.plan.add(decision)
        if broke := held and bool(self.plan.violation()):
            self.plan.remove(decision)
        return not broke

    def _add_best(self, among: Flags, scores: Floats, least: Floats | None = None) -> bool:
        plan = self.plan
        scores = np.where(among & plan.fitting() & ~self._banned, scores, -np.inf)
        last = plan.stages[0]  # of the finished network, where a limit refuses the most
        for limit in last.sales_limits if least is not None else ():
            for sites in scores.reshape(-1, self._count)[:, : last.start.links.candidates]:
                allowed = np.maximum(sites, 0)
                plan.work += limit.best_allowed(last.evaluation, allowed)[1]
                sites[allowed == 0] = -np.inf
        for _ in range(_TRIES):
            if not len(scores) or scores[decision := int(scores.argmax())] == -np.inf:
                break
            scores[decision] = -np.inf
            if (least is None or plan.gain_of(decision) >= least[decision]) and self._try(decision):
                return True
        return False

    def _complete(self, weight: Floats, most: float = np.inf) -> None:
        """Add what the rows demand, and then whatever gains the most x weight."""
        plan, use = self.plan, self.plan.problem.rules.use
        while plan.slack.min() < 0:
            mends = use[[int(plan.slack.argmin())]].toarray().ravel() < 0
            if not self._add_best(mends, plan.gains()):
                return
        size = len(plan.picks)
        while len(plan.picks) < size + most and plan.fitting().any():
            gains = plan.gains()
            if not self._add_best(gains >= self._least, gains * weight, self._least):
                return

    def _swap(self, most_work: float) -> None:
        """Replace each pick by the best decisions for its place, until none changes."""
        plan, settled = self.plan, 0
        picks, value = plan.picks[:], self._value()
        while settled < len(picks) and plan.work < most_work:
            decision, settled = picks[0], settled + 1
            picks = [*picks[1:], decision]
            plan.remove(decision)
            self._banned[decision] = True
            self._complete(self._by_gain, most=1)
            self._banned[decision] = False
            if len(plan.picks) >= len(picks):
                self._complete(self._per_dollar)
            if self._value() > value + CENT:
                picks, value, settled = plan.picks[:], plan.gain, 0
            plan.set_picks(picks)
        self.offer()

    def _ruin_and_recreate(self) -> None:
        """Remove a few picks, at times force a closure or an expansion in, and complete again."""
        plan, rng = self.plan, self._random
        removed = rng.sample(plan.picks, min(rng.randint(1, 4), len(plan.picks)))
        for decision in removed:
            plan.remove(decision)
        self._banned[removed] = True
        others = self._others[(plan.fitting() & ~self._banned)[self._others]]
        if len(others) and rng.random() < 0.6:
            plan.add(int(rng.choice(others)))
        noise = np.random.default_rng(rng.getrandbits(32)).uniform(0.7, 1, len(self._least))
        self._complete(noise * rng.choice([self._per_dollar, self._by_gain]))
        self._banned[removed] = False
        self._complete(self._per_dollar)
