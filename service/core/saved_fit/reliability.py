"""How far the saved fit can be trusted. Every result with a prediction depends on it."""

from dataclasses import dataclass, replace

import numpy as np

from candy_engine.fitting import accuracy
from candy_engine.fitting.calibration import FEWEST_STORES
from candy_engine.jit import Floats
from candy_engine.model.outcome import Outcome, run_as_fitted, run_market
from candy_engine.model.trade import RANGES
from service.core.caching import cached_per_build
from service.core.results import Unit
from service.core.saved_fit import record as fits
from warehouse.build.published import Build
from warehouse.market.settings import SavedFit

_FLAT_SALES = 0.03  # the chain average's median error
_FLAT_MODEL = 0.05  # between the quartiles of the stores' predictions


@dataclass(frozen=True)
class Reliability:
    """The defaults are for a market with no fit, whose results follow from its assumptions."""

    beats_average: bool = True
    flat: bool = False
    """The sales show no effect of location, so any order of sites would be arbitrary."""
    range: tuple[float, float] | None = None
    """The 80% prediction interval, as factors on a prediction."""
    substitution_range: tuple[float, ...] = ()
    """The ends of its 80% range; empty where it was given."""
    sizes: tuple[float, float] | None = None
    """The smallest and the largest store whose sales are known."""
    size_measured: bool = True
    """Whether `alpha` was fitted or given, and is not merely the default."""

    @property
    def unit(self) -> Unit:
        return "dollars" if self.beats_average and not self.flat else "index"


def can_rank(build: Build, outcome: Outcome) -> bool:
    """A flat fit cannot rank sites, unless the request sets `beta` or `max_km` itself."""
    own = {"beta", "max_km"}.intersection(fits.changed_values(build, outcome))
    return bool(own) or not reliability_of(build).flat


def is_flat(fit: SavedFit, predicted: Floats) -> bool:
    """Whether sales show no effect of location. `predicted` is our stores' fitted sales."""
    low, high = np.quantile(predicted, [0.25, 0.75]) if len(predicted) else (0, np.inf)
    ignores_distance = fit.values.get("beta", np.inf) < RANGES["beta"].usual[0]
    same_everywhere = ignores_distance and high <= low * (1 + _FLAT_MODEL)
    explained = fit.beats_average and not fit.narrow_lead
    return bool(same_everywhere) or (fit.baseline_median_error < _FLAT_SALES and not explained)


class SalesIndex:
    """Converts sales to an index. In every scenario, 100 is the average store of today's chain."""

    def __init__(self, outcome: Outcome) -> None:
        chain = outcome
        if outcome.market.stores and any(vars(outcome.scenario).values()):
            chain = run_market(outcome.market, outcome.assumptions)
        self._usual = chain.totals.revenue / max(len(chain.stores), 1)

    def of(self, sales: float) -> float | None:
        return float(100 * sales / self._usual) if self._usual else None


@cached_per_build
def reliability_of(build: Build) -> Reliability:
    if not (saved := build.settings.calibration):
        return Reliability()
    chain, sales = run_as_fitted(build.market), fits.known_sales(build)
    left_out = saved.options.get("leave_out", []) if saved.options else []
    captured = chain.captured.sum(axis=1)
    rows = [
        row
        for row, store in enumerate(chain.stores)
        if store.id in sales and store.id not in left_out and captured[row] > 0
    ]
    sizes = chain.outlets.size[rows] if rows else chain.outlets.size
    alpha = build.market.trade.assumptions.alpha
    # A fit moves `alpha` a little even where sizes hardly differ, so its basis has to say.
    unmoved = [saved.values.get("alpha"), *[saved.before.get("alpha")] * (not saved.basis)]
    measured = saved.basis.get("alpha", "prior") != "prior" or {alpha} != {*unmoved}
    reliability = Reliability(
        beats_average=saved.beats_average,
        flat=is_flat(saved, captured[rows]),
        range=(saved.range_low, saved.range_high),
        substitution_range=saved.substitution_range or (),
        sizes=(float(sizes.min()), float(sizes.max())) if len(sizes) else None,
        size_measured=measured or "alpha" in (saved.options or {}),
    )
    if len(rows) < FEWEST_STORES or not fits.changed_data(build):
        return reliability
    # The data has changed since the fit was saved, so test the fit on today's data as well.
    actual = np.array([sales[chain.stores[row].id] for row in rows])
    average = (actual.sum() - actual) / (len(actual) - 1)
    leads = accuracy.median_error(captured[rows], actual) < accuracy.median_error(average, actual)
    low, high = accuracy.prediction_interval(captured[rows], actual)
    return replace(
        reliability,
        beats_average=saved.beats_average and leads,
        range=(min(low, saved.range_low), max(high, saved.range_high)),
    )
