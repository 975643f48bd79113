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


class PastOpening(Part):
    id: str
    name: str
    date: datetime.date
    replaces: str | None
    """The store that it took over from, which makes it no true opening."""
    weeks: int
    """Those of its first year whose sales are known. The rest are filled in at its pace."""
    first_year: float | None
    opening_stock: float | None
    """The first order's excess, which `first_year` leaves out."""
    as_of: datetime.date | None
    """The prediction knew only the weeks before this."""
    predicted: float | None
    low: float | None
    high: float | None
    chain_average: float | None
    substitution: float | None
    controls: int
    scored: bool
    note: str | None


class Neighbour(Part):
    """A store of ours near an opening. A loss is a share of its sales."""

    opening: str
    id: str
    name: str
    km: float
    loss: float
    low: float
    high: float
    standard_error: float
    """In logs."""
    clear: bool
    """Whether the change is over two standard errors."""
    predicted: float | None
    scored: bool
    note: str | None


class FirstYears(Part):
    openings: int
    median_error: float
    chain_average_error: float
    bias: float
    coverage: float


class Losses(Part):
    """Means over the scored neighbours at a distance. The last row has them all."""

    from_km: float
    to_km: float
    openings: int
    neighbours: int
    loss: float
    standard_error: float
    clear: bool
    predicted: float
    error: float
    no_loss_error: float


class Backtest(Result):
    """Ranges are 80% ranges."""

    orders: PastOrders | None
    openings: list[PastOpening]
    neighbours: list[Neighbour]
    first_years: FirstYears | None
    losses: list[Losses]
