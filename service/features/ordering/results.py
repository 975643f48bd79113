"""An order plan. Quantities are cases, and `value` is dollars at what the goods sell for."""

import datetime

from service.core.results import Part, Result


class OrderLine(Part):
    supplier: str
    dc: str | None
    category: str
    order_date: datetime.date
    arrival_date: datetime.date
    cases: int
    value: float
    cost: float | None
    """Null with no case_cost."""
    safety_stock: float
    """Cases, like the next two, for the end of the first whole week that it serves."""
    build_ahead: float
    projected_stock: float


class SupplierTotal(Part):
    supplier: str
    order_days: int
    cases: int
    value: float
    cost: float | None
    """Null unless all that it supplies has a case_cost."""


class ItemService(Part):
    """One category at one center."""

    supplier: str
    dc: str | None
    category: str
    lead_time_days: float
    on_hand: float
    target: float
    service_level: float
    fill_rate: float
    unrevised_service_level: float
    lost_before_delivery: float
    lost_to_capacity: float


class StockWeek(Part):
    """Cases, if need is as forecast."""

    date: datetime.date
    dc: str | None
    category: str
    need: float
    arriving: float
    safety_stock: float
    build_ahead: float
    projected_stock: float
    short: float
    service_level: float
    """Share of the fresh runs that meet this week."""


class OrderPlan(Result):
    """Service is over the weeks that these orders serve, on runs that did not set the plan."""

    orders: list[OrderLine]
    start_date: datetime.date
    order_weeks: int
    runs: int
    target: float
    service_level: float
    """Share of weeks in which a center meets a category's whole need, if replanned weekly."""
    fill_rate: float
    """Share of the dollars needed that are met."""
    unrevised_service_level: float
    """If the listed orders are never revised."""
    unrevised_fill_rate: float
    lost_before_delivery: float
    """Expected dollars of sales lost before a new order could arrive."""
    lost_to_capacity: float
    """Dollars of forecast need that building ahead cannot meet."""
    suppliers: list[SupplierTotal]
    items: list[ItemService]
    weeks: list[StockWeek]
