"""`store_performance`"""

from typing import ClassVar

from service.core.actual_sales import our_stores, unit_of
from service.core.notes import notes
from service.core.operation import Context, operation
from service.core.requests import ScenarioRequest
from service.core.results import Breakdown, CenterLoad, Prediction, RatedStore, Totals


class Performance(Prediction):
    modelled_dollars: ClassVar = {
        **dict.fromkeys(("totals", "inflow", "breakdown", "centers"), True),
        "stores": {"__all__": {"captured", "revenue"}},
    }

    totals: Totals
    inflow: float
    """The part of `totals.captured`, and of `totals.market`, that comes from outside the area."""
    breakdown: Breakdown
    stores: list[RatedStore]
    centers: list[CenterLoad]


@operation()
def store_performance(request: ScenarioRequest, context: Context) -> Performance:
    """What each store sells, where the rest of the market goes, and how loaded each center is."""
    build = context.build(request)
    outcome = request.outcome(build)
    return Performance(
        **notes(build, outcome),
        unit=unit_of(build, outcome),
        totals=outcome.totals,
        inflow=outcome.inflow,
        breakdown=outcome.breakdown,
        stores=our_stores(build, outcome),
        centers=CenterLoad.rows(outcome.center_table()),
    )
