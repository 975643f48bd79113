"""The wording of a plan's printed pack."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from candy_engine import limits
from candy_engine.wording import by_reader
from service.core.cash.results import CashFlows
from service.core.cash.wording import cash_table, irr_cell, terms_sentence
from service.core.formatting import (
    INDEX_MEANS,
    counted,
    index_points,
    listed,
    payback,
    short_dollars,
    where_known,
)
from service.core.presentation import KeyFigure, Row, Table
from service.core.results import Note, notes_to_show
from service.core.territories.wording import owners_table
from service.features.planning.certainty_wording import chance_figure, how_sure
from service.features.planning.change_wording import interval, place_of
from service.features.planning.pack import Pack
from service.features.planning.results import Closure, Expansion, Pick, PlanYear, SitePlan
from service.features.planning.rules_wording import rules_of
from service.features.sites.presenter import changes

_LEAST_CHANGE, _MOST_STORES = 0.001, 100
_OBJECTIVES = {
    "calendar_revenue": "sales, with each week's supply caps",
    "revenue": "sales, with an average week's supply caps",
    "profit": "a mature year's profit",
    "npv": "net present value",
}


def title(plan: SitePlan) -> str:
    moves = len(plan.moves)
    counts = {"open": len(plan.picks) - moves, "move": moves, "close": len(plan.closures) - moves}
    acts = [
        f"{verb} {number:,}" if at else f"{verb} {counted(number, 'store')}"
        for at, (verb, number) in enumerate(pair for pair in counts.items() if pair[1])
    ]
    if centers := len({one.dc for one in plan.expansions}):
        acts.append(f"expand {counted(centers, 'center')}")
    if not acts:
        return "Change nothing"
    said = " and ".join(filter(None, (", ".join(acts[:-1]), acts[-1]))).capitalize()
    return said + f", over {len(plan.years)} years" * (len(plan.years) > 1)


def key_figures(pack: Pack) -> Iterator[KeyFigure]:
    plan, cash = pack.plan, pack.cash
    if cash:
        irr = "no IRR" if cash.irr is None else f"IRR {irr_cell(cash.irr)}"
        if plan.objective == "npv" and (ends := plan.gain_range):
            irr += f"; 80%: {short_dollars(ends.low)} to {short_dollars(ends.high)}"
        yield KeyFigure("NPV", short_dollars(cash.npv), irr)
    if plan.unit == "index":
        index = index_points(plan.net_new_index, signed=True)
        yield KeyFigure("Net new index", index, "our average store sells 100")
    else:
        before = plan.before.calendar_revenue
        more = short_dollars(plan.after.calendar_revenue - before, signed=True)
        yield KeyFigure(
            plan.worded("Sales a year"), more, f"on {short_dollars(before)}, once mature"
        )
    if plan.profit is not None:
        profit = short_dollars(plan.profit, signed=True)
        yield KeyFigure(plan.worded("Profit a year"), profit, "once mature, before tax")
    yield KeyFigure("Spent", short_dollars(plan.spent), _out_of(plan.budget))
    if cash and plan.spent:
        if cash.payback_years is None:
            yield KeyFigure("Payback", "none", f"in {counted(cash.terms.horizon_years, 'year')}")
        else:
            yield KeyFigure("Cash back in", payback(cash.payback_years), "from today, undiscounted")


def basis(pack: Pack) -> Iterator[str]:
    """What the plan seeks, from where, and on what terms."""
    plan = pack.plan
    yield f"The plan is chosen for {_OBJECTIVES[plan.objective]}."
    if said := changes(pack.request):
        yield f"Its figures are on top of a scenario ({said})."
    if pack.cash:
        yield f"The margin is {round(100 * pack.cash.terms.margin, 2):g}%."
        yield terms_sentence(pack.cash.terms)


def trust(pack: Pack) -> Iterator[str]:
    """How far the figures can be trusted, and why any are left out."""
    plan = pack.plan
    fit = [note.message for note in plan.sources if note.code == "calibration"]
    unfitted = (
        "The model is not fitted to our stores' sales, so these figures rest on its assumptions."
    )
    yield from plan.if_unfitted() or fit or [unfitted]
    yield from how_sure(plan)
    if plan.unit == "index":
        yield "The fit is too weak for dollars, so the pack has no sales, profit or cash flows."
        yield INDEX_MEANS
    elif plan.unfitted:
        yield "Cash flows, the NPV and the payback are left out until the model is fitted."
    elif not pack.cash:
        yield (
            "Profit and cash flows are left out: they need "
            + by_reader("`margin` under [trade] in market.toml.", "a margin in the settings.")
        )


def is_trusted(pack: Pack) -> bool:
    fit = pack.build.settings.calibration
    return bool(fit and pack.cash and not fit.narrow_lead)


def budget_line(year: PlanYear) -> str:
    return f"{short_dollars(year.spent)} spent, {_out_of(year.budget)}"


def _out_of(budget: float) -> str:
    return f"of {short_dollars(budget)}" if budget < limits.DOLLARS else "with no limit"


def decisions(pack: Pack) -> Table:
    """A row for each, in the order of their numbers. Lower-case columns are for the layout."""
    plan, rows = pack.plan, list[Row]()
    number_of = {
        one.site if isinstance(one, Pick) else one.id: number
        for number, one in pack.decisions.items()
        if not isinstance(one, Expansion)
    }
    moved = {}
    for move in plan.moves:
        moved[number_of[move.site]] = f"from {number_of[move.id]}, {move.km:.1f} km away"
        moved[number_of[move.site]] += f", {between}" if (between := interval(move)) else ""
        moved[number_of[move.id]] = f"to {number_of[move.site]}"
    adds = {"npv": "Adds NPV", "profit": "Adds profit"}.get(plan.objective, "Adds sales")
    for number, one in pack.decisions.items():
        row = {"#": str(number), "year": str(one.year)} | _decision(one, plan)
        if number in moved:
            row["detail"] = f"moves {moved[number]}"
        if plan.unit == "dollars":
            row[plan.worded(adds)] = short_dollars(one.marginal_gain)
        else:
            index = None if isinstance(one, Expansion) else one.net_new_index
            row["Net new index"] = where_known(index_points, index)
        rows.append(row | {"Chance": chance_figure(one.chance) if isinstance(one, Pick) else None})
    note = "What a decision adds is what the plan would lose without it, so these need not add up."
    if plan.unit == "dollars" and plan.objective != "npv":
        note += " It is in dollars a year."
    return Table("The decisions", rows, note=note)


def _decision(one: Pick | Closure | Expansion, plan: SitePlan) -> dict[str, str | None]:
    if isinstance(one, Pick):
        act, where = "Open", place_of(one)
        detail = one.type + ", required" * one.required + f", zone {one.geoid}" * (not one.name)
        cost, yearly = one.cost, one.yearly_cost
    elif isinstance(one, Closure):
        act, where, detail = "Close", one.name, one.place or ""
        cost, yearly = one.exit_cost, -one.yearly_saving
    else:
        act, where = "Expand", one.name or plan.names.center(one.dc)
        detail = f"{short_dollars(one.weekly)} a week of {plan.names.category(one.category)}"
        detail += f" at {plan.names.center(one.dc)}" * bool(one.name)
        cost, yearly = one.cost, 0.0
    costs = {"Cost": short_dollars(cost), "Costs a year": short_dollars(yearly) if yearly else None}
    return {"Decision": act, "Where": where, "detail": detail, **costs}


def cash_flows(cash: CashFlows) -> Table:
    table, so_far, rows = cash_table(cash.years), 0.0, list[Row]()
    for row, year in zip(table.rows, cash.years, strict=True):
        so_far += year.cash
        worth = year.cash / (1 + cash.terms.discount_rate) ** year.year
        before_tax = {key: row.get(key) for key in ("Year", "Net new sales", "Yearly costs")}
        totals = {"So far": short_dollars(so_far), "Worth today": short_dollars(worth)}
        rows.append({**before_tax, "Profit": short_dollars(year.profit), **row, **totals})
    note = (
        "A year's capital and exit costs are paid at its start, and so are in the row above it."
        " The last column adds up to the NPV. Nothing counts after the last year."
    )
    return replace(table, rows=rows, note=note)


def store_impacts(pack: Pack) -> Table:
    """The stores that change most, from the largest loss to the largest gain."""
    plan, in_dollars = pack.plan, pack.plan.unit == "dollars"
    size = {s: abs(bool(s.change) if s.share is None else s.share) for s in pack.stores}
    most = sorted(size, key=lambda store: -size[store])[:_MOST_STORES]
    shown = sorted(
        (store for store in most if size[store] >= _LEAST_CHANGE),
        key=lambda store: store.change if in_dollars else store.share or 0,
    )
    uses = Counter(store.name for store in shown)
    rows = [
        {
            "Store": f"{store.id}: " * (uses[store.name] > 1) + store.name,
            "Now": short_dollars(store.before) if in_dollars else None,
            "Change": short_dollars(store.change, signed=True) if in_dollars else None,
            "Percent": where_known("{:+.1%}".format, store.share),
        }
        for store in shown
    ]
    note = "With the whole plan in place and mature, after an average week's supply caps."
    if rest := len(pack.stores) - len(shown):
        by = max(_LEAST_CHANGE, *(size[store] for store in size.keys() - shown))
        note += (
            f" The workbook also has {counted(rest, 'store')} with a change of {by:.1%} or less."
        )
    return Table(f"The change in {plan.worded('sales')} at each of our stores", rows, note=note)


def stores_in_short(pack: Pack) -> str:
    lost, won = ([s.change for s in pack.stores if sign * s.change > 0] for sign in (-1, 1))
    said = [
        f"{verb}: {len(each):,}"
        + f", {short_dollars(abs(sum(each)))} a year in all" * (pack.plan.unit == "dollars")
        for verb, each in (("Stores that lose", lost), ("Stores that gain", won))
        if each
    ]
    return ". ".join(said) + "." if said else "No store that stays open loses or gains."


def recapture(pack: Pack) -> Table:
    plan, rows = pack.plan, list[Row]()
    for one in plan.closures:
        parts = {
            "Our stores": one.to_our_stores,
            "New stores": one.to_new_stores,
            "Competitors": one.to_competitors,
            "Elsewhere": one.to_outside,
        }
        sells = short_dollars(one.captured) if plan.unit == "dollars" else None
        rows.append(
            {"Store": one.name, plan.worded("Sales"): sells}
            | {to: f"{part / (one.captured or 1):z.0%}" for to, part in parts.items()}
            | {"Of ours, most to": listed([store.name for store in one.recaptured_by[:1]])}
        )
    return Table("Where the closed stores' sales go", rows, note="Before supply caps.")


def owners(plan: SitePlan) -> Table:
    """With no rows where the market has no territories, or the plan touches no owner."""
    found = owners_table(plan.owners, plan)
    return found if isinstance(found, Table) else Table("Owners of territories", [], note=found)


def proof(pack: Pack) -> Iterator[str]:
    """It names any rule that the bound leaves out."""
    yield pack.plan.proof
    if rules := rules_of(pack):
        yield f"The plan's rules: {'; '.join(rules)}."
    yield "The proof is about the model: it does not say that the model is right."


def caveats(plan: SitePlan) -> list[Note]:
    return [note for note in notes_to_show(plan) if note.code != "travel"]
