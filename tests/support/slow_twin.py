"""The model written the plain, dense way, sharing no arithmetic with the engine."""

from collections import Counter
from itertools import combinations, permutations

import numpy as np


def km(one, other):
    lon1, lat1, lon2, lat2 = map(np.radians, (one["lon"], one["lat"], other["lon"], other["lat"]))
    half = (
        np.sin((lat2 - lat1) / 2) ** 2
        + np.cos(lat1) * np.cos(lat2) * np.sin((lon2 - lon1) / 2) ** 2
    )
    return 2 * 6371.0088 * np.arcsin(np.sqrt(half))


class Twin:
    def __init__(self, world):
        self.world, self.trade, self.given = world, world.trade, world.trade.assumptions
        self.points = {key: np.array([zone[key] for zone in world.zones]) for key in ("lon", "lat")}
        self.spread = np.array([self._spread(zone) for zone in world.zones])
        self.demand = np.array([self._demand(zone) for zone in world.zones]).T
        self.rivals = np.full(self.demand.shape, self.given.outside_option)
        for shop in world.competitors:
            self.rivals[0] += self._strength(shop) * self._pull(shop, shop["size"] or 0.8)
        self.stores = [self.placed(s, world.factors.get(s["id"], 1)) for s in world.stores]
        self.capacity = {
            (row["dc"], self.trade.categories.index(row["category"])): row["weekly_capacity"]
            for row in world.capacity
        }

    def _demand(self, zone):
        given, zones = self.given, self.world.zones
        incomes = sorted(z["median_income"] for z in zones if z["median_income"] is not None)
        median = incomes[len(incomes) // 2]
        mean = np.mean([z["child_share"] for z in zones if z["child_share"] is not None])
        income = max(median if zone["median_income"] is None else zone["median_income"], 10_000)
        child = mean if zone["child_share"] is None else zone["child_share"]
        total = zone["households"] * given.base_spend * (income / median) ** given.income_elasticity
        total *= max(0.2, 1 + given.child_boost * (child - mean) / max(mean, 0.01))
        shares = [row["share"] or 0 for row in self.world.segments if row["geoid"] == zone["geoid"]]
        moved = np.array(
            [s * given.specialty_affinity * (s >= given.critical_mass) for s in shares]
        )
        moved /= max(moved.sum(), 1)
        return total * np.array([max(1 - moved.sum(), 0), *moved])

    def _spread(self, zone):
        nearest = [*sorted(km(self.points, zone))[1:], 20, 20, 20][:3]
        return self.trade.zone_spread * np.sqrt(np.minimum(nearest, 20).mean() / 2)

    def _strength(self, shop):
        learned = self.trade.learned
        by_sales = (shop.get("sales") or learned.usual_sales) / learned.usual_sales
        return learned.brands.get(shop.get("brand"), 1) * by_sales**learned.sales_exponent

    def _appeal(self, store):
        appeal = 1.0
        for term in self.trade.learned.terms:
            if term.kind == "format":
                value = store["type"] == term.level
            elif term.kind == "attribute":
                value = (store.get("attributes") or {}).get(term.column)
            else:
                value = self._competitors_near(store, term.km)
            if value is not None:
                appeal *= np.exp(term.effect * (min(max(value, term.low), term.high) - term.usual))
        return appeal

    def _competitors_near(self, store, scale):
        """The engine merges shops that are within a third of the scale, so keep them apart."""
        fades = [np.exp(-km(store, shop) / scale) - np.exp(-4) for shop in self.world.competitors]
        return np.log(1 + sum(max(fade, 0) for fade in fades))

    def _pull(self, outlet, size):
        far = km(self.points, outlet)
        trip = np.maximum(np.hypot(far, self.spread), 0.3)
        pull = size**self.given.alpha / trip**self.given.beta
        return np.where(far <= self.given.max_km, pull, 0)

    def placed(self, store, factor=1):
        """A store with its center, its cost and its pull on each category and zone."""
        own = self.trade.formats[store["type"]]
        pull = factor * self._appeal(store) * self._pull(store, store.get("size") or own.size)
        carries = np.zeros(len(self.demand), bool)
        carries[0] = "plain" in own.carries
        for segment in store.get("segments", []):
            carries[1 + self.trade.segments.index(segment)] = True
        if "segments" in own.carries and not store.get("segments"):
            nearby = self.demand[1:] @ (pull > 0)
            for at in sorted(range(len(nearby)), key=lambda at: -nearby[at])[:3]:
                carries[1 + at] = nearby[at] > 0
        nearest = min(
            self.world.centers, key=lambda center: km(center, store), default={"id": None}
        )
        dc, cost = store.get("dc") or nearest["id"], store.get("cost") or own.cost
        return store | {
            "pull": np.outer(carries, pull),
            "dc": dc,
            "cost": cost,
            "carries": carries,
            "sells": carries.any(),
        }

    def divide(self, stores):
        """What each store takes, by category and zone, and the same for one unit of rival pull."""
        nest = 1 - self.given.substitution
        powers = [store["pull"] ** (1 / nest) for store in stores]
        summed = sum(powers, np.zeros(self.demand.shape))
        whole = self.rivals + summed**nest
        per_pull = np.divide(self.demand, whole, out=np.zeros(whole.shape), where=whole > 0)
        ours = per_pull * summed**nest
        return [ours * power / np.where(summed > 0, summed, 1) for power in powers], per_pull

    def run(self, added=()):
        """Each store's revenue, and every objective."""
        stores = [*self.stores, *added]
        captured = [dollars.sum(axis=1) for dollars in self.divide(stores)[0]]
        season = np.array(self.trade.season) / np.mean(self.trade.season)
        revenue, calendar = np.zeros(len(stores)), 0.0
        for dc in {store["dc"] for store in stores}:
            members = [at for at, store in enumerate(stores) if store["dc"] == dc]
            for category, need in enumerate(sum(captured[at] for at in members) / 52):
                most = self.capacity.get((dc, category))
                most = np.inf if most is None else most
                if need:
                    calendar += np.minimum(need * season, most).sum()
                    revenue[members] += [
                        captured[at][category] * min(1, most / need) for at in members
                    ]
        profit = self.trade.margin * calendar - sum(map(self._yearly_cost, added))
        totals = {"revenue": revenue.sum(), "calendar_revenue": calendar, "profit": profit}
        return {"stores": revenue, **totals}

    def _yearly_cost(self, store):
        own = self.trade.formats[store["type"]]
        return own.running_cost + (own.rent if store.get("rent") is None else store["rent"])

    def candidates(self, brief):
        if brief.candidates is None:
            sites = [
                {
                    "id": f"{kind}@{zone['geoid']}",
                    "type": kind,
                    "lon": zone["lon"],
                    "lat": zone["lat"],
                }
                for kind in self.trade.formats
                for zone in self.world.zones
                if zone["pop"]
            ]
        else:
            sites = [vars(site) for site in brief.candidates]
        return [site for site in map(self.placed, sites) if site["sells"]]

    def keeps_rules(self, brief, plan):
        kinds = Counter(site["type"] for site in plan)
        pairs = [*combinations(plan, 2), *((site, old) for site in plan for old in self.stores)]
        if (
            sum(site["cost"] for site in plan) > brief.budget
            or len(plan) > brief.max_picks
            or any(kinds[kind] > most for kind, most in brief.max_stores.items())
            or any(site["id"] in brief.exclude for site in plan)
            or not set(brief.require) <= {site["id"] for site in plan}
            or (brief.min_spacing_km and any(km(*pair) < brief.min_spacing_km for pair in pairs))
        ):
            return False
        if brief.max_store_loss is None:
            return True
        floor = self.run()["stores"] * (1 - brief.max_store_loss)
        return bool((self.run(plan)["stores"][: len(floor)] >= floor - 0.01).all())

    def brute_force(self, brief):
        """The best gain of the allowed plans, and of all plans whatever `min_gain` is; or None."""
        sites, base = self.candidates(brief), self.run()[brief.objective]
        required = [site for site in sites if site["id"] in brief.require]
        others = [site for site in sites if site["id"] not in brief.require]
        most = int(brief.budget // min((site["cost"] for site in sites), default=1e99))

        def gain(picks):
            return self.run([*required, *picks])[brief.objective] - base

        def can_be_ordered(picks):
            return any(
                all(gain(o[: n + 1]) - gain(o[:n]) >= brief.min_gain for n in range(len(o)))
                for o in permutations(picks)
            )

        plans = [
            (gain(picks), picks)
            for size in range(most - len(required) + 1)
            for picks in combinations(others, size)
            if self.keeps_rules(brief, [*required, *picks])
        ]
        plans.sort(key=lambda plan: -plan[0])
        best = next((gain for gain, picks in plans if can_be_ordered(picks)), None)
        return None if best is None else (best, plans[0][0])
