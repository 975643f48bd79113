"""Small random markets as plain data, and the engine's view of one."""

import random
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from candy_engine import Assumptions, Format, Market, Trade
from candy_engine.model.learned import Learned, Term
from candy_engine.model.market import Anchors
from tests.support.slow_twin import km


@dataclass
class World:
    trade: Trade
    zones: list
    segments: list = field(default_factory=list)
    stores: list = field(default_factory=list)
    competitors: list = field(default_factory=list)
    centers: list = field(default_factory=list)
    capacity: list = field(default_factory=list)
    factors: dict = field(default_factory=dict)
    """On each store's pull, by its id, as anchors give them."""

    def market(self, shuffle=None, **more):
        def table(rows):
            return pa.Table.from_pylist(shuffle.sample(rows, len(rows)) if shuffle else rows)

        others = ("segments", "stores", "competitors", "centers", "capacity")
        tables = {name: table(getattr(self, name)) for name in others}
        market = Market(self.trade, table(self.zones), **tables, **more)
        if not self.factors:
            return market
        factor = np.array([self.factors[store.id] for store in market.stores])
        unknown, substitution = factor * np.nan, self.trade.assumptions.substitution
        return market.with_anchors(Anchors(unknown, factor, unknown, unknown, substitution))


def somewhere(rng):
    return {"lon": -90 + rng.uniform(0, 0.16), "lat": 40 + rng.uniform(0, 0.12)}


def random_world(seed, zones=6, substitution=0):
    """Caps that often bind, unknown figures, and sometimes no centers, stores or outside option."""
    rng = random.Random(seed)
    formats = {
        "big": Format(
            cost=300_000, carries=("plain",), size=rng.choice([1, 1.6]), running_cost=30_000
        ),
        "niche": Format(cost=200_000, carries=("segments",), running_cost=8000, rent=9000),
    }
    if rng.random() < 0.3:
        formats["mixed"] = Format(cost=350_000, carries=("plain", "segments"), size=0.7)
    trade = Trade(
        category="plain",
        formats=formats,
        margin=0.4,
        segments=("a", "b", "c", "d"),
        season=tuple(rng.choice([0.5, 1, 1, 1, 2.2]) for _ in range(52)),
        assumptions=Assumptions(
            beta=rng.choice([0.7, 2, 3]),
            alpha=rng.choice([1, 1.5]),
            max_km=rng.choice([4, 8, 15]),
            outside_option=rng.choice([0, 0.02, 0.3]),
            specialty_affinity=rng.choice([0.6, 1]),
            substitution=substitution,
        ),
    )
    world = World(trade, [])
    for n in range(zones):
        households = rng.randint(500, 4000) if n == 0 or rng.random() < 0.9 else 0
        figures = {
            "pop": households * 2.0,
            "households": households,
            "median_income": rng.choice([None, 5_000, 40_000, 75_000, 160_000]) if n else 60_000,
            "child_share": rng.choice([None, 0.0, 0.15, 0.3]) if n else 0.2,
        }
        world.zones.append({"geoid": f"z{n:03}", **somewhere(rng), **figures})
        for segment in trade.segments:
            share = rng.choice([None, 0.01, 0.1, 0.1, 0.45])
            world.segments.append({"geoid": f"z{n:03}", "segment": segment, "share": share})
    for n in range(rng.choice([0, 1, 2, 2, 3])):
        world.centers.append({"id": f"dc{n}", **somewhere(rng)})
        for category in trade.categories:
            weekly = rng.choice([None, 0, 0.3, 0.6, 1, 1, 2])
            usual = zones * (1000 if category == "plain" else 200)
            most = None if weekly is None else weekly * usual * 1.0
            world.capacity.append({"dc": f"dc{n}", "category": category, "weekly_capacity": most})
    for n in range(rng.choice([0, 1, 2, 3])):
        kind = rng.choice(["big", "big", "niche"])
        own = {
            "type": kind,
            "size": rng.uniform(0.5, 2),
            "segments": rng.sample(trade.segments, 2) if kind == "niche" else [],
            "dc": rng.choice([None, *(center["id"] for center in world.centers)]),
        }
        world.stores.append({"id": f"s{n}", **somewhere(rng), **own})
    for _ in range(rng.choice([0, 1, 4])):
        world.competitors.append({**somewhere(rng), "size": rng.choice([None, 2.0])})
    return world


def as_if_fitted(world, seed):
    """The world with all that a fit adds to pull: spread, terms, rivals' strengths and anchors."""
    rng = random.Random(-seed)
    terms = (
        Term(kind="format", level="niche", effect=rng.uniform(-1, 1), usual=0.3, high=1),
        Term(kind="attribute", column="parking", effect=0.02, usual=40, low=20, high=70),
        Term(kind="competitors", km=2, effect=rng.uniform(-2, 2), usual=0.2, high=0.5),
    )
    learned = Learned(terms=terms, brands={"Acme": 2.5}, sales_exponent=0.5, usual_sales=1e6)
    competitors = []
    for shop in world.competitors:
        if all(km(shop, other) > 1 for other in competitors):
            known = {"brand": rng.choice([None, "Acme"]), "sales": rng.choice([None, 3e5, 4e6])}
            competitors.append(shop | known)
    return replace(
        world,
        trade=replace(world.trade, zone_spread=rng.choice([0.5, 1.5]), learned=learned),
        stores=[store | {"attributes": parking(rng)} for store in world.stores],
        competitors=competitors,
        factors={store["id"]: rng.choice([0.2, 0.9, 4]) for store in world.stores},
    )


def parking(rng):
    return {"parking": rng.uniform(0, 100)}
