"""`forecast_orders`"""

import datetime
from collections.abc import Iterator

from pydantic import Field

from candy_engine import limits
from candy_engine.forecasting.orders import Forecast, Simulation, check_size, forecast
from candy_engine.wording import by_reader
from service.core.formatting import short_dollars
from service.core.notes import equal
from service.core.operation import Context, Effect, operation
from service.core.results import Note, Part
from service.core.workload import simulation_workload
from service.features.supply.learned import Learned, forecast_notes, learned_of
from service.features.supply.requests import HorizonRequest
from service.features.supply.results import SupplyResult, index_a_dollar

_NOISY = 0.1
_OF_HORIZON = HorizonRequest.model_fields.keys()


class ForecastRequest(HorizonRequest):
    runs: int = Field(Simulation.runs, ge=1, le=limits.RUNS)
    """How many simulated runs."""
    outage_probability: float = Field(Simulation.outage_probability, ge=0, le=1)
    """Chance that a working center goes down in any one week."""
    outage_weeks_min: int = Field(Simulation.outage_weeks_min, ge=1, le=limits.WEEKS)
    """The shortest outage."""
    outage_weeks_max: int = Field(Simulation.outage_weeks_max, ge=1, le=limits.WEEKS)
    """The longest outage."""
    seed: int = Field(Simulation.seed, ge=0)
    """The same seed gives the same runs."""


class WeeklyOrder(Part):
    """Dollars that one center ships in one week."""

    week: int
    date: datetime.date | None
    """Its first day; null with no history or start_date."""
    dc: str | None
    mean: float
    peak: float
    """The largest order in any run."""
    p10: float | None
    p90: float | None


class CategoryOrder(Part):
    category: str
    ordered: float
    by_center: dict[str, float]


class Orders(SupplyResult):
    """Dollars over the weeks asked for, as means over the runs."""

    expected_orders: float
    orders_p10: float | None
    """With `orders_p90`, the 80% range of all the weeks' orders together."""
    orders_p90: float | None
    expected_lost: float
    lost_to_peaks: float
    """Need above a center's own capacity."""
    lost_to_outages: float
    standard_error: float | None
    """Of `expected_lost`; null for a single run."""
    outage_share: float
    """Share of runs with an outage."""
    runs: int
    weeks: list[WeeklyOrder]
    categories: list[CategoryOrder]
    learned: Learned | None
    """What the history shows; null without one."""


@operation(Effect.BULK)
def forecast_orders(request: ForecastRequest, context: Context) -> Orders:
    """What suppliers should expect: each center's weekly orders, through peaks and outages."""
    build = context.build(request)
    outcome = request.outcome(build)
    own = request.model_dump(include=ForecastRequest.model_fields.keys() - _OF_HORIZON)
    horizon = request.horizon(build)
    simulation, weekly = Simulation(**vars(horizon), **own), request.need(build, outcome)
    check_size(outcome, simulation)
    kind = "learned_forecast" if weekly.learned else "forecast"
    context.expect(simulation_workload(kind, request.runs, len(weekly.mean), weekly.mean[0].size))
    found = forecast(outcome, simulation, weekly)
    in_all, need = found.expected_orders + found.expected_lost, found.expected_need
    balanced = equal("orders_balance", "Orders and losses add up to need.", in_all, need)
    ordered: dict[str, dict[str | None, float]] = {}
    for row in found.categories.to_pylist():
        if row["ordered"]:
            ordered.setdefault(row["category"], {})[row["dc"]] = row["ordered"]
    return Orders.of(
        found,
        **forecast_notes(build, outcome, horizon, [balanced], [*_caveats(found)]),
        learned=learned_of(build.pattern, horizon) if build.pattern else None,
        runs=request.runs,
        index_a_dollar=index_a_dollar(build, outcome),
        weeks=WeeklyOrder.rows(found.weeks),
        categories=[
            CategoryOrder(
                category=category,
                ordered=sum(by_center.values()),
                by_center={dc: total for dc, total in by_center.items() if dc},
            )
            for category, by_center in ordered.items()
        ],
    )


def _caveats(found: Forecast) -> Iterator[Note]:
    if found.weeks["p10"].null_count:
        message = "Weekly need follows the season exactly. To see a range of orders, " + by_reader(
            "set demand_cv, or load past sales with `candy import history FILE`.",
            "set the weekly variation of demand, or load your sales history.",
        )
        yield Note("steady_demand", message)
    if (error := found.standard_error or 0) > max(_NOISY * found.expected_lost, 1):
        message = f"Expected loss has a standard error of {short_dollars(error)}; use more runs."
        yield Note("few_runs", message)
