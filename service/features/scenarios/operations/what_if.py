"""`what_if`"""

from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar, Literal

from candy_engine.analysis.diversion import diversion, recapture
from candy_engine.model.outcome import Outcome, run_market
from service.core.cash.requests import CashRequest
from service.core.competitors import CompetitorChange, competitor_changes
from service.core.edge import with_reach_missing
from service.core.notes import equal, notes
from service.core.operation import Context, operation
from service.core.results import (
    Breakdown,
    CenterLoad,
    Note,
    OurStore,
    Part,
    Prediction,
    Recapture,
    Totals,
    if_given,
)
from service.core.saved_fit.record import known_sales
from service.core.saved_fit.reliability import SalesIndex, reliability_of
from service.core.standing import shared_run
from service.core.territories.results import (
    OWNERS_DOLLARS,
    OwnerChange,
    encroachment_caveats,
    owners_of,
)
from service.features.scenarios.returns import Returns, returns_of


class StoreChange(OurStore):
    status: Literal["open", "closed", "new"]
    change: float
    """Its revenue less that in the baseline."""
    change_index: float | None
    by_competitors: float | None = if_given()
    """The part of `change` that is due to competitors opening or closing, if any do."""
    reach_missing: float | None = None
    """The part of the households in its reach that no zone holds. Null outside the US."""


class Diversion(Part):
    """Where a new store's sales come from. The three parts add up to `captured`."""

    id: str
    name: str
    captured: float
    revenue: float
    from_our_stores: float
    from_competitors: float
    from_outside: float


class WhatIf(Returns, Prediction):
    modelled_dollars: ClassVar = {
        **dict.fromkeys(("scenario", "change", "breakdown", "centers"), True),
        **dict.fromkeys(("new_stores", "closed_stores"), True),
        **OWNERS_DOLLARS,
        "stores": {"__all__": {"captured", "revenue", "change", "by_competitors"}},
    }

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
    competitors: list[CompetitorChange]
    """Those that open or close."""
    owners: list[OwnerChange]
    centers: list[CenterLoad]


@operation()
def what_if(request: CashRequest, context: Context) -> WhatIf:
    """What opening or closing stores or competitors, or more capacity, does to sales and cash.

    To move a store, close it and add one: `closed_stores` says who recaptures its sales.
    """
    build = context.build(request)
    after = request.outcome(build, shared=True)
    before = shared_run(build, after.assumptions)
    gone = {"status": "closed", "captured": 0.0, "revenue": 0.0}
    # A store that moves may keep its id, and is then listed as closed and as new.
    stores = {
        (row["id"], False): row | gone | {"change": -row["revenue"]}
        for row in before.store_table().to_pylist()
    }
    for at, row in enumerate(after.store_table().to_pylist()):
        new = at >= after.first_added
        change = row["revenue"] + (0.0 if new else stores[row["id"], new]["change"])
        stores[row["id"], new] = row | {"status": "new" if new else "open", "change": change}
    for id_, sold in known_sales(build).items():
        stores[id_, False]["actual_sales"] = sold
    for key, change in _by_competitors(after).items():
        stores[key]["by_competitors"] = change
    adds_up = changes_add_up((row["change"] for row in stores.values()), before, after)
    in_all, index = change_in_totals(before, after), SalesIndex(before)
    rows = [row | {"change_index": index.of(row["change"])} for row in stores.values()]
    owners = owners_of(before, after, index)
    return WhatIf(
        **notes(build, after, checks=[adds_up], caveats=encroachment_caveats(owners)),
        **dict(returns_of(request, build, before, after)),
        unit=reliability_of(build).unit,
        net_new_index=index.of(in_all.revenue),
        baseline=before.totals,
        scenario=after.totals,
        change=in_all,
        baseline_breakdown=before.breakdown,
        breakdown=after.breakdown,
        stores=with_reach_missing(build, after, rows),
        new_stores=Diversion.rows(diversion(after)),
        closed_stores=recapture(before, after),
        competitors=competitor_changes(after),
        owners=owners,
        centers=CenterLoad.rows(after.center_table()),
    )


def _by_competitors(after: Outcome) -> dict[tuple[str, bool], float]:
    """By id and newness, each open store's revenue less that with the competitors as they are."""
    if not after.competitor_moves.any:
        return {}
    ours = replace(after.scenario, add_competitors=(), remove_competitors=())
    changes = after.revenue - run_market(after.market, after.assumptions, ours).revenue
    keys = ((store.id, row >= after.first_added) for row, store in enumerate(after.stores))
    return dict(zip(keys, changes.tolist(), strict=True))


def change_in_totals(before: Outcome, after: Outcome) -> Totals:
    pairs = zip(after.totals._fields, after.totals, before.totals, strict=True)
    return Totals(**{key: now - was for key, now, was in pairs})


def changes_add_up(changes: Iterable[float], before: Outcome, after: Outcome) -> Note:
    message = "The stores' changes add up to the change in revenue."
    in_all = after.totals.revenue - before.totals.revenue
    return equal("changes_add_up", message, sum(changes), in_all, scale=after.totals.market)
