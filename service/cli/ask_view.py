"""How `candy ask` shows an answer, its tracing, and the saved runs."""

from typing import TYPE_CHECKING

from service.cli.output import say, show, show_json, show_table

if TYPE_CHECKING:
    from service.agents.transcript import Transcript


def show_text(text: str, style: str = "") -> None:
    """Left to the terminal to wrap, so that a path or a sentence stays one line in a pipe."""
    show(text, style, wrap=False)


def show_run(run: "Transcript", *, titled: bool) -> None:
    from service.agents.store import path_of

    if titled:
        show_text(run.question, "bold")
    if run.answer is not None:
        show_text(f"\n{_flagged(run)}\n")
        _show_tracing(run)
    if run.notes:
        show_text("".join(f"\nNote: {note}" for note in run.notes), "dim")
    show_text(f"\nTranscript: {path_of(run.id)}")
    show_text(f"{run.spend}\n" if titled else str(run.spend))


def show_check(name: str, json: bool) -> bool:
    """Whether the run has an answer, with nothing in it flagged."""
    from service.agents.store import load
    from service.agents.tracing.trace import retraced

    run = retraced(load(name))
    if json:
        show_json([figure.model_dump() for figure in run.figures])
    if run.scripted:
        say("This is a sample. Its replies came from a script, not from a model.")
    if run.answer is None:
        say(f"This run has no answer to check. {run.reason or 'It did not finish.'}")
    elif not json:
        show_text(f"{_flagged(run)}\n")
        rows = [
            [one.text, str(one.call), str(one.path), str(one.value)[:60]]
            for one in run.figures
            if one.call
        ]
        if rows:
            show_table(["Figure", ">Call", "Field", "Value"], rows)
            show()
        _show_tracing(run)
    return run.answer is not None and not any(figure.doubt for figure in run.figures)


def show_runs(json: bool) -> None:
    from service.agents import store
    from service.agents.transcript import Spend

    runs, unreadable = store.saved()
    total = sum(store.charges(), Spend())
    if unreadable:
        say(f"Left out, as they cannot be read: {', '.join(unreadable)}.")
    if json:
        keys = {"id", "started", "market", "question", "status", "spend"}
        listed = [run.model_dump(mode="json", include=keys) for run in runs]
        ledger = total.model_dump(exclude={"tool_calls", "seconds"})
        return show_json({"runs": listed, "ledger": ledger})
    rows = [[run.id, run.market, run.status, run.spend.dollars, run.question[:80]] for run in runs]
    if rows:
        show_table(["Run", "Market", "Status", ">Cost", "Question"], rows)
    return show_text(
        f"Model calls in {store.ledger_path()}: {total.model_calls:,}."
        f" Tokens: {total.input_tokens + total.output_tokens:,}. Cost: {total.dollars}."
    )


def _flagged(run: "Transcript") -> str:
    return "".join(
        f"{text} [not traced]" if figure and figure.doubt else text for text, figure in run.pieces()
    )


def _show_tracing(run: "Transcript") -> None:
    traced = [figure for figure in run.figures if figure.call]
    show_text(f"Figures and ids traced to a tool: {len(traced):,} of {len(run.figures):,}.", "bold")
    for call in run.tool_calls:
        if texts := dict.fromkeys(one.text for one in traced if one.call == call.number):
            show_text(f"  Call {call.number}, {call}: {'; '.join(texts)}")
    if asked := dict.fromkeys(one.text for one in run.figures if one.verdict == "question"):
        show_text(f"  From your question, and from no tool: {'; '.join(asked)}")
    for text, doubt in dict.fromkeys((one.text, one.doubt) for one in run.figures if one.doubt):
        show_text(f"Warning: {text} could not be traced: {doubt}. Do not rely on it.", "yellow")
