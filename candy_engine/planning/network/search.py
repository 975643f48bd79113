"""Local search over network plans: complete a start, swap one decision, then ruin and recreate."""

import random
from collections.abc import Sequence

import numpy as np

from candy_engine.jit import Flags, Floats
from candy_engine.planning.network.schedule import Allowed, Schedule
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.solution import SEARCHING
from candy_engine.progress import Progress

_NEIGHBOURS = 4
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
        lon = [*items.openings.lon, *(store.lon for store in items.closable)]
        lat = np.array([*items.openings.lat, *(store.lat for store in items.closable)])
        flat = np.append(
            lon * np.cos(np.radians(lat[:1])) + 1j * lat, [np.nan] * len(items.options)
        )
        self._place = np.tile(flat, items.years)
        self._others = items.decisions(np.arange(items.opening.stop, items.count))

    @property
    def gain(self) -> float:
        return self.best.gain if self.best else -np.inf

    def progress(self) -> Progress:
        if not self.best:
            return Progress(SEARCHING, 0)
        sites, items = self.plan.problem.items.sites, (one % self._count for one in self.best.picks)
        opened = tuple(sites.label(item) for item in items if item < len(sites))
        return Progress(SEARCHING, 0, self.best.gain, sites=opened)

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
        # Neighbours in turn, as each swap makes the gains around it stale.
        self._swap(most, sorted(plan.picks, key=lambda pick: np.nan_to_num(self._place[pick].real)))

    def improve(self, rounds: int, work: float) -> None:
        most = self.plan.work + work
        for _ in range(rounds):
            if not self.best or self.plan.work > most:
                return
            self.plan.set_picks(self.best.picks)
            self._trade_years()
            self._swap(most, self._ruin_and_recreate())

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

    def _complete(self, weight: Floats) -> None:
        """Add what the rows demand, and then whatever gains the most x weight."""
        plan, use = self.plan, self.plan.problem.rules.use
        while plan.slack.min() < 0:
            mends = use[[int(plan.slack.argmin())]].toarray().ravel() < 0
            if not self._add_best(mends, plan.gains()):
                return
        while plan.fitting().any():
            gains = plan.gains()
            if not self._add_best(gains >= self._least, gains * weight, self._least):
                return

    def _swap(self, most_work: float, picks: list[int]) -> None:
        """Replace each of these picks by a better decision for its place, until none changes."""
        plan, settled, value = self.plan, 0, self._value()
        while settled < len(picks) and plan.work < most_work:
            before, decision, settled = plan.picks[:], picks.pop(0), settled + 1
            plan.remove(decision)
            gains, loss = plan.gains(), value - plan.gain
            better = gains > loss + CENT
            better[decision] = False
            if self._add_best(better, gains) or loss < 0:
                self._complete(self._per_dollar)
            if self._value() > value + CENT:
                picks += [pick for pick in plan.picks if pick not in before]
                value, settled = plan.gain, 0
            else:
                plan.set_picks(before)
                picks.append(decision)
        self.offer()

    def _trade_years(self) -> None:
        """Let one pick change years with each other one, where that gains."""
        plan, count = self.plan, self._count
        one = self._random.choice(plan.picks) if plan.picks else 0
        for other in [pick for pick in plan.picks if pick // count != one // count]:
            picks, value = plan.picks[:], plan.gain
            shift = (other // count - one // count) * count
            plan.set_picks({one: one + shift, other: other - shift}.get(p, p) for p in picks)
            if self._value() > value + CENT:
                return self.offer()
            plan.set_picks(picks)
        return None

    def _nearest(self, decision: int, picks: list[int]) -> list[int]:
        """These picks by their distance from one. Capacity is near to everything."""
        far = np.nan_to_num(abs(self._place[picks] - self._place[decision]))
        return [picks[at] for at in np.argsort(far, kind="stable")]

    def _ruin_and_recreate(self) -> list[int]:
        """Remove a few picks, mostly neighbours, at times force in a closure or an expansion, and
        complete the plan again. Returns the picks that this may have unsettled.
        """
        plan, rng = self.plan, self._random
        seed = rng.choice(plan.picks) if plan.picks else rng.randrange(len(self._least))
        near = self._nearest(seed, plan.picks)[: 2 * _NEIGHBOURS]
        removed = rng.sample(near, min(rng.randint(1, 3), len(near)))
        removed += {rng.choice(plan.picks)} - {*removed} if near and rng.random() < 0.3 else ()
        for decision in removed:
            plan.remove(decision)
        kept = plan.picks[:]
        self._banned[removed] = True
        others = self._others[(plan.fitting() & ~self._banned)[self._others]].tolist()
        if others and rng.random() < 0.3:
            plan.add(rng.choice(self._nearest(seed, others)[: 2 * _NEIGHBOURS]))
        noise = np.random.default_rng(rng.getrandbits(32)).uniform(0.7, 1, len(self._least))
        self._complete(noise * rng.choice([self._per_dollar, self._by_gain]))
        self._banned[removed] = False
        self._complete(self._per_dollar)
        return plan.picks[len(kept) :] + [pick for pick in near if pick in kept][:_NEIGHBOURS]
