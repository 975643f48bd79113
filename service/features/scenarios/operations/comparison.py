"""`compare_scenarios`"""

from collections.abc import Iterator
from typing import Any, ClassVar

from candy_engine.analysis.already_open import same_sites
from candy_engine.errors import InputError
from candy_engine.model.outcome import Outcome, run_market
from candy_engine.model.trade import RANGES
from candy_engine.wording import labelled
from service.core.cash.requests import CashRequest
from service.core.formatting import listed
from service.core.notes import notes
from service.core.operation import Context, operation
from service.core.requests import Text
from service.core.results import Note, Part, Prediction, Totals
from service.core.saved_fit.reliability import SalesIndex, reliability_of
from service.features.scenarios.operations.saved import summary_of
from service.features.scenarios.operations.what_if import change_in_totals, changes_add_up
from service.features.scenarios.returns import Returns, returns_of
from warehouse.build.published import Build
from warehouse.market.scenarios import find_scenario


class CompareRequest(CashRequest):
    a: Text | None = None
    """The saved scenario to compare with. By default `scenario`, or the market as it stands."""
    b: Text | None = None
    """The other saved scenario, with the same default."""


class ComparedScenario(Returns):
    name: str | None
    """Null for the market as it stands."""
    summary: str
    totals: Totals
    gain: Totals
    """The change from the chain as it stands, under this scenario's assumptions."""
    open_stores: int
    net_new_index: float | None
    """gain.calendar_revenue, where our average store sells 100."""


class ComparedStore(Part):
    id: str | None
    """Null for a new store that has none of its own."""
    name: str
    type: str
    lon: float
    lat: float
    a: float | None
    """Its revenue in that scenario; null where it is not open."""
    b: float | None
    change: float
    change_index: float | None
    """`change`, where our average store sells 100."""


class ComparedAssumption(Part):
    name: str
    a: float
    b: float


class Comparison(Prediction):
    modelled_dollars: ClassVar = {
        **dict.fromkeys("ab", frozenset({"totals", "gain"})),
        "change": True,
        "stores": {"__all__": {"a", "b", "change"}},
    }

    a: ComparedScenario
    b: ComparedScenario
    change: Totals
    """b less a."""
    stores: list[ComparedStore]
    """New stores are matched across the two by id, or else by point, format and name."""
    assumptions: list[ComparedAssumption]
    """The assumptions that differ."""


@operation()
def compare_scenarios(request: CompareRequest, context: Context) -> Comparison:
    """Two saved scenarios side by side: totals, cost, profit, NPV, and each store's revenue.

    Any assumptions and changes that are given apply on top of both.
    """
    if request.a is None and request.b is None:
        raise InputError("Name the saved scenarios to compare in a and b, or one of them.")
    build = context.build(request)
    (a, before, of_a), (b, after, of_b) = (_run(request, n, build) for n in (request.a, request.b))
    stores = _stores(before, after)
    adds_up = changes_add_up((store.change for store in stores), before, after)
    values = ((n, getattr(before.assumptions, n), getattr(after.assumptions, n)) for n in RANGES)
    differing = [ComparedAssumption(name=n, a=x, b=y) for n, x, y in values if x != y]
    found = notes(of_b, after, checks=[adds_up])
    of_both = _of_both(notes(of_a, before)["caveats"], found["caveats"])
    found["caveats"] = [*_caveats(differing), *_of_terms(a, b), *of_both]
    return Comparison(
        **found,
        unit=reliability_of(build).unit,
        a=a,
        b=b,
        change=change_in_totals(before, after),
        stores=stores,
        assumptions=differing,
    )


def _run(
    request: CompareRequest, name: str | None, build: Build
) -> tuple[ComparedScenario, Outcome, Build]:
    """The build is the one that it ran on, whose buffer may be wider."""
    name = request.scenario if name is None else name
    own = request.model_copy(update={"scenario": name})
    outcome = own.outcome(build)
    standing = run_market(outcome.market, outcome.assumptions)
    gain = change_in_totals(standing, outcome)
    compared = ComparedScenario(
        **dict(returns_of(own, build, standing, outcome)),
        name=None if name is None else find_scenario(build.folder, name).name,
        summary=summary_of(own.resolved(build.folder)),
        totals=outcome.totals,
        gain=gain,
        open_stores=len(outcome.stores),
        net_new_index=SalesIndex(outcome).of(gain.calendar_revenue),
    )
    return compared, outcome, own.within_reach(build)


def _stores(a: Outcome, b: Outcome) -> list[ComparedStore]:
    """Our stores, then the new ones."""
    matched = same_sites(b.scenario.add, a.scenario.add, a.market.trade)
    in_a = _by_identity(a, list(range(len(a.added))))
    in_b = _by_identity(b, [matched.get(at, len(a.added) + at) for at in range(len(b.added))])
    index, found = SalesIndex(a), []
    for key, row in sorted((in_a | in_b).items(), key=lambda item: isinstance(item[0], int)):
        was, now = (side[key]["revenue"] if key in side else None for side in (in_a, in_b))
        change = (now or 0.0) - (was or 0.0)
        figures = {"a": was, "b": now, "change": change, "change_index": index.of(change)}
        own_id = row["id"] or in_a.get(key, row)["id"]
        found.append(ComparedStore.model_validate(row | figures | {"id": own_id}))
    return found


def _by_identity(outcome: Outcome, keys_of_added: list[int]) -> dict[str | int, Any]:
    """Rows of the store table. An id such as new-0 is only a place in a list, and is dropped."""
    rows, existing = outcome.store_table().to_pylist(), outcome.first_added
    found: dict[str | int, Any] = {row["id"]: row for row in rows[:existing]}
    for key, row, store in zip(keys_of_added, rows[existing:], outcome.scenario.add, strict=True):
        found[key] = row | {"id": store.id or None}
    return found


def _caveats(differing: list[ComparedAssumption]) -> Iterator[Note]:
    if differing:
        yield Note(
            "different_assumptions",
            "The assumptions differ ("
            + listed([labelled(one.name) for one in differing], 9)
            + "), so the change"
            " is not due to the stores alone. Give a value to use it in both scenarios.",
        )


def _of_terms(a: Returns, b: Returns) -> Iterator[Note]:
    if a.cash and b.cash and (names := [n for n, x in a.cash.terms if x != dict(b.cash.terms)[n]]):
        yield Note(
            "different_terms",
            "The NPVs are on different terms ("
            + listed([*map(labelled, names)], 9)
            + "). Give a value to use it in both scenarios.",
        )


def _of_both(of_a: list[Note], of_b: list[Note]) -> Iterator[Note]:
    """Each caveat once. One that applies to only one of the scenarios says which."""
    yield from (note for note in of_a if note in of_b)
    yield from (Note(note.code, f"In A: {note.message}") for note in of_a if note not in of_b)
    yield from (Note(note.code, f"In B: {note.message}") for note in of_b if note not in of_a)
