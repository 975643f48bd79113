"""The backtest of orders, and where its evidence is thin."""

from collections.abc import Iterator, Sequence
from datetime import date

from candy_engine.errors import InputError
from candy_engine.forecasting.backtests import orders as engine
from candy_engine.forecasting.history import History
from candy_engine.model.trade import WEEKS_A_YEAR
from candy_engine.wording import by_reader
from service.core.formatting import counted
from service.core.results import Note, known
from service.features.backtest.results import Origin, PastOrders, PastWeek
from warehouse.fit.pattern import typed_in
from warehouse.market.settings import Settings
from warehouse.progress import progress

_QUARTERS = 8
_FEW_WEEKS = 52


def origins_of(history: History, days: Sequence[date]) -> list[int]:
    """The weeks to forecast from: those of `days`, or else the latest quarters."""
    seen = history.known.any(axis=0).cumsum()

    def usable(week: int) -> bool:
        return 0 < week < history.weeks and seen[week - 1] >= engine.WEEKS_NEEDED

    if not days:
        return list(filter(usable, engine.quarters(history, _QUARTERS)))
    for day in days:
        if not usable(engine.origin_of(history, day)):
            raise InputError(
                f"A forecast from {day} cannot be tested: it needs {engine.WEEKS_NEEDED} weeks of"
                f" sales before it, and one after. The history's weeks begin from {history.first}"
                f" to {history.day(history.weeks - 1)}."
            )
    return sorted({engine.origin_of(history, day) for day in days})


def past_orders(
    history: History, settings: Settings, origins: Sequence[int], weeks: int
) -> PastOrders | None:
    forecasts = []
    with progress("Forecasting orders from past dates", len(origins)) as advance:
        for origin in origins:
            typed = typed_in(settings, origin)
            forecasts.append(engine.past_forecast(history, origin, weeks, typed))
            advance(1)
    if not (score := engine.score(forecasts)):
        return None
    return PastOrders.of(score, origins=[_origin(history, one) for one in forecasts])


def orders_caveats(history: History, orders: PastOrders | None) -> Iterator[Note]:
    if not orders:
        yield Note(
            "short_backtest",
            "No forecast of orders could be tested. The history has"
            f" {counted(history.weeks, 'week')}, and a test needs {engine.WEEKS_NEEDED} with sales"
            " before the start of a quarter, or before "
            + by_reader("a date in `origins`", "a date that you choose")
            + ", and some after it.",
        )
        return
    said = []
    if orders.weeks < _FEW_WEEKS:
        said.append(
            f"Only {counted(orders.weeks, 'week')} could be tested, too few to judge the forecast's"
            " error or its band."
        )
    if early := sum(history.week_of(one.date) < WEEKS_A_YEAR for one in orders.origins):
        said.append(
            f"{counted(early, 'forecast')} had under a year of history, and so no learned season."
        )
    if history.period == "month":
        said.append("The history is by month, so its weeks are smoother than the real ones were.")
    if said:
        yield Note("short_backtest", " ".join(said))


def _origin(history: History, forecast: engine.PastForecast) -> Origin:
    score = engine.score([forecast])
    columns = forecast.weeks, forecast.mean, forecast.p10, forecast.p90, forecast.actual
    return Origin(
        date=history.day(forecast.origin),
        error=score.error if score else None,
        coverage=score.coverage if score else None,
        weeks=[
            PastWeek(date=history.day(week), mean=mean, p10=p10, p90=p90, actual=known(actual))
            for week, mean, p10, p90, actual in zip(*columns, strict=True)
        ],
    )
