"""What a network plan can decide, and what each decision costs."""

from dataclasses import replace

import numpy as np

from candy_engine.analysis import profit
from candy_engine.errors import InputError, unknown
from candy_engine.jit import Floats, Ints
from candy_engine.model.outcome import Outcome, run_market
from candy_engine.model.scenario import AddedCapacity, Exit, Store
from candy_engine.planning.network.moves import heirs_of
from candy_engine.planning.problem.brief import Brief
from candy_engine.planning.problem.candidates import allowed_decisions, candidate_sites
from candy_engine.planning.problem.decisions import Decisions
from candy_engine.planning.problem.objective import charges
from candy_engine.wording import by_reader


class Items:
    """Sites, then stores that may close, then capacity options, each a slice of the items.

    The sites end with a second copy of each of the `heirs`. Decision `year * count + item` takes
    an item in that year, which counts from 0 here. `cost` is years x items.
    """

    def __init__(self, outcome: Outcome, brief: Brief) -> None:
        self.outcome, self.brief, self.constraints = outcome, brief, brief.constraints()
        self.closable, self.options = _closable(outcome, brief), list(brief.capacity_options)
        plain = self._allowed_sites()
        self.candidates, self.heirs = len(plain), heirs_of(plain.sites, self.closable)
        self.site_of = np.append(np.arange(len(plain)), self.heirs.site)
        copies = plain.sites.take(self.site_of)
        weight = copies.weight * np.append(np.ones(len(plain)), self.heirs.factor)
        self.sites = replace(copies, weight=weight)
        self.openings = Decisions(self.sites, plain.required)

        ends = np.cumsum([0, len(self.sites), len(self.closable), len(self.options)]).tolist()
        self.opening, self.closing, self.expanding = map(slice, ends[:3], ends[1:])
        self.count, self.years = int(ends[-1]), len(brief.budgets)
        trade, centers = outcome.market.trade, outcome.market.centers
        self.account = np.array(
            [
                centers.index(one.dc) * len(trade.categories) + trade.category_index(one.category)
                for one in self.options
            ],
            np.int64,
        )
        self.weekly = np.array([one.weekly for one in self.options], np.float64)

        self._capital, self.yearly_cost = np.zeros((2, self.count))
        self._capital[self.opening] = self.sites.cost
        self._capital[self.expanding] = [one.cost for one in self.options]
        self.yearly_cost[self.opening] = self.sites.yearly_cost
        self.yearly_cost[self.closing] = [-profit.yearly_cost(trade, [s]) for s in self.closable]
        self._exit_cost = np.zeros((self.years, self.count))
        for year, costs in enumerate(self._exit_cost, 1):
            leases = ((store.exit_cost, store.lease_end, year) for store in self.closable)
            costs[self.closing] = [brief.terms.exit_cost(*lease) for lease in leases]
        self.cost = self._capital + self._exit_cost

    def charges(self, objective: str) -> Floats:
        """By decision."""
        return np.concatenate(
            [
                charges(objective, self.brief.terms, year, self._capital, exits, self.yearly_cost)
                for year, exits in enumerate(self._exit_cost, 1)
            ]
        )

    def decisions(self, items: Ints | list[int], years: int | None = None) -> Ints:
        """Those that take these items, in any year or in one of the first `years`."""
        firsts = np.arange(self.years if years is None else years) * self.count
        return np.ravel(firsts[:, None] + np.asarray(items, np.int64))

    def copies_of(self, site: int) -> Ints:
        """A site, and its copy as an heir."""
        return np.flatnonzero(self.site_of == self.site_of[site])

    def is_required(self, item: int) -> bool:
        return item < self.opening.stop and self.site_of[item] in self.openings.required

    def change(self, decision: int) -> Store | Exit | AddedCapacity:
        """A decision as a scenario holds it."""
        before, item = divmod(decision, self.count)
        option: int = item - self.expanding.start
        year = before + 1 if self.years > 1 else None
        if option >= 0:
            center, category = divmod(int(self.account[option]), len(self.outcome.demand))
            return replace(
                self.options[option],
                dc=self.outcome.market.centers.named[center],
                category=self.outcome.market.trade.categories[category],
                year=year,
            )
        if item >= self.closing.start:
            store = self.closable[item - self.closing.start]
            return Exit(id=store.id, year=year, exit_cost=float(self.cost[before, item]))
        heir = item - self.candidates
        replaces = self.closable[self.heirs.store[heir]].id if heir >= 0 else None
        return replace(self.sites.store(item), year=year, replaces=replaces)

    def _allowed_sites(self) -> Decisions:
        """Only the stores that cannot close rule a site out for good."""
        outcome, brief = self.outcome, self.brief
        sites = candidate_sites(outcome, brief)
        gone = [*outcome.scenario.remove, *(store.id for store in self.closable)]
        fewest = run_market(
            outcome.market, outcome.assumptions, replace(outcome.scenario, remove=gone)
        )
        allowed = allowed_decisions(replace(sites, outcome=fewest), self.constraints)
        kept = np.arange(len(allowed) if brief.max_picks or allowed.required else 0)
        return Decisions(replace(allowed.sites.take(kept), outcome=outcome), allowed.required)


def _closable(outcome: Outcome, brief: Brief) -> list[Store]:
    stores = {store.id: store for store in outcome.stores[: outcome.first_added]}
    if brief.may_close == "any":
        return list(stores.values())
    for store in brief.may_close:
        if store in outcome.scenario.remove:
            raise InputError(
                f"Store {store!r} "
                + by_reader(
                    "is in may_close, but remove closes it already.",
                    "is among those that may close, but the scenario closes it already.",
                )
            )
        if store not in stores:
            raise unknown("store", store, stores)
    return [stores[store] for store in sorted(set(brief.may_close))]
