"""`order_plan`"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field

from candy_engine import limits
from candy_engine.errors import InputError
from candy_engine.forecasting.horizon import next_week_numbered
from candy_engine.forecasting.need import Need
from candy_engine.forecasting.replenishment.items import SERVICE_LEVELS, Item
from candy_engine.forecasting.replenishment.plan import (
    FEWEST_RUNS,
    Replenishment,
    plan_orders,
    weeks_to_forecast,
)
from candy_engine.jit import Flags, Floats
from candy_engine.wording import by_reader, labelled, named
from service.core.formatting import dollars, listed, short_dollars
from service.core.notes import equal
from service.core.operation import Context, Effect, operation
from service.core.results import Note
from service.features.ordering import tables
from service.features.ordering.matching import Matching, terms_of
from service.features.ordering.results import OrderPlan
from service.features.supply.learned import forecast_notes
from service.features.supply.requests import HorizonRequest
from warehouse.build.published import Build

ASSUMED_CV = 0.2
_NOTICEABLE = 0.02  # of service, or of the need before a first delivery


def _share(value: object) -> object:
    """95 and 95% mean 0.95, as they do in a file."""
    with suppress(ValueError):
        if isinstance(value, str | int | float):
            number = float(str(value).strip().removesuffix("%"))
            return round(number / 100, 9) if number >= 100 * SERVICE_LEVELS[0] else number
    return value


ServiceLevel = Annotated[
    float, Field(ge=SERVICE_LEVELS[0], le=SERVICE_LEVELS[1]), BeforeValidator(_share)
]


class OrderPlanRequest(HorizonRequest):
    weeks: int = Field(13, ge=1, le=limits.WEEKS)
    """How many weeks to order in."""
    service_level: ServiceLevel | None = None
    """Share of weeks with all need met, as 0.95. By default each category's own."""
    runs: int | None = Field(None, ge=FEWEST_RUNS, le=limits.RUNS)
    """Simulated runs; by default up to 2,000."""
    seed: int = Field(7, ge=0)


@operation(Effect.BULK | Effect.PRIVATE)
def order_plan(request: OrderPlanRequest, context: Context) -> OrderPlan:
    """Cases to order by supplier, center and date, and the service level that they reach."""
    build = context.build(request)
    longest = max(terms_of(row).lead_weeks for row in _supplier_rows(build))
    outcome, assumed = request.outcome(build), _assumed(request, build)
    span = {"weeks": weeks_to_forecast(request.weeks, longest)}
    ahead = request.model_copy(update=assumed | span)
    need = ahead.need(build, outcome)
    matching = Matching(build, need, request.weeks, request.service_level)
    items, first = matching.items, need.weeks.first
    assert first is not None
    capacity = outcome.capacity_by_week(len(need.mean))
    _check_minimums(matching, need, capacity.max(axis=0))
    plan = plan_orders(items, need, capacity, request.weeks, request.runs, request.seed)

    centers = outcome.market.centers.ids
    labels = [
        {"dc": centers[one.center], "category": need.categories[one.category]} for one in items
    ]
    orders = tables.order_lines(plan, items, labels, first)
    targets = np.array([item.terms.service_level for item in items])
    caveats = [*_of_assumptions(request, build, assumed, need.varies, first), *matching.caveats]
    caveats += _of_shortages(plan, matching, targets)
    noted = forecast_notes(build, outcome, ahead.horizon(build), [_balanced(plan)], caveats)
    # Peaks cost that much only where no stock is held. This plan reports its own loss.
    noted["caveats"] = [note for note in noted["caveats"] if note.code != "peaks_capped"]
    return OrderPlan(
        **noted,
        orders=orders,
        start_date=first,
        order_weeks=request.weeks,
        runs=plan.runs,
        target=round(float(np.average(targets, weights=plan.revised.weeks + 1e-12)), 6),
        service_level=plan.revised.level,
        fill_rate=plan.revised.fill_rate,
        unrevised_service_level=plan.unrevised.level,
        unrevised_fill_rate=plan.unrevised.fill_rate,
        lost_before_delivery=float(plan.revised.lost_before.sum()),
        lost_to_capacity=float(plan.as_forecast.lost.sum()),
        suppliers=tables.supplier_totals(orders),
        items=tables.item_services(plan, items, labels),
        weeks=list(tables.stock_weeks(plan, labels, first)),
    )


def _supplier_rows(build: Build) -> list[dict[str, object]]:
    for caveat in build.caveats:
        if caveat["code"] == "suppliers_not_read":
            raise InputError(caveat["message"])
    rows: list[dict[str, object]] = build.tables["suppliers"].to_pylist()
    if not rows:
        raise InputError(
            "This market has no suppliers of its own. "
            + by_reader(
                "Load them with `candy import suppliers FILE`, from a file with the columns"
                " supplier, category, lead_time_days and case_value.",
                "Load them from a file that gives each one's category, lead time and case value.",
            )
        )
    return rows


