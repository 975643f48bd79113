"""Plans that close stores, buy capacity and span years, on Atlanta and on a real chain."""

import tempfile
import time
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

from benchmarks import iowa
from benchmarks.markets import atlanta
from benchmarks.measure import duration
from candy_engine import AddedCapacity, Brief, Scenario, find_sites, run_market
from service import call

_FIVE = {"may_close": "any", "min_closures": 5, "max_closures": 5, "max_picks": 0}
_YEARS = {"may_close": "any", "yearly_budgets": ["750k"] * 3}
_PLANS: dict[str, tuple[str, dict[str, Any]]] = {
    "$10M with capacity options": ("atlanta", {"imported_capacity_options": True}),
    "$4M a year for 3 years, with options and closures": (
        "atlanta",
        _YEARS | {"yearly_budgets": ["4M"] * 3, "imported_capacity_options": True},
    ),
    "the best five closures": ("fareway", _FIVE | {"objective": "profit"}),
    "$750k a year for 3 years, with closures and moves": ("fareway", _YEARS),
    "the same with $1.5M a year": ("fareway", _YEARS | {"yearly_budgets": ["1.5M"] * 3}),
    "the same with $3M a year": ("fareway", _YEARS | {"yearly_budgets": ["3M"] * 3}),
    "$750k a year, with ramp-up, growth and tax": (
        "fareway",
        _YEARS | {"ramp_up": [0.6, 0.8, 0.95], "growth": 0.02, "tax_rate": 0.25},
    ),
    "$750k a year, with `max_store_loss` 0.1": ("fareway", _YEARS | {"max_store_loss": 0.1}),
}


def report() -> None:
    with tempfile.TemporaryDirectory() as work:
        name = iowa.market("fareway", *iowa.split("Fareway"), Path(work))
    iowa.candy("calibrate", "--apply", "--market", name)
    print("| Plan | Opens | Closes | Moves | Expands | Gain | Gap | Time |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for line in _rows():
        print(line, flush=True)
    print(f"\nAtlanta, capacity first and the stores after: {_capacity_first():,.0f}")


def _rows() -> Iterator[str]:
    for market in ("atlanta", "fareway"):  # so that the kernels and the market are loaded
        call("find_sites", market=market, may_close="any", budget="3M", effort="quick")
    for title, (market, arguments) in _PLANS.items():
        start = time.perf_counter()
        plan = call("find_sites", market=market, **arguments)
        took = duration(time.perf_counter() - start)
        counts = (len(plan[kind]) for kind in ("picks", "closures", "moves", "expansions"))
        cells = (*map(str, counts), f"{plan['gain']:,.0f}", f"{plan['gap']:.2%}", took)
        yield f"| {market.title()}, {title} | {' | '.join(cells)} |"


def _capacity_first() -> float:
    """The best, over every set of options, of buying it and then planning the stores."""
    build, gains = atlanta(), []
    options = [AddedCapacity(**row) for row in build.tables["capacity_options"].to_pylist()]
    today = run_market(build.market).totals.calendar_revenue
    for count in range(len(options) + 1):
        for bought in combinations(options, count):
            roomier = run_market(build.market, scenario=Scenario(add_capacity=bought))
            plan = find_sites(roomier, Brief(budget=1e7 - sum(one.cost for one in bought)))
            gains.append(roomier.totals.calendar_revenue - today + plan.gain)
    return max(gains)
