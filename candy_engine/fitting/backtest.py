"""Past openings as they would have been predicted, from only what was known at the time.

Each quarter's openings share a new fit, to the stores that were open before the first of them and
to their last twelve months. The zones and the competitors are today's, as no others are known.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import groupby
from typing import NamedTuple

import numpy as np

from candy_engine.errors import InputError
from candy_engine.fitting import accuracy
from candy_engine.fitting.calibration import FEWEST_STORES, calibrate, fitted_market, unlearned
from candy_engine.fitting.openings.evidence import Openings
from candy_engine.fitting.priors import Z_80
from candy_engine.forecasting.learning.ramp import Ramp
from candy_engine.forecasting.learning.same_store import SameStore, same_store
from candy_engine.forecasting.openings.chain import Opening, PastChain
from candy_engine.forecasting.openings.impacts import first_year_share
from candy_engine.model.anchoring import anchored
from candy_engine.model.market import Market
from candy_engine.model.outcome import run_market
from candy_engine.model.scenario import Scenario, Store
from candy_engine.model.trade import WEEKS_A_YEAR

MOST_FITS = 20
_WEEKS_KNOWN = 39  # of a store's last 52, for its year to count
_RAMP_SD, _ONE_RAMP_SD = 0.25, 0.1  # in logs: of a first year's share, and of one store's about it
_FEWEST_OF_A_FORMAT = 3


class Prediction(NamedTuple):
    """Of a store's first year, made when the week `as_of` began.

    `losses` has the share of that year's sales that each store then open would lose, by id.
    `average` is the simple rule: what the chain's average store had sold in twelve months.
    """

    as_of: int
    sales: float
    low: float
    high: float
    average: float
    losses: dict[str, float]
    substitution: float
    new_format: bool


class Setup(NamedTuple):
    """Today's market, its values before any fit, the columns to try, and a ramp that was typed."""

    market: Market
    values: Mapping[str, float]
    attributes: Collection[str] = ()
    ramp: Ramp | None = None


def by_quarter(chain: PastChain) -> list[list[Opening]]:
    """The stores that began with a year of history before them.

    Moves are among them. That a store moved shows only later, and must not decide a fit's date.
    """

    def quarter(opening: Opening) -> tuple[int, int]:
        day = chain.history.day(opening.week)
        return day.year, (day.month - 1) // 3

    begun = (one for one in chain.openings if one.week >= WEEKS_A_YEAR)
    return [list(group) for _, group in groupby(begun, quarter)]


def predict(
    setup: Setup, chain: PastChain, week: int, openings: Sequence[Opening]
) -> dict[int, Prediction | str]:
    """By row, each opening's prediction as of that week, or why there is none."""
    if chain.history.period == "month":  # its figure is spread over the weeks before an opening too
        last_day = chain.history.day(week) + timedelta(days=6)
        week = chain.history.week_of(last_day.replace(day=1))
    try:
        then = _Then(setup, chain.until(week))
    except InputError as error:
        return {one.row: str(error) for one in openings}
    return {one.row: then.predict(site) for one in openings if (site := chain.stores[one.row])}


class _Then:
    """The model as it would have been fitted at the end of a chain's history."""

    def __init__(self, setup: Setup, chain: PastChain) -> None:
        history = chain.history
        self.week, parts = history.weeks, same_store(history)
        is_open = chain.is_open(slice(self.week - 1, self.week))[:, 0]
        stores = [store for store, was in zip(chain.stores, is_open, strict=True) if store and was]
        sales = _last_year(chain, parts)
        if len(sales) < FEWEST_STORES:
            raise InputError(f"Under {FEWEST_STORES} stores had a full year of sales by then.")
        market = setup.market.with_stores(sorted(stores, key=lambda store: store.id))
        market = market.with_trade(replace(market.trade, fitted=None))
        plain = unlearned(run_market(market), setup.values)
        fit = calibrate(
            plain,
            sales,
            attributes=setup.attributes,
            openings=Openings(chain),
            quick=True,
        )
        self.market = anchored(fitted_market(plain.market, fit.values, fit.learned), sales)
        self.sold = run_market(self.market).captured.sum(axis=1)
        self.average = float(fit.actual.mean())
        self.formats = self.market.chain.format[fit.rows]
        self.share = first_year_share(setup.ramp or parts.ramp)
        self.ramp_sd = math.sqrt(_RAMP_SD**2 / (1 + parts.ramp.openings) + _ONE_RAMP_SD**2)
        self.range = np.log(accuracy.prediction_interval(fit.held_out, fit.actual))

    def predict(self, site: Store) -> Prediction | str:
        try:
            outcome = run_market(self.market, scenario=Scenario(add=[site]))
        except InputError as error:
            return str(error)
        *others, mature = outcome.captured.sum(axis=1).tolist()
        if not mature > 0:
            return "It lies outside the market, or has no demand in reach."
        sales, stores = mature * self.share, zip(self.market.stores, others, self.sold, strict=True)
        new_format = bool((self.formats == outcome.outlets.format[-1]).sum() < _FEWEST_OF_A_FORMAT)
        under, over = np.hypot(self.range * self._widening(site, new_format), Z_80 * self.ramp_sd)
        return Prediction(
            as_of=self.week,
            sales=sales,
            low=sales * math.exp(-under),
            high=sales * math.exp(over),
            average=self.average,
            # As in a forecast, what a store takes from the others grows as it ramps up.
            losses={one.id: self.share * (1 - now / was) for one, now, was in stores if was > 0},
            substitution=self.market.trade.assumptions.substitution,
            new_format=new_format,
        )

    def _widening(self, site: Store, new_format: bool) -> float:
        """As for a site that is evaluated today."""
        beyond = {"format": accuracy.UNTRIED_FORMAT * new_format}
        for term in self.market.trade.learned.terms:
            if term.effect or term.is_nearby:
                subject, values = term.column or term.kind, self.market.values_of(term, [site])
                beyond[subject] = max(beyond.get(subject, 0), term.beyond(values)[0])
        return accuracy.widening(beyond.values())


def _last_year(chain: PastChain, parts: SameStore) -> dict[str, float]:
    """By id, the last twelve months of the stores that traded through them, with gaps filled."""
    history, year = chain.history, slice(-WEEKS_A_YEAR, None)
    filled = np.where(history.known, history.dollars, parts.expected)[:, year]
    if not (weeks := np.isfinite(parts.index[year])).any():
        return {}
    sales = filled[:, weeks].sum(axis=1) * WEEKS_A_YEAR / weeks.sum()
    whole = (chain.opened <= history.weeks - WEEKS_A_YEAR) & ~history.closed & chain.located
    whole &= (history.known[:, year].sum(axis=1) >= _WEEKS_KNOWN) & (sales > 0)
    return {history.stores[row]: float(sales[row]) for row in np.flatnonzero(whole)}
