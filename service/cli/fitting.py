"""`candy calibrate` and `candy evaluate`: fit the model to our sales, then judge sites by it."""

from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from service.cli import fitting_view
from service.cli.app import app
from service.cli.call import report, terminal
from service.cli.file_flags import NO_FILE_FLAGS, FileFlags, candidates_in
from service.cli.options import NO_FLAGS, Common, split_commas
from service.cli.output import say
from service.core.files import Target


@app.command
def calibrate(
    *,
    apply: bool = False,
    saved: bool = False,
    hold: list[str] | None = None,
    leave_out: list[str] | None = None,
    sales_until: str | None = None,
    plot: str | None = None,
    flags: Common = NO_FLAGS,
) -> None:
    """Fit the model to our stores' sales, and see how well it predicts a store that it never saw.

    An assumption that is given, such as --beta 2, is held at that value.

    Parameters
    ----------
    apply
        Save the fit in the market, for every later command.
    saved
        Make the market's saved fit again, with the options that it records.
    hold
        Parameters to keep at the market's values, such as alpha,max_km.
    leave_out
        Ids of stores whose sales are not to be fitted. They still compete.
    sales_until
        The last day that the sales cover, such as 2024-12-31. Default: as the stores' file says.
    plot
        Also write predicted against actual sales to this .html page.
    """
    target = Target.checked(plot, (".html", ".htm"), overwrite=flags.overwrite) if plot else None
    result = report(
        "apply_calibration" if apply else "calibrate",
        flags,
        fitting_view.calibration,
        hold=[name.replace("-", "_") for name in split_commas(hold or [])],
        leave_out=split_commas(leave_out or []),
        sales_until=sales_until,
        saved=saved,
    )
    if target:
        from service.reports.calibration import calibration_report

        target.write(calibration_report(result, flags.market, terminal()))
        say(f"Wrote {target.path}")


@app.command
def evaluate(
    file: Path | None = None,
    *,
    ids: list[str] | None = None,
    top: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    reading: FileFlags = NO_FILE_FLAGS,
    flags: Common = NO_FLAGS,
) -> None:
    """Rank candidate sites on profit, each as if it alone opened.

    Parameters
    ----------
    file
        A file of sites, with coordinates or addresses. Default: the market's imported candidates.
    ids
        Judge only these sites, separated by commas. One site is shown in full.
    top
        Show only the best so many. --json and --export still hold them all.
    """
    from service.features.sites.sheets import evaluation_sheets

    sites = candidates_in(file, flags.market, reading) if file else None
    own = {"sites": sites, "ids": split_commas(ids or []) or None}
    view = partial(fitting_view.evaluation, top=top)
    report("evaluate_sites", flags, view, evaluation_sheets, **own)
