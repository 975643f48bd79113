"""A synthetic nation: 200 picks among 7 and among 70 copies of Atlanta."""

import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np

from benchmarks.markets import tiled
from benchmarks.measure import Row, duration, peak_bytes
from candy_engine import Brief, find_sites, run_market

_BUDGET, _PICKS, _UNIT = 300e6, 200, 0.5e6
_MOST_A_TILE = 10e6


class _Run(NamedTuple):
    seconds: float
    peak_bytes: int
    gain: float
    gap: float | None
    picks: int


def _plan(tiles: int) -> _Run:
    find_sites(run_market(tiled(1)), Brief(effort="quick")).proof  # noqa: B018 - loads the kernels
    market = tiled(tiles)
    start = time.perf_counter()
    brief = Brief(budget=_BUDGET, max_picks=_PICKS, effort="quick", min_gain=1)
    plan = find_sites(run_market(market), brief)
    gap, seconds = plan.gap, time.perf_counter() - start
    return _Run(seconds, peak_bytes(), plan.gain, gap, plan.picks.num_rows)


def _tile_by_tile(tiles: int) -> float:
    """Solve one tile for each budget and number of picks, then share both out in the best way."""
    outcome, options = run_market(tiled(1)), set()
    for units in range(round(_MOST_A_TILE / _UNIT) + 1):
        for picks in range(units // 3, units // 2 + 1):
            plan = find_sites(outcome, Brief(budget=units * _UNIT, max_picks=picks, min_gain=1))
            options.add((round(plan.spent / _UNIT), plan.picks.num_rows, plan.gain))
    best = np.zeros((round(_BUDGET / _UNIT) + 1, _PICKS + 1))
    for _ in range(tiles):
        before = best.copy()
        for units, picks, gain in options:
            rest = before[: len(best) - units, : best.shape[1] - picks]
            best[units:, picks:] = np.maximum(best[units:, picks:], rest + gain)
    return float(best[-1, -1])


def scale() -> Iterator[Row]:
    runs = {}
    for tiles in (7, 70):
        # A process each, so that peak memory is that plan's own.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            runs[tiles] = pool.submit(_plan, tiles).result()
    small, large = runs[7], runs[70]
    what = f"Synthetic: 70 tiles, $300M, {large.picks} picks, `quick`"
    against = f"7 tiles, {small.picks} picks"
    yield Row(
        f"{what}: time with its bound",
        duration(large.seconds),
        f"{against}: {duration(small.seconds)}",
        f"grows {large.seconds / small.seconds:.1f}x",
    )
    yield Row(
        "The same: peak memory",
        f"{large.peak_bytes / 1e6:,.0f} MB",
        f"{against}: {small.peak_bytes / 1e6:,.0f} MB",
        f"grows {large.peak_bytes / small.peak_bytes:.1f}x",
    )
    shared = _tile_by_tile(70)
    yield Row(
        "The same: gain",
        f"${large.gain / 1e6:,.1f}M, gap {large.gap:.1%}",
        f"tiles solved apart: ${shared / 1e6:,.1f}M",
        f"{large.gain / shared:.2%}",
    )
