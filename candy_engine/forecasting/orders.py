"""A Monte Carlo simulation of weekly orders to suppliers, with seasons and random outages."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from candy_engine import limits
from candy_engine.errors import InputError, check_range
from candy_engine.forecasting.horizon import Horizon
from candy_engine.forecasting.need import Need, need_of
from candy_engine.jit import Floats, Ints, kernel
from candy_engine.model.choice import share_of
from candy_engine.model.outcome import Outcome
from candy_engine.progress import Progress, checkpoint, report

_DRAWS_PER_BATCH, _NEEDS_PER_BATCH = 1_000_000, 5_000_000
_RUNS_TO_CENTRE = 50


@dataclass(frozen=True, kw_only=True)
class Simulation(Horizon):
    """The weeks to play out, how many times, and how often centers fail."""

    runs: int = 300
    outage_probability: float = 0.03
    outage_weeks_min: int = 1
    outage_weeks_max: int = 3
    seed: int = 7

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("runs", self.runs, 1, limits.RUNS)
        check_range("outage_probability", self.outage_probability, 0, 1)
        check_range("outage_weeks_min", self.outage_weeks_min, 1, limits.WEEKS)
        check_range("outage_weeks_max", self.outage_weeks_max, self.outage_weeks_min, limits.WEEKS)
        check_range("seed", self.seed, 0)


@dataclass(frozen=True)
class Forecast:
    """Dollars over the weeks asked for, as means over the runs.

    `weeks` has `week`, `date` (null for any year's weeks), `dc`, `mean`, `peak`, and `p10` and
    `p90` (null unless the need varies). `categories` has `dc`, `category` and `ordered`. One run
    gives no `standard_error`.
    """

    weeks: pa.Table
    categories: pa.Table
    expected_need: float
    expected_orders: float
    orders_p10: float | None
    orders_p90: float | None
    expected_lost: float
    lost_to_peaks: float
    lost_to_outages: float
    standard_error: float | None
    outage_share: float


def forecast(
    outcome: Outcome, simulation: Simulation | None = None, need: Need | None = None
) -> Forecast:
    """Simulate what each center ships, by default of the need that the model alone gives.

    Need above a center's own capacity is lost. What a center that is down would have shipped
    moves, per category, into the spare capacity of those that are up, in id order.
    The rest is lost.
    """
    sim = simulation or Simulation()
    centers = outcome.market.centers.ids
    check_size(outcome, sim)
    need = need or need_of(outcome, sim)
    categories, (orders, ordered, per_run) = need.categories, _run(outcome, sim, need)
    needed, peaks, outages, had_outage = per_run.mean(axis=0).tolist()
    lost = per_run[:, 1] + per_run[:, 2]
    low = high = pa.nulls(sim.weeks * len(centers), pa.float64())
    in_all = [None, None]
    if need.varies:
        in_all = np.quantile(orders.sum(axis=(1, 2)), [0.1, 0.9]).tolist()
        low, high = np.concatenate([_range_of(week) for week in orders.swapaxes(0, 1)], axis=1)
    return Forecast(
        weeks=pa.table(
            {
                "week": np.repeat(need.weeks.numbers, len(centers)),
                "date": pa.array([day for day in need.weeks.dates for _ in centers], pa.date32()),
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
                "ordered": _by_category(ordered, need).ravel() / sim.runs,
            }
        ),
        expected_need=needed,
        expected_orders=float(ordered.sum()) / sim.runs,
        orders_p10=in_all[0],
        orders_p90=in_all[1],
        expected_lost=peaks + outages,
        lost_to_peaks=peaks,
        lost_to_outages=outages,
        standard_error=float(lost.std(ddof=1)) / math.sqrt(sim.runs) if sim.runs > 1 else None,
        outage_share=had_outage,
    )


def check_size(outcome: Outcome, sim: Simulation) -> None:
    if (size := sim.runs * sim.weeks * len(outcome.market.centers.ids)) > limits.CENTER_WEEKS:
        raise InputError(
            f"runs x weeks x centers is {size:,}, and the limit is {limits.CENTER_WEEKS:,}."
        )


def _range_of(orders: Floats) -> Floats:
    """The 10th and 90th percentiles of one week's orders, which are runs x centers."""
    checkpoint()
    return np.quantile(orders, [0.1, 0.9], axis=0)


def _by_category(ordered: Floats, need: Need) -> Floats:
    """Share what was shipped under each cap among the categories that it covers."""
    needed, same_cap = need.mean.sum(axis=0), need.capped_as[:, None] == need.capped_as
    # A center with no need of its own may still ship for one that is down.
    needed = np.where(needed @ same_cap > 0, needed, needed.sum(axis=0))
    return ordered[:, need.capped_as] * share_of(needed, needed @ same_cap)


def _run(outcome: Outcome, sim: Simulation, need: Need) -> tuple[Floats, Floats, Floats]:
    """Orders as runs x weeks x centers, their sum as centers x categories, and runs x 4 totals.

    The totals are need, need lost to peaks, need lost to outages, and 1 if the run had an outage.
    """
    centers = len(outcome.capacity)
    orders = np.zeros((sim.runs, sim.weeks, centers))
    ordered, per_run = np.zeros(outcome.capacity.shape), np.zeros((sim.runs, 4))
    # A stream each, so that turning demand noise on leaves the outages as they were.
    failures, lengths, noise = np.random.default_rng(sim.seed).spawn(3)
    chance = sim.outage_probability if outcome.market.centers.named else 0.0
    capacity = outcome.capacity_by_week(sim.weeks)
    under_cap = np.eye(outcome.capacity.shape[1])[need.capped_as]
    batch = max(_DRAWS_PER_BATCH // (sim.weeks * centers), 1)
    for low in range(0, sim.runs, batch):
        shape = orders[low : low + batch].shape
        outage = lengths.integers(sim.outage_weeks_min, sim.outage_weeks_max + 1, shape)
        outage[failures.random(shape) >= chance] = 0
        part = max(_NEEDS_PER_BATCH // need.mean.size, 1)
        for first in range(0, len(outage), part):
            report(partial(Progress, "Simulating the weeks", (low + first) / sim.runs))
            down = outage[first : first + part]
            drawn, runs = need.draw(noise, len(down)), slice(low + first, low + first + len(down))
            if need.learned and len(down) >= _RUNS_TO_CENTRE:
                drawn *= share_of(need.mean, drawn.mean(axis=0))  # so that no seed moves the mean
            up_from = np.zeros((len(down), centers), np.int64)
            arrays = orders[runs], ordered, per_run[runs]
            _simulate(drawn @ under_cap, capacity, down, up_from, *arrays)
    return orders, ordered, per_run


@kernel
def _simulate(
    needs: Floats,
    capacity: Floats,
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
            for category in range(capacity.shape[2]):
                stranded = 0.0
                for dc in range(centers):
                    need = needs[run, week, dc, category]
                    per_run[run, 0] += need
                    per_run[run, 1] += max(need - capacity[week, dc, category], 0.0)
                    if up_from[run, dc] > week:
                        stranded += min(need, capacity[week, dc, category])
                for dc in range(centers):
                    if up_from[run, dc] <= week:
                        most = capacity[week, dc, category]
                        own = min(needs[run, week, dc, category], most)
                        rerouted = min(stranded, most - own)
                        stranded -= rerouted
                        orders[run, week, dc] += own + rerouted
                        ordered[dc, category] += own + rerouted
                per_run[run, 2] += stranded
