"""Fit the model to stores' sales, customers and past openings, and cross-validate it."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from candy_engine import limits
from candy_engine.analysis.analogs import people_within
from candy_engine.errors import InputError
from candy_engine.fitting import accuracy
from candy_engine.fitting.capture import CaptureModel
from candy_engine.fitting.customers import MEASURED, Customers, fit_customers
from candy_engine.fitting.fit import Fit, Fitter, Sample
from candy_engine.fitting.openings.evidence import Evidence, Openings
from candy_engine.fitting.priors import AXIS, PRIORS, Beliefs, values_at
from candy_engine.fitting.signals import Signals
from candy_engine.jit import Floats, Ints
from candy_engine.model.learned import Learned
from candy_engine.model.market import Market
from candy_engine.model.outcome import Outcome
from candy_engine.model.trade import RANGES

PARAMETERS = ("base_spend", "max_km", *PRIORS)
FEWEST_STORES = 3
REACHES_KM = (1, 2, 3, 5, 8, 12, 18, 25, 40, limits.FITTED_KM)
_RADII_MILES = (1, 3, 5, 10)
# A longer reach is not tried once a usual store has this many households in it. In a city, people
# pass too many shops on the way, and in the country they have to go far.
_MOST_HOUSEHOLDS = 400_000
_MOST_PAIRS = 1_000_000
_FOLDS, _FOLDS_OF_A_LARGE_CHAIN, _LARGE_CHAIN = 20, 10, 120
_QUICK_FOLDS = 5
_LEARNED_FROM = 0.7  # data counts as having measured what it narrows to this share of the prior

Reason = Literal["asked", "same_sizes", "no_competitors", "no_incomes", "no_jobs"]
Basis = Literal["sales", "customers", "openings", "prior", "given"]


@dataclass(frozen=True)
class Calibration:
    """The arrays are for the stores in `rows`, in that order."""

    values: dict[str, float]
    learned: Learned
    held: dict[str, Reason]
    basis: dict[str, Basis]  # what each of `PARAMETERS` mostly rests on
    intervals: dict[str, tuple[float, float]]  # approximate 80% ranges
    spend_names: list[str]  # which of base_spend and demand_scale set this market's demand
    at_limit: list[str]
    rows: Ints
    out_of_reach: list[str]
    actual: Floats
    held_out: Floats
    baselines: accuracy.Baselines
    folds: int
    openings: Evidence | None = None


def calibrate(
    outcome: Outcome,
    sales: Mapping[str, float],
    hold: Collection[str] = (),
    advance: Callable[[float], None] = lambda _: None,
    *,
    attributes: Collection[str] = (),
    customers: Customers | None = None,
    openings: Openings | None = None,
    quick: bool = False,
) -> Calibration:
    """Fit to yearly `sales` by store id. `outcome` is of a market that has learned nothing yet.

    Every open store competes, with sales or without. `hold` names parameters to leave as they are,
    and `attributes` the stores' columns that may be used. Each fold makes every choice again,
    but a `quick` fit has few folds, which share its reach. `advance` is called with each share of
    the work that is done.
    """
    market, before = outcome.market, outcome.values
    stated = np.array([sales.get(store.id, math.nan) for store in outcome.stores])
    inside = (stated > 0) & market.zones.covers(outcome.outlets.lon, outcome.outlets.lat)
    models = _models(outcome, np.flatnonzero(inside), only_own="max_km" in hold)
    rows = np.flatnonzero(usable := inside & models[0].sells)
    out_of_reach = [outcome.stores[row].id for row in np.flatnonzero(~usable & (stated > 0))]
    if len(rows) < FEWEST_STORES:
        raise InputError(
            f"Calibration needs the sales of at least {FEWEST_STORES} stores, and has {len(rows)}:"
            f" {len(out_of_reach)} more lie outside the market or have no demand in reach."
        )
    models = [model for model in models if model.sells[rows].all()]
    actual, signals = stated[rows], Signals(outcome, rows, attributes)
    held = _held(models[0], rows, hold)
    prior = informed = Beliefs.before(before, held)
    if customers and (far := customers.reach_km(models[0])):
        models = [model for model in models if model.max_km >= far][-1:]
        # Empty zones past the last customers would make the decay look steeper than it is.
        within = CaptureModel(outcome, min(far * 1.001, models[0].max_km))
        informed = fit_customers(customers, within, signals, prior)
    measured = [name for name in MEASURED if _narrowed(informed, prior, name)]
    sd = np.where(np.isin(list(PRIORS), measured), 0.0, informed.sd)
    fitter = Fitter(models, signals, informed._replace(sd=sd), "base_spend" not in held)
    whole, evidence = Sample(rows, np.log(actual)), None
    if quick:
        fitter = fitter._replace(models=[fitter.fit(whole).model])
    if openings:

        def fitted_at(substitution: float) -> Market:
            fit = fitter.given("substitution", substitution).fit(whole)
            learned = signals.learned(fit.theta, rows)
            return fitted_market(market, _rounded(outcome, fit, held), learned)

        axis = AXIS["substitution"]
        believed = float(informed.mean[axis]), float(informed.sd[axis])
        evidence = openings.settle(fitted_at, sales, believed)
        fitter = fitter.given("substitution", evidence.after[0])

    usual = _FOLDS if len(rows) <= _LARGE_CHAIN else _FOLDS_OF_A_LARGE_CHAIN
    count = min(len(rows), _QUICK_FOLDS if quick else usual)
    groups = [np.arange(len(rows)) % count == fold for fold in range(count)]
    held_out = np.empty(len(rows))
    for hidden in groups:
        sample = Sample(rows[~hidden], np.log(actual[~hidden]))
        held_out[hidden] = fitter.fit(sample).predict(sample)[rows[hidden]]
        advance(1 / (count + 1))
    fit = fitter.fit(whole)
    advance(1 / (count + 1))

    fitted_sd = fit.sd[: len(PRIORS)]
    after = Beliefs(fit.theta[: len(PRIORS)], np.where(fitted_sd > 0, fitted_sd, informed.sd))
    basis: dict[str, Basis] = {"base_spend": "sales", "max_km": "prior"}
    if informed is not prior or fit.model is not models[0]:
        basis["max_km"] = "sales" if informed is prior else "customers"
    for name in PRIORS:
        basis[name] = "sales" if _narrowed(after, prior, name) else "prior"
        if _narrowed(informed, prior, name):
            basis[name] = "customers"
    if evidence:
        after = after.given("substitution", *evidence.after)
        moved = abs(evidence.after[0] - evidence.before[0]) > evidence.before[1]
        if moved or evidence.weight > 1 - _LEARNED_FROM**2:
            basis["substitution"] = "openings"
    low, high = prior.bounds
    stuck = (after.mean <= low + 1e-6) | (after.mean >= high - 1e-6)
    people = people_within(market, outcome.outlets.take(rows), _RADII_MILES)
    return Calibration(
        values=_rounded(outcome, fit, held),
        learned=signals.learned(fit.theta, rows),
        held=held,
        basis=basis | dict.fromkeys(hold, "given"),
        intervals={name: after.interval(name) for name in PRIORS if name not in held},
        spend_names=_spend_names(outcome),
        at_limit=[n for n in PRIORS if stuck[AXIS[n]] and n not in held and after.mean[AXIS[n]]],
        rows=rows,
        out_of_reach=out_of_reach,
        actual=actual,
        held_out=held_out,
        baselines=accuracy.baselines(actual, people, groups),
        folds=count,
        openings=evidence,
    )


def fitted_market(market: Market, values: Mapping[str, float], learned: Learned) -> Market:
    """A market that has learned nothing yet, under a fit. It has no anchors."""
    return market.with_trade(replace(market.trade.with_values(values), learned=learned))


def unlearned(outcome: Outcome, values: Mapping[str, float]) -> Outcome:
    """The same scenario at these values, without what a fit learned or its anchors."""
    trade = replace(outcome.market.trade.with_values(values), fitted=None, learned=Learned())
    market = outcome.market.with_trade(trade).with_anchors(None)
    return Outcome(market, trade.assumptions, outcome.scenario)


def _models(outcome: Outcome, rows: Ints, *, only_own: bool) -> list[CaptureModel]:
    """One for each reach worth trying, the longest first. `rows` are the stores to cover."""
    own, longest = outcome.assumptions.max_km, outcome.market.travel.reach_km
    if only_own:
        return [CaptureModel(outcome, own)]
    found: list[CaptureModel] = []
    for km in sorted({own, *(float(min(km, longest)) for km in REACHES_KM)}):
        if found and found[-1].pairs > _MOST_PAIRS:
            break
        if (
            found
            and found[-1].sells[rows].all()
            and found[-1].households_in_reach > _MOST_HOUSEHOLDS
        ):
            break
        model = CaptureModel(outcome, km)
        # A longer reach that takes in no one new is the same model.
        if model.stocked and (km == own or not found or model.pairs != found[-1].pairs):
            found.append(model)
    return found[::-1]


def _held(model: CaptureModel, rows: Ints, asked: Collection[str]) -> dict[str, Reason]:
    cannot: dict[str, tuple[Reason, object]] = {
        "alpha": ("same_sizes", np.ptp(model.log_size[rows]) < 0.01),
        "competitor_weight": ("no_competitors", not len(model.others.point)),
        "income_elasticity": ("no_incomes", not model.log_income.any()),
        "worker_weight": ("no_jobs", not model.workers.any()),
    }
    held = {name: reason for name, (reason, applies) in cannot.items() if applies}
    return held | dict.fromkeys(sorted(asked), "asked")


def _narrowed(after: Beliefs, prior: Beliefs, name: str) -> bool:
    return bool(after.sd[AXIS[name]] < _LEARNED_FROM * prior.sd[AXIS[name]])


def _spend_names(outcome: Outcome) -> list[str]:
    stated = ~np.isnan(outcome.market.zones.stated_demand)
    modelled = outcome.demand.sum(axis=0)[~stated].any()
    return ["base_spend"] * bool(modelled) + ["demand_scale"] * bool(stated.any())


def _rounded(outcome: Outcome, fit: Fit, held: Collection[str]) -> dict[str, float]:
    """The fitted values, rounded for market.toml."""
    before, found = outcome.values, values_at(fit.theta).items()
    values = before | {name: _significant(value) for name, value in found if name not in held}
    values["max_km"] = fit.model.max_km
    if "base_spend" not in held:
        scaled = _spend_names(outcome)
        factor = _significant(before[scaled[0]] * math.exp(fit.log_spend)) / before[scaled[0]]
        values |= {name: _significant(before[name] * factor, 12) for name in scaled}
    if values["base_spend"] > RANGES["base_spend"].allowed[1]:
        raise InputError(
            f"These sales imply that a household spends ${values['base_spend']:,.0f} a year."
            " Are they dollars a year, and do the zones cover the stores' customers?"
        )
    return values


def _significant(value: float, digits: int = 5) -> float:
    return float(f"{round(value, 12):.{digits}g}")
