"""What the results about supply share."""

from candy_engine.model.outcome import Outcome
from service.core.actual_sales import unit_of
from service.core.results import Result, if_given
from service.core.saved_fit.reliability import SalesIndex
from warehouse.build.published import Build


class SupplyResult(Result):
    index_a_dollar: float | None = if_given()
    """Given where a weak fit withholds a scenario's dollars from people: the points of the sales
    index in a dollar a year."""


def index_a_dollar(build: Build, outcome: Outcome) -> float | None:
    """The points of the sales index in a dollar a year; None where dollars may be shown."""
    return SalesIndex(outcome).of(1) if unit_of(build, outcome) == "index" else None
