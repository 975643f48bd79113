"""Chains whose sales come from known parameters, by arithmetic that is not the engine's."""

import csv
import shutil

import numpy as np
import pyarrow as pa

from candy_engine import Assumptions, Format, Market, Trade
from service import call
from tests.support.files import ROOT

TRUTH = {"beta": 1.4, "alpha": 0.7, "max_km": 12, "outside_option": 0.08, "weight": 1.0}
NESTED = TRUTH | {"substitution": 0.4, "zone_spread": 1.0}
SETTINGS = """\
format = 1
examples = ["spend"]  # until fitted

[trade]
competitor_size = 1
margin = 0.4

[formats.store]
cost = 500_000
running_cost = 100_000
"""


def crow_km(points, others):
    lon, lat = np.radians(points.T[:2])[:, :, None]
    to_lon, to_lat = np.radians(others.T[:2])
    east = np.cos(lat) * np.cos(to_lat) * np.sin((lon - to_lon) / 2) ** 2
    return 2 * 6371.0088 * np.arcsin(np.sqrt(np.sin((lat - to_lat) / 2) ** 2 + east))


def flows(zones, demand, stores, rivals, truth=TRUTH, appeal=1.0, rival_appeal=1.0, km_to=crow_km):
    """Dollars as zones x stores. Points are rows of lon, lat and, for outlets, size.

    Without `substitution` and `zone_spread` in `truth`, this is Huff's plain rule.
    """
    nest, within_zone = 1 - truth.get("substitution", 0), 0
    if spread := truth.get("zone_spread"):
        nearest = np.sort(crow_km(zones, zones))[:, 1:4].clip(max=20)
        within_zone = spread * np.sqrt(nearest.mean(axis=1, keepdims=True) / 2)

    def pull(outlets):
        km = km_to(zones, outlets)
        counted = np.maximum(np.hypot(km, within_zone), 0.3)
        return outlets[:, 2] ** truth["alpha"] / counted ** truth["beta"] * (km <= truth["max_km"])

    ours = (pull(stores) * appeal) ** (1 / nest)
    summed = ours.sum(axis=1)
    others = truth["weight"] * (pull(rivals) * rival_appeal).sum(axis=1) + truth["outside_option"]
    taken = demand * summed**nest / (summed**nest + others).clip(1e-300)
    return ours * (taken / summed.clip(1e-300))[:, None]


def huff(*arguments, **more):
    """Each store's capture, from the arguments of `flows`."""
    return flows(*arguments, **more).sum(axis=0)


def write_rows(file, rows):
    with file.open("w", newline="") as out:
        writer = csv.DictWriter(out, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)


def read_rows(file):
    with file.open(newline="", encoding="utf-8-sig") as lines:
        return list(csv.DictReader(lines))


def store_rows(stores, sales):
    return [
        {"id": f"s{n:03}", "lon": lon, "lat": lat, "size": size, "sales": round(sold)}
        for n, ((lon, lat, size), sold) in enumerate(zip(stores, sales, strict=True))
    ]


def town(stores, noise, seed, truth=TRUTH):
    """Zones, stores, rivals and sales, where a household spends $300."""
    rng = np.random.default_rng(seed)

    def points(count, third):
        return np.column_stack([rng.normal([-93.6, 41.6], 0.1, (count, 2)), third]).round(5)

    zones = points(120, rng.integers(200, 4000, 120))
    ours, rivals = points(stores, rng.lognormal(0, 0.4, stores)), points(20, np.ones(20))
    ours[:, :2] = (zones[:stores, :2] + rng.normal(0, 0.01, (stores, 2))).round(5)
    sales = huff(zones, zones[:, 2] * 300, ours, rivals, truth) * rng.lognormal(0, noise, stores)
    return zones, ours, rivals, sales


def by_id(values):
    """A value for each of a `town_market`'s stores."""
    return {f"{n:03}": value for n, value in enumerate(values)}


def town_market(zones, ours, rivals, truth=None, *, columns=None, **settings):
    """The engine's market of those points, at the defaults or else at `truth`.

    `columns` holds further ones for the `zones`, the `stores` or the `competitors`.
    """

    def table(kind, points, key="id", third="size"):
        own = {key: list(by_id(points)), "lon": points[:, 0], "lat": points[:, 1]}
        own |= {third: points[:, 2]} | (columns or {}).get(kind, {})
        if "attributes" in own:
            own["attributes"] = [{k: str(v) for k, v in row.items()} for row in own["attributes"]]
        return pa.table(own)

    if truth:
        given = dict(truth)
        settings["competitor_weight"] = given.pop("weight")
        settings["zone_spread"] = given.pop("zone_spread", 0)
        settings["assumptions"] = Assumptions(base_spend=300, **given)
    settings.setdefault("formats", {"store": Format(cost=1, carries=("goods",))})
    return Market(
        Trade(category="goods", competitor_size=1, **settings),
        table("zones", zones, "geoid", "households"),
        stores=table("stores", ours),
        competitors=table("competitors", rivals),
    )


def small_chain(folder, stores=24, noise=0.05, seed=1, candidates=0, sales=None):
    """A market folder of that town."""
    zones, ours, rivals, modelled = town(stores, noise, seed)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "market.toml").write_text(SETTINGS)
    rows = [{"lon": x, "lat": y, "households": n, "pop": n * 2.5} for x, y, n in zones]
    write_rows(folder / "zones.csv", rows)
    write_rows(folder / "competitors.csv", [{"lon": x, "lat": y} for x, y, _ in rivals])
    write_rows(folder / "stores.csv", store_rows(ours, sales or modelled))
    if candidates:
        sites = [
            {"id": f"c{n}", "name": f"Site {n}", "lon": x + 0.004, "lat": y, "rent": 20_000 * n}
            for n, (x, y, _) in enumerate(zones[-candidates:], 1)
        ]
        write_rows(folder / "candidates.csv", sites)
    return folder


def first_release_fit(folder):
    """As release 637a54e left a small chain after a fit with `max_km` 12 and s003 left out."""
    small_chain(folder, stores=12)
    shutil.copy(ROOT / "tests/data/fits/first-release.toml", folder / "market.toml")
    return folder


def text_for_assistants(operation, **arguments):
    from service.core.operation import Context
    from service.core.registry import find_operation
    from service.mcp.tools import call

    return call(find_operation(operation), arguments, Context()).content[0].text


def _query(query):
    return np.array(call("run_sql", market="atlanta", query=query, max_rows=10_000)["rows"], float)


class Atlanta:
    """Stores of varied size near Atlanta's people, and their sales if a household spends $360."""

    def __init__(self):
        zones = _query(
            "SELECT lon, lat, pop, coalesce(demand.demand, 0) * 3 FROM tracts LEFT JOIN demand"
            " ON demand.geoid = tracts.geoid AND category = 'traditional' ORDER BY tracts.geoid"
        )
        self._zones, self._demand = zones[:, :3], zones[:, 3]
        self._rivals = _query("SELECT lon, lat, 0.8::DOUBLE FROM competitors ORDER BY id")

    def stores(self, count, rng):
        people = self._zones[:, 2]
        homes = self._zones[rng.choice(len(people), count, replace=False, p=people / people.sum())]
        places = homes[:, :2] + rng.normal(0, 0.005, (count, 2))
        return np.column_stack([places, rng.lognormal(0, 0.4, count)]).round(5)

    def sales(self, stores, rng, truth=TRUTH):
        modelled = huff(self._zones, self._demand, stores, self._rivals, truth)
        return modelled * rng.lognormal(0, 0.1, len(stores))
