"""Fits the constants of service/core/rates.py anew: `python -m benchmarks.estimates`.

It times plans and simulations of many sizes, prints the constants, and says how far the present and
the new estimates are from the times. Run it on two cores, after a change to the planner's speed.
"""

import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from benchmarks.cases import dense
from benchmarks.markets import atlanta
from candy_engine import Brief, find_sites, limits, run_market
from candy_engine.model.outcome import Outcome
from candy_engine.planning.whitespace import Whitespace
from service.cli.main import main as candy
from service.core import rates
from service.core.operation import Context
from service.core.registry import OPERATIONS
from service.core.workload import Workload
from service.features.planning.workload import counts_of
from tests.support.markets import copy_of_atlanta

_LEAST_SALES = 200_000  # the hurdle of whitespace
_NO_MATTER = 0.5  # seconds, which keep the quickest plans from steering a fit
Timed = list[tuple[rates.PlanCounts, float]]


def seconds_of(work: Callable[[], object]) -> float:
    """On a busy machine, the CPU's time is nearer than the clock's to that of a quiet one."""
    clock, cpu = time.perf_counter(), time.process_time()
    work()
    return min(time.perf_counter() - clock, time.process_time() - cpu)


def reaching(km: float) -> Outcome:
    market = atlanta().reaching(km).market
    return run_market(market, replace(market.trade.assumptions, max_km=km))


def square(zones: int, sites: int, picks: int) -> tuple[Outcome, Brief]:
    market, brief = dense(0, zones, sites, picks)
    return run_market(market), brief


def plans() -> Iterator[tuple[Outcome, Brief]]:
    """The greater efforts take the smaller markets, which keeps the run to a few minutes."""
    near, middling, far = map(reaching, (8, 30, 500))
    few, many = Brief(budget=3e6), Brief(budget=5e7)
    openings = [(near, many), square(1_000, 300, 25), (middling, few), (far, many)]
    larger = [(middling, many), (far, few), square(5_000, 1_000, 50), square(10_000, 2_000, 10)]
    closing = Brief(may_close="any")
    years = Brief(yearly_budgets=[4e6] * 3, objective="npv", may_close="any")
    networks = [(near, closing), (near, years), (middling, closing)]
    wider = [(far, closing), (middling, years)]
    for effort in ("quick", "normal", "thorough"):
        for outcome, brief in openings + networks + (larger + wider) * (effort != "thorough"):
            yield outcome, replace(brief, effort=effort)


def timed_plans() -> Iterator[tuple[rates.PlanCounts, float]]:
    def prove(outcome: Outcome, brief: Brief) -> float:
        return find_sites(outcome, brief).bound

    for brief in (Brief(), Brief(may_close="any")):  # so that no time is one of compiling
        prove(reaching(8), brief)
    for outcome, brief in plans():
        yield counts_of(outcome, brief), seconds_of(partial(prove, outcome, brief))
    brief = Brief(budget=limits.DOLLARS, max_picks=limits.PICKS, effort="quick")
    for outcome in map(reaching, (8, 16, 30, 500)):
        seconds = seconds_of(partial(Whitespace, outcome, brief, _LEAST_SALES))
        yield counts_of(outcome, brief)._replace(kind="whitespace"), seconds


def draw_rate(kind: str, market: Path) -> float:
    expected: list[Workload] = []
    asked = {"market": str(market), "weeks": 104, "demand_cv": None if "learned" in kind else 0.3}
    forecast, context = OPERATIONS["forecast_orders"], Context(expect=expected.append)
    forecast(asked, context)
    seconds = seconds_of(partial(forecast, asked | {"runs": 10_000}, context))
    return seconds / expected[-1].seconds * rates.SECONDS_A_MILLION_DRAWS[kind]


def draw_rates(scratch: Path) -> dict[str, float]:
    market = copy_of_atlanta(scratch / "atlanta")
    found = {"forecast": draw_rate("forecast", market)}
    noise, days = (
        np.random.default_rng(0),
        [date(2022, 1, 3) + timedelta(7 * n) for n in range(156)],
    )
    rows = [
        f"{store.id},{day},{noise.normal(40_000, 3_000):.0f}"
        for store in atlanta().market.stores
        for day in days
    ]
    (history := scratch / "history.csv").write_text("\n".join(["store,date,sales", *rows]), "utf-8")
    if candy(["import", "history", str(history), "--market", str(market)]):
        raise SystemExit(1)
    found["learned_forecast"] = draw_rate("learned_forecast", market)
    return {kind: float(f"{rate:.2g}") for kind, rate in found.items()}


def fitted(timed: Timed, lesser: tuple[float, ...]) -> tuple[float, ...]:
    """By least squares on the times' logs, with no rate below that of the `lesser` effort."""
    terms, seconds = np.array([plan.terms for plan, _ in timed]), np.array([s for _, s in timed])
    # Thorough is timed only on small plans, which show what it allows and not how it grows.
    free = np.array([0, 0, 1] if timed[0][0].effort == "thorough" else [1, 1, 1])

    def misses(more: np.ndarray) -> np.ndarray:
        return np.log((terms @ (lesser + more * free) + _NO_MATTER) / (seconds + _NO_MATTER))

    more = least_squares(misses, np.full(3, 0.1), bounds=(0, np.inf)).x * free
    return tuple(round(float(f"{rate:.2g}"), 4) for rate in lesser + more)


def refit(groups: dict[tuple[str, str], Timed]) -> None:
    for kind, efforts in rates.PLAN_RATES.items():
        lesser = 0.0, 0.0, 0.0
        for effort in efforts:
            efforts[effort] = lesser = fitted(groups[kind, effort], lesser)


def main(scratch: Path) -> None:
    print("| Kind | Effort | Links | Picks | Stages | Time | Estimate |\n|---|---|" + "--:|" * 5)
    groups = defaultdict(list)
    for plan, seconds in timed_plans():
        groups[plan.kind, plan.effort].append((plan, seconds))
        counts = f"{plan.kind} | {plan.effort} | {plan.links:,.0f} | {plan.picks} | {plan.stages}"
        print(f"| {counts} | {seconds:.2f} s | {rates.plan_seconds(plan):.2f} s |", flush=True)

    def errors() -> str:
        timed = (one for group in groups.values() for one in group)
        ratios = [rates.plan_seconds(plan) / seconds for plan, seconds in timed if seconds > 1]
        return f"{min(ratios):.2f} to {max(ratios):.2f} of the time, on {len(ratios)} plans"

    before = errors()
    refit(groups)
    print(f"\nOver a second, the estimates are {before}. Fitted anew, {errors()}.")
    print(f"\nPLAN_RATES = {rates.PLAN_RATES}", flush=True)
    print(f"SECONDS_A_MILLION_DRAWS = {draw_rates(scratch)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["CANDY_HOME"] = home
        main(Path(home))
