"""`candy calibrate` and `candy evaluate`: fit the model to our sales, then evaluate sites."""

from typing import Annotated

from cyclopts import Parameter, validators

from service.cli.derived import command
from service.cli.options import NO_OUTPUT, Arguments, Output
from service.cli.output import say
from service.cli.running import run_and_show
from service.core.files import Target


@command("calibrate", "calibrate")
def calibrate(
    arguments: Arguments,
    *,
    apply: bool = False,
    plot: str | None = None,
    output: Output = NO_OUTPUT,
) -> None:
    """Fit the model to our stores' sales, and see how well it predicts a store that it never saw.

    An assumption that is given, such as --beta 2, is held at that value.

    Parameters
    ----------
    apply
        Save the fit in the market, for every later command.
    plot
        Also write predicted against actual sales to this .html page.
    """
    target = Target.checked(plot, (".html", ".htm"), overwrite=output.overwrite) if plot else None
    arguments["hold"] = [name.replace("-", "_") for name in arguments.get("hold") or []]
    result = run_and_show("apply_calibration" if apply else "calibrate", arguments, output)
    if target:
        from service.reports.calibration import calibration_report

        target.write(calibration_report(result))
        say(f"Wrote {target.path}")


@command("evaluate", "evaluate_sites", positional=("sites",))
def evaluate(
    arguments: Arguments,
    *,
    top: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    output: Output = NO_OUTPUT,
) -> None:
    """Rank candidate sites on profit or NPV, each as if it alone opened. One site is shown in full.

    Parameters
    ----------
    top
        Show only the best so many. --json and --export still hold them all.
    """
    run_and_show("evaluate_sites", arguments, output, top=top)
