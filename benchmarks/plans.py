"""Atlanta's plans: how long the search takes, and the gaps proved."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from benchmarks.markets import atlanta
from benchmarks.measure import Row, compared, duration, fastest
from candy_engine import Brief, CapacityScale, Market, Scenario, find_sites, run_market
from candy_engine.model.travel_times import TravelTimes, Trips
from candy_engine.planning.problem.brief import EFFORTS
from warehouse.build.published import engine_market

_CASES = [
    *((millions, "revenue", 1) for millions in (3, 5, 10, 20)),
    (30, "revenue", 10),
    *((millions, "calendar_revenue", 1) for millions in (5, 10, 20)),
]


def speed() -> Iterator[Row]:
    outcome = run_market(atlanta().market)
    greedy, search = fastest(
        lambda: find_sites(outcome, Brief(method="greedy")), lambda: find_sites(outcome)
    )
    yield Row("$10M search, warm", duration(search), f"`greedy`: {duration(greedy)}")

    def run(*words: str) -> None:
        subprocess.run([sys.executable, *words], check=True, capture_output=True)

    help_, imports = fastest(
        lambda: run("-m", "service", "--help"),
        lambda: run("-c", "import dagster, numba, mcp"),
    )
    yield compared("`candy --help`", help_, "importing dagster, numba and mcp", imports)


def on_travel_times() -> Iterator[Row]:
    """The same plan from stored trips, which here are the straight lines themselves."""
    build = atlanta()
    straight, stored = (engine_market(build.settings, build.tables) for _ in range(2))
    zones, chain, rivals = straight.zones, straight.chain, straight.competitors
    lon, lat = (
        np.concatenate([getattr(p, a) for p in (zones, chain, rivals)]) for a in ("lon", "lat")
    )
    start, zone, km = straight.travel.pairs(lon, lat, 10)
    known = {
        (lon[at], lat[at], ""): Trips.in_order(zone[low:high], km[low:high], 10)
        for at, (low, high) in enumerate(pairwise(start))
    }
    stored.travel = TravelTimes("matrix", "", 40, (zones.lon, zones.lat), known)
    ours, theirs = fastest(*(partial(_plan, market) for market in (stored, straight)), seconds=3)
    yield compared("$10M search on stored travel times", ours, "straight lines", theirs)


def _plan(market: Market) -> object:
    return find_sites(run_market(market))


def gaps() -> Iterator[str]:
    """A table of its own, as lines of Markdown."""
    market = atlanta().market
    yield "| Budget | Objective | Gain | Above `greedy` | `quick` | `normal` | `thorough` |"
    yield "|---|---|--:|--:|--:|--:|--:|"
    for millions, objective, factor in _CASES:
        scales = [CapacityScale(dc=dc, factor=factor) for dc in market.centers.named]
        outcome = run_market(market, scenario=Scenario(capacity_scale=scales))
        plans, cells = {}, []
        for effort in EFFORTS:
            start = time.perf_counter()
            brief = Brief(budget=millions * 1e6, objective=objective, effort=effort)
            plans[effort] = find_sites(outcome, brief)
            cells.append(f"{plans[effort].gap:.2%}, {time.perf_counter() - start:.1f} s")
        plan = plans["normal"]
        budget = f"${millions}M" + f", capacity x{factor}" * (factor > 1)
        lead = plan.gain / plan.greedy_gain - 1
        yield f"| {budget} | `{objective}` | {plan.gain:,.0f} | {lead:.1%} | {' | '.join(cells)} |"
