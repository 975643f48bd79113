"""What drives each site's figure under a saved fit, and how unlike our stores the site is."""

import math
from collections.abc import Sequence

import numpy as np

from candy_engine.analysis.appraisal import Appraisal, inherited_pull
from candy_engine.analysis.location import lone_capture
from candy_engine.fitting.accuracy import UNTRIED_FORMAT, widening
from candy_engine.fitting.priors import Z_80
from candy_engine.jit import Floats
from candy_engine.model.market import Outlets
from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Store
from service.core.saved_fit.terms import subject_of
from service.features.sites.evaluation_results import Driver

_STAGES = ("Households nearby", "Competitors nearby", "Our stores nearby")
# A positive effect means fewer of them, which their own names would turn around.
_SHOWN_AS = {_STAGES[1]: "Room left by competitors", _STAGES[2]: "Room left by our stores"}
_CLEARLY_BEYOND = 0.5


class SiteDrivers:
    """Its arrays are by site, and its dicts by what people call a term."""

    def __init__(self, outcome: Outcome, sites: Sequence[Store], outlets: Outlets) -> None:
        market = outcome.market
        assert market.anchors is not None
        blind, ours = market.anchors.blind, market.chain
        usual_size = float(np.exp(np.log(ours.size).mean()))
        plain, plain_stores = (
            each._replace(size=np.full(len(each.lon), usual_size), appeal=np.ones(len(each.lon)))
            for each in (outlets, ours)
        )
        self._plain, self._lone = Appraisal(outcome, plain), np.array(lone_capture(outcome, plain))
        stages = np.array([*lone_capture(outcome, plain_stores), blind])
        sells = stages.all(axis=0)
        self._usual = np.log(stages[:, sells]).sum(axis=1) / max(sells.sum(), 1)
        by_size = outcome.assumptions.alpha * np.log(outlets.size / usual_size)
        self._log_pull: dict[str, Floats] = {"Size": by_size}
        self._log_pull["The store that it replaces"] = np.log(inherited_pull(market, sites))
        self._beyond = {"Format": UNTRIED_FORMAT * ~np.isin(outlets.format, ours.format)}
        self._unknown = np.zeros(len(sites))  # the variance of log pull, from attributes not given
        for term in market.trade.learned.terms:
            if term.effect or term.is_nearby:
                values, subject = market.values_of(term, sites), subject_of(term)
                self._log_pull[subject] = self._log_pull.get(subject, 0) + term.log_pull(values)
                self._beyond[subject] = np.maximum(
                    self._beyond.get(subject, 0), term.beyond(values)
                )
                self._unknown += np.isnan(values) * (term.effect * term.spread) ** 2

    def drivers(self, site: int, captured: float) -> list[Driver]:
        """Their factors multiply our usual store's prediction into the site's `captured`."""
        if captured <= 0:
            return []
        # A plain store there: alone, then among competitors, then among our stores as well.
        stages = np.log([*self._lone[:, site], self._plain.effect(site).captured]) - self._usual
        logs = dict(zip(_STAGES, np.diff(stages, prepend=0).tolist(), strict=True))
        # A term of the surroundings corrects its stage, and would mislead if it stood alone.
        elasticity = self._elasticity(site, captured)
        for name, log_pull in self._log_pull.items():
            if abs(log_pull[site]) > 1e-9:
                logs[name] = logs.get(name, 0.0) + elasticity * log_pull[site]
        largest_first = sorted(logs, key=lambda name: -abs(logs[name]))
        return [
            Driver(name=_SHOWN_AS.get(name, name), effect=math.expm1(logs[name]))
            for name in largest_first
        ]

    def unlike_in(self, site: int) -> list[str]:
        return [name for name, beyond in self._beyond.items() if beyond[site] > _CLEARLY_BEYOND]

    def widened(self, site: int, captured: float, factor: float) -> float:
        """One end of the fit's 80% range, moved out for a site of which our stores say less."""
        wider = widening(each[site] for each in self._beyond.values())
        unknown = Z_80 * math.sqrt(self._unknown[site]) * self._elasticity(site, captured)
        log = math.log(max(factor, 1e-9))
        return math.exp(math.copysign(math.hypot(log * wider, unknown), log))

    def _elasticity(self, site: int, captured: float) -> float:
        """How strongly its sales followed its pull, from a plain store's to its own."""
        log_pull, plain = (
            sum(each[site] for each in self._log_pull.values()),
            self._plain.effect(site).captured,
        )
        return math.log(captured / plain) / log_pull if abs(log_pull) > 1e-6 and plain > 0 else 1.0
