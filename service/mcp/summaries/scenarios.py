"""The wording of saved scenarios and their comparison."""

from collections.abc import Iterator

from service.mcp.summaries.lines import lines_of, listed
from service.money import dollars
from service.money import short_dollars as short
from service.operations.comparison import Comparison
from service.operations.scenarios import Deleted, ListedScenario, Saved, Scenarios


def _scenario(one: ListedScenario) -> str:
    state = f"{short(one.totals.revenue)} a year" if one.totals else one.problem
    return f"{one.name!r} ({one.summary}): {state}"


@lines_of.register
def _saved(result: Saved) -> Iterator[str]:
    yield f"Saved {_scenario(result)}. Pass its name as `scenario` to use it."


@lines_of.register
def _deleted(result: Deleted) -> Iterator[str]:
    yield f"Deleted {result.name!r} ({result.summary})."


@lines_of.register
def _all(result: Scenarios) -> Iterator[str]:
    if not result.scenarios:
        yield "This market has no saved scenarios."
    yield from listed("Saved scenarios", map(_scenario, result.scenarios))


@lines_of.register
def _comparison(result: Comparison) -> Iterator[str]:
    for label, side in (("a", result.a), ("b", result.b)):
        yield (
            f"{label}, {side.name or 'the market as it stands'} ({side.summary}):"
            f" {short(side.totals.revenue)} a year, {short(side.totals.calendar_revenue)} after"
            f" peak weeks, {short(side.cost)} to open."
        )
    yield f"Revenue, b less a: {dollars(result.change.revenue, signed=True)}."
    stores = sorted(result.stores, key=lambda store: -abs(store.change))
    yield from listed(
        "Stores that differ",
        (f"{s.name}: {dollars(s.change, signed=True)}" for s in stores if round(s.change)),
    )
