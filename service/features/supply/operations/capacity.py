"""`capacity_value`"""

from pydantic import Field

from candy_engine.analysis.capacity_value import worth_of_capacity
from candy_engine.wording import by_reader
from service.core.notes import notes
from service.core.operation import Context, operation
from service.core.requests import Dollars, ScenarioRequest
from service.core.results import CenterLoad, Note
from service.features.supply.results import SupplyResult, index_a_dollar


class CapacityRequest(ScenarioRequest):
    step: Dollars = Field(1000.0, gt=0)
    """The added capacity to value, in dollars a week."""


class CapacityWorth(CenterLoad):
    value: float
    """Calendar revenue a year that `step` more weekly capacity would add."""
    revenue_value: float
    """The same for revenue in an average week."""
    lost: float
    """Calendar revenue a year that this cap costs in all."""
    shortfall: float
    """The added weekly capacity at which even the busiest week ships in full."""


class CapacityValue(SupplyResult):
    step: float
    centers: list[CapacityWorth]
    """Every center and category, the most valuable first."""


@operation()
def capacity_value(request: CapacityRequest, context: Context) -> CapacityValue:
    """What another $1,000 of weekly capacity is worth at each center and category.

    Pass a plan's `add` to see whether supply, not stores, limits that plan.
    """
    build = context.build(request)
    outcome = request.outcome(build)
    rows = CapacityWorth.rows(worth_of_capacity(outcome, request.step))
    centers = sorted((row for row in rows if row.dc), key=lambda row: (-row.value, -row.lost))
    message = "This market has no centers, so supply is never the limit. " + by_reader(
        "Add centers.csv.", "Load your distribution centers to cap it."
    )
    found = notes(build, outcome, caveats=[] if centers else [Note("no_centers", message)])
    return CapacityValue(
        **found, step=request.step, centers=centers, index_a_dollar=index_a_dollar(build, outcome)
    )
