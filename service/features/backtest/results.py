"""What `backtest` returns."""

import datetime

from service.core.results import Part, Result


class PastWeek(Part):
    date: datetime.date
    mean: float
    p10: float
    p90: float
    actual: float | None


class Origin(Part):
    """A forecast from only the weeks before `date`."""

    date: datetime.date
    error: float | None
    coverage: float | None
    weeks: list[PastWeek]


class PastOrders(Part):
    error: float
    """The sum of the misses over the sum of the orders."""
    same_store_error: float
    """The same, without the stores that opened after each origin."""
    bias: float
    coverage: float
    """Share of weeks from p10 to p90."""
    weeks: int
    rules: dict[str, float]
    """Simple rules' errors."""
    origins: list[Origin]


class Backtest(Result):
    orders: PastOrders | None
