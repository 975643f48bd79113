"""The page on how well the model predicts our stores."""

from service.core.operation import Context
from service.core.requests import Request
from service.features.fitting.results import Calibration
from service.reports.drawing.scatter import scatter
from service.reports.page import render

_WORST_STORES = 20


def calibration_report(fit: Calibration, market: str | None, context: Context) -> bytes:
    build = context.build(Request.parse({"market": market}))
    points = [(store.actual, store.predicted, store.name) for store in fit.stores]
    return render(
        "calibration.html",
        market=build.settings.title or build.folder.name,
        fit=fit,
        plot=scatter(points, fit.range_low, fit.range_high),
        worst=fit.furthest_off(_WORST_STORES),
    )
