"""`save_scenario`, `list_scenarios` and `delete_scenario`"""

from pydantic import Field

from candy_engine.errors import InputError
from service.core.formatting import counted
from service.core.notes import listed, notes
from service.core.operation import Context, Effect, operation
from service.core.requests import Request, ScenarioRequest, Text
from service.core.results import Note, Part, Result, Totals
from service.features.scenarios.operations.view import ViewArguments, arguments_of, default_market
from warehouse.build.published import Build
from warehouse.market.scenarios import SavedScenario, erase_scenario, read_scenarios, write_scenario


class SaveRequest(ScenarioRequest):
    name: Text
    """What to call it: any text of up to 100 characters. Letter case is ignored in finding it."""
    note: str | None = Field(None, max_length=2_000)
    """What it is for. A scenario that is replaced keeps its note unless one is given."""
    overwrite: bool = False
    """Whether a scenario of this name may be replaced."""


class DeleteRequest(Request):
    name: Text
    """The saved scenario's name."""


class ListedScenario(Part):
    name: str
    note: str | None
    file: str
    """Its path, relative to the market folder."""
    summary: str
    """What it changes, in a few words."""
    args: ViewArguments | None
    """Ready for any operation that runs the market. Null if the file cannot be read."""
    totals: Totals | None
    """On the market as it is now. Null if there is a problem."""
    problem: str | None
    """Why it cannot be used: for example, it closes a store that no longer exists."""


class Saved(Result, ListedScenario):
    pass


class Deleted(Result, ListedScenario):
    """The scenario as it was. To bring it back, pass its `args` to `save_scenario`."""


class Scenarios(Result):
    scenarios: list[ListedScenario]


@operation(Effect.WRITES)
def save_scenario(request: SaveRequest, context: Context) -> Saved:
    """Keep a scenario in the market folder under a name. `scenario: NAME` then uses it anywhere.

    It holds `add`, `remove`, `capacity_scale` and the assumptions that are given; the others go on
    following the market's. To save a plan, pass its `add`.
    """
    build = context.build(request)
    outcome = request.outcome(build)
    arguments = request.resolved(build.folder).changes()
    saved = write_scenario(
        build.folder, request.name, request.note, arguments, overwrite=request.overwrite
    )
    return Saved(**notes(build, outcome), **dict(_listed(saved, build, request, context)))


@operation()
def list_scenarios(request: Request, context: Context) -> Scenarios:
    """The market's saved scenarios: what each changes, and what it sells today."""
    build = context.build(request)
    found = [_listed(saved, build, request, context) for saved in read_scenarios(build.folder)]
    broken = [one.name for one in found if one.problem]
    message = f"Saved scenarios that cannot be used as they are: {listed(broken)}."
    caveats = [Note("unusable_scenarios", message)] if broken else []
    return Scenarios(**notes(build, caveats=caveats, modelled=True), scenarios=found)


@operation(Effect.WRITES)
def delete_scenario(request: DeleteRequest, context: Context) -> Deleted:
    """Delete a saved scenario from the market folder."""
    build = context.build(request)
    saved = erase_scenario(build.folder, request.name)
    return Deleted(**notes(build, modelled=True), **dict(_listed(saved, build, request, context)))


def summary_of(scenario: ScenarioRequest) -> str:
    closed = len(set(scenario.remove))
    parts = [
        counted(len(scenario.add), "new store"),
        f"{closed:,} closed",
        counted(len(scenario.capacity_scale), "capacity change"),
        counted(len(scenario.assumptions()), "assumption"),
    ]
    return ", ".join(part for part in parts if not part.startswith("0 ")) or "No changes"


def _listed(
    saved: SavedScenario, build: Build, request: Request, context: Context
) -> ListedScenario:
    summary, args, totals, problem = "Cannot be read", None, None, None
    try:
        scenario = ScenarioRequest.stored(saved)
        summary = summary_of(scenario)
        args = arguments_of(scenario, request.market or default_market(context), build)
        totals = ScenarioRequest.check_fits(saved, build).totals
    except InputError as error:
        problem = str(error)
    return ListedScenario.of(saved, summary=summary, args=args, totals=totals, problem=problem)
