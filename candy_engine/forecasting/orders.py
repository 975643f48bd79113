"""A Monte Carlo simulation of weekly orders to suppliers, with seasons and random outages."""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from candy_engine import limits
from candy_engine.errors import InputError, check_range
from candy_engine.jit import Floats, Ints, kernel
from candy_engine.model.outcome import Outcome
from candy_engine.model.supply import season_of
from candy_engine.model.trade import WEEKS_A_YEAR

_DRAWS_PER_BATCH = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Simulation:
    """How far ahead to look, how often centers fail, and how much weekly need varies."""

    weeks: int = 26
    start_week: int = 36
    runs: int = 300
    outage_probability: float = 0.03
    outage_weeks_min: int = 1
    outage_weeks_max: int = 3
    demand_cv: float = 0.0
    seed: int = 7

    def __post_init__(self) -> None:
        check_range("weeks", self.weeks, 1, limits.WEEKS)
        check_range("start_week", self.start_week, 1, WEEKS_A_YEAR)
        check_range("runs", self.runs, 1, limits.RUNS)
        check_range("outage_probability", self.outage_probability, 0, 1)
        check_range("outage_weeks_min", self.outage_weeks_min, 1, limits.WEEKS)
        check_range("outage_weeks_max", self.outage_weeks_max, self.outage_weeks_min, limits.WEEKS)
        check_range("demand_cv", self.demand_cv, 0, 10)
        check_range("seed", self.seed, 0)


@dataclass(frozen=True)
class Forecast:
    """Dollars over the weeks asked for, as means over the runs.

    `weeks` has `week`, `dc`, `mean`, `peak`, and `p10` and `p90` (null unless `demand_cv` is set).
    `categories` has `dc`, `category` and `ordered`. One run gives no `standard_error`.
    """

    weeks: pa.Table
    categories: pa.Table
    expected_need: float
    expected_orders: float
    expected_lost: float
    lost_to_peaks: float
    lost_to_outages: float
    standard_error: float | None
    outage_share: float


def forecast(outcome: Outcome, simulation: Simulation | None = None) -> Forecast:
    """Simulate what each center ships.

    Need above a center's own capacity is lost. What a center that is down would have shipped
    moves, per category, into the spare capacity of those that are up, in id order.
    The rest is lost.
    """
    sim = simulation or Simulation()
    centers, categories = outcome.market.centers.ids, outcome.market.trade.categories
    if (size := sim.runs * sim.weeks * len(centers)) > limits.CENTER_WEEKS:
        raise InputError(
            f"runs x weeks x centers is {size:,}, and the limit is {limits.CENTER_WEEKS:,}."
        )
    week = (sim.start_week - 1 + np.arange(sim.weeks)) % WEEKS_A_YEAR
    orders, ordered, per_run = _run(outcome, sim, season_of(outcome.market.trade)[week])
    need, peaks, outages, had_outage = per_run.mean(axis=0).tolist()
    lost = per_run[:, 1] + per_run[:, 2]
    low = high = pa.nulls(sim.weeks * len(centers), pa.float64())
    if sim.demand_cv > 0:
        low, high = np.quantile(orders, [0.1, 0.9], axis=0).reshape(2, -1)
    return Forecast(
        weeks=pa.table(
            {
                "week": np.repeat(week + 1, len(centers)),
                "dc": pa.array(list(centers) * sim.weeks, pa.string()),
                "mean": np.minimum(orders.mean(axis=0), orders.max(axis=0)).ravel(),
                "peak": orders.max(axis=0).ravel(),
                "p10": low,
                "p90": high,
            }
        ),
        categories=pa.table(
            {
                "dc": pa.array([dc for dc in centers for _ in categories], pa.string()),
                "category": list(categories) * len(centers),
                "ordered": ordered.ravel() / sim.runs,
            }
        ),
        expected_need=need,
        expected_orders=float(ordered.sum()) / sim.runs,
        expected_lost=peaks + outages,
        lost_to_peaks=peaks,
        lost_to_outages=outages,
        standard_error=float(lost.std(ddof=1)) / math.sqrt(sim.runs) if sim.runs > 1 else None,
        outage_share=had_outage,
    )


def _run(outcome: Outcome, sim: Simulation, season: Floats) -> tuple[Floats, Floats, Floats]:
    """Orders as runs x weeks x centers, their sum as centers x categories, and runs x 4 totals.

    The totals are need, need lost to peaks, need lost to outages, and 1 if the run had an outage.
    """
    centers = len(outcome.capacity)
    orders = np.zeros((sim.runs, sim.weeks, centers))
    ordered, per_run = np.zeros(outcome.capacity.shape), np.zeros((sim.runs, 4))
    # A stream each, so that turning demand noise on leaves the outages as they were.
    failures, lengths, noise = np.random.default_rng(sim.seed).spawn(3)
    chance = sim.outage_probability if outcome.market.centers.named else 0.0
    sigma = math.sqrt(math.log1p(sim.demand_cv**2))
    batch = max(_DRAWS_PER_BATCH // (sim.weeks * centers), 1)
    for low in range(0, sim.runs, batch):
        shape = orders[low : low + batch].shape
        outage = lengths.integers(sim.outage_weeks_min, sim.outage_weeks_max + 1, shape)
        outage[failures.random(shape) >= chance] = 0
        _simulate(
            outcome.need / WEEKS_A_YEAR,
            outcome.capacity,
            season * noise.lognormal(-(sigma**2) / 2, sigma, shape[:2]),
            outage,
            np.zeros((shape[0], centers), np.int64),
            orders[low : low + batch],
            ordered,
            per_run[low : low + batch],
        )
    return orders, ordered, per_run


@kernel
def _simulate(
    weekly_need: Floats,
    capacity: Floats,
    factor: Floats,
    outage: Ints,
    up_from: Ints,
    orders: Floats,
    ordered: Floats,
    per_run: Floats,
) -> None:
    runs, weeks, centers = orders.shape
    for run in range(runs):
        for week in range(weeks):
            for dc in range(centers):
                if up_from[run, dc] <= week and outage[run, week, dc]:
                    up_from[run, dc] = week + outage[run, week, dc]
                    per_run[run, 3] = 1
            for category in range(capacity.shape[1]):
                stranded = 0.0
                for dc in range(centers):
                    need = weekly_need[dc, category] * factor[run, week]
                    per_run[run, 0] += need
                    per_run[run, 1] += max(need - capacity[dc, category], 0.0)
                    if up_from[run, dc] > week:
                        stranded += min(need, capacity[dc, category])
                for dc in range(centers):
                    if up_from[run, dc] <= week:
                        most = capacity[dc, category]
                        own = min(weekly_need[dc, category] * factor[run, week], most)
                        rerouted = min(stranded, most - own)
                        stranded -= rerouted
                        orders[run, week, dc] += own + rerouted
                        ordered[dc, category] += own + rerouted
                per_run[run, 2] += stranded
