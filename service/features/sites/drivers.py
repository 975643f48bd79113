"""What drives each site's figure under a saved fit, and how unlike our stores the site is."""

import math
from collections.abc import Sequence

import numpy as np

from candy_engine.analysis.appraisal import Appraisal
from candy_engine.fitting.priors import Z_80
from candy_engine.jit import Floats
from candy_engine.model.market import Outlets
from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Store
from service.core.saved_fit.terms import subject_of
from service.features.sites.evaluation_results import Driver

_NUDGE = 1.01
_UNTRIED_FORMAT = 1.5  # counts as this many standard deviations beyond our stores
_CLEARLY_BEYOND = 0.5
_WIDEST = 2.5


class SiteDrivers:
    """Its arrays are by site, and its dicts by what people call a term."""

    def __init__(self, outcome: Outcome, sites: Sequence[Store], outlets: Outlets) -> None:
        market = outcome.market
        assert market.anchors is not None
        self._nudged = Appraisal(outcome, outlets._replace(appeal=outlets.appeal * _NUDGE))
        blind, ours = market.anchors.blind, market.chain
        self._log_usual = float(np.log(blind[blind > 0]).mean()) if blind.any() else 0.0
        by_size = outcome.assumptions.alpha * (np.log(outlets.size) - np.log(ours.size).mean())
        self._log_pull: dict[str, Floats] = {"Size": by_size}
        self._beyond = {"Format": _UNTRIED_FORMAT * ~np.isin(outlets.format, ours.format)}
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
        elasticity = self._elasticity(site, captured)
        logs = {name: elasticity * pull[site] for name, pull in self._log_pull.items()}
        logs = {name: log for name, log in logs.items() if abs(log) > 1e-9}
        logs["Demand and competition in reach"] = (
            math.log(captured) - self._log_usual - sum(logs.values())
        )
        largest_first = sorted(logs, key=lambda name: -abs(logs[name]))
        return [Driver(name=name, effect=math.expm1(logs[name])) for name in largest_first]

    def unlike_in(self, site: int) -> list[str]:
        return [name for name, beyond in self._beyond.items() if beyond[site] > _CLEARLY_BEYOND]

    def widened(self, site: int, captured: float, factor: float) -> float:
        """One end of the fit's 80% range, moved out for a site of which our stores say less."""
        beyond = math.hypot(1, *(each[site] for each in self._beyond.values()))
        unknown = Z_80 * math.sqrt(self._unknown[site]) * self._elasticity(site, captured)
        log = math.log(max(factor, 1e-9))
        return math.exp(math.copysign(math.hypot(log * min(beyond, _WIDEST), unknown), log))

    def _elasticity(self, site: int, captured: float) -> float:
        nudged = self._nudged.effect(site).captured
        return math.log(nudged / captured, _NUDGE) if captured > 0 else 0.0
