"""`save_scenario`, `list_scenarios` and `delete_scenario`"""

from typing import ClassVar

from pydantic import Field
from pydantic_core import to_jsonable_python

from candy_engine.errors import InputError
from candy_engine.model.outcome import run_market
from candy_engine.wording import message_of
from service.core.cash.requests import CashRequest
from service.core.formatting import counted, listed
from service.core.notes import notes
from service.core.operation import Context, Effect, operation
from service.core.requests import Request, ScenarioRequest, Text
from service.core.results import Note, Part, Prediction, Said, Totals, if_given
from service.core.saved_fit.reliability import SalesIndex, reliability_of
from service.features.scenarios.operations.view import (
    GivenTerms,
    ViewArguments,
    arguments_of,
    default_market,
    terms_of,
)
from warehouse.build.published import Build
from warehouse.market.scenarios import SavedScenario, erase_scenario, read_scenarios, write_scenario


class SaveRequest(CashRequest):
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
    terms: GivenTerms | None = if_given()
    """The terms of cash flows that it holds, if any."""
    totals: Totals | None
    """On the market as it is now. Null if there is a problem."""
    net_new_index: float | None
    """Its change in revenue, where our average store sells 100. Null unless `unit` is index."""
    problem: Said | None
    """Why it cannot be used: for example, it closes a store that no longer exists."""


class Saved(Prediction, ListedScenario):
    modelled_dollars: ClassVar = {"totals": True}


class Deleted(Prediction, ListedScenario):
    """The scenario as it was. To bring it back, pass its `args` and `terms` to `save_scenario`."""

    modelled_dollars: ClassVar = {"totals": True}


class Scenarios(Prediction):
    modelled_dollars: ClassVar = {"scenarios": {"__all__": {"totals"}}}

    scenarios: list[ListedScenario]


@operation(Effect.WRITES)
def save_scenario(request: SaveRequest, context: Context) -> Saved:
    """Keep a scenario in the market folder under a name. `scenario: NAME` then uses it anywhere.

    What is not given goes on following the market. To save a plan, pass its `add`, `remove`,
    `exits` and `add_capacity`.
    """
    build = context.build(request)
    outcome = request.outcome(build)
    whole = request.resolved(build.folder)
    if terms := to_jsonable_python(whole.given_terms()):
        whole.terms(build).check_year(outcome.scenario.last_year, "The scenario has a change in")
    arguments = whole.changes() | terms
    saved = write_scenario(
        build.folder, request.name, request.note, arguments, overwrite=request.overwrite
    )
    kept = _listed(saved, build, request, context)
    return Saved(**notes(build, outcome), unit=reliability_of(build).unit, **dict(kept))


@operation()
def list_scenarios(request: Request, context: Context) -> Scenarios:
    """The market's saved scenarios: what each changes, and what it sells today."""
    build = context.build(request)
    found = [_listed(saved, build, request, context) for saved in read_scenarios(build.folder)]
    broken = [one.name for one in found if one.problem]
    message = f"Saved scenarios that cannot be used as they are: {listed(broken)}."
    caveats = [Note("unusable_scenarios", message)] if broken else []
    return Scenarios(
        **notes(build, caveats=caveats, modelled=True),
        unit=reliability_of(build).unit,
        scenarios=found,
    )


@operation(Effect.WRITES)
def delete_scenario(request: DeleteRequest, context: Context) -> Deleted:
    """Delete a saved scenario from the market folder."""
    build = context.build(request)
    saved = erase_scenario(build.folder, request.name)
    gone = _listed(saved, build, request, context)
    return Deleted(**notes(build, modelled=True), unit=reliability_of(build).unit, **dict(gone))


def summary_of(scenario: ScenarioRequest) -> str:
    closed = len({*scenario.remove, *(one.id for one in scenario.exits)})
    years = scenario.last_year()
    parts = [
        counted(len(scenario.add), "new store"),
        f"{closed:,} closed",
        counted(len(scenario.capacity_scale) + len(scenario.add_capacity), "capacity change"),
        counted(len(scenario.add_competitors), "new competitor"),
        counted(len(scenario.remove_competitors), "competitor closure"),
        counted(len(scenario.assumptions()), "assumption"),
    ]
    said = ", ".join(part for part in parts if not part.startswith("0 ")) or "No changes"
    return said + f", over {years} years" * (years > 1)


def _listed(
    saved: SavedScenario, build: Build, request: Request, context: Context
) -> ListedScenario:
    summary, args, totals, index, problem = "Cannot be read", None, None, None, None
    terms = None
    try:
        scenario = ScenarioRequest.stored(saved)
        summary, terms = summary_of(scenario), terms_of(CashRequest.stored(saved))
        args = arguments_of(scenario, request.market or default_market(context), build)
        outcome = ScenarioRequest.check_fits(saved, build)
        totals = outcome.totals
        if reliability_of(build).unit == "index":
            before = run_market(outcome.market, outcome.assumptions)
            index = SalesIndex(before).of(totals.revenue - before.totals.revenue)
    except InputError as error:
        problem = message_of(error)
    return ListedScenario.of(
        saved,
        summary=summary,
        args=args,
        terms=terms,
        totals=totals,
        net_new_index=index,
        problem=problem,
    )
