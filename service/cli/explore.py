"""Readable commands for the operations that describe a market and try changes to it."""

from service.cli import views
from service.cli.app import app
from service.cli.call import report
from service.cli.options import NO_FLAGS, Common


@app.command
def describe(*, flags: Common = NO_FLAGS) -> None:
    """What a market holds: zones, stores, centers, formats and sources."""
    report("describe_market", flags, views.description)


@app.command
def stores(*, flags: Common = NO_FLAGS) -> None:
    """What each store sells, and how loaded each center is."""
    report("store_performance", flags, views.performance)


@app.command
def tract(geoid: str, /, *, flags: Common = NO_FLAGS) -> None:
    """One zone's people, demand and nearby stores."""
    report("get_tract", flags, views.tract, geoid=geoid)


@app.command
def segment(
    name: str | None = None, /, *, limit: int | None = None, flags: Common = NO_FLAGS
) -> None:
    """A segment's specialty demand, and the pockets that we miss.

    Parameters
    ----------
    name
        The segment's id. Default: the one with the most demand.
    limit
        How many zones to list. Default: 10.
    """
    report("segment_markets", flags, views.segment, segment=name, limit=limit)


@app.command
def what_if(*, flags: Common = NO_FLAGS) -> None:
    """Open or close stores, or change capacity, and see what it does."""
    report("what_if", flags, views.what_if)


@app.command
def forecast(
    *,
    weeks: int | None = None,
    start_week: int | None = None,
    runs: int | None = None,
    outage_probability: float | None = None,
    outage_weeks_min: int | None = None,
    outage_weeks_max: int | None = None,
    demand_cv: float | None = None,
    seed: int | None = None,
    flags: Common = NO_FLAGS,
) -> None:
    """Weekly orders for suppliers, through the season and random outages.

    Parameters
    ----------
    weeks
        How many weeks. Default: 26.
    start_week
        The week of the year to start from. Default: 36.
    runs
        How many simulated runs. Default: 300.
    outage_probability
        The chance that a center goes down in any one week. Default: 0.03.
    outage_weeks_min
        The shortest outage. Default: 1.
    outage_weeks_max
        The longest outage. Default: 3.
    demand_cv
        How much a week's need varies, as a coefficient of variation. Default: 0.
    seed
        The same seed gives the same runs. Default: 7.
    """
    own = {key: value for key, value in locals().items() if key != "flags"}
    report("forecast_orders", flags, views.orders, **own)
