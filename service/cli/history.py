"""`candy market history` and `candy market undo`"""

from typing import TYPE_CHECKING

from service.cli.call import report
from service.cli.markets import market as market_commands
from service.cli.options import NO_OUTPUT, Output
from service.cli.output import show, show_table

if TYPE_CHECKING:
    from service.features.market.history import History, Undone


@market_commands.command
def history(*, flags: Output = NO_OUTPUT) -> None:
    """List the changes made to a market, the newest first."""
    report("market_history", flags, _history)


@market_commands.command
def undo(change: int | None = None, /, *, force: bool = False, flags: Output = NO_OUTPUT) -> None:
    """Take back the last change to a market. Run it again to go further back.

    Parameters
    ----------
    change
        The number of another change to take back, from `candy market history`.
    force
        Undo it even if its files have changed again since.
    """

    def view(result: "Undone") -> None:
        show(f"Undid change {result.change.number}: {result.change.summary}", "bold", wrap=False)
        where = f" --market {flags.market}" * bool(flags.market)
        show(f"To bring it back: candy market undo {result.number}{where}", wrap=False)

    report("undo_change", flags, view, change=change, force=force)


def _history(result: "History") -> None:
    if not result.changes:
        show("No change to this market is on record.")
        return
    rows = (
        [
            str(one.number),
            f"{one.time.astimezone():%Y-%m-%d %H:%M}",
            one.summary + " (undone)" * one.undone,
            ", ".join(one.files),
        ]
        for one in result.changes
    )
    show_table([">#", "When", "Change", "Files"], rows)
