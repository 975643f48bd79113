"""`candy scenario`"""

from __future__ import annotations

from typing import TYPE_CHECKING

from cyclopts import App

from service.cli.app import app
from service.cli.call import report, terminal
from service.cli.options import NO_FLAGS, Common, Json, Market
from service.cli.output import show, show_caveats, show_json, show_table
from service.cli.views import heading
from service.core.formatting import INDEX_MEANS, dollars, index_points, payback, short_dollars

if TYPE_CHECKING:
    from service.features.scenarios.comparison import Comparison, Side
    from service.features.scenarios.saved import Saved

scenario = App(name="scenario", help="Save, list, compare and delete named scenarios.")
app.command(scenario)


@scenario.command
def save(name: str, /, *, note: str | None = None, flags: Common = NO_FLAGS) -> None:
    """Keep a scenario in the market folder. --scenario NAME then uses it in other commands.

    Parameters
    ----------
    name
        What to call it. --overwrite replaces one of that name.
    note
        What it is for.
    """
    report("save_scenario", flags, _saved, name=name, note=note, overwrite=flags.overwrite)


@scenario.command(name="list")
def list_saved(*, market: Market = None, json: Json = False) -> None:
    """The saved scenarios, and what each sells today."""
    from service.features.scenarios.saved import list_scenarios

    result = list_scenarios({"market": market}, terminal())
    if json:
        return show_json(result.model_dump(mode="json"))
    if not result.scenarios:
        return show("This market has no saved scenarios. Make one with: candy scenario save NAME")
    show_table(
        ["Scenario", "Changes", ">Revenue", "Note"],
        (
            [s.name, s.summary, dollars(s.totals.revenue) if s.totals else "-", s.note or ""]
            for s in result.scenarios
        ),
    )
    for problem in filter(None, (one.problem for one in result.scenarios)):
        show(problem)
    return show_caveats(note for note in result.caveats if note.code != "unusable_scenarios")


@scenario.command
def compare(name: str, other: str | None = None, /, *, flags: Common = NO_FLAGS) -> None:
    """Two saved scenarios side by side, or one beside the market as it stands."""
    a, b = (None, name) if other is None else (name, other)
    report("compare_scenarios", flags, _comparison, a=a, b=b)


@scenario.command
def delete(name: str, /, *, market: Market = None, json: Json = False) -> None:
    """Delete a saved scenario."""
    from service.features.scenarios.saved import delete_scenario

    result = delete_scenario({"market": market, "name": name}, terminal())
    if json:
        show_json(result.model_dump(mode="json"))
    else:
        show(f"Deleted {result.name!r} ({result.summary}).")


def _saved(result: Saved) -> None:
    show(f"Saved {result.name!r} in the market's {result.file}.", "bold")
    if result.totals:
        show(f"{result.summary}. We would sell {short_dollars(result.totals.revenue)} a year.")


def _payback(side: Side) -> str:
    return payback(side.payback_years) if side.cost else "-"


def _comparison(result: Comparison) -> None:
    a, b = result.a, result.b
    for label, side in (("a", a), ("b", b)):
        show(f"{label}: {side.name or 'The market as it stands'} ({side.summary})", "bold")
    money: dict[str, tuple[float, float]] = {}
    if result.unit == "dollars":
        money = {
            "Revenue a year": (a.totals.revenue, b.totals.revenue),
            "After peak weeks": (a.totals.calendar_revenue, b.totals.calendar_revenue),
            "Gain after peak weeks": (a.gain.calendar_revenue, b.gain.calendar_revenue),
        }
    money["Cost to open"] = a.cost, b.cost
    money["Added costs a year"] = a.yearly_cost, b.yearly_cost
    if a.profit is not None and b.profit is not None:
        money["Added profit a year"] = a.profit, b.profit
    rows = [[k, dollars(x), dollars(y), dollars(y - x, signed=True)] for k, (x, y) in money.items()]
    if result.unit == "index":
        x, y = a.net_new_index or 0, b.net_new_index or 0
        rows.append(["Net new", index_points(x), index_points(y), index_points(y - x, signed=True)])
    elif a.profit is not None:
        rows.append(["Payback", _payback(a), _payback(b), ""])
    rows += [[one.name, f"{one.a:g}", f"{one.b:g}", ""] for one in result.assumptions]
    show()
    show_table(["", ">a", ">b", ">Change"], rows)
    if result.unit == "index":
        heading("By store")
        changes = (
            [store.id or "new", store.name, index_points(store.change_index, signed=True)]
            for store in result.stores
        )
        show_table(["Id", "Name", ">Change"], changes)
        show(INDEX_MEANS)
        return
    heading("Revenue a year, by store")
    show_table(
        ["Id", "Name", ">a", ">b", ">Change"],
        (
            [
                store.id or "new",
                store.name,
                *("-" if sold is None else dollars(sold) for sold in (store.a, store.b)),
                dollars(store.change, signed=True),
            ]
            for store in result.stores
        ),
    )
