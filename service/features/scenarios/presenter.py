"""The wording of a what-if, of saved scenarios and their comparison, and of a view's link."""

from __future__ import annotations

from typing import TYPE_CHECKING

from candy_engine.wording import by_reader, labelled
from service.core.cash.wording import returns_sentence, terms_sentence
from service.core.formatting import (
    INDEX_MEANS,
    dollars,
    index_points,
    payback,
    reach_missing_cell,
    short_dollars,
    where_known,
)
from service.core.presentation import Blocks, Heading, Hint, Row, Table
from service.core.presenters import presents
from service.core.territories.wording import owners_table
from service.features.supply.presenter import center_loads

if TYPE_CHECKING:
    from service.features.scenarios.operations.comparison import Comparison
    from service.features.scenarios.operations.saved import (
        Deleted,
        ListedScenario,
        Saved,
        Scenarios,
    )
    from service.features.scenarios.operations.view import View
    from service.features.scenarios.operations.what_if import StoreChange, WhatIf

_MOST_NEIGHBOURS = 15
_TOTALS = {"captured": "Captured", "revenue": "Revenue", "calendar_revenue": "Calendar revenue"}


@presents("what_if", command="what-if")
def what_if(result: WhatIf) -> Blocks:
    """Open or close stores or competitors, or change capacity, and see what it does."""
    in_dollars = result.unit == "dollars"
    changed = [store for store in result.stores if round(store.change) or store.status != "open"]
    changed.sort(key=lambda store: (store.status == "open", -abs(store.change)))
    stores = [
        {
            "id": store.id,
            "Store": store.name,
            "Status": store.status,
            "Actual sales": where_known(dollars, store.actual_sales),
            result.worded("Revenue"): dollars(store.revenue) if in_dollars else None,
            "Change": _change(store.change, store.change_index, in_dollars),
            **(_competitors_part(store, result) if result.competitors else {}),
            **reach_missing_cell(store.reach_missing),
        }
        for store in changed
        if in_dollars or round(store.change_index or 0) or store.status != "open"
    ]
    if not in_dollars:
        yield Heading(f"Our sales change by {index_points(result.net_new_index, signed=True)}.")
        slight = len(changed) - len(stores)
        note = f"Others that change by less than half a point each: {slight:,}." * bool(slight)
        yield _competitors(result)
        yield Table("Stores that change", stores, note=note)
        yield owners_table(result.owners, result)
        yield INDEX_MEANS
        return
    totals = [
        {
            "": label,
            "Baseline": dollars(getattr(result.baseline, key)),
            "Scenario": dollars(getattr(result.scenario, key)),
            "Change": dollars(getattr(result.change, key), signed=True),
        }
        for key, label in _TOTALS.items()
    ]
    yield from result.if_unfitted()
    yield Table(result.worded("Dollars a year"), totals)
    yield from _returns(result)
    yield _competitors(result)
    moved = sum(store.status != "open" for store in changed)
    yield Table("Stores that change", stores, most=moved + _MOST_NEIGHBOURS)
    yield owners_table(result.owners, result)
    sales = result.worded("sales")
    diverted = [
        {
            "id": store.id,
            "Store": store.name,
            "Our stores": dollars(store.from_our_stores),
            "Competitors": dollars(store.from_competitors),
            "Outside": dollars(store.from_outside),
            "In all": dollars(store.captured),
        }
        for store in result.new_stores
    ]
    yield Table(f"Where the new stores' {sales} come from, before caps", diverted)
    recaptured = [
        {
            "id": store.id,
            "Store": store.name,
            "Our stores": dollars(store.to_our_stores),
            "New stores": dollars(store.to_new_stores),
            "Competitors": dollars(store.to_competitors),
            "Outside": dollars(store.to_outside),
            "In all": dollars(store.captured),
            "We keep": f"{(store.to_our_stores + store.to_new_stores) / store.captured:.0%}"
            if store.captured
            else None,
        }
        for store in result.closed_stores
    ]
    yield Table(f"Where the closed stores' {sales} go, before caps", recaptured)
    yield center_loads(result.centers, result)


