"""`backtest`"""

from datetime import date

from pydantic import Field

from candy_engine import limits
from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from service.core.notes import notes
from service.core.operation import Context, Effect, operation
from service.core.requests import Request
from service.features.backtest.openings import NOT_TESTED, past_openings
from service.features.backtest.orders import orders_caveats, origins_of, past_orders
from service.features.backtest.results import Backtest

_MOST_ORIGINS = 60


class BacktestRequest(Request):
    origins: list[date] = Field([], max_length=_MOST_ORIGINS)
    """Dates to forecast orders from; by default the last 8 quarters."""
    weeks: int = Field(13, ge=1, le=limits.WEEKS)
    """Weeks in each forecast."""
    openings: bool = True
    """Test past openings too."""


@operation(Effect.SLOW | Effect.PRIVATE)
def backtest(request: BacktestRequest, context: Context) -> Backtest:
    """How past orders and openings would have been predicted, from only what was known then."""
    build = context.build(request)
    if not (history := build.history):
        raise InputError(
            f"{build.folder.name} has no history to test against. Load our stores' sales by week"
            + by_reader(" with `candy import history FILE`.", ".")
        )
    origins = origins_of(history, request.origins)
    orders = past_orders(history, build.settings, origins, request.weeks)
    tested = past_openings(build) if request.openings else NOT_TESTED
    caveats = [*orders_caveats(history, orders), *tested.caveats]
    return Backtest.of(tested, **notes(build, caveats=caveats), orders=orders)
