"""`candy profile`"""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from service.cli.consent import with_consent
from service.cli.derived import command
from service.cli.options import NO_OUTPUT, Arguments, Output
from service.cli.output import say
from service.cli.running import show_result, terminal
from service.core.files import page_target

if TYPE_CHECKING:
    from service.features.sites.operations.site_profile import Study


@command("profile", "site_profile", omit=("lon", "lat"))
def profile(
    arguments: Arguments,
    place: Annotated[str, Parameter(allow_leading_hyphen=True)],
    *,
    page: str | None = None,
    geocode: Annotated[bool | None, Parameter(negative="--no-geocode")] = None,
    output: Output = NO_OUTPUT,
) -> None:
    """Who lives within 1, 3 and 5 miles of an address, a town, a ZIP code or a point.

    Without --market, a US place outside the default market gets its rings from the national tracts.

    Parameters
    ----------
    place
        Such as "Boise, ID", 83702, "43.6,-116.2", one of your stores, or a street address.
    page
        Also write a printable page to this .html file, or into this folder.
    geocode
        Whether an address may go to the Census geocoder. Default: ask, once.
    """
    paper = page_target(page, "candy-profile", overwrite=output.overwrite) if page else None
    workbook = output.export_target()
    found = _study(arguments, place, geocode)
    try:
        show_result("site_profile", found.profile, arguments["market"], output, workbook)
    finally:  # also when the reader of the output has gone, as under `| head`
        if paper:
            from service.reports.profile import profile_report

            paper.write(profile_report(found))
            say(f"Wrote {paper.path}")


def _study(arguments: Arguments, place: str, consent: bool | None) -> "Study":
    from service.features.places.locating import locate_address, may_be_address
    from service.features.sites.operations.site_profile import SiteProfileRequest, study
    from warehouse.imports.coordinates import market_zones
    from warehouse.market.inputs import read_inputs
    from warehouse.national.places import UnknownPlace

    context, market = terminal(), arguments["market"]
    try:
        return study(SiteProfileRequest.parse(arguments | {"place": place}), context)
    except UnknownPlace:
        if not may_be_address(place):
            raise
    inputs = read_inputs(context.folder(market))
    within = market_zones(inputs) if market else None
    at, credit = with_consent(lambda: locate_address(place, inputs.settings, consent, within))
    point = {"place": f"{at.lat:.6f},{at.lon:.6f}"}
    found = study(SiteProfileRequest.parse(arguments | point), context)
    named = {"name": at.name, "kind": at.kind, "sources": [*found.profile.sources, credit]}
    return found._replace(profile=found.profile.model_copy(update=named))
