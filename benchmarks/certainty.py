"""How often a plan's 80% range holds the real gain, on Iowa's chains and on simulated ones."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import iowa
from candy_engine import (
    Assumptions,
    Brief,
    Format,
    Market,
    Scenario,
    Store,
    Trade,
    find_sites,
    run_market,
)
from candy_engine.analysis.cash_terms import CashTerms
from candy_engine.analysis.certainty import Certainty
from candy_engine.analysis.contributions import Changes
from candy_engine.analysis.site_errors import SiteErrors
from candy_engine.fitting.accuracy import prediction_interval
from candy_engine.fitting.calibration import calibrate, fitted_market
from candy_engine.jit import Floats, Ints
from candy_engine.model.anchoring import anchored
from candy_engine.model.outcome import Outcome
from candy_engine.model.travel import haversine_km
from service.core.operation import Context
from service.core.requests import Request
from service.features.planning.certainty import ranges_of

_FOLDS, _GROUP = 4, 5
_SIMULATED, _CHAIN_SIZES, _PLAN_SIZES = 50, (8, 40), (1, 10)
_ZONES, _RIVALS, _TOWNS = 300, 60, 12
_MARGIN, _COST = 0.3, 100_000

# Where the real gain fell, from -1 below the range to 1 above it, and its ratio to the model's.
Case = tuple[int, float]


def report(*parts: str) -> None:
    work = Path(os.environ["CANDY_HOME"])
    cases: dict[str, list[Case]] = defaultdict(list)
    chances: list[tuple[float, bool]] = []
    if "simulated" not in parts:
        for chain in iowa.CHAINS:
            for kind, case in _held_out(chain, work):
                cases[f"Iowa: {kind}"].append(case)
    if "iowa" not in parts:
        for stores in _CHAIN_SIZES:
            for seed in range(_SIMULATED):
                for picks, case in _simulated(stores, seed, chances):
                    cases[f"Simulated: a plan of {picks}, for a chain of {stores}"].append(case)
    print("| Stores | Cases | Below | In range | Above | Median of real / predicted |")
    print("|---" + "|--:" * 5 + "|")
    for kind, found in cases.items():
        side, ratio = np.array(found).T
        shares = " | ".join(f"{(side == one).mean():.0%}" for one in (-1, 0, 1))
        print(f"| {kind} | {len(found)} | {shares} | {np.median(ratio):.2f} |")
    if chances:
        said, cleared = np.array(chances).T
        print("\n| Chance | Picks | Mean chance | Cleared the hurdle |\n|---|--:|--:|--:|")
        for low, high in ((0, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1)):
            if (own := (said >= low) & ((said < high) | (high == 1))).any():
                means = f"{said[own].mean():.0%} | {cleared[own].mean():.0%}"
                print(f"| {low:.0%} to {high:.0%} | {own.sum()} | {means} |")


class _Fit:
    """A fit of a market to some of its stores' sales, with all that a saved one gives a range."""

    def __init__(self, market: Market, sales: dict[str, float]) -> None:
        fit = calibrate(run_market(market), sales)
        self.market = anchored(fitted_market(market, fit.values, fit.learned), sales)
        ours = market.chain.take(fit.rows)
        self._errors = SiteErrors.of(fit.held_out, fit.actual, ours.lon, ours.lat, ours.format)
        self._range = prediction_interval(fit.held_out, fit.actual)
        self.substitution_range = fit.intervals["substitution"]

    def certainty(
        self, before: Outcome, after: Outcome, substitution: Sequence[float]
    ) -> Certainty:
        ends = ranges_of(before, after, self._range, None)
        return Certainty(before, after, self._errors, substitution, ends)


def _case(real: float, gain: float, low: float, high: float) -> Case:
    return int(real > high) - int(real < low), real / gain


def _held_out(chain: str, work: Path) -> Iterator[tuple[str, Case]]:
    """Groups of stores that a fit left out are closed, and opened again as new ones."""
    stores, competitors = iowa.split(chain)
    market = Context().build(Request(market=iowa.market(chain, stores, competitors, work))).market
    sold = dict(zip(stores["store_id"].cast(str), stores["sales"], strict=True))
    shuffled = np.random.default_rng(0).permutation(len(market.stores))
    for fold in range(_FOLDS):
        rows = shuffled[fold::_FOLDS]
        unseen = {market.stores[row].id for row in rows}
        fit = _Fit(market, {id_: sales for id_, sales in sold.items() if id_ not in unseen})
        for kind, group in _groups(market, rows, run_market(fit.market).revenue[rows]):
            hidden = [market.stores[row] for row in group]
            closed = Scenario(remove=[store.id for store in hidden])
            opened = replace(closed, add=[replace(store, id="") for store in hidden])
            before, after = (run_market(fit.market, scenario=one) for one in (closed, opened))
            # What they take from the others was never seen, so the model's share stands for it.
            changes = Changes(before, after)
            part = changes.together(changes.opens, ~changes.opens)
            real = part.need.sum(axis=1) / part.own @ [sold[store.id] for store in hidden]
            yield kind, _case(real, *fit.certainty(before, after, ()).range("revenue"))


