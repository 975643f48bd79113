"""A ranked list of sites with the surroundings of each, all from one build of the market."""

from dataclasses import dataclass
from typing import Any

from service.core.exports.sheets import Sheet
from service.core.operation import Context, PinnedContext
from service.core.requests import ScenarioRequest
from service.core.results import Note
from service.features.sites.evaluation_results import Evaluation, SiteVerdict
from service.features.sites.operations.drive_times import DriveTimeAreas, drive_time_areas
from service.features.sites.operations.evaluation import EvaluationRequest, evaluate_sites
from service.features.sites.operations.site_profile import SiteProfile, site_profile
from service.features.sites.sheets import by_site, evaluation_sheets
from warehouse.build.published import Build
from warehouse.progress import progress

MOST_DETAILED = 200
_NEIGHBORS = 5
_STORE_FIELDS = {"type", "lon", "lat", "size", "segments", "dc"}


@dataclass(frozen=True)
class SiteDetails:
    verdict: SiteVerdict
    profile: SiteProfile
    trade_areas: DriveTimeAreas
    captured: float
    """All the demand that the site captures, of which each trade area holds a part."""
    caveats: list[Note]
    """The caveats that apply to this site."""


@dataclass(frozen=True)
class Shortlist:
    build: Build
    evaluation: Evaluation
    detailed: list[SiteDetails]
    """For the best `MOST_DETAILED` sites, in order."""
    stores: list[dict[str, Any]]
    """Our open stores."""
    scenario: ScenarioRequest

    def sheets(self) -> list[Sheet]:
        areas = ((one.verdict, one.trade_areas.areas) for one in self.detailed)
        competitors = ((one.verdict, one.profile.competitors) for one in self.detailed)
        surroundings = [
            by_site("rings", ((one.verdict, one.profile.rings) for one in self.detailed)),
            by_site("trade_areas", areas, without=("zones", "outline")),
            by_site("competitors", competitors),
        ]
        return evaluation_sheets(self.evaluation, surroundings)


def shortlist(arguments: dict[str, object], context: Context) -> Shortlist:
    """`arguments` are those of `evaluate_sites`."""
    request = EvaluationRequest.parse(arguments)
    build = context.build(request)
    request, context = request.resolved(build.folder), PinnedContext(pinned=build)
    evaluation, detailed = evaluate_sites.run(request, context), []
    best = evaluation.sites[:MOST_DETAILED]
    with progress("Profiling the sites", len(best)) as advance:
        for site in best:
            detailed.append(_details(site, request, context))
            advance(1)
    stores = request.outcome(build).store_table().to_pylist()
    return Shortlist(build, evaluation, detailed, stores, request)


def _without(site: SiteVerdict, request: EvaluationRequest, context: Context) -> dict[str, Any]:
    """The request's scenario, with the site not open in it."""
    if site.open_as is None:
        return request.changes()
    added = request.outcome(context.build(request)).added
    add = [
        given for given, store in zip(request.add, added, strict=True) if store.id != site.open_as
    ]
    closed = [site.open_as] if len(add) == len(added) else []
    return request.model_copy(update={"add": add, "remove": [*request.remove, *closed]}).changes()


def _details(site: SiteVerdict, request: EvaluationRequest, context: Context) -> SiteDetails:
    scenario, point = _without(site, request, context), {"lon": site.lon, "lat": site.lat}
    profile = site_profile(scenario | point | {"limit": _NEIGHBORS}, context)
    where: dict[str, Any] = dict(point)
    captured = 0.0
    if site.has_demand:  # opened, so that its sales can be traced to each area
        store = site.model_dump(include=_STORE_FIELDS) | {"name": site.name[:100]}
        where = {"add": [*scenario.get("add", []), store]}
        opened = ScenarioRequest.parse(scenario | where).outcome(context.build(request))
        where["store"], captured = opened.stores[-1].id, float(opened.captured[-1].sum())
    areas = drive_time_areas(scenario | where, context)
    alone = evaluate_sites.run(request.model_copy(update={"ids": [site.id]}), context)
    caveats: dict[str, Note] = {}
    for note in (*alone.caveats, *profile.caveats, *areas.caveats):
        caveats.setdefault(note.code, note)
    return SiteDetails(site, profile, areas, captured, list(caveats.values()))
