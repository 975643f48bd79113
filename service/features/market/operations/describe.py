"""`describe_market`"""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import date, timedelta
from typing import ClassVar, Literal

import numpy as np

from candy_engine.model.outcome import Outcome
from candy_engine.model.trade import RANGES
from candy_engine.plain_names import label
from service.core.actual_sales import our_stores, unit_of
from service.core.notes import notes
from service.core.operation import Context, operation
from service.core.requests import ScenarioRequest
from service.core.results import Part, Prediction, RatedStore, if_given
from service.features.screening.overview import Screening, screening_of
from warehouse.build.published import Build


class Center(Part):
    id: str
    name: str
    lon: float
    lat: float
    capacity: dict[str, float | None]
    """Dollars a week by category; null is unlimited."""


class Segment(Part):
    id: str
    label: str


class Buffer(Part):
    """The zones around the area, whose people may shop in it. No other figure includes them."""

    zones: int
    population: int


class SalesHistory(Part):
    """What `candy import history` has loaded. The table `store_history` has each store's part."""

    period: Literal["day", "week", "month"]
    first: date
    last: date
    """The first and last day of its whole weeks."""
    weeks: int
    stores: int
    """How many have sales in it, open or closed."""
    closed: list[str]
    categories: list[str]


class StoreFormat(Part):
    name: str
    cost: float
    running_cost: float
    rent: float
    size: float
    carries: list[str]


class AssumptionRange(Part):
    label: str
    meaning: str
    usual: list[float]
    """The lowest and highest usual value."""


class MarketDescription(Prediction):
    modelled_dollars: ClassVar = {"stores": {"__all__": {"captured", "revenue"}}}

    market: str
    title: str
    trade: str
    can_plan: bool
    """Whether it has a demand model. Without one it can only be screened."""
    zones: int
    """How many zones its area has, or how many cells if it has no demand model."""
    population: int | None
    households: int
    demand: float | None
    buffer: Buffer | None = if_given()
    bounds: list[float]
    """West, south, east and north of the area's points."""
    counties: list[str]
    competitors: int
    candidates: int
    """How many sites were imported for `evaluate_sites`."""
    store_attributes: list[str]
    """The further columns that our stores have, which a site's `attributes` may give too."""
    stores_with_sales: int
    sales_history: SalesHistory | None = if_given()
    has_fit: bool
    """Whether a fit to those sales is saved. `calibrate` with `saved` shows it."""
    has_customers: bool
    has_suppliers: bool
    stores: list[RatedStore]
    centers: list[Center]
    categories: list[str]
    segments: list[Segment]
    formats: list[StoreFormat]
    margin: float | None
    """The share of sales that is left before a store's yearly costs."""
    defaults: dict[str, float]
    """The market's own value for each assumption."""
    assumptions: dict[str, AssumptionRange]
    vintages: dict[str, str]
    """The period that each source covers."""
    screening: Screening


@operation()
def describe_market(request: ScenarioRequest, context: Context) -> MarketDescription:
    """What a market holds: its zones, our stores, centers, segments, formats and defaults.

    Start here to learn the ids and names that other operations take.
    """
    build = context.build(request)
    runs = build.can_plan or request.scenario or request.changes()
    outcome = request.outcome(build, shared=True) if runs else None
    zones, trade, settings = build.zones, build.settings.to_trade(), build.settings
    area = zones.in_area
    buffer = Buffer(zones=(~area).sum(), population=round(np.nansum(zones.pop[~area])))
    return MarketDescription(
        **notes(build, outcome),
        unit=unit_of(build, outcome),
        market=build.folder.name,
        title=settings.title or build.folder.name,
        trade=settings.trade.name or trade.category,
        can_plan=build.can_plan,
        zones=area.sum(),
        population=None if np.isnan(zones.pop[area]).all() else round(np.nansum(zones.pop[area])),
        households=round(zones.households[area].sum()),
        demand=outcome.area_demand.sum() if outcome else None,
        buffer=buffer if buffer.zones else None,
        bounds=list(zones.box),
        counties=sorted(zones.table["county"].filter(area).drop_null().unique().to_pylist()),
        competitors=build.tables["competitors"].num_rows or _shops_in_cells(build),
        candidates=build.tables["candidates"].num_rows,
        store_attributes=sorted(
            {key for row in build.tables["stores"]["attributes"].to_pylist() for key, _ in row}
        ),
        stores_with_sales=len(build.tables["stores"]["sales"].drop_null()),
        sales_history=_sales_history(build),
        has_fit=settings.calibration is not None,
        has_customers=build.tables["customers"].num_rows > 0,
        has_suppliers=build.tables["suppliers"].num_rows > 0,
        stores=our_stores(build, outcome) if outcome else [],
        centers=list(_centers(build, outcome)) if outcome else [],
        categories=list(trade.categories),
        segments=[Segment(id=id_, label=label) for id_, label in settings.trade.segments.items()],
        formats=[StoreFormat.of(own, name=name) for name, own in trade.formats.items()],
        margin=trade.margin,
        defaults=asdict(trade.assumptions),
        assumptions={
            name: AssumptionRange.of(known, label=label(name)) for name, known in RANGES.items()
        },
        vintages={one["code"]: one["vintage"] for one in build.sources if one["vintage"]},
        screening=screening_of(build),
    )


def _sales_history(build: Build) -> SalesHistory | None:
    if not (history := build.history):
        return None
    return SalesHistory(
        period=history.period,
        first=history.first,
        last=history.day(history.weeks) - timedelta(1),
        weeks=history.weeks,
        stores=history.has_sales.sum(),
        closed=sorted(build.closed_stores),
        categories=list(history.categories),
    )


def _centers(build: Build, outcome: Outcome) -> Iterator[Center]:
    categories = build.market.trade.categories
    for row in build.tables["centers"].to_pylist():
        weekly = outcome.capacity[build.market.centers.index(row["id"])]
        capacity = [None if np.isinf(most) else most for most in weekly]
        yield Center(**row, capacity=dict(zip(categories, capacity, strict=True)))


def _shops_in_cells(build: Build) -> int:
    """Ready-made cells come with counts of shops, and no list of them."""
    return 0 if build.can_plan else int(build.tables["hexes"]["n_shops"].to_numpy().sum())
