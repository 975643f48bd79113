"""The wording of saved scenarios and their comparison."""

from collections.abc import Iterator

from service.core.formatting import INDEX_MEANS, dollars, index_points, pays_back
from service.core.formatting import short_dollars as short
from service.features.scenarios.comparison import Comparison, Side
from service.features.scenarios.saved import Deleted, ListedScenario, Saved, Scenarios
from service.mcp.summaries.lines import lines_of, listed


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
    in_dollars = result.unit == "dollars"
    for label, side in (("a", result.a), ("b", result.b)):
        name = side.name or "the market as it stands"
        yield f"{label}, {name} ({side.summary}): {', '.join(_figures(side, in_dollars))}."
    change = dollars(result.change.revenue, signed=True)
    yield f"Revenue, b less a: {change}." if in_dollars else INDEX_MEANS
    stores = sorted(result.stores, key=lambda store: -abs(store.change))
    write, key = (dollars, "change") if in_dollars else (index_points, "change_index")
    yield from listed(
        "Stores that differ",
        (f"{s.name}: {write(getattr(s, key), signed=True)}" for s in stores if round(s.change)),
    )


def _figures(side: Side, in_dollars: bool) -> Iterator[str]:
    if in_dollars:
        yield f"{short(side.totals.revenue)} a year"
        yield f"{short(side.totals.calendar_revenue)} after peak weeks"
    else:
        yield f"net new {index_points(side.net_new_index)}"
    yield f"{short(side.cost)} to open"
    if side.profit is not None and (side.profit or side.cost):
        yield f"adds {short(side.profit)} of profit a year"
        if side.cost:
            yield pays_back(side.payback_years)
