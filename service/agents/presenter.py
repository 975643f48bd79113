"""The wording of an answer, of its tracing, and of the saved runs."""

from service.agents import saved_runs
from service.agents.transcript import Spend, Transcript
from service.core.presentation import Blocks, Heading, Table


def answer(run: Transcript, *, titled: bool) -> Blocks:
    if titled:
        yield Heading(run.question)
    if run.answer is not None:
        yield f"\n{_flagged(run)}"
        yield from _tracing(run)
    if run.notes:
        yield "".join(f"\nNote: {note}" for note in run.notes)
    yield f"\nTranscript: {saved_runs.path_of(run.id)}"
    yield f"{run.spend}\n" if titled else str(run.spend)


def checked_answer(run: Transcript) -> Blocks:
    """The answer, with the field of a tool's result that each figure was found in."""
    yield _flagged(run)
    rows = [
        {"Figure": f.text, "Call": str(f.call), "Field": str(f.path), "Value": str(f.value)[:60]}
        for f in run.figures
        if f.call
    ]
    yield Table("", rows)
    yield from _tracing(run)


def run_list(runs: list[Transcript], total: Spend) -> Blocks:
    rows = [
        {
            "Run": run.id,
            "Market": run.market,
            "Status": run.status,
            "Cost": run.spend.dollars,
            "Question": run.question[:80],
        }
        for run in runs
    ]
    yield Table("", rows)
    yield (
        f"Model calls in {saved_runs.ledger_path()}: {total.model_calls:,}."
        f" Tokens: {total.input_tokens + total.output_tokens:,}. Cost: {total.dollars}."
    )


def _flagged(run: Transcript) -> str:
    return "".join(
        f"{text} [not traced]" if figure and figure.why_untraced else text
        for text, figure in run.pieces()
    )


def _tracing(run: Transcript) -> Blocks:
    traced = [figure for figure in run.figures if figure.call]
    yield Heading(f"Figures and ids traced to a tool: {len(traced):,} of {len(run.figures):,}.")
    for call in run.tool_calls:
        if texts := dict.fromkeys(one.text for one in traced if one.call == call.number):
            yield f"  Call {call.number}, {call}: {'; '.join(texts)}"
    if asked := dict.fromkeys(one.text for one in run.figures if one.verdict == "question"):
        yield f"  From your question, and from no tool: {'; '.join(asked)}"
    for text, why in dict.fromkeys((one.text, one.why_untraced) for one in run.untraced):
        yield f"Warning: {text} could not be traced: {why}. Do not rely on it."
