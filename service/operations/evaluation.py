"""`evaluate_sites`"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field

from candy_engine import limits
from candy_engine.errors import InputError, unknown
from candy_engine.outcome import Outcome, run_market
from service.operations.evaluation_results import Evaluation, FitSummary, SiteVerdict
from service.operations.fit_notes import REFIT, contradicted_caps, verdict_of, without_caps
from service.operations.notes import listed, notes
from service.operations.operation import Context, Effect, operation
from service.operations.own_sites import OwnSite, site_rows
from service.operations.requests import ScenarioRequest, Text
from service.operations.results import Note
from warehouse.published import Build


class EvaluationRequest(ScenarioRequest):
    sites: list[OwnSite] | None = Field(None, min_length=1, max_length=limits.EVALUATED_SITES)
    """By default the market's imported candidates."""
    ids: list[Text] | None = Field(None, min_length=1, max_length=limits.EVALUATED_SITES)
    """Judge only these of the sites."""


@operation(Effect.SLOW)
def evaluate_sites(request: EvaluationRequest, context: Context) -> Evaluation:
    """Rank sites: sales with an 80% range, what each takes from our stores, profit and payback.

    Each is judged as if it alone opened; `find_sites` chooses a set. The range needs a saved fit.
    """
    from service.verdicts import Judge  # loads scipy

    build = context.build(request)
    outcome = request.outcome(build)
    sites, ignored = _sites(request, build), np.zeros(outcome.capacity.shape, np.bool_)
    if build.settings.calibration and not outcome.scenario.capacity_scale:
        ignored = contradicted_caps(run_market(build.market))
    judge = Judge(build, outcome, sites, np.where(ignored, np.inf, outcome.capacity))
    verdicts, fit = judge.ranked(), None
    if saved := build.settings.calibration:
        fit = FitSummary.model_validate(saved.model_dump() | {"verdict": verdict_of(saved)})
    caveats = [*_of_settings(build, verdicts), *_of_sites(outcome, verdicts)]
    found = notes(build, outcome, caveats=caveats, sites=judge.outlets)
    found["caveats"] = without_caps(found["caveats"], build, ignored)
    return Evaluation(
        **found,
        unit="dollars" if judge.in_dollars else "index",
        ranked_by=judge.ranked_by,
        margin=build.market.trade.margin,
        fit=fit,
        sites=verdicts,
    )


def _sites(request: EvaluationRequest, build: Build) -> list[dict[str, Any]]:
    """The sites in id order, as rows of the `candidates` table."""
    rows = site_rows(request.sites, build)
    known = Counter(row["id"] for row in rows)
    if twice := [id_ for id_, count in known.items() if count > 1]:
        raise InputError(f"The id {twice[0]!r} is used twice in the sites.")
    wanted = dict.fromkeys(request.ids or known)
    if strange := [id_ for id_ in wanted if id_ not in known]:
        raise unknown("site", strange[0], known)
    if len(wanted) > limits.EVALUATED_SITES:
        raise InputError(
            f"At most {limits.EVALUATED_SITES:,} sites are judged at once, not {len(wanted):,}."
            " Choose some with `ids`."
        )
    return sorted((row for row in rows if row["id"] in wanted), key=lambda row: row["id"])


def _of_settings(build: Build, sites: list[SiteVerdict]) -> Iterator[Note]:
    if not build.settings.calibration:
        message = (
            "The model is not fitted to our stores' sales, so these figures rest on its"
            f" assumptions and have no range. Fit it with {REFIT}."
        )
        yield Note(code="not_fitted", message=message)
    if not build.market.trade.margin:
        message = "Profit, payback and break-even need `margin` under [trade] in market.toml."
        yield Note(code="no_margin", message=message)
    elif free := [site.name for site in sites if not site.running_cost + site.rent]:
        message = f"Profit counts no yearly cost, for want of running_cost or rent: {listed(free)}."
        yield Note(code="no_yearly_cost", message=message)
    elif any(site.rent for site in sites) and (free := [s.name for s in sites if not s.rent]):
        message = f"These state no rent, which flatters them against the rest: {listed(free)}."
        yield Note(code="rent_missing", message=message)


def _of_sites(outcome: Outcome, sites: list[SiteVerdict]) -> Iterator[Note]:
    zones = outcome.market.zones
    if astray := [site.name for site in sites if not zones.covers(site.lon, site.lat)]:
        message = f"Candidates that lie outside the market: {listed(astray)}."
        yield Note(code="candidates_outside_market", message=message)
    if idle := [site.name for site in sites if not site.has_demand]:
        message = f"No demand for what they carry is in reach of: {listed(idle)}."
        yield Note(code="sites_without_demand", message=message)
    if held_back := [
        site.name
        for site in sites
        if (site.captured or 0) - (site.sales or 0) >= 1 or (site.lost_at_peaks or 0) >= 1
    ]:
        message = f"Supply caps hold back the sales or the profit of: {listed(held_back)}."
        yield Note(code="sites_capped", message=message)
    sizes = outcome.outlets.size
    low, high = (sizes.min() / 2, sizes.max() * 2) if len(sizes) else (0, np.inf)
    if unlike := [site.name for site in sites if not low <= site.size <= high]:
        message = (
            f"Far larger or smaller than any store of ours, where 1 is usual: {listed(unlike)}."
        )
        yield Note(code="sizes_untried", message=message)
