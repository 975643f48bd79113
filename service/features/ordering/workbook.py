"""An order plan as a workbook, with a sheet that can be sent to each supplier."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from service.core.exports.sheets import Sheet, sheets_of
from service.core.results import Part
from service.features.ordering.results import OrderLine, OrderPlan, SupplierTotal

_AT_COST, _AT_VALUE = "Total at cost ($)", "Total at our selling prices ($)"


def sheets(result: OrderPlan) -> list[Sheet]:
    """Every order comes first, since a CSV file holds only the first sheet."""
    data = {sheet.name: sheet for sheet in sheets_of(result)}
    by_supplier = defaultdict(list)
    for line in result.orders:
        by_supplier[line.supplier].append(line)
    return [
        _with_dates(data["orders"], result.orders),
        _summary(result),
        *(_to_send(one, by_supplier[one.supplier], result) for one in result.suppliers),
        data["items"],
        _with_dates(data["weeks"], result.weeks),
        replace(data["summary"], name="figures"),
        data["notes"],
    ]


def _with_dates(sheet: Sheet, records: Sequence[Part]) -> Sheet:
    return replace(sheet, rows=[[getattr(one, name) for name in sheet.columns] for one in records])


def _summary(result: OrderPlan) -> Sheet:
    totals = result.suppliers
    rows: list[list[Any]] = [[s.supplier, s.order_days, s.cases, s.cost, s.value] for s in totals]
    costs = [one.cost for one in totals if one.cost is not None]
    whole = [
        "All suppliers",
        len({line.order_date for line in result.orders}),
        sum(one.cases for one in totals),
        round(sum(costs), 2) if len(costs) == len(totals) else None,
        round(sum(one.value for one in totals), 2),
    ]
    columns = ["Supplier", "Order days", "Cases", _AT_COST, _AT_VALUE]
    return Sheet("summary", columns, [*rows, whole], to_the_cent=(3, 4))


def _to_send(total: SupplierTotal, lines: list[OrderLine], result: OrderPlan) -> Sheet:
    """It holds nothing of our stock or other suppliers, and our prices only if it has no costs."""
    at_cost, rows = total.cost is not None, []
    for line in lines:
        dollars = (line.cost or 0.0) if at_cost else line.value
        rows.append(
            [
                line.supplier,
                "Order" if line.order_date == result.start_date else "Forecast",
                line.order_date,
                line.arrival_date,
                result.names.center(line.dc),
                result.names.category(line.category),
                line.cases,
                round(dollars / line.cases, 4),
                dollars,
            ]
        )
    columns = [
        "Supplier",
        "Status",
        "Order date",
        "Delivery date",
        "Deliver to",
        "Category",
        "Cases",
    ]
    columns += ["Cost a case ($)", _AT_COST] if at_cost else ["A case sells for ($)", _AT_VALUE]
    return Sheet(total.supplier, columns, rows, to_the_cent=(7, 8), named_by_user=True)
