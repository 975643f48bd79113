"""`candy scenario compare`"""

from service.cli.derived import command
from service.cli.options import NO_OUTPUT, Arguments, Output
from service.cli.running import run_and_show


@command("scenario compare", "compare_scenarios", omit=("a", "b"))
def compare(
    arguments: Arguments, name: str, other: str | None = None, /, *, output: Output = NO_OUTPUT
) -> None:
    """Two saved scenarios side by side, or one beside the market as it stands."""
    a, b = (None, name) if other is None else (name, other)
    run_and_show("compare_scenarios", arguments | {"a": a, "b": b}, output)
