"""How far the saved fit can be trusted. Every result that shows a forecast asks here."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from candy_engine.fitting import accuracy
from candy_engine.fitting.calibration import FEWEST_STORES
from candy_engine.jit import Floats
from candy_engine.model.outcome import Outcome, run_as_fitted, run_market
from candy_engine.model.trade import RANGES
from service.core.results import Unit
from service.core.saved_fit import record as fits
from service.core.saved_fit.store_sales import known_sales
from warehouse.build.published import Build
from warehouse.market.settings import SavedFit

_FLAT_SALES = 0.03  # the chain average's median error
_FLAT_MODEL = 0.05  # between the quartiles of the stores' predictions


@dataclass(frozen=True)
class Standing:
    """The defaults are those of a market with no fit, which rests on its assumptions."""

    beats_average: bool = True
    flat: bool = False
    """The sales show no effect of place, so any order of sites would be arbitrary."""
    range: tuple[float, float] | None = None
    sizes: tuple[float, float] | None = None
    """The smallest and the largest store whose sales are known."""
    size_measured: bool = True
    """Whether `alpha` was fitted or given, and is not merely the default."""

    @property
    def unit(self) -> Unit:
        return "dollars" if self.beats_average and not self.flat else "index"


_known: WeakKeyDictionary[Build, Standing] = WeakKeyDictionary()


def standing_of(build: Build) -> Standing:
    if build not in _known:
        saved = build.settings.calibration
        _known[build] = _measured(build, saved) if saved else Standing()
    return _known[build]


def can_rank(build: Build, outcome: Outcome) -> bool:
    """Whoever sets how far people travel ranks by their own assumption, and not by the fit."""
    own = {"beta", "max_km"}.intersection(fits.changed_values(build, outcome))
    return bool(own) or not standing_of(build).flat


def is_flat(fit: SavedFit, predicted: Floats) -> bool:
    """`predicted` holds the fitted sales of our stores."""
    low, high = np.quantile(predicted, [0.25, 0.75]) if len(predicted) else (0, np.inf)
    ignores_distance = fit.values.get("beta", np.inf) < RANGES["beta"].usual[0]
    same_everywhere = ignores_distance and high <= low * (1 + _FLAT_MODEL)
    explained = fit.beats_average and not fit.narrow_lead
    return bool(same_everywhere) or (fit.baseline_median_error < _FLAT_SALES and not explained)


class Index:
    """Sales, where the average store of the chain as it stands sells 100 in any scenario."""

    def __init__(self, outcome: Outcome) -> None:
        chain = outcome
        if outcome.market.stores and any(vars(outcome.scenario).values()):
            chain = run_market(outcome.market, outcome.assumptions)
        self._usual = chain.totals.revenue / max(len(chain.stores), 1)

    def of(self, sales: float) -> float | None:
        return float(100 * sales / self._usual) if self._usual else None


def _measured(build: Build, saved: SavedFit) -> Standing:
    chain, sales = run_as_fitted(build.market), known_sales(build)
    left_out = saved.options.get("leave_out", []) if saved.options else []
    captured = chain.captured.sum(axis=1)
    rows = [
        row
        for row, store in enumerate(chain.stores)
        if store.id in sales and store.id not in left_out and captured[row] > 0
    ]
    sizes = chain.outlets.size[rows] if rows else chain.outlets.size
    alphas = {
        saved.before.get("alpha"),
        saved.values.get("alpha"),
        build.market.trade.assumptions.alpha,
    }
    standing = Standing(
        beats_average=saved.beats_average,
        flat=is_flat(saved, captured[rows]),
        range=(saved.range_low, saved.range_high),
        sizes=(float(sizes.min()), float(sizes.max())) if len(sizes) else None,
        size_measured=len(alphas) > 1 or "alpha" in (saved.options or {}),
    )
    if len(rows) < FEWEST_STORES or not fits.changed_data(build):
        return standing
    # The record speaks of other data, so the fit has to hold on today's as well.
    actual = np.array([sales[chain.stores[row].id] for row in rows])
    average = (actual.sum() - actual) / (len(actual) - 1)
    leads = accuracy.median_error(captured[rows], actual) < accuracy.median_error(average, actual)
    low, high = accuracy.prediction_interval(captured[rows], actual)
    return replace(
        standing,
        beats_average=saved.beats_average and leads,
        range=(min(low, saved.range_low), max(high, saved.range_high)),
    )
