"""How sure a plan is: the saved fit's errors, as they apply to its sites."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from candy_engine.analysis.cash_terms import CashTerms
from candy_engine.jit import Floats
from candy_engine.model.outcome import Outcome
from service.core.caching import cached_per_build
from service.core.saved_fit import record as fits
from service.core.saved_fit.reliability import reliability_of
from service.features.planning.results import GainRange, SitePlan
from warehouse.build.published import Build

if TYPE_CHECKING:  # these load SciPy, which a market with no fit does not need
    from candy_engine.analysis.certainty import Certainty
    from candy_engine.analysis.site_errors import SiteErrors


def with_certainty(
    plan: SitePlan,
    build: Build,
    before: Outcome,
    after: Outcome,
    terms: CashTerms,
    hurdle_rate: float | None,
) -> SitePlan:
    """The plan with its `gain_range` and its picks' chances, where the saved fit gives them."""
    if not (certainty := certainty_of(build, before, after)):
        return plan
    found: dict[str, object] = {"gain_range": GainRange.of(certainty.range(plan.objective, terms))}
    if plan.picks and build.market.trade.margin:
        terms = at_hurdle(terms, hurdle_rate)
        chances = zip(plan.picks, certainty.chances(terms).tolist(), strict=True)
        found["picks"] = [pick.model_copy(update={"chance": chance}) for pick, chance in chances]
        found["hurdle_rate"] = terms.discount_rate
    return plan.model_copy(update=found)


def certainty_of(build: Build, before: Outcome, after: Outcome) -> Certainty | None:
    """None unless a saved fit gives dollars, and its measured errors hold for these outcomes."""
    reliability = reliability_of(build)
    if not reliability.range or reliability.unit != "dollars" or fits.changed_values(build, before):
        return None
    from candy_engine.analysis.certainty import Certainty

    ends = ranges_of(before, after, reliability.range, reliability.sizes)
    return Certainty(before, after, _errors(build), reliability.substitution_range, ends)


def at_hurdle(terms: CashTerms, hurdle_rate: float | None) -> CashTerms:
    return terms if hurdle_rate is None else replace(terms, discount_rate=hurdle_rate)


@cached_per_build
def _errors(build: Build) -> SiteErrors:
    from candy_engine.analysis.site_errors import SiteErrors

    saved, market = build.settings.calibration, build.market
    assert saved is not None
    if not (anchors := market.anchors):
        return SiteErrors.of_range(saved.range_low, saved.range_high, saved.stores)
    held_out = anchors.blind * [saved.held_out.get(store.id, np.nan) for store in market.stores]
    known = (held_out > 0) & (anchors.sales > 0)
    if known.sum() < saved.stores / 2:  # an older fit, or one of stores that are gone
        return SiteErrors.of_range(saved.range_low, saved.range_high, saved.stores)
    ours = market.chain.take(np.flatnonzero(known))
    return SiteErrors.of(held_out[known], anchors.sales[known], ours.lon, ours.lat, ours.format)


def ranges_of(
    before: Outcome, after: Outcome, usual: tuple[float, float], sizes: tuple[float, float] | None
) -> Floats:
    """Each new store's own range, widened as `evaluate_sites` does for one unlike our stores."""
    from candy_engine.analysis.appraisal import Appraisal
    from candy_engine.analysis.contributions import only_in
    from service.features.sites.drivers import SiteDrivers

    rows = only_in(after, before)
    ends = np.tile(usual, (len(rows), 1))
    if not len(rows):
        return ends
    stores = [after.stores[row] for row in rows]
    outlets = before.market.outlets_of(stores)

    def captured(size: Floats) -> Floats:
        appraisal = Appraisal(before, outlets._replace(size=size))
        return np.array([appraisal.effect(site).captured for site in range(len(stores))])

    alone = captured(outlets.size)
    if before.market.anchors:
        drivers = SiteDrivers(before, stores, outlets)
        ends[:] = [[drivers.widened(at, own, end) for end in usual] for at, own in enumerate(alone)]
    if sizes and (outlets.size != outlets.size.clip(*sizes)).any():
        ratio = captured(outlets.size.clip(*sizes)).clip(1e-9) / alone.clip(1e-9)
        ends *= np.column_stack([ratio.clip(max=1), ratio.clip(min=1)])
    return ends
