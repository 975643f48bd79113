"""The stages of a network plan, each an exact evaluation of the items that are in place by then."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from candy_engine import limits
from candy_engine.analysis.cash_flow import at_stage
from candy_engine.analysis.cash_terms import Stage
from candy_engine.errors import InputError
from candy_engine.jit import Floats
from candy_engine.model.outcome import Outcome
from candy_engine.planning.network.blocks import PointLinks, by_point
from candy_engine.planning.network.items import Items
from candy_engine.planning.problem.constraints.base import SalesLimit
from candy_engine.planning.problem.decisions import Decisions
from candy_engine.planning.problem.evaluation import Evaluation
from candy_engine.planning.problem.incidence import Incidence, incidence_of
from candy_engine.planning.problem.objective import Objective, value_of_sales


class Start:
    """The network that a stage has without the plan."""

    def __init__(self, items: Items, outcome: Outcome) -> None:
        self.outcome = outcome
        openings = Decisions(replace(items.sites, outcome=outcome), [])
        found = (constraint.sales_limit(openings) for constraint in items.constraints)
        self.sales_limits: list[SalesLimit] = list(filter(None, found))
        self.links: Incidence = incidence_of(openings.sites, store_accounts=bool(self.sales_limits))
        row = {store.id: row for row, store in enumerate(outcome.stores[: outcome.first_added])}
        closable = len(items.sites) + np.array([row[one.id] for one in items.closable], np.int64)
        self.outlet = np.append(np.arange(len(items.sites)), closable)  # by site, then by closure

    @cached_property
    def by_point(self) -> PointLinks:
        return by_point(self.links)


class Stages:
    """Each objective's stages. Those that start from the same network share its arrays."""

    def __init__(self, items: Items) -> None:
        self._items = items
        self._starts: list[Start] = []

    def of(self, objective: str) -> list["StageValue"]:
        """New evaluations, with no item in place. The first is of the finished network."""
        items, terms = self._items, self._items.brief.terms
        last = max(items.years, items.outcome.scenario.last_year)
        stages = [Stage(last, last, np.zeros(terms.horizon_years))]
        if objective == "npv":
            terms.check_year(last, "The scenario has a change in")
            # A limit on sales holds for each year's mature network, whatever that weighs.
            mature = (Stage(year, year, stages[0].weights) for year in range(last, 0, -1))
            stages = list({stage[:2]: stage for stage in (*mature, *terms.stages(last))}.values())
        starts = [self._start(stages[0])]
        if len(starts[0].links.outlet_point) * len(stages) > limits.NETWORK_LINKS:
            raise InputError(
                "This plan is too large to close stores, buy capacity or span years in."
                " Give it candidates of your own, fewer types or fewer years."
            )
        starts += map(self._start, stages[1:])
        return [StageValue(items, *both, objective) for both in zip(stages, starts, strict=True)]

    def _start(self, stage: Stage) -> Start:
        outcome = self._items.outcome
        scenario = outcome.scenario.until(stage.opened_by, stage.changed_by)
        for start in self._starts:
            if start.outcome.scenario == scenario:
                return start
        self._starts.append(Start(self._items, at_stage(outcome, stage)))
        return self._starts[-1]


class StageValue:
    def __init__(self, items: Items, stage: Stage, start: Start, objective: str) -> None:
        self._items, self.start = items, start
        self.years = np.full(items.count, stage.changed_by)  # by item: in which it is in place
        self.years[items.opening] = stage.opened_by
        self.sales_limits = start.sales_limits if stage.opened_by == stage.changed_by else []
        value = value_of_sales(objective, items.outcome.market.trade, items.brief.terms, stage)
        links = start.links._replace(capacity=start.links.capacity.copy())
        self.evaluation = Evaluation(links, Objective(*value, np.zeros(len(items.sites))), [])
        self.counts = np.arange(items.years)[:, None] < self.years  # years x items
        self._bought = np.zeros(len(items.options))

    def toggle(self, item: int) -> None:
        """Put an item in place, or take it back."""
        items = self._items
        if item < items.expanding.start:
            return self.evaluation.toggle(int(self.start.outlet[item]))
        option = item - items.expanding.start
        self._bought[option] = 1 - self._bought[option]
        account = int(items.account[option])
        more = (self._bought * items.weekly)[items.account == account].sum()
        return self.evaluation.set_capacity(
            account, float(self.start.links.capacity[account] + more)
        )

    def gains(self) -> Floats:
        """What each item that is not in place would add. A closure's figure is only near."""
        items, plan = self._items, self.evaluation
        gains = np.zeros(items.count)
        if self.counts[0, items.opening].any():
            gains[items.opening] = plan.gains()
        if items.closable:
            gains[items.closing] = plan.closing_gains(self.start.outlet[items.closing])
        if items.options:
            calendar, margin, _ = plan.objective
            need, capacity = plan.state.captured[items.account], plan.links.capacity[items.account]
            shipped = calendar.shipped(need, capacity + items.weekly)
            gains[items.expanding] = margin * (shipped - plan.state.shipped[items.account])
        return gains