def _returns(result: WhatIf) -> Blocks:
    if result.profit is None or not result.cash:
        return
    spends = f"It spends {short_dollars(result.spent)}, and" if result.spent else "It"
    profit = f"{result.worded('profit')} by {short_dollars(result.profit, signed=True)} a year"
    ours = result.spent or result.closed_stores
    when = " once all is in place" * bool(ours)
    both = ", the competitors' changes included" * bool(ours and result.competitors)
    said = f"{spends} changes {profit}{when}{both}."
    if result.unfitted:
        yield said
    else:
        yield f"{said} {returns_sentence(result.cash)} {terms_sentence(result.cash.terms)}"


def _competitors(result: WhatIf) -> Table:
    rows = [
        {
            "id": shop.id,
            "Competitor": shop.name,
            "Status": shop.status,
            "Brand": shop.brand,
            "Where": f"{shop.lat:.4f}, {shop.lon:.4f}",
            "Size": f"{shop.size:g}",
            "Strength": f"{shop.strength:.2f}" if shop.strength != 1 else None,
        }
        for shop in result.competitors
    ]
    return Table("Competitors that change", rows, most=_MOST_NEIGHBOURS)


def _competitors_part(store: StoreChange, result: WhatIf) -> Row:
    """What the competitors' changes do to a store, in dollars too if ours change it as well."""
    if (part := store.by_competitors) is None:
        return {}
    share = f"{part / (store.revenue - part):+z.1%}" if store.revenue > part else None
    if not (result.new_stores or result.closed_stores or abs(part - store.change) >= 1):
        return {"Competitors' effect": share}
    amount = dollars(part, signed=True) if result.unit == "dollars" else None
    return {"Due to competitors": amount, "Competitors' effect": share}


def _change(amount: float, index: float | None, in_dollars: bool) -> str:
    return dollars(amount, signed=True) if in_dollars else index_points(index, signed=True)


@presents("save_scenario", command="scenario save", positional=("name",))
def saved(result: Saved) -> Blocks:
    """Keep a scenario in the market folder. --scenario NAME then uses it in other commands."""
    yield Heading(f"Saved {result.name!r}" + by_reader(f" in the market's {result.file}.", "."))
    if result.unit == "index":
        change = index_points(result.net_new_index, signed=True)
        yield f"{result.summary}. Our sales would change by {change}. {INDEX_MEANS}"
    elif result.totals:
        sell = "The unfitted model gives the chain" if result.unfitted else "We would sell"
        yield f"{result.summary}. {sell} {short_dollars(result.totals.revenue)} a year."
    yield Hint(for_assistants="Pass its name as `scenario` to use it.")


@presents("list_scenarios", command="scenario list")
def listed(result: Scenarios) -> Blocks:
    """The saved scenarios, and what each sells today."""
    if not result.scenarios:
        yield "This market has no saved scenarios."
        yield Hint("Make one with:", command="candy scenario save NAME")
    in_dollars = result.unit == "dollars"
    rows = [
        {
            "Scenario": one.name,
            "Changes": one.summary,
            result.worded("Revenue") if in_dollars else "Net new": _sales(one, in_dollars),
            "Note": one.note,
        }
        for one in result.scenarios
    ]
    yield Table("", rows, note="" if in_dollars else INDEX_MEANS)
    yield from (one.problem for one in result.scenarios if one.problem)


def _sales(one: ListedScenario, in_dollars: bool) -> str:
    if not one.totals:
        return "-"
    if in_dollars:
        return dollars(one.totals.revenue)
    return index_points(one.net_new_index, signed=True)


@presents("delete_scenario", command="scenario delete", positional=("name",))
def deleted(result: Deleted) -> Blocks:
    """Delete a saved scenario."""
    yield f"Deleted {result.name!r} ({result.summary})."


