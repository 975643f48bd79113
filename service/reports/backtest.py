"""The page on how past orders and openings would have been predicted."""

from candy_engine.wording import plain_words
from service.features.backtest import presenter
from service.features.backtest.results import Backtest
from service.reports.drawing import past
from service.reports.drawing.scatter import scatter
from service.reports.page import render


@plain_words()
def backtest_report(result: Backtest) -> bytes:
    names = {one.id: one.name for one in result.openings}
    years = [one for one in result.openings if one.scored]
    points = [(one.first_year or 0, one.predicted or 0, one.name) for one in years]
    ranges = [(one.low or 0, one.high or 0) for one in years]
    losses = [
        past.Loss(n.predicted or 0, n.loss, n.low, n.high, f"{n.name}, to {names[n.opening]}")
        for n in result.neighbours
        if n.scored
    ]
    return render(
        "backtest.html",
        market=result.names.market,
        result=result,
        words=presenter,
        bands=past.bands(result.orders.origins) if result.orders else None,
        first_years=scatter(points, ranges=ranges) if points else None,
        losses=past.losses(losses) if losses else None,
    )
