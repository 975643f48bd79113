"""The kernels against dense NumPy and the `huff` package, and two threads against one."""

import contextlib
import io
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq

from benchmarks import cases, dense
from benchmarks.markets import atlanta
from benchmarks.measure import Row, compared, fastest
from candy_engine import Assumptions, Brief, Market, find_sites, run_market
from candy_engine.jit import Floats
from candy_engine.model.market import Outlets
from candy_engine.model.travel import StraightLines
from candy_engine.planning.problem.capture import STALE_EFFECTS
from candy_engine.planning.problem.evaluation import Evaluation
from candy_engine.planning.problem.problem import Problem

_FROM_SCRATCH = "Atlanta, coordinates to store revenue"


def _revenue(market: Market, given: Assumptions) -> Floats:
    market.travel = StraightLines(market.zones.lon, market.zones.lat)  # so nothing is cached
    return run_market(market, given).revenue


def _all_gains(plan: Evaluation) -> Floats:
    plan.state.stale[:] = STALE_EFFECTS
    return plan.gains()


def against_numpy() -> Iterator[Row]:
    market = atlanta().market
    given, outlets = market.trade.assumptions, Outlets.joined(market.chain, market.competitors)
    calls = (lambda: _revenue(market, given), lambda: dense.store_revenue(market, outlets, given))
    np.testing.assert_allclose(calls[0](), calls[1](), rtol=1e-9)
    ours, theirs = fastest(*calls)
    yield compared(_FROM_SCRATCH, ours, "dense NumPy", theirs)

    yield _gains_against_numpy(market, given)
    yield _gains_against_numpy(market, replace(given, substitution=0.4))


def _gains_against_numpy(market: Market, given: Assumptions) -> Row:
    outcome = run_market(market, given)
    problem = Problem(outcome, Brief(objective="revenue"))
    plan, sites = problem.evaluation(), problem.decisions.sites.outlets
    pulls = dense.pulls(market, sites, given), dense.pulls(market, market.chain, given)
    calls = (lambda: _all_gains(plan), lambda: dense.gains(outcome, sites, *pulls))
    np.testing.assert_allclose(calls[0](), calls[1](), rtol=1e-9, atol=1e-4)
    ours, theirs = fastest(*calls)
    what = f"Exact gains of all {len(problem.decisions):,} candidates, pulls given"
    if given.substitution:
        what += f", `substitution` {given.substitution:g}"
    return compared(what, ours, "dense NumPy", theirs)


def against_huff() -> Iterator[Row]:
    """`huff` has one category, no reach and no caps, so it does the main category alone."""
    with contextlib.redirect_stdout(io.StringIO()):  # it prints as it loads
        import pandas as pd
        from huff.data_management import load_geodata
        from huff.models import create_interaction_matrix

    market = atlanta().market
    outlets = Outlets.joined(market.chain, market.competitors)
    outlets = outlets.take(np.flatnonzero(outlets.carries[:, 0]))
    # It refuses western longitudes, and half a turn of the globe changes no distance.
    zones = pd.DataFrame({"lon": market.zones.lon + 180, "lat": market.zones.lat})
    zones["demand"] = run_market(market).demand[0]
    zones = zones[zones["demand"] > 0]
    shops = pd.DataFrame({"lon": outlets.lon + 180, "lat": outlets.lat, "size": outlets.size})
    with contextlib.redirect_stdout(io.StringIO()):
        start = time.perf_counter()
        origins, supply = (
            load_geodata(frame.reset_index(), kind, "index", x_col="lon", y_col="lat")
            for frame, kind in ((zones, "origins"), (shops, "destinations"))
        )
        origins.define_marketsize("demand")
        origins.define_transportcosts_weighting(param_lambda=-2)
        supply.define_attraction("size")
        supply.define_attraction_weighting(param_gamma=1)
        matrix = create_interaction_matrix(origins, supply).transport_costs(network=False)
        measured = time.perf_counter()
        areas = matrix.flows().marketareas().get_market_areas_df()
        end = time.perf_counter()

    # With a reach over the whole region the two models are the same, so their sales must agree.
    trade = replace(market.trade, min_km=1e-9)
    tables = atlanta().tables
    others = ("segments", "stores", "competitors", "centers", "capacity")
    same = Market(trade, tables["tracts"], **{name: tables[name] for name in others})
    captured = run_market(same, Assumptions(max_km=500, outside_option=0)).captured[:, 0]
    sales = areas.astype({"j": int}).sort_values("j")["T_j"].to_numpy()
    np.testing.assert_allclose(
        captured[captured > 0], sales[: np.count_nonzero(captured)], rtol=1e-3
    )

    (ours,) = fastest(lambda: _revenue(market, market.trade.assumptions))
    yield compared(_FROM_SCRATCH, ours, "`huff`", end - start)
    yield compared(_FROM_SCRATCH, ours, "`huff`'s flow step alone", end - measured)


def threads() -> Iterator[Row]:
    market, brief = cases.CASES["dense"](0)
    outcome = run_market(market)
    tracts = pq.read_table(cases.ROOT / "warehouse/bundled/us/tracts.parquet")
    lon, lat = (np.array(tracts[name], np.float64) for name in ("lon", "lat"))
    lines = StraightLines(lon, lat)
    jobs = {
        "The smaller dense plan with its proof": lambda: find_sites(outcome, brief).bound,
        "The nation's pairs of tracts within 15 km": lambda: lines.pairs(lon, lat, 15.0),
    }
    for what, job in jobs.items():

        def on(count: int, job: Callable[[], object] = job) -> None:
            os.environ["CANDY_THREADS"] = str(count)
            job()

        two, one = fastest(lambda: on(2), lambda: on(1), seconds=3)
        yield compared(f"{what}, two threads", two, "one thread", one)
    del os.environ["CANDY_THREADS"]
