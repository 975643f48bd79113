"""`what_if`"""

from typing import Literal

from candy_engine.analysis.diversion import diversion, recapture
from candy_engine.model.outcome import run_market
from service.core.notes import equal, notes
from service.core.operation import Context, operation
from service.core.requests import ScenarioRequest
from service.core.results import Breakdown, CenterLoad, Part, Result, StoreSales, Totals, Unit
from service.core.saved_fit.standing import Index, standing_of


class StoreChange(StoreSales):
    status: Literal["open", "closed", "new"]
    change: float
    change_index: float | None
    """Revenue against the baseline."""


class Diversion(Part):
    """Who held a new store's sales before it. The three parts add up to `captured`."""

    id: str
    name: str
    captured: float
    revenue: float
    from_our_stores: float
    from_competitors: float
    from_outside: float


class Heir(Part):
    id: str
    name: str
    captured: float


class Recapture(Part):
    """Where a closed store's sales go, before caps. The four parts add up to `captured`."""

    id: str
    name: str
    captured: float
    to_our_stores: float
    to_new_stores: float
    """To the scenario's added stores, as when this one moves."""
    to_competitors: float
    to_outside: float
    recaptured_by: list[Heir]
    """Each store of ours, old or new, that gets some; the most first."""


class WhatIf(Result):
    unit: Unit
    """`index` where the saved fit is too weak for people to be shown its dollars."""
    net_new_index: float | None
    """The change in revenue, where our average store sells 100."""
    baseline: Totals
    """Under the same assumptions, without the scenario."""
    scenario: Totals
    change: Totals
    baseline_breakdown: Breakdown
    breakdown: Breakdown
    stores: list[StoreChange]
    new_stores: list[Diversion]
    closed_stores: list[Recapture]
    centers: list[CenterLoad]


@operation()
def what_if(request: ScenarioRequest, context: Context) -> WhatIf:
    """What opening stores, closing stores or changing capacity does to each store and in all.

    To move a store, close it and add one: `closed_stores` says who recaptures its sales.
    """
    build = context.build(request)
    after = request.outcome(build)
    before = run_market(build.market, after.assumptions)
    is_new = [False] * (len(after.stores) - len(after.added)) + [True] * len(after.added)
    gone = {"status": "closed", "captured": 0.0, "revenue": 0.0}
    # A store that moves may keep its id, and is then listed as closed and as new.
    stores = {
        (row["id"], False): row | gone | {"change": -row["revenue"]}
        for row in before.store_table().to_pylist()
    }
    for row, new in zip(after.store_table().to_pylist(), is_new, strict=True):
        change = row["revenue"] + (0.0 if new else stores[row["id"], new]["change"])
        stores[row["id"], new] = row | {"status": "new" if new else "open", "change": change}
    change = Totals(
        **{key: now - getattr(before.totals, key) for key, now in after.totals._asdict().items()}
    )
    adds_up = equal(
        "changes_add_up",
        "The stores' changes add up to the change in revenue.",
        sum(row["change"] for row in stores.values()),
        change.revenue,
        scale=after.totals.market,
    )
    index = Index(before)
    return WhatIf(
        **notes(build, after, checks=[adds_up]),
        unit=standing_of(build).unit,
        net_new_index=index.of(change.revenue),
        baseline=Totals(**before.totals._asdict()),
        scenario=Totals(**after.totals._asdict()),
        change=change,
        baseline_breakdown=Breakdown(**before.breakdown._asdict()),
        breakdown=Breakdown(**after.breakdown._asdict()),
        stores=[
            StoreChange.model_validate(row | {"change_index": index.of(row["change"])})
            for row in stores.values()
        ],
        new_stores=Diversion.rows(diversion(after)),
        closed_stores=[Recapture.model_validate(row) for row in recapture(before, after)],
        centers=CenterLoad.rows(after.center_table()),
    )