def _check_minimums(matching: Matching, need: Need, capacity: Floats) -> None:
    """Nothing would ever be ordered from a supplier whose minimum no week has room for."""
    purchases: dict[tuple[str, int], list[Item]] = defaultdict(list)
    for item in matching.items:
        purchases[item.terms.supplier, item.center].append(item)
    for (supplier, center), items in purchases.items():
        cases, cost = defaultdict[int, float](float), defaultdict[int, float](float)
        for item in items:
            terms, cap = item.terms, int(need.capped_as[item.category])
            fits = float(np.floor(capacity[center, cap] / terms.case_value + 1e-9))
            if 0 < fits < terms.fewest_cases:
                where = matching.label(center, item.category)
                raise _no_room(supplier, where, f"{terms.fewest_cases:,} cases", f"{fits:,.0f}")
            cases[cap], cost[cap] = max(cases[cap], fits), max(cost[cap], fits * terms.price)
        terms, where = items[0].terms, listed([matching.label(center, i.category) for i in items])
        if 0 < (fits := sum(cases.values())) < terms.supplier_min_cases:
            raise _no_room(
                supplier, where, f"{terms.supplier_min_cases:,.0f} cases", f"{fits:,.0f}"
            )
        if 0 < (fits := sum(cost.values())) < terms.supplier_min_dollars:
            raise _no_room(supplier, where, dollars(terms.supplier_min_dollars), dollars(fits))


def _no_room(supplier: str, where: str, least: str, most: str) -> InputError:
    return InputError(
        f"The minimum order from {supplier} is {least}, for {where}, and the center's capacity"
        f" lets it receive only {most} in a week. Lower the minimum in {named('suppliers.csv')},"
        f" or raise the capacity in {named('centers.csv')}."
    )


def _assumed(request: OrderPlanRequest, build: Build) -> dict[str, object]:
    """Without a history, orders still need real dates, and some variation to insure against."""
    assumed: dict[str, object] = {}
    if build.pattern is None:
        horizon = request.horizon(build)
        if horizon.demand_cv is None:
            assumed["demand_cv"] = ASSUMED_CV
        if horizon.start_date is None:
            assumed |= {"start_date": _next_monday(horizon.start_week), "start_week": None}
    return assumed


def _next_monday(week: int | None) -> date:
    """Today if it is one, or else the first to come. With a `week`, the first that begins it."""
    today = date.today()
    monday = today + timedelta(-today.weekday() % 7)
    return next_week_numbered(week, monday) if week else monday


def _balanced(plan: Replenishment) -> Note:
    played, value = plan.listed, plan.network.value
    weeks = len(played.stock)
    came = plan.on_hand + (played.received + plan.due[:weeks]).sum(axis=0)
    went = (plan.network.mean[:weeks] - played.short).sum(axis=0) + played.stock[-1]
    message = "Stock on hand and deliveries add up to what is shipped and what is left."
    return equal("stock_balance", message, float(came @ value), float(went @ value))


def _of_assumptions(
    request: OrderPlanRequest, build: Build, assumed: dict[str, object], varies: bool, first: date
) -> Iterator[Note]:
    if any(build.tables["suppliers"]["is_example"].to_pylist()):
        yield Note("example_suppliers", "The suppliers and their terms are made up.")
    if "demand_cv" in assumed:
        yield Note(
            "variation_assumed",
            f"With no history to learn from, weekly need is taken to vary by {ASSUMED_CV:.0%}. The"
            " safety stock rests on that. "
            + by_reader(
                "Set demand_cv, or use `candy import history FILE`.",
                "Set that variation, or load your sales history.",
            ),
        )
    if not varies:
        yield Note(
            "steady_demand",
            by_reader("With a demand_cv of 0", "With no weekly variation of demand")
            + ", the plan holds no safety stock.",
        )
    if request.start_date is None and first < date.today():
        yield Note(
            "orders_in_the_past",
            f"The plan follows on from the history, so its first order date, {first}, has passed."
            " Import any weeks since then, or give a " + labelled("start_date") + ".",
        )


def _of_shortages(plan: Replenishment, matching: Matching, targets: Floats) -> Iterator[Note]:
    def named(where: Flags, by: Floats) -> str:
        worst = [matching.items[at] for at in np.argsort(-by, kind="stable").tolist() if where[at]]
        return listed([matching.label(item.center, item.category) for item in worst])

    network, early, capped = plan.network, plan.revised.lost_before, plan.as_forecast.lost
    needed = network.so_far[network.lead, np.arange(len(early))] * network.value
    if (runs_out := early > np.maximum(_NOTICEABLE * needed, 1)).any():
        yield Note(
            "short_before_delivery",
            f"Expect to lose {short_dollars(float(early.sum()))} of sales before any new order can"
            f" arrive: {named(runs_out, early)}. The service level leaves those weeks out.",
        )
    if (capped >= 1).any():
        yield Note(
            "short_of_capacity",
            f"Even with stock built ahead, {short_dollars(float(capped.sum()))} of forecast need"
            f" does not fit the centers' weekly capacity: {named(capped >= 1, capped)}.",
        )
    gap = targets - plan.revised.levels
    if (gap > _NOTICEABLE).any():
        yield Note(
            "service_not_reached",
            f"These fall short of their service level: {named(gap > _NOTICEABLE, gap)}. Check that"
            " the capacity has room for their safety stock and their minimums.",
        )
