"""Calibrate the Huff model to stores' sales, and measure it by leave-one-out cross-validation."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from candy_engine.analysis.analogs import people_within
from candy_engine.errors import InputError
from candy_engine.fitting import accuracy
from candy_engine.fitting.capture import CaptureModel, theta_of, values_at
from candy_engine.fitting.fit import Fit, Fitter
from candy_engine.fitting.least_squares import Sample
from candy_engine.jit import Floats, Ints
from candy_engine.model.outcome import Outcome
from candy_engine.model.trade import RANGES

FEWEST_STORES = 3
REACHES_KM = (0.5, 1, 1.5, 2, 2.5, *range(3, 17), 18, 20, 22, 25, 30, 35, 40, 50, 60, 80)
_RADII_MILES = (1, 3, 5, 10)
_MOST_PAIRS = 2_000_000  # at one reach; longer reaches are not tried
_MOST_REFITS, _REFITS_OF_A_LARGE_CHAIN = 300, 50


@dataclass(frozen=True)
class Calibration:
    """The arrays are for the stores in `rows`, in that order."""

    values: dict[str, float]
    fit: Fit
    spend_names: list[str]  # which of base_spend and demand_scale set this market's demand
    at_limit: list[str]
    rows: Ints
    out_of_reach: list[str]
    actual: Floats
    held_out: Floats
    baselines: accuracy.Baselines
    refits: int
    predicted: Floats  # by `values`


def calibrate(
    outcome: Outcome,
    sales: Mapping[str, float],
    hold: Collection[str] = (),
    advance: Callable[[float], None] = lambda _: None,
) -> Calibration:
    """Fit to yearly `sales` by store id, starting from `outcome`'s values.

    Every open store competes, with sales or without. `hold` names parameters to leave as they are.
    Each fold chooses its own reach and what to hold, and a very large chain gets fewer folds
    than stores. `advance` is called with each share of the work that is done.
    """
    market, before = outcome.market, outcome.values
    start = theta_of(before)
    models = _models(outcome, start, only_own="max_km" in hold)
    usable = models[-1].sells & market.zones.covers(outcome.outlets.lon, outcome.outlets.lat)
    stated = np.array([sales.get(store.id, math.nan) for store in outcome.stores])
    rows = np.flatnonzero(usable & (stated > 0))
    out_of_reach = [outcome.stores[row].id for row in np.flatnonzero(~usable & (stated > 0))]
    if len(rows) < FEWEST_STORES:
        raise InputError(
            f"Calibration needs the sales of at least {FEWEST_STORES} stores, and has {len(rows)}:"
            f" {len(out_of_reach)} more lie outside the market or have no demand in reach."
        )
    actual = stated[rows]
    fitter = partial(Fitter, models, start, before["max_km"], outcome.outlets.size, hold)
    fit = fitter(Sample(rows, np.log(actual))).fit()

    refits = len(rows) if len(rows) <= _MOST_REFITS else _REFITS_OF_A_LARGE_CHAIN
    folds = [np.arange(len(rows)) % refits == fold for fold in range(refits)]
    held_out = np.empty(len(rows))
    for hidden in folds:
        refit = fitter(Sample(rows[~hidden], np.log(actual[~hidden]))).fit()
        held_out[hidden] = np.exp(refit.solution.log_sales[rows[hidden]])
        advance(1 / refits)

    values, predicted = _rounded(outcome, fit, before, Sample(rows, np.log(actual)))
    longest = "max_km" not in fit.held and fit.model.max_km == REACHES_KM[-1]
    people = people_within(market, outcome.outlets.take(rows), _RADII_MILES)
    return Calibration(
        values=values,
        fit=fit,
        spend_names=_spend_names(outcome),
        at_limit=fit.at_limit + ["max_km"] * longest,
        rows=rows,
        out_of_reach=out_of_reach,
        actual=actual,
        held_out=held_out,
        baselines=accuracy.baselines(actual, people, folds),
        refits=refits,
        predicted=predicted[rows],
    )


def _models(outcome: Outcome, start: Floats, *, only_own: bool) -> list[CaptureModel]:
    """One for each reach worth trying, the shortest first."""
    own = outcome.assumptions.max_km
    longest = 0 if only_own else outcome.market.travel.reach_km
    others = [float(km) for km in REACHES_KM if km <= longest]
    found: list[CaptureModel] = []
    for km in sorted({own, *others}):
        if km != own and found and found[-1].pairs > _MOST_PAIRS:
            continue
        model = CaptureModel(outcome, km, start)
        # A longer reach that takes in no one new is the same model.
        if km == own or (model.stocked and not (found and model.pairs == found[-1].pairs)):
            found.append(model)
    return found


def _spend_names(outcome: Outcome) -> list[str]:
    stated = ~np.isnan(outcome.market.zones.stated_demand)
    modelled = outcome.demand.sum(axis=0)[~stated].any()
    return ["base_spend"] * bool(modelled) + ["demand_scale"] * bool(stated.any())


def _rounded(
    outcome: Outcome, fit: Fit, before: dict[str, float], sample: Sample
) -> tuple[dict[str, float], Floats]:
    """The fitted values, rounded for market.toml, and the sales that the rounded values predict."""
    found = values_at(fit.solution.theta).items()
    values = before | {name: _significant(value) for name, value in found if name not in fit.held}
    values["max_km"] = fit.model.max_km
    log_capture, factor = fit.model.at(theta_of(values)).value, 1.0
    if "base_spend" not in fit.held:
        factor = math.exp((sample.log_sales - log_capture[sample.rows]).mean())
        scaled = _spend_names(outcome)
        factor = _significant(before[scaled[0]] * factor) / before[scaled[0]]
        values |= {name: _significant(before[name] * factor, 12) for name in scaled}
    if values["base_spend"] > RANGES["base_spend"].allowed[1]:
        raise InputError(
            f"These sales imply that a household spends ${values['base_spend']:,.0f} a year."
            " Are they dollars a year, and do the zones cover the stores' customers?"
        )
    return values, np.exp(log_capture) * factor


def _significant(value: float, digits: int = 5) -> float:
    return float(f"{value:.{digits}g}")
