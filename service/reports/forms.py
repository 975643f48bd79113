"""Any operation's result as a report to print, as a workbook, or with its words."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import Field, SerializeAsAny

from candy_engine.plain_names import label
from candy_engine.wording import plain_words
from service.core.exports.formats import FORMATS
from service.core.exports.sheets import Sheet, readable_first, sheet_in_words
from service.core.operation import Context, Operation
from service.core.presentation import Heading, Table, for_people
from service.core.presenters import presenters
from service.core.requests import Request, ScenarioRequest
from service.core.results import Part, Result, notes_to_show
from service.features.data.operations.rows import read_table
from service.features.data.presenter import table_sheets
from service.features.planning.pack import pack_of
from service.features.planning.pack_sheets import pack_sheets
from service.features.sites.operations.evaluation import EvaluationRequest
from service.features.sites.operations.site_profile import study
from service.features.sites.presenter import changes, evaluation
from service.features.sites.shortlist import shortlist
from service.reports.backtest import backtest_report
from service.reports.calibration import calibration_report
from service.reports.page import render
from service.reports.plan import plan_report
from service.reports.profile import profile_report
from service.reports.screening import screening_report
from service.reports.sites import site_report

_LONG_TABLE = 25


class Block(Part):
    """A heading, a sentence or a table, with every figure already written."""

    kind: Literal["heading", "sentence", "table"]
    text: str
    """A table's is its title."""
    headers: list[str] = Field([])
    figures: list[bool] = Field([])
    """Whether each column holds figures, which are aligned on the right."""
    cells: list[list[str]] = Field([])
    note: str = ""
    most: int | None = None
    """How many of the rows to show at first."""


class Worded(Part):
    result: SerializeAsAny[Result]
    """What the operation itself gives."""
    words: list[Block]


class SiteReportRequest(EvaluationRequest):
    top: int | None = Field(None, ge=1)
    """Give pages only to the best so many."""


def request_of(operation: Operation[Any, Any]) -> type[Request]:
    """What its report and its workbook take."""
    return SiteReportRequest if operation.name == "evaluate_sites" else operation.request


def worded(operation: Operation[Any, Any], request: Request, context: Context) -> Worded:
    result = operation.run(request, context)
    return Worded(result=result, words=[_block(one) for one in _blocks(operation, result)])


@plain_words()
def report(operation: Operation[Any, Any], request: Request, context: Context) -> str:
    """A page of the operation's own design, or else its words and its caveats."""
    if design := _REPORTS.get(operation.name):
        return design(operation, request, context).decode()
    result = operation.run(request, context)
    blocks, kind = [_block(one) for one in _blocks(operation, result)], label(operation.name)
    title = blocks.pop(0).text.removesuffix(".") if blocks and blocks[0].kind == "heading" else kind
    # The answer and its caveats come before pages of rows.
    long_tables = [one for one in blocks if one.text and len(one.cells) > _LONG_TABLE]
    scenario = None
    if isinstance(request, ScenarioRequest):
        scenario = request.resolved(context.folder(request.market))
    return render(
        "words.html",
        kind=kind,
        title=title,
        changes=scenario and changes(scenario),
        blocks=[one for one in blocks if one not in long_tables],
        long_tables=long_tables,
        result=result,
        notes=[note for note in notes_to_show(result) if note not in result.sources],
    ).decode()


def workbook(operation: Operation[Any, Any], request: Request, context: Context) -> bytes:
    """The xlsx file that goes with the operation's report."""
    if design := _SHEETS.get(operation.name):
        sheets = design(request, context)
    else:
        sheets = presenters()[operation.name].workbook(operation.run(request, context))
    return FORMATS[".xlsx"](readable_first(sheets))


def _blocks(operation: Operation[Any, Any], result: Result) -> list[str | Heading | Table]:
    return list(for_people(presenters()[operation.name].blocks(result)))


def _block(block: str | Heading | Table) -> Block:
    if isinstance(block, str):
        return Block(kind="sentence", text=block)
    if isinstance(block, Heading):
        return Block(kind="heading", text=block.text)
    headers = block.headers()
    return Block(
        kind="table",
        text=block.title,
        headers=headers,
        figures=[at > 0 and block.holds_figures(one) for at, one in enumerate(headers)],
        cells=block.cells(),
        note=block.note,
        most=block.most,
    )


def _given(request: Request) -> dict[str, Any]:
    return request.model_dump(exclude_unset=True, exclude={"top"})


def _site_sheets(request: Request, context: Context) -> list[Sheet]:
    listed = shortlist(_given(request), context)
    return [*listed.sheets(), sheet_in_words(evaluation(listed.evaluation))]


def _screening_report(_: object, request: Any, context: Context) -> bytes:
    return screening_report(
        request.market,
        context,
        weights=request.weights,
        exclude_existing=request.exclude_existing_independents,
    )


_REPORTS: dict[str, Callable[[Operation[Any, Any], Any, Context], bytes]] = {
    "backtest": lambda one, request, context: backtest_report(one.run(request, context)),
    "calibrate": lambda one, request, context: calibration_report(one.run(request, context)),
    "evaluate_sites": lambda _, request, context: site_report(
        shortlist(_given(request), context), request.top
    ),
    "find_sites": lambda _, request, context: plan_report(pack_of(_given(request), context)),
    "overlay_suitability": _screening_report,
    "site_profile": lambda _, request, context: profile_report(study(request, context)),
}
_SHEETS: dict[str, Callable[[Any, Context], list[Sheet]]] = {
    "evaluate_sites": _site_sheets,
    # With no sheet of words, whose rounded rows an import could take for the table.
    "read_table": lambda request, context: table_sheets(read_table.run(request, context)),
    "find_sites": lambda request, context: pack_sheets(pack_of(_given(request), context)),
}
