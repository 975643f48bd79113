"""How many more stores a market can hold: a plan with no budget, in which each clears a hurdle.

The plan maximises the NPV at the hurdle rate. At its optimum, no store's own NPV is below 0 with
the others open, and no further store's is above 0. The count needs no bound, so none is proved.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from candy_engine import limits
from candy_engine.analysis.cash_flow import CashFlow, Outlay, shipped_by_year
from candy_engine.analysis.contributions import Changes
from candy_engine.analysis.profit import margin_of
from candy_engine.jit import Floats, Ints
from candy_engine.model.outcome import Outcome, run_market
from candy_engine.model.scenario import AddedCapacity, Scenario
from candy_engine.planning.problem.brief import Brief
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.problem import Problem
from candy_engine.planning.search.enumeration import best_of_all, few_plans
from candy_engine.planning.search.local_search import LocalSearch
from candy_engine.planning.search.partial_solution import PartialSolution


class NextSite(NamedTuple):
    """A site that falls short: `share` is its net new sales over those that it would need."""

    site: int
    share: float


class Whitespace:
    """The stores that clear the hurdle, which is the discount rate of the brief's `terms`.

    With `least_sales` the hurdle is that many dollars of net new sales a year, whatever the costs.
    The changes of `outcome`'s scenario count as in place today. `picks` are rows of `sites`, the
    best first, and `surplus` is how far each is above the hurdle: its NPV, or its further sales.
    """

    def __init__(self, outcome: Outcome, brief: Brief, least_sales: float | None = None) -> None:
        self._asked = outcome, brief, least_sales
        self.before = run_market(outcome.market, outcome.assumptions, _at_once(outcome.scenario))
        brief = replace(brief, budget=limits.DOLLARS, objective="npv", min_gain=0.0)
        priced = self.before, brief
        if least_sales is not None:
            priced = _costing(self.before, brief, least_sales)
        problem = Problem(*priced)
        plan = self._plan = PartialSolution(problem)
        plan.set_picks(best_of_all(problem)[0] if few_plans(problem) else _searched(problem))
        surplus = _settle(plan)
        self.picks = sorted(surplus, key=lambda site: (-round(surplus[site], 2), site))
        self.surplus = [surplus[site] for site in self.picks]
        self.sites, self.terms = problem.decisions.sites, brief.terms
        self.gain = plan.gain
        self.at_limit = not plan.rows.picks_left
        self.stores = [self.sites.store(site) for site in self.picks]
        scenario = replace(self.before.scenario, add=[*self.before.scenario.add, *self.stores])
        self.after = run_market(outcome.market, outcome.assumptions, scenario)

    def added_sales(self) -> Floats:
        """What each adds to `calendar_revenue` with all the others open, once it is mature."""
        plan = PartialSolution(self._plan.problem, "calendar_revenue")
        plan.set_picks(self.picks)
        return np.array(list(map(plan.loss_without, self.picks)))

    def cash_flows(self) -> list[CashFlow]:
        """Each store's own, with all the others open. It is worked out apart from the search."""
        after, terms, margin = self.after, self.terms, margin_of(self.after.market.trade)
        changes = Changes(self.before, after)
        added, whole = changes.each(changes.opens, ~changes.opens), shipped_by_year(after, terms)
        flows = []
        for site, need in zip(self.picks, added.need, strict=True):
            without = shipped_by_year(after, terms, after.need - need.reshape(after.need.shape))
            outlay = Outlay(1, self.sites.cost[site], 0.0, self.sites.yearly_cost[site])
            flows.append(
                CashFlow.of(terms, margin, terms.maturity(1) * (whole - without), [outlay])
            )
        return flows

    def next_sites(self, area: Ints) -> dict[int, NextSite]:
        """By area, the site nearest to the hurdle that the rules allow. `area` is by site."""
        plan = self._plan
        share = 1 + plan.gains() / plan.objective.charge
        allowed = plan.available(np.arange(len(share)))
        found: dict[int, NextSite] = {}
        for site in allowed[np.argsort(-share[allowed], kind="stable")].tolist():
            if area[site] not in found and plan.within_sales_limits(site):
                found[int(area[site])] = NextSite(site, max(float(share[site]), 0.0))
        return found

    def without_caps(self) -> "Whitespace | None":
        """The same question with unlimited supply, or None unless the caps lower the count."""
        outcome, brief, least_sales = self._asked
        market, terms = outcome.market, self.terms
        # No account can need more than all of its category's demand.
        peak = max(market.trade.season) / sum(market.trade.season) * terms.demand_factors.max()
        tight = np.argwhere(outcome.capacity < peak * outcome.demand.sum(axis=1))
        lifted = [
            AddedCapacity(
                dc=market.centers.named[center],
                category=market.trade.categories[category],
                weekly=limits.DOLLARS,
            )
            for center, category in tight
        ]
        if self.at_limit or not lifted:
            return None
        scenario = replace(outcome.scenario, add_capacity=[*outcome.scenario.add_capacity, *lifted])
        free = Whitespace(run_market(market, outcome.assumptions, scenario), brief, least_sales)
        capped = (peak * free.after.need > outcome.capacity).any()
        return free if capped and len(free.picks) > len(self.picks) else None


def _searched(problem: Problem) -> list[int]:
    search = LocalSearch(problem)
    search.start([])
    search.improve()
    return search.best


def _settle(plan: PartialSolution) -> dict[int, float]:
    """Each pick's own gain, once none is below 0 and no other site's is above it.

    The search may run out of work short of that. Every step here gains, so the loop ends.
    """
    by_gain = np.ones(len(plan.blocked))
    while True:
        while (best := plan.best_decision(by_gain)) is not None:
            plan.add(best)
        own = {site: plan.loss_without(site) for site in plan.picks}
        if not (short := sorted((s for s in own if own[s] < -CENT), key=own.__getitem__)):
            return own
        for site in short:
            if plan.loss_without(site) < -CENT:
                plan.remove(site)


def _at_once(scenario: Scenario) -> Scenario:
    return replace(
        scenario,
        add=[replace(store, year=None) for store in scenario.add],
        exits=[replace(one, year=None) for one in scenario.exits],
        add_capacity=[replace(one, year=None) for one in scenario.add_capacity],
    )


def _costing(outcome: Outcome, brief: Brief, sales: float) -> tuple[Outcome, Brief]:
    """A market in which a store's profit is its net new sales less `sales`."""
    trade = outcome.market.trade
    formats = {n: replace(own, running_cost=sales, rent=0.0) for n, own in trade.formats.items()}
    market = outcome.market.with_trade(replace(trade, margin=1.0, formats=formats))
    own = brief.candidates and [replace(site, rent=None) for site in brief.candidates]
    brief = replace(brief, objective="profit", candidates=own)
    return run_market(market, outcome.assumptions, outcome.scenario), brief
