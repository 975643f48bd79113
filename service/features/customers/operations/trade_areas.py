"""`compare_trade_areas`"""

import numpy as np

from service.core.notes import notes
from service.core.operation import Context, Effect, operation
from service.core.requests import ScenarioRequest, Text
from service.core.results import Part, Result
from service.features.customers.comparison import Agreement, Compared, Comparison, Measure
from warehouse.build.published import Build


class TradeAreasRequest(ScenarioRequest):
    store: Text | None = None
    """A store's id, to list its zones."""


class _Store(Part):
    id: str
    name: str
    lon: float
    lat: float
    visits: float | None
    spend: float | None


class StoreTradeArea(Agreement, _Store):
    pass


class ZoneShares(Part):
    geoid: str
    place: str | None
    area: str
    lon: float
    lat: float
    km: float
    observed: float
    """Its share of the store's trade, from 0 to 1."""
    modelled: float


class TradeAreas(Result):
    measure: Measure
    """What the observed shares are of. The modelled ones are of sales."""
    chain: Agreement
    """All stores that have customers."""
    zones: list[ZoneShares]
    """Those of `store`, the nearest first."""
    stores: list[StoreTradeArea]
    """The least overlap first."""


@operation(Effect.PRIVATE)
def compare_trade_areas(request: TradeAreasRequest, context: Context) -> TradeAreas:
    """Where each store's imported customers live, against the model: trips and overlap."""
    build = context.build(request)
    outcome = request.outcome(build)
    compared = Comparison(build, outcome)
    shown = compared.stores if request.store is None else [compared.store(request.store)]
    return TradeAreas(
        **notes(build, outcome, caveats=compared.caveats(shown)),
        measure=compared.measure,
        chain=Agreement.within(compared.chain()),
        zones=[] if request.store is None else _zones(build, compared, shown[0]),
        stores=sorted(map(_store, shown), key=lambda store: store.overlap),
    )


def _store(one: Compared) -> StoreTradeArea:
    figures = Agreement.within(one.area).model_dump()
    return StoreTradeArea.of(
        one.store, name=one.name, visits=one.visits, spend=one.spend, **figures
    )


def _zones(build: Build, compared: Comparison, one: Compared) -> list[ZoneShares]:
    area = one.area
    named = build.market.zones.table.select(["geoid", "place", "lon", "lat"])
    rows = named.take(area.zone).to_pylist()
    return [
        ZoneShares(
            **rows[at],
            area=compared.labels[area.zone[at]],
            km=area.km[at],
            observed=area.observed[at],
            modelled=area.modelled[at],
        )
        for at in np.argsort(area.km, kind="stable").tolist()
    ]
