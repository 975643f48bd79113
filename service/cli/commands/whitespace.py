"""`candy whitespace`: how many more stores each county or town can hold."""

from typing import Annotated

from cyclopts import Parameter

from service.cli.derived import command
from service.cli.options import NO_OUTPUT, Arguments, Output
from service.cli.output import say
from service.cli.running import run_and_show, terminal


@command("whitespace", "whitespace")
def whitespace(
    arguments: Arguments,
    *,
    map_file: Annotated[str | None, Parameter(name="--map")] = None,
    output: Output = NO_OUTPUT,
) -> None:
    """How many more stores each county or town can hold at a hurdle rate.

    Parameters
    ----------
    map_file
        Also write a map of the counts and the sites to this .html file.
    """
    from service.features.maps.page import check_build, html_of, map_target
    from service.features.whitespace.map_content import whitespace_content
    from service.features.whitespace.requests import WhitespaceRequest

    # A file's name that is taken is refused before the search and not after it.
    page = None if map_file is None else map_target(map_file, overwrite=output.overwrite)
    result = run_and_show("whitespace", arguments, output)
    if page:
        request = WhitespaceRequest.parse(arguments)
        build = terminal().build(request)
        check_build(build, result.build)
        page.write(html_of(whitespace_content(build, request.outcome(build), result)).encode())
        say(f"Wrote {page.path}")
