"""The engine's arrays as the rows of an order plan."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import groupby
from math import ceil
from operator import attrgetter
from typing import Any

import numpy as np

from candy_engine.forecasting.replenishment.items import Item
from candy_engine.forecasting.replenishment.plan import Replenishment
from service.features.ordering.results import ItemService, OrderLine, StockWeek, SupplierTotal

Labels = Sequence[dict[str, Any]]
"""Each item's `dc` and `category`."""


def order_lines(
    plan: Replenishment, items: Sequence[Item], labels: Labels, first: date
) -> list[OrderLine]:
    lines = []
    for week, at in np.argwhere(plan.listed.received > 0).tolist():
        terms, cases = items[at].terms, int(plan.listed.received[week, at])
        day = first + timedelta(weeks=week - terms.lead_weeks)
        lines.append(
            OrderLine(
                supplier=terms.supplier,
                **labels[at],
                order_date=day,
                arrival_date=day + timedelta(ceil(terms.lead_time_days)),
                cases=cases,
                value=round(cases * terms.case_value, 2),
                cost=terms.case_cost and round(cases * terms.case_cost, 2),
                **_stock(plan, week, at),
            )
        )
    return sorted(lines, key=lambda one: (one.order_date, one.supplier, one.dc or "", -one.value))


def supplier_totals(lines: list[OrderLine]) -> list[SupplierTotal]:
    totals, supplier = [], attrgetter("supplier")
    for name, group in groupby(sorted(lines, key=supplier), supplier):
        own = list(group)
        costs = [line.cost for line in own if line.cost is not None]
        totals.append(
            SupplierTotal(
                supplier=name,
                order_days=len({line.order_date for line in own}),
                cases=sum(line.cases for line in own),
                value=round(sum(line.value for line in own), 2),
                cost=round(sum(costs), 2) if len(costs) == len(own) else None,
            )
        )
    return sorted(totals, key=lambda one: -one.value)


def item_services(plan: Replenishment, items: Sequence[Item], labels: Labels) -> list[ItemService]:
    figures = {
        "on_hand": plan.on_hand,
        "service_level": plan.revised.levels,
        "fill_rate": plan.revised.fill_rates,
        "unrevised_service_level": plan.unrevised.levels,
        "lost_before_delivery": plan.revised.lost_before,
        "lost_to_capacity": plan.as_forecast.lost,
    }
    return [
        ItemService.of(
            item.terms,
            **labels[at],
            target=item.terms.service_level,
            **{name: values[at] for name, values in figures.items()},
        )
        for at, item in enumerate(items)
    ]


def stock_weeks(plan: Replenishment, labels: Labels, first: date) -> Iterator[StockWeek]:
    """Each item's weeks, up to the last that its orders serve."""
    for at, lead in enumerate(plan.network.lead.tolist()):
        for week in range(plan.weeks + lead):
            yield StockWeek(
                date=first + timedelta(weeks=week),
                **labels[at],
                need=round(float(plan.network.mean[week, at]), 2),
                arriving=round(float(plan.listed.received[week, at] + plan.due[week, at]), 2),
                short=round(float(plan.listed.short[week, at]), 2),
                service_level=round(float(plan.met[week, at]), 4),
                **_stock(plan, week, at),
            )


def _stock(plan: Replenishment, week: int, at: int) -> dict[str, Any]:
    held = {
        "safety_stock": plan.safety_stock,
        "build_ahead": plan.build_ahead,
        "projected_stock": plan.listed.stock,
    }
    return {name: round(float(cases[week, at]), 2) for name, cases in held.items()}
