"""Atlanta's plans: how long the search, the proof and the command take, and the gaps proved."""

import subprocess
import sys
import time
from collections.abc import Iterator

from benchmarks.markets import atlanta
from benchmarks.measure import Row, compared, duration, fastest
from candy_engine import Brief, CapacityScale, Scenario, find_sites, run_market
from candy_engine.planning.brief import EFFORTS

_CASES = [
    *((millions, "revenue", 1) for millions in (3, 5, 10, 20)),
    (30, "revenue", 10),
    *((millions, "calendar_revenue", 1) for millions in (5, 10, 20)),
]


def speed() -> Iterator[Row]:
    outcome = run_market(atlanta().market)
    greedy, search, proven = fastest(
        lambda: find_sites(outcome, Brief(method="greedy")),
        lambda: find_sites(outcome),
        lambda: find_sites(outcome).bound,
    )
    yield Row("$10M search, warm", duration(search), f"`greedy`: {duration(greedy)}")
    yield Row("$10M search and `normal` proof, warm", duration(proven))

    def run(*words: str) -> None:
        subprocess.run([sys.executable, *words], check=True, capture_output=True)

    plan, help_, imports = fastest(
        lambda: run("-m", "service", "plan"),
        lambda: run("-m", "service", "--help"),
        lambda: run("-c", "import dagster, numba, mcp"),
    )
    yield Row("`candy plan`, start to end, kernels cached", duration(plan))
    yield compared("`candy --help`", help_, "importing dagster, numba and mcp", imports)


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
