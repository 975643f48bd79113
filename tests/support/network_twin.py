"""Every network plan tried the plain way, with a cash flow worked out year by year."""

from copy import copy
from functools import cache
from itertools import permutations, product

import numpy as np

from tests.support.slow_twin import Twin, km


class NetworkTwin:
    """A plan is a year for each site, closable store and option, in that order. 0 is never."""

    def __init__(self, world, brief):
        self.twin, self.brief, self.terms = Twin(world), brief, brief.terms
        self.sites = self.twin.candidates(brief)
        allowed = brief.may_close
        self.closable = [s for s in self.twin.stores if allowed == "any" or s["id"] in allowed]
        self.options, self.budgets = brief.capacity_options, brief.yearly_budgets or [brief.budget]
        self.run = cache(self._run)

    def parts(self, plan):
        years = iter(plan)
        return [
            [(item, year) for item in kind if (year := next(years))]
            for kind in (self.sites, self.closable, self.options)
        ]

    def as_moved(self, site, closed):
        """With the weakness of its nearest store, if that closes."""
        twin, factors = self.twin, self.twin.world.factors
        alike = [s for s in twin.stores if (s["carries"] & site["carries"]).any()]
        nearest = min(alike, key=lambda store: km(store, site), default=None)
        if not factors or not nearest or nearest["id"] not in closed:
            return site
        kept = factors[nearest["id"]] ** np.exp(-km(nearest, site) / 5)
        moves = kept < 0.98 and km(nearest, site) < min(15, twin.given.max_km)
        return site | {"pull": site["pull"] * kept} if moves else site

    def _run(self, plan, opened_by, changed_by, growth=1.0):
        opened, closed, bought = self.parts(plan)
        twin = copy(self.twin)
        gone = {store["id"] for store, year in closed if year <= changed_by}
        twin.stores = [store for store in twin.stores if store["id"] not in gone]
        twin.demand, twin.capacity = twin.demand * growth, dict(twin.capacity)
        for option, year in bought:
            key = option.dc, twin.trade.categories.index(option.category)
            if year <= changed_by and twin.capacity[key] is not None:
                twin.capacity[key] += option.weekly
        ever = {store["id"] for store, _ in closed}
        found = twin.run([self.as_moved(site, ever) for site, year in opened if year <= opened_by])
        return found | {
            "by_id": dict(zip((s["id"] for s in twin.stores), found["stores"], strict=False))
        }

    def exit_cost(self, store, year):
        ends, start = store.get("lease_end"), self.terms.start_date
        return (
            0 if ends and ends < start.replace(start.year + year) else store.get("exit_cost") or 0
        )

    def gain(self, plan):
        opened, closed, bought = self.parts(plan)
        nothing, terms, margin = (0,) * len(plan), self.terms, self.twin.trade.margin
        yearly = [(self.twin._yearly_cost(s), year) for s, year in opened]
        yearly += [(-self.twin._yearly_cost(s), year) for s, year in closed]
        if (objective := self.brief.objective) != "npv":
            measure = "revenue" if objective == "revenue" else "calendar_revenue"
            sales = self.run(plan, 1, 1)[measure] - self.run(nothing, 1, 1)[measure]
            return margin * sales - sum(c for c, _ in yearly) if objective == "profit" else sales
        capital = [(s["cost"], y) for s, y in opened] + [(o.cost, y) for o, y in bought]
        exits = [(self.exit_cost(store, year), year) for store, year in closed]
        rate, horizon, last = 1 + terms.discount_rate, terms.horizon_years, len(self.budgets)
        npv = -sum(cost / rate ** (year - 1) for cost, year in capital + exits)
        for t in range(1, horizon + 1):
            now, growth = min(t, last), (1 + terms.growth) ** (t - 1)
            shipped = [self.run(plan, y, now, growth)["calendar_revenue"] for y in range(now + 1)]
            sales = shipped[0] - self.run(nothing, 0, 0, growth)["calendar_revenue"]
            for year in range(1, now + 1):  # each year's new stores, as far as they have matured
                mature = [*terms.ramp_up, *[1] * horizon][t - year]
                sales += mature * (shipped[year] - shipped[year - 1])
            costs = sum(cost for cost, year in yearly if year <= t)
            profit = margin * sales - costs * (1 + terms.cost_growth) ** (t - 1)
            deducted = sum(cost / (horizon - year + 1) for cost, year in capital if year <= t)
            deducted += sum(cost for cost, year in exits if year == t)
            npv += (profit - terms.tax_rate * (profit - deducted)) / rate**t
        return npv

    def keeps_rules(self, plan):
        brief, (opened, closed, bought) = self.brief, self.parts(plan)
        spent = [(s["cost"], y) for s, y in opened] + [(o.cost, y) for o, y in bought]
        spent += [(self.exit_cost(store, year), year) for store, year in closed]
        most = len(closed) if brief.max_closures is None else brief.max_closures
        ids, closes = [site["id"] for site, _ in opened], {s["id"]: y for s, y in closed}
        neighbours = [
            (site, other)
            for site, year in opened
            for other in (*self.twin.stores, *(one for one, _ in opened if one is not site))
            if closes.get(other["id"], np.inf) > year
        ]
        if (
            any(sum(c for c, y in spent if y == at) > b for at, b in enumerate(self.budgets, 1))
            or not brief.min_closures <= len(closed) <= most
            or len(opened) > brief.max_picks
            or any(sum(s["type"] == t for s, _ in opened) > n for t, n in brief.max_stores.items())
            or not set(brief.require) <= set(ids)
            or set(brief.exclude) & set(ids)
            or any(km(*pair) < brief.min_spacing_km for pair in neighbours)
        ):
            return False
        if brief.max_store_loss is None:
            return True
        before = self.run((0,) * len(plan), 0, 0)["by_id"]
        return all(
            revenue >= before[store] * (1 - brief.max_store_loss) - 0.01
            for year in range(1, len(self.budgets) + 1)
            for store, revenue in self.run(plan, year, year)["by_id"].items()
        )

    def can_be_ordered(self, plan):
        optional = [
            at
            for at, site in enumerate(self.sites)
            if plan[at] and site["id"] not in self.brief.require
        ]

        def without(some):
            return self.gain(tuple(year * (at not in some) for at, year in enumerate(plan)))

        return any(
            all(without(o[n + 1 :]) - without(o[n:]) >= self.brief.min_gain for n in range(len(o)))
            for o in permutations(optional)
        )

    def brute_force(self):
        """The best gain of the allowed plans, and of all plans whatever `min_gain` is; or None."""
        items = len(self.sites) + len(self.closable) + len(self.options)
        plans = filter(self.keeps_rules, product(range(len(self.budgets) + 1), repeat=items))
        ranked = sorted(((self.gain(plan), plan) for plan in plans), reverse=True)
        best = next((gain for gain, plan in ranked if self.can_be_ordered(plan)), None)
        return None if best is None else (best, ranked[0][0])

    def plan_of(self, plan):
        """The planner's plan in this form."""
        years = {row["site"]: row["year"] for row in plan.picks.to_pylist()}
        years |= {row["id"]: row["year"] for row in plan.closures.to_pylist()}
        years |= {row["name"]: row["year"] for row in plan.expansions.to_pylist()}
        names = [one["id"] for one in (*self.sites, *self.closable)]
        return tuple(years.get(name, 0) for name in (*names, *(o.name for o in self.options)))
