"""The hard markets of the planner's benchmark. They use only names that every release has."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

from candy_engine import Assumptions, Brief, Candidate, Format, Market, Trade

ROOT = Path(__file__).parents[1]
SHARED = Path(os.environ.get("CANDY_SHARED", ROOT.parent / "shared"))
_COST = 1e6
_KM_A_DEGREE = 111.2

Case = tuple[Market, Brief]


def _trade(substitution: float, **assumptions: float) -> Trade:
    if substitution:  # which the first release lacks
        assumptions["substitution"] = substitution
    store = Format(cost=_COST, carries=("goods",))
    return Trade(
        category="goods",
        formats={"store": store},
        assumptions=Assumptions(beta=2, **assumptions),
        competitor_size=1,
    )


def _rivals(lon: object, lat: object) -> pa.Table:
    table = pa.table({"lon": lon, "lat": lat})
    return table.append_column("id", pa.array([f"r{row}" for row in range(table.num_rows)]))


def nation(substitution: float, share: float = 1.0) -> Case:
    """Every US tract, with Walmart's stores as rivals, and 200 picks. Or its easternmost share."""
    tracts = pq.read_table(ROOT / "warehouse/bundled/us/tracts.parquet")
    tracts = tracts.select(["geoid", "lon", "lat", "pop", "households", "median_income"])
    stores = csv.read_csv(SHARED / "samples/1962_2006_walmart_store_openings.csv")
    lon, lat = stores["LON"].to_numpy(), stores["LAT"].to_numpy()
    west = np.quantile(tracts["lon"].to_numpy(), 1 - share)
    market = Market(
        _trade(max_km=15, substitution=substitution),
        tracts.filter(tracts["lon"].to_numpy() >= west),
        competitors=_rivals(lon[lon >= west], lat[lon >= west]),
    )
    picks = round(200 * share)
    return market, Brief(budget=picks * _COST, max_picks=picks, min_gain=0)


def dense(substitution: float, zones: int, sites: int, picks: int, seed: int = 0) -> Case:
    """Zones, sites and a dozen rivals at random in a 55 km square, all in reach of each other."""
    random = np.random.default_rng(seed)

    def points(count: int) -> tuple[object, object]:
        east, north = random.uniform(0, 55 / _KM_A_DEGREE, (2, count))
        return -90 + east / np.cos(np.radians(35.25)), 35 + north

    lon, lat = points(zones)
    ids, demand = [f"z{row:05}" for row in range(zones)], random.uniform(1e4, 1e5, zones)
    market = Market(
        _trade(max_km=100, outside_option=0, substitution=substitution),
        pa.table({"geoid": ids, "lon": lon, "lat": lat, "demand": demand}),
        competitors=_rivals(*points(12)),
    )
    own = [Candidate(lon=x, lat=y) for x, y in np.column_stack(points(sites)).tolist()]
    return market, Brief(budget=picks * _COST, max_picks=picks, min_gain=0, candidates=own)


CASES: dict[str, Callable[[float], Case]] = {
    "nation": nation,
    "dense": lambda substitution: dense(substitution, 1_000, 300, 25),
    "dense5": lambda substitution: dense(substitution, 5_000, 1_000, 50),
}
