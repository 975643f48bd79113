"""Solve a brief that closes stores, buys capacity or spans years."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from candy_engine.model.outcome import Outcome
from candy_engine.planning.network.branching import EFFORTS, Tree
from candy_engine.planning.network.enumeration import few_plans, try_all
from candy_engine.planning.network.problem import NetworkProblem
from candy_engine.planning.network.rules import BUDGET, RuleConflict
from candy_engine.planning.network.schedule import Schedule
from candy_engine.planning.network.search import Search
from candy_engine.planning.problem.brief import Brief
from candy_engine.planning.problem.solution import (
    AT_EACH_BUDGET,
    Proof,
    Solution,
    StopReason,
    Taken,
)
from candy_engine.progress import report, step
from candy_engine.wording import named


class Network(Solution):
    def __init__(self, outcome: Outcome, brief: Brief, cheaper: "Network | None" = None) -> None:
        """The search also starts from the `cheaper` plan."""
        self._problem = problem = NetworkProblem(outcome, brief)
        self._plan = plan = Schedule(problem)
        search = Search(plan)
        self._proof = _solve(search, [cheaper._picks] if cheaper else [])
        search.prune()
        if not search.best:
            raise RuleConflict(_refusal(plan))
        self._picks: list[int] = search.best.picks
        items = problem.items
        self.sites, self.candidates = items.sites, items.candidates
        self.greedy_gain = None
        self.relaxed_rules = [rule for rule in brief.nonlinear_rules() if rule != "min_spacing_km"]
        self.taken = []
        plan.set_picks([])
        for decision in self._picks:
            item, gain = decision % items.count, plan.gain_of(decision)
            costs = float(items.cost.flat[decision]), float(items.yearly_cost[item])
            site = item if item < items.opening.stop else -1
            required = items.is_required(item)
            self.taken.append(Taken(items.change(decision), *costs, gain, site, required))
            plan.add(decision)
        self._schedules = {brief.objective: plan}

    def gain_in(self, objective: str) -> float:
        return self._under(objective).gain

    def marginal_gains(self, objective: str) -> list[float]:
        return list(map(self._under(objective).loss_without, self._picks))

    def proof(self) -> Proof:
        return self._proof

    def stop_reason(self) -> StopReason:
        plan, items, rule = self._plan, self._problem.items, self._problem.rules.rule
        if sum(one.site >= 0 for one in self.taken) == self._problem.brief.max_picks:
            return "max_picks"
        openings = items.decisions(np.arange(len(items.sites)))
        if not plan.fitting(np.where(rule == BUDGET, np.inf, plan.slack))[openings].any():
            return "exhausted"
        affordable = openings[plan.fitting()[openings]]
        if not len(affordable):
            return "budget"
        enough = plan.gains()[affordable] >= self._problem.min_gain.threshold
        return "exhausted" if enough.any() else "min_gain"

    def _under(self, objective: str) -> Schedule:
        if objective not in self._schedules:
            self._schedules[objective] = Schedule(self._problem, objective)
            self._schedules[objective].set_picks(self._picks)
        return self._schedules[objective]


def networks_by_budget(
    outcome: Outcome, brief: Brief, budgets: Iterable[float]
) -> Iterator[tuple[float, Network]]:
    """Budgets that cannot pay for what the rules demand are left out, unless all are."""
    ascending, cheaper = sorted(budgets), None
    for done, budget in enumerate(ascending):
        try:
            with step(AT_EACH_BUDGET, done, len(ascending)):
                cheaper = Network(outcome, replace(brief, budget=budget), cheaper)
        except RuleConflict:
            if budget == ascending[-1]:
                raise
        else:
            yield budget, cheaper


def _solve(search: Search, starts: list[list[int]]) -> Proof:
    problem = search.plan.problem
    if (plans := few_plans(problem)) is not None:
        return Proof(try_all(plans, search), "exhaustive")
    effort = EFFORTS[problem.brief.effort]
    effort = effort._replace(search=effort.search * max(len(search.plan.stages) / 5, 1))
    for start in [*starts, []]:
        search.start_from(start, effort.search / 8)
        report(search.progress)
    if not search.best:
        search.start_from(problem.rules.least_plan(), effort.search / 8)
    bound = Tree(search, effort).bound()
    if bound > search.gain + abs(search.gain) * effort.gap:
        search.improve(200, effort.search / 3)
    return Proof(bound + abs(bound) * 1e-7, "branch_and_bound")


def _refusal(plan: Schedule) -> str:
    """Why no plan was found. Where linear rules conflict, `least_plan` raises that instead."""
    brief = plan.problem.brief
    plan.set_picks(plan.problem.rules.least_plan())
    demands = ["require"] * bool(brief.require) + ["min_closures"] * bool(brief.min_closures)
    broken = plan.violation() or ("break " + named("min_spacing_km"))
    return f"The decisions that are required by {' and '.join(map(named, demands))} {broken}."
