"""`compare_scenarios`"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from candy_engine.errors import InputError
from candy_engine.outcome import Outcome, run_market
from candy_engine.trade import RANGES
from service.operations.notes import equal, listed, notes
from service.operations.operation import Context, operation
from service.operations.requests import ScenarioRequest, Text
from service.operations.results import Note, Part, Result, Totals
from service.operations.scenarios import summary_of
from warehouse.published import Build
from warehouse.scenarios import find_scenario


class CompareRequest(ScenarioRequest):
    a: Text | None = None
    """The saved scenario to compare with. By default `scenario`, or the market as it stands."""
    b: Text | None = None
    """The other saved scenario, with the same default."""


class Side(Part):
    name: str | None
    """Null for the market as it stands."""
    summary: str
    totals: Totals
    gain: Totals
    """Against no change to the chain, under this side's own assumptions."""
    open_stores: int
    cost: float
    """Of opening its new stores, at their formats' costs."""


class ComparedStore(Part):
    id: str | None
    """Null for a new store."""
    name: str
    type: str
    lon: float
    lat: float
    a: float | None
    """Its revenue in that scenario; null where it is not open."""
    b: float | None
    change: float


class ComparedAssumption(Part):
    name: str
    a: float
    b: float


class Comparison(Result):
    a: Side
    b: Side
    change: Totals
    """b less a."""
    stores: list[ComparedStore]
    """A new store of one format at one point is the same store in both."""
    assumptions: list[ComparedAssumption]
    """Those that differ."""


@operation()
def compare_scenarios(request: CompareRequest, context: Context) -> Comparison:
    """Two saved scenarios side by side: totals, cost to open, and each store's revenue.

    Any assumptions and changes that are given apply on top of both.
    """
    if request.a is None and request.b is None:
        raise InputError("Name the saved scenarios to compare in a and b, or one of them.")
    build = context.build(request)
    (a, before), (b, after) = (_side(request, name, build) for name in (request.a, request.b))
    change, stores = _difference(after, before), _stores(before, after)
    adds_up = equal(
        "changes_add_up",
        "The stores' changes add up to the change in revenue.",
        sum(store.change for store in stores),
        change.revenue,
        scale=after.totals.market,
    )
    values = ((n, getattr(before.assumptions, n), getattr(after.assumptions, n)) for n in RANGES)
    differing = [ComparedAssumption(name=n, a=x, b=y) for n, x, y in values if x != y]
    told = notes(build, after, checks=[adds_up])
    told["caveats"] = [
        *_caveats(differing),
        *_of_both(notes(build, before)["caveats"], told["caveats"]),
    ]
    return Comparison(**told, a=a, b=b, change=change, stores=stores, assumptions=differing)


def _side(request: CompareRequest, name: str | None, build: Build) -> tuple[Side, Outcome]:
    name = request.scenario if name is None else name
    own = request.model_copy(update={"scenario": name})
    outcome, trade = own.outcome(build), build.market.trade
    formats = list(trade.formats.values())
    side = Side(
        name=None if name is None else find_scenario(build.folder, name).name,
        summary=summary_of(own.resolved(build.folder)),
        totals=Totals(**outcome.totals._asdict()),
        gain=_difference(outcome, run_market(build.market, outcome.assumptions)),
        open_stores=len(outcome.stores),
        cost=sum(formats[trade.format_index(store.type)].cost for store in outcome.scenario.add),
    )
    return side, outcome


def _difference(after: Outcome, before: Outcome) -> Totals:
    pairs = zip(after.totals._fields, after.totals, before.totals, strict=True)
    return Totals(**{key: now - was for key, now, was in pairs})


def _stores(a: Outcome, b: Outcome) -> list[ComparedStore]:
    in_a, in_b = _by_identity(a), _by_identity(b)
    found = []
    for key, row in (in_a | in_b).items():
        was, now = (side[key]["revenue"] if key in side else None for side in (in_a, in_b))
        figures = {"a": was, "b": now, "change": (now or 0.0) - (was or 0.0)}
        found.append(ComparedStore.model_validate(row | figures))
    return sorted(found, key=lambda store: store.id is None)


def _by_identity(outcome: Outcome) -> dict[object, dict[str, Any]]:
    """A new store's id is only its place in a list, so it is known by its format and point."""
    rows = outcome.store_table().to_pylist()
    existing = len(rows) - len(outcome.scenario.add)
    found: dict[object, dict[str, Any]] = {row["id"]: row for row in rows[:existing]}
    seen: Counter[object] = Counter()
    for row, store in zip(rows[existing:], outcome.scenario.add, strict=True):
        seen[site := (row["type"], row["lon"], row["lat"])] += 1
        name = store.name or f"New {row['type']} at {row['lat']:.3f}, {row['lon']:.3f}"
        found[site, seen[site]] = row | {"id": None, "name": name}
    return found


def _caveats(differing: list[ComparedAssumption]) -> Iterator[Note]:
    if differing:
        message = (
            f"The two assume different things ({listed([one.name for one in differing], 9)}), so"
            " the change is not that of their stores alone. Give a value to hold it in both."
        )
        yield Note(code="different_assumptions", message=message)


def _of_both(of_a: list[Note], of_b: list[Note]) -> Iterator[Note]:
    """Each caveat once. One that is true of a single side says which."""
    yield from (note for note in of_a if note in of_b)
    for side, own, other in (("a", of_a, of_b), ("b", of_b, of_a)):
        for note in own:
            if note not in other:
                yield note.model_copy(update={"message": f"In {side}: {note.message}"})
