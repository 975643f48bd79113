"""All that the operations know of each site on a list, from one build of the market."""

from dataclasses import dataclass, field
from typing import Any

from service.core.operation import Context
from service.core.requests import Request, ScenarioRequest
from service.core.results import Note
from service.features.sites.evaluation_results import Evaluation, SiteVerdict
from service.features.sites.operations.drive_times import DriveTimeAreas, drive_time_areas
from service.features.sites.operations.evaluation import EvaluationRequest, evaluate_sites
from service.features.sites.operations.site_profile import SiteProfile, site_profile
from warehouse.build.published import Build
from warehouse.progress import progress

MOST_DOSSIERS = 200
_NEIGHBORS = 5
_FITTED_OUT = {"type", "lon", "lat", "size", "segments", "dc"}


@dataclass(frozen=True)
class Dossier:
    verdict: SiteVerdict
    profile: SiteProfile
    trade_areas: DriveTimeAreas
    captured: float
    """The whole of which each trade area captures a part."""
    caveats: list[Note]
    """Those that are true of this site."""


@dataclass(frozen=True)
class Shortlist:
    build: Build
    evaluation: Evaluation
    dossiers: list[Dossier]
    """For the best `MOST_DOSSIERS` sites, in order."""
    stores: list[dict[str, Any]]
    """Our open stores."""
    scenario: ScenarioRequest


@dataclass(frozen=True)
class _OneBuild(Context):
    """An import may land while a report is being written."""

    pinned: Build = field(kw_only=True)

    def build(self, request: Request) -> Build:
        return self.pinned


def shortlist(arguments: dict[str, object], context: Context) -> Shortlist:
    """`arguments` are those of `evaluate_sites`."""
    request = EvaluationRequest.parse(arguments)
    build = context.build(request)
    request, context = request.resolved(build.folder), _OneBuild(pinned=build)
    evaluation, dossiers = evaluate_sites.run(request, context), []
    best = evaluation.sites[:MOST_DOSSIERS]
    with progress("Profiling the sites", len(best)) as advance:
        for site in best:
            dossiers.append(_dossier(site, request, context))
            advance(1)
    stores = request.outcome(build).store_table().to_pylist()
    return Shortlist(build, evaluation, dossiers, stores, request)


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


def _dossier(site: SiteVerdict, request: EvaluationRequest, context: Context) -> Dossier:
    scenario, point = _without(site, request, context), {"lon": site.lon, "lat": site.lat}
    profile = site_profile(scenario | point | {"limit": _NEIGHBORS}, context)
    where: dict[str, Any] = dict(point)
    captured = 0.0
    if site.has_demand:  # opened, so that its sales can be traced to each area
        store = site.model_dump(include=_FITTED_OUT) | {"name": site.name[:100]}
        where = {"add": [*scenario.get("add", []), store]}
        opened = ScenarioRequest.parse(scenario | where).outcome(context.build(request))
        where["store"], captured = opened.stores[-1].id, float(opened.captured[-1].sum())
    areas = drive_time_areas(scenario | where, context)
    alone = evaluate_sites.run(request.model_copy(update={"ids": [site.id]}), context)
    caveats: dict[str, Note] = {}
    for note in (*alone.caveats, *profile.caveats, *areas.caveats):
        caveats.setdefault(note.code, note)
    return Dossier(site, profile, areas, captured, list(caveats.values()))
