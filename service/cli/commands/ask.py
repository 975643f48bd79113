"""`candy ask`"""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from candy_engine.errors import InputError
from service.cli.app import app
from service.cli.consent import with_consent
from service.cli.options import Json, Market
from service.cli.output import say, show, show_blocks, show_json

if TYPE_CHECKING:
    from service.agents.settings import Settings
    from service.agents.transcript import Transcript
    from warehouse.build.published import Build

_LONGEST_QUESTION = 4_000
_EXTRA = ("pydantic_ai", "genai_prices", "anthropic", "openai")


@app.command
def ask(
    *question: Annotated[str, Parameter(help="In plain words, between quotes.")],
    market: Market = None,
    examples: bool = False,
    address: str | None = None,
    model: list[str] | None = None,
    max_cost: float | None = None,
    max_calls: int | None = None,
    geocode: Annotated[bool | None, Parameter(negative="--no-geocode")] = None,
    check: str | None = None,
    runs: bool = False,
    json: Json = False,
) -> None:
    """Ask in plain English, and get an answer whose every figure is traced to a tool.

    Parameters
    ----------
    examples
        Ask five stock questions.
    address
        The address that the examples ask about. Default: a point in the most peopled cell.
    model
        PROVIDER:NAME for all agents, or ROLE=PROVIDER:NAME for one. Repeatable.
    max_cost
        Dollars for one question. Default: 2.
    max_calls
        Model calls for one question, and as many tool calls. Default: 60.
    geocode
        Whether the agents may send an address to the Census geocoder. Default: ask, once.
    check
        Trace a saved run again, by its file or id. Needs no key; exits 1 if a figure is flagged.
    runs
        List the saved runs, and what all runs have cost.
    """
    text = " ".join(question).strip()
    if [bool(text), examples, check is not None, runs].count(True) != 1:
        raise InputError('Give one of: a "question", --examples, --check RUN or --runs.')
    if len(text) > _LONGEST_QUESTION:
        raise InputError(f"A question may take {_LONGEST_QUESTION:,} characters at most.")
    if address and not examples:
        raise InputError("--address goes with --examples. Put it in your question instead.")

    from service.agents import briefing
    from service.agents.settings import Settings
    from service.core.builds import current_build
    from warehouse.market.home import chosen_market, find_market

    if runs:
        return _list_runs(json)
    if check is not None:
        return _exit(0 if _passes_check(check, json) else 1)
    settings = Settings.read(model or (), max_cost, max_calls, geocode)
    _need_extra()
    folder, chosen = find_market(market), market or chosen_market()
    if not chosen and (named := briefing.market_named_in(text)) and named != folder:
        say(f"Using the market {named.name}, which the question names. --market sets another.")
        folder = named
    build = current_build(folder, say)
    _ask_about_geocoding(build, geocode)
    questions = briefing.examples(build, address) if examples else [text]
    return _exit(_ask_all(questions, build, settings, json))


def _ask_about_geocoding(build: "Build", given: bool | None) -> None:
    """Where nobody answers, the run goes on with no geocoder."""
    from warehouse.market.consent import may_geocode
    from warehouse.readers.input_table import NeedsChoice
    from warehouse.sources.geocoders import geocoders

    def settled() -> None:
        if geocoders() and may_geocode(build.settings, given) is None:
            titles = " and ".join(geocoder.title for geocoder in geocoders())
            cause = f"{titles} can place an address in a question, if it is sent there."
            raise NeedsChoice(cause, "", "geocode", ("yes", "no"))

    with suppress(NeedsChoice):
        with_consent(settled)


def _ask_all(questions: list[str], build: "Build", settings: "Settings", json: bool) -> int:
    import asyncio

    from service.agents.presenter import answer
    from service.agents.session import ask_all
    from service.agents.transcript import Spend

    done: list[Transcript] = []
    several = len(questions) > 1

    def ended(run: "Transcript") -> None:
        done.append(run)
        if run.reason:
            say(f"Stopped: {run.reason}")
        if json:
            say(str(run.spend))
        else:
            show_blocks(answer(run, titled=several))

    try:
        asyncio.run(ask_all(questions, build, settings, say, ended))
        status = 0 if all(run.status == "answered" for run in done) else 1
    except (KeyboardInterrupt, asyncio.CancelledError):
        status = 130
    if json and done:
        records = [run.model_dump(mode="json") for run in done]
        show_json(records if several else records[0])
    if several:
        total = f"In all: {sum((run.spend for run in done), Spend())}"
        (say if json else show)(total)
    return status


def _need_extra() -> None:
    from importlib import import_module
    from importlib.util import find_spec

    from service.agents.settings import USE_MCP_INSTEAD

    advice = f'In your clone, run: pip install ".[agents]"\n{USE_MCP_INSTEAD}'
    if not all(map(find_spec, _EXTRA)):
        raise InputError(f"`candy ask` needs the `agents` extra. {advice}")
    try:
        import_module("service.agents.session")
    except (ImportError, AttributeError):  # one that was installed for something else
        raise InputError(f"`candy ask` needs a newer pydantic-ai. {advice}") from None


def _exit(status: int) -> None:
    if status:
        sys.exit(status)


def _passes_check(name: str, json: bool) -> bool:
    """Trace a saved run again. It passes if it has an answer, with nothing in it flagged."""
    from service.agents.presenter import checked_answer
    from service.agents.saved_runs import load
    from service.agents.tracing.trace import retraced

    run = retraced(load(name))
    if json:
        show_json([figure.model_dump() for figure in run.figures])
    if run.scripted:
        say("This is a sample. Its replies came from a script, not from a model.")
    if run.answer is None:
        say(f"This run has no answer to check. {run.reason or 'It did not finish.'}")
    elif not json:
        show_blocks(checked_answer(run))
    return run.answer is not None and not run.untraced


def _list_runs(json: bool) -> None:
    from service.agents import saved_runs
    from service.agents.presenter import run_list
    from service.agents.transcript import Spend

    runs, unreadable = saved_runs.load_all()
    total = sum(saved_runs.read_ledger(), Spend())
    if unreadable:
        say(f"Left out, as they cannot be read: {', '.join(unreadable)}.")
    if json:
        keys = {"id", "started", "market", "question", "status", "spend"}
        listed = [run.model_dump(mode="json", include=keys) for run in runs]
        show_json({"runs": listed, "ledger": total.model_dump(exclude={"tool_calls", "seconds"})})
    else:
        show_blocks(run_list(runs, total))
