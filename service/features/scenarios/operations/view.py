"""`load_view`"""

from contextlib import suppress
from datetime import date
from typing import Annotated, Any

from pydantic import Field, create_model

from candy_engine.errors import InputError
from candy_engine.model.trade import RANGES
from service.core.cash.requests import CashRequest
from service.core.notes import notes
from service.core.operation import Context, operation
from service.core.requests import NewCapacity, NewCompetitor, Request, ScenarioRequest, StoreExit
from service.core.results import AddedStore, Note, Part, Result, if_given
from service.features.maps.requests import HexLayerName, ZoneLayerName
from service.features.planning.requests import Objective
from service.features.scenarios.link_rules import GivenRoom, GivenRules
from service.features.scenarios.links import LinkReader
from warehouse.build.published import Build

LINK_CHARACTERS = 1_000_000
_MOST_DROPPED = 100


class ViewRequest(Request):
    link: Annotated[str, Field(max_length=LINK_CHARACTERS)]
    """A link to the dashboard, or only what follows its `#`. A market in it wins over `market`."""


class ViewStore(AddedStore):
    type: str
    size: float | None = if_given()
    name: str | None = if_given()
    dc: str | None = if_given()


class ViewScale(Part):
    dc: str
    category: str
    factor: float


class GivenTerms(Part):
    """Further arguments for the operations that give cash flows. The rest are the market's."""

    discount_rate: float | None = if_given()
    horizon_years: int | None = if_given()
    tax_rate: float | None = if_given()
    growth: float | None = if_given()
    cost_growth: float | None = if_given()
    ramp_up: list[float] | None = if_given()
    start_date: date | None = if_given()


def _unless_empty() -> Any:
    return Field([], exclude_if=lambda value: not value)


_ASSUMPTIONS: dict[str, Any] = {name: (float | None, if_given()) for name in RANGES}
_Assumptions: Any = create_model("Assumptions", __base__=Part, **_ASSUMPTIONS)


class ViewArguments(_Assumptions):
    """An assumption that the link does not set is left out, so the market's value applies."""

    market: str
    add: list[ViewStore]
    remove: list[str]
    """Every store that closes, those of `exits` too."""
    capacity_scale: list[ViewScale]
    add_capacity: list[NewCapacity] = _unless_empty()
    exits: list[StoreExit] = _unless_empty()
    add_competitors: list[NewCompetitor] = _unless_empty()
    remove_competitors: list[str] = _unless_empty()


class Shown(Part):
    """What was on screen; null or left out where the link does not say."""

    mode: ZoneLayerName | None
    segment: str | None
    selected: str | None
    """A zone's geoid."""
    competitors: bool
    budget: float | None
    objective: Objective | None = if_given()
    store: str | None = if_given()
    """The existing store whose trade areas were shown."""
    room: GivenRoom | None = if_given()
    screen: HexLayerName | None = if_given()
    """The layer of the screening view, if that was open. The keys below belong to it."""
    weights: dict[str, float] | None = if_given()
    like: list[str] | None = if_given()
    """The cells whose look-alikes were shown: a `query` for `find_similar`."""
    cell: str | None = if_given()
    hot: str | None = if_given()
    """The `field` of the hot spots."""
    unserved: bool | None = if_given()
    """Whether cells that have a shop were left out of the list."""


class Dropped(Part):
    part: str
    reason: str


class View(Result):
    args: ViewArguments
    """Ready for any operation that runs the market."""
    terms: GivenTerms | None = if_given()
    rules: GivenRules | None = if_given()
    view: Shown
    dropped: list[Dropped]
    """The parts of the link that could not be used. The rest is loaded."""


@operation()
def load_view(request: ViewRequest, context: Context) -> View:
    """Read a dashboard link into arguments for the other operations.

    Pass the result's `args` to `what_if`, `find_sites` or `forecast_orders` to go on from there.
    """
    link, market = LinkReader(request.link), request.market
    if named := link.take("market"):
        try:
            # A link comes from someone else, so it may name a market but never a folder.
            folder = Context(local=False).folder(named)
            market = None if folder == context.folder(None) else named
        except InputError as error:
            link.drop("market", named, error)
    build = context.build(Request(market=market))
    scenario = link.scenario(build)
    args = arguments_of(scenario, market or default_market(context), build)
    view = Shown.model_validate(link.view(build) | link.screening(build))
    rules = link.rules(build)
    dropped = [Dropped(part=part, reason=reason) for part, reason in link.finish()]
    message = f"Parts of the link that could not be used: {len(dropped):,}."
    if len(dropped) > _MOST_DROPPED:
        message += f" The first {_MOST_DROPPED} are listed."
    caveats = [Note("link_parts_dropped", message)] if dropped else []
    return View(
        **notes(build, caveats=caveats),
        args=args,
        terms=terms_of(scenario),
        rules=rules,
        view=view,
        dropped=dropped[:_MOST_DROPPED],
    )


def arguments_of(scenario: ScenarioRequest, market: str, build: Build) -> ViewArguments:
    first_format = next(iter(build.settings.formats))
    given = scenario.model_dump(include=set(ViewArguments.model_fields) - {"market", "add"})
    exits = {one.id: one for one in scenario.exits}
    given["exits"] = list(exits.values())
    given["remove"] += [id_ for id_ in exits if id_ not in scenario.remove]
    add = [ViewStore.of(store, type=store.type or first_format) for store in scenario.add]
    return ViewArguments(market=market, add=add, **given)


def terms_of(scenario: CashRequest) -> GivenTerms | None:
    return GivenTerms(**given) if (given := scenario.given_terms()) else None


def default_market(context: Context) -> str:
    """The default market's name, or its path if this caller cannot reach it by name."""
    folder = context.folder(None)
    with suppress(InputError):
        if context.folder(folder.name) == folder:
            return folder.name
    return str(folder.path)
