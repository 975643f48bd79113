"""`candy backtest`"""

from service.cli.derived import command
from service.cli.options import NO_OUTPUT, Arguments, Output
from service.cli.output import say
from service.cli.running import run_and_show
from service.core.files import Target


@command("backtest", "backtest")
def backtest(arguments: Arguments, *, plot: str | None = None, output: Output = NO_OUTPUT) -> None:
    """See how past orders and openings would have been predicted, from what was known then.

    Parameters
    ----------
    plot
        Also write the plots and every opening to this .html page.
    """
    target = Target.checked(plot, (".html", ".htm"), overwrite=output.overwrite) if plot else None
    result = run_and_show("backtest", arguments, output)
    if target:
        from service.reports.backtest import backtest_report

        target.write(backtest_report(result))
        say(f"Wrote {target.path}")
    else:
        say("Add --plot FILE.html for a page with the plots, and with every row.")
