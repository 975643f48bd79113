"""`refresh_market`"""

from candy_engine.errors import InputError
from service.core.formatting import counted
from service.core.operation import Context, Effect, operation
from service.core.requests import Request
from service.core.results import Note, Part, Result
from service.features.data.notes import file_notes
from warehouse.market.edits import latest
from warehouse.market.inputs import Inputs, read_inputs
from warehouse.tables.extracts import not_fetched, stored_caveats


class RefreshRequest(Request):
    competitors_only: bool = False
    """Leave the census figures as they are, which is much quicker."""
    accept_drop: bool = False
    """Go on even if people, jobs or competitors fell sharply."""


class Refreshed(Result):
    saved: bool
    """False if something fell sharply and `accept_drop` was not given."""
    summary: str
    drops: list[str]
    not_fetched: list[str]
    """Why a source gave nothing. Earlier figures stand in for it."""


class PlannedFetch(Part):
    what: str
    holder: str
    host: str
    is_competitors: bool


class RefreshPlan(Part):
    """What `refresh_market` would do."""

    fetches: list[PlannedFetch]
    setting: str
    """The key of the setting that says which competitors to fetch."""
    can_skip_census: bool
    problem: str | None
    """Why it cannot start."""
    notes: list[str]


def plan_of(inputs: Inputs) -> RefreshPlan:
    from service.features.data import refresh  # the sources are slow to load

    problem, by_tags = None, inputs.settings.competitors.source == "overpass"
    try:
        refresh.check_area(inputs)
    except InputError as error:
        problem = str(error)
    notes = ["They learn which area you ask about, and nothing of your stores or sales."]
    if "competitors.csv" in inputs.files:
        notes.append("Your own list of competitors stays in use. To use theirs, empty yours first.")
    return RefreshPlan(
        fetches=[PlannedFetch.of(one) for one in refresh.fetches_of(inputs)],
        setting="competitors.osm_tags" if by_tags else "competitors.categories",
        can_skip_census=refresh.can_skip_census(inputs),
        problem=problem,
        notes=notes,
    )


@operation(Effect.WRITES | Effect.CALLS_OUT | Effect.DOWNLOADS)
def refresh_market(request: RefreshRequest, context: Context) -> Refreshed:
    """Fetch the market's tracts, jobs and competitors from the public sources. It takes minutes."""
    from service.features.data import refresh

    folder, only = context.folder(request.market), request.competitors_only
    refresh.check_reachable(refresh.wanted_fetches(read_inputs(folder), competitors_only=only))
    drops = refresh.refresh(folder, accept_drop=request.accept_drop, competitors_only=only)
    notes = file_notes(request, context)
    if drops:
        said = "Some figures fell sharply. The source may be at fault, so nothing was changed."
        return Refreshed(**notes, saved=False, summary=said, drops=drops, not_fetched=[])
    inputs, build = read_inputs(latest(folder)), context.build(request)
    notes["caveats"] += [
        Note(one["code"], (one["message"])) for one in stored_caveats(inputs, "competitors")
    ]
    shops = counted(build.tables["competitors"].num_rows, "competitor")
    return Refreshed(
        **notes,
        saved=True,
        summary=f"Fetched from the public sources. The market has {shops}.",
        drops=[],
        not_fetched=list(dict.fromkeys((gap["cause"]) for gap in not_fetched(inputs))),
    )
