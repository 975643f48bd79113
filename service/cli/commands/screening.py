"""`candy hex`"""

from typing import Annotated

from cyclopts import Parameter

from service.cli.derived import command
from service.cli.options import NO_OUTPUT, Arguments, Output
from service.cli.running import run_and_show


@command("hex", "hex_profile", omit=("h3", "lon", "lat"))
def profile(
    arguments: Arguments,
    cell: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    output: Output = NO_OUTPUT,
) -> None:
    """One hexagon's people, shops and scores.

    Parameters
    ----------
    cell
        Its H3 id, or a point in it as LAT,LON.
    """
    lat, comma, lon = cell.partition(",")
    where = {"lon": lon.strip(), "lat": lat.strip()} if comma else {"h3": cell}
    run_and_show("hex_profile", arguments | where, output)