def _groups(market: Market, rows: Ints, predicted: Floats) -> Iterator[tuple[str, Ints]]:
    lon, lat = market.chain.lon, market.chain.lat
    yield from (("one", rows[[at]]) for at in range(min(len(rows), 10)))
    yield "a whole quarter of the chain", rows
    if len(rows) < 2 * _GROUP:
        return
    left = rows
    for start in range(0, min(len(rows), 25) - _GROUP + 1, _GROUP):
        yield "five at random", rows[start : start + _GROUP]
        left = left[haversine_km(lon[left], lat[left], lon[left[0]], lat[left[0]]).argsort()]
        yield "five neighbours", left[:_GROUP]
        left = left[_GROUP:]
    yield "the five that are predicted best", rows[np.argsort(-predicted)[:_GROUP]]


def _simulated(
    stores: int, seed: int, chances: list[tuple[float, bool]]
) -> Iterator[tuple[int, Case]]:
    """A chain whose true demand, appeal and parameters the fit does not know."""
    rng = np.random.default_rng([stores, seed])
    towns = rng.normal([-93.6, 41.6], 0.5, (_TOWNS, 2))
    town = rng.integers(_TOWNS, size=_ZONES)
    zones = pl.DataFrame(towns[town] + rng.normal(0, 0.05, (_ZONES, 2)), ["lon", "lat"])
    zones = zones.with_columns(households=rng.integers(300, 3000, _ZONES))

    def outlets(count: int) -> pl.DataFrame:
        points = zones.to_numpy()[rng.choice(_ZONES, count), :2] + rng.normal(0, 0.01, (count, 2))
        return pl.DataFrame(points, ["lon", "lat"]).with_columns(id=np.arange(100, 100 + count))

    ours, rivals = outlets(stores).cast({"id": str}), outlets(_RIVALS).cast({"id": str})
    taste = rng.lognormal(0, 0.15, _TOWNS)[town] * rng.lognormal(0, 0.3, _ZONES)
    truth = Assumptions(
        beta=rng.lognormal(np.log(1.3), 0.13),
        max_km=30,
        outside_option=rng.lognormal(np.log(0.15), 0.7),
        substitution=float(np.clip(rng.normal(0.35, 0.15), 0, 0.8)),
    )
    zones = zones.with_columns(geoid=pl.int_range(_ZONES).cast(str))
    trade = Trade(category="goods", formats={"store": Format(cost=_COST, carries=("goods",))})
    world = Market(
        replace(trade, competitor_size=0.5, zone_spread=1.2, assumptions=truth),
        zones.with_columns(demand=300 * zones["households"] * taste),
        stores=ours.with_columns(size=rng.lognormal(0, 0.25, stores)),
        competitors=rivals,
    )
    today = run_market(world)
    running_cost = _MARGIN * float(today.revenue.mean()) * rng.uniform(0.5, 1.2)
    trade = replace(
        trade,
        formats={"store": Format(cost=_COST, running_cost=running_cost, carries=("goods",))},
        margin=_MARGIN,
        competitor_size=1,
        assumptions=Assumptions(beta=1.2, max_km=30, outside_option=0.15, substitution=0.35),
    )
    sales = dict(zip(ours["id"], today.revenue.tolist(), strict=True))
    fit = _Fit(Market(trade, zones, stores=ours, competitors=rivals), sales)
    before = run_market(fit.market)
    for picks in _PLAN_SIZES:
        plan = find_sites(before, Brief(max_picks=picks, effort="quick"))
        after = run_market(fit.market, scenario=plan.scenario)
        certainty = fit.certainty(before, after, fit.substitution_range)
        add = [Store(lon=s.lon, lat=s.lat, size=rng.lognormal(0, 0.25)) for s in after.added]
        real = run_market(world, scenario=Scenario(add=add))
        yield picks, _case(real.totals.revenue - today.totals.revenue, *certainty.range("revenue"))
        terms = CashTerms()
        for row, chance in enumerate(certainty.chances(terms), stores):
            earned = (
                _MARGIN * (real.totals.revenue - real.without(row).totals.revenue) - running_cost
            )
            chances.append((chance, earned * terms.discount[1:].sum() > _COST))