@presents("compare_scenarios")
def comparison(result: Comparison) -> Blocks:
    in_dollars = result.unit == "dollars"
    for label, one in (("A", result.a), ("B", result.b)):
        yield f"{label}: {one.name or 'The market as it stands'} ({one.summary})"
    yield from result.if_unfitted()
    yield Table("", _side_by_side(result))
    terms = [terms_sentence(one.cash.terms) for one in (result.a, result.b) if one.cash]
    if not result.unfitted:
        yield from terms[:1] if len(set(terms)) < 2 else (f"A: {terms[0]}", f"B: {terms[1]}")
    stores = [
        {
            "id": store.id,
            "Store": store.name,
            "A": where_known(dollars, store.a) or "-" if in_dollars else None,
            "B": where_known(dollars, store.b) or "-" if in_dollars else None,
            "Change": _change(store.change, store.change_index, in_dollars),
        }
        for store in result.stores
    ]
    yield Table(result.worded("Revenue a year, by store") if in_dollars else "By store", stores)
    if not in_dollars:
        yield INDEX_MEANS


def _side_by_side(result: Comparison) -> list[Row]:
    a, b = result.a, result.b
    money: dict[str, tuple[float, float]] = {}
    if result.unit == "dollars":
        money = {
            result.worded("Revenue a year"): (a.totals.revenue, b.totals.revenue),
            "After peak weeks": (a.totals.calendar_revenue, b.totals.calendar_revenue),
            "Gain after peak weeks": (a.gain.calendar_revenue, b.gain.calendar_revenue),
        }
    money["Cost to open"] = a.cost, b.cost
    if a.exit_costs or b.exit_costs:
        money["Exit costs"] = a.exit_costs, b.exit_costs
    if a.capacity_cost or b.capacity_cost:
        money["Cost of capacity"] = a.capacity_cost, b.capacity_cost
    money["Added costs a year"] = a.yearly_cost, b.yearly_cost
    if a.profit is not None and b.profit is not None:
        money[result.worded("Added profit a year")] = a.profit, b.profit
        if not result.unfitted:
            money["NPV"] = a.cash.npv if a.cash else 0.0, b.cash.npv if b.cash else 0.0
    rows = [[k, dollars(x), dollars(y), dollars(y - x, signed=True)] for k, (x, y) in money.items()]
    if result.unit == "index":
        x, y = a.net_new_index or 0, b.net_new_index or 0
        rows.append(["Net new", index_points(x), index_points(y), index_points(y - x, signed=True)])
    elif a.profit is not None and not result.unfitted:
        rows.append(
            ["Payback", *(payback(s.payback_years) if s.spent else "-" for s in (a, b)), ""]
        )
    rows += [
        [labelled(one.name, first=True), f"{one.a:g}", f"{one.b:g}", ""]
        for one in result.assumptions
    ]
    return [dict(zip(("", "A", "B", "Change"), row, strict=True)) for row in rows]


@presents("load_view")
def view(result: View) -> Blocks:
    args = result.args
    yield (
        f"A view of {args.market}. Stores added: {len(args.add):,}; closed: {len(args.remove):,};"
        f" capacity changes: {len(args.capacity_scale) + len(args.add_capacity):,}."
    )
    if args.add_competitors or args.remove_competitors:
        added, removed = len(args.add_competitors), len(args.remove_competitors)
        yield f"Competitors added: {added:,}; removed: {removed:,}."
    if result.terms:
        yield Hint(for_assistants=f"terms: {result.terms.model_dump_json()}")
    yield Hint(for_assistants=f"args: {args.model_dump_json()}")
    yield Hint(for_assistants=f"view: {result.view.model_dump_json(exclude_none=True)}")
    yield Table("Dropped", [{"Part": one.part, "Reason": one.reason} for one in result.dropped])
