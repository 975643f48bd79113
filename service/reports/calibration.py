"""The page on how well the model predicts our stores."""

from candy_engine.wording import plain_words
from service.features.fitting import presenter
from service.features.fitting.results import Calibration
from service.reports.drawing.scatter import scatter
from service.reports.page import render


@plain_words()
def calibration_report(fit: Calibration) -> bytes:
    points = [(store.actual, store.predicted, store.name) for store in fit.stores]
    plot = scatter(points, fit.range_low, fit.range_high)
    return render("calibration.html", market=fit.names.market, fit=fit, words=presenter, plot=plot)
