"""The counts that decide how long planning takes, found without building the problem."""

from collections.abc import Sequence

import numpy as np

from candy_engine import limits
from candy_engine.model.outcome import Outcome
from candy_engine.model.travel import StraightLines
from candy_engine.planning.problem.brief import Brief
from candy_engine.planning.problem.candidates import prices_of
from candy_engine.wording import by_reader
from service.core.rates import PlanCounts, plan_seconds
from service.core.workload import Workload, either, millions

_SAMPLED = 200  # candidates whose reach is measured


def counts_of(outcome: Outcome, brief: Brief, max_km: float | None = None) -> PlanCounts:
    market, trade, zones = outcome.market, outcome.market.trade, outcome.market.zones
    prices = prices_of(trade, brief)
    formats = sorted({trade.format_index(name) for name in brief.types or trade.formats})
    carried = np.array([len(one.carries) for one in trade.formats.values()])[formats]
    cheapest = float(prices[formats].min())
    if brief.candidates is None:
        lon, lat = zones.lon[zones.in_area], zones.lat[zones.in_area]
        sites, links_a_pair = len(lon) * len(formats), float(carried.sum())
    else:
        lon, lat = np.array([(one.lon, one.lat) for one in brief.candidates]).reshape(-1, 2).T
        sites, links_a_pair = len(lon), float(carried.mean())
        cheapest = min((one.cost or cheapest for one in brief.candidates), default=cheapest)
    # Straight lines stand in for roads, as routing the sample could itself be slow.
    lines = market.travel
    lines = lines if isinstance(lines, StraightLines) else StraightLines(zones.lon, zones.lat)
    sample = np.linspace(0, len(lon) - 1, min(len(lon), _SAMPLED)).astype(np.int64)
    pairs = lines.pairs(lon[sample], lat[sample], max_km or outcome.assumptions.max_km).start[-1]
    links = int(pairs) / max(len(sample), 1) * len(lon) * links_a_pair

    last_year = max(len(brief.budgets), outcome.scenario.last_year)
    spans_years = brief.objective == "npv" and last_year > 1
    stages = len(brief.terms.stages(last_year)) if brief.objective == "npv" else 1
    is_network = spans_years or not brief.only_opens
    return PlanCounts(
        kind="network" if is_network else "openings",
        effort=brief.effort,
        # Past these limits the planner refuses at once.
        links=min(links, limits.NETWORK_LINKS / stages if is_network else limits.PAIRS),
        picks=int(min(brief.budget / max(cheapest, 0.01), brief.max_picks, sites)),
        stages=stages if is_network else 1,
    )


def plan_workload(outcome: Outcome, brief: Brief) -> Workload:
    counts = counts_of(outcome, brief)
    return workload_of([counts], brief, "a plan")


def curve_workload(outcome: Outcome, brief: Brief, budgets: Sequence[float]) -> Workload:
    """`brief` holds the largest budget."""
    largest = counts_of(outcome, brief)
    cheapest = float(prices_of(outcome.market.trade, brief).min())
    plans = [largest._replace(picks=int(min(one / cheapest, largest.picks))) for one in budgets]
    return workload_of(plans, brief, f"{len(plans)} plans", "fewer budgets")


def whitespace_workload(outcome: Outcome, brief: Brief) -> Workload:
    counts = counts_of(outcome, brief)._replace(kind="whitespace", stages=1)
    return workload_of([counts], brief, "a search")


def workload_of(plans: Sequence[PlanCounts], brief: Brief, what: str, *first: str) -> Workload:
    """`first` is the advice that goes before that for any plan."""
    largest = max(plans, key=plan_seconds)
    size = f"{what} over {millions(largest.links)} links between sites and zones"
    if largest.stages > 1:
        size += f", in each of {largest.stages} stages of the years"
    advice = [
        *first,
        *["less effort"] * (brief.effort != "quick"),
        *[by_reader("fewer yearly_budgets", "fewer years")] * (len(brief.budgets) > 1),
        by_reader("a lower max_km", "a shorter reach"),
        *[by_reader("a lower max_picks", "fewer new stores")] * (largest.picks > Brief.max_picks),
        "fewer candidates" if brief.candidates else "a list of your own candidates",
    ]
    return Workload(sum(map(plan_seconds, plans)), size, either(advice))
