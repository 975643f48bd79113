"""The path that every readable command takes to its operation, and from its result to the user."""

from typing import TYPE_CHECKING, Any

from service.cli.options import Arguments, Output
from service.cli.output import say, show_blocks, show_caveats, show_json
from service.core.files import Target
from service.core.presenters import presenters

if TYPE_CHECKING:
    from service.core.exports.sheets import Sheet
    from service.core.operation import Context
    from service.core.results import Result
    from service.core.workload import Workload


def terminal() -> "Context":
    """The context of someone waiting at a prompt."""
    from candy_engine.jit import on_first_compile
    from service.core.operation import Context

    on_first_compile(_compiling)
    return Context(say=say, expect=_tell_if_long)


def run_and_show(name: str, arguments: Arguments, output: Output, **options: object) -> Any:
    """Run an operation, print its result and export it. `options` go to its presenter."""
    from service.core.registry import find_operation

    operation, target = find_operation(name), output.export_target()
    if "overwrite" in operation.request.model_fields:
        arguments = arguments | {"overwrite": output.overwrite}
    result = operation(arguments, terminal())
    show_result(name, result, arguments["market"], output, target, **options)
    return result


def show_result(
    name: str,
    result: "Result",
    market: str | None,
    output: Output,
    target: Target | None,
    /,
    **options: object,
) -> None:
    """Print the result of that operation, and export it to `target`."""
    from service.core.results import notes_to_show

    presenter = presenters()[name]
    try:
        if output.json:
            show_json(result.model_dump(mode="json"))
        else:
            show_blocks(presenter.blocks(result, **options), market)
            show_caveats(notes_to_show(result))
    finally:  # also when the reader of the output has gone, as under `| head`
        if target:
            export_to(target, presenter.workbook(result))


def export_to(target: Target, sheets: list["Sheet"]) -> None:
    from service.core.exports.formats import export

    export(sheets, target)
    say(f"Wrote {target.path}")


def _tell_if_long(work: "Workload") -> None:
    if work.is_long:
        say(f"{work.notice()} Ctrl-C stops it.")


def _compiling() -> None:
    say("Compiling the kernels for this machine. Later runs skip this...")
