"""`evaluate_sites`"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from candy_engine import limits
from candy_engine.analysis.already_open import label_of, open_sites
from candy_engine.analysis.owners import owners_of_open
from candy_engine.errors import InputError, unknown
from candy_engine.model.market import Outlets
from candy_engine.model.outcome import Outcome
from candy_engine.progress import Progress, report
from candy_engine.wording import by_reader, labelled
from service.core.cash.requests import CashRequest
from service.core.cash.results import Terms
from service.core.edge import with_reach_missing
from service.core.formatting import listed
from service.core.notes import notes, usual_rent_caveats
from service.core.operation import Context, Effect, operation
from service.core.requests import FlagAlias, Text
from service.core.results import Note
from service.core.rough import rough_site_caveats
from service.core.saved_fit.notes import (
    CANNOT_RANK,
    REFIT,
    attribute_caveats,
    current_accuracy_sentence,
)
from service.core.saved_fit.record import fit_data, known_sales
from service.core.saved_fit.reliability import SalesIndex, reliability_of
from service.core.saved_fit.site_terms import store_of
from service.core.territories.results import territory_caveats
from service.features.sites.evaluation_results import Evaluation, FitSummary, SiteVerdict
from service.features.sites.own_sites import OwnSite, Site, outside_caveats, rent_caveats, site_rows
from service.features.sites.ranking import RankBy, measure, ranked
from warehouse.build.published import Build

_FEW_SITES = 10


class EvaluationRequest(CashRequest):
    sites: Annotated[list[OwnSite] | None, FlagAlias("--candidates"), FlagAlias("--file")] = Field(
        None, min_length=1, max_length=limits.EVALUATED_SITES
    )
    """The sites to evaluate; by default the market's imported candidates."""
    ids: list[Text] | None = Field(None, min_length=1, max_length=limits.EVALUATED_SITES)
    """Evaluate only the sites with these ids."""
    rank_by: RankBy | None = None
    """By default profit, where it is known."""

    def points(self) -> list[tuple[float, float]]:
        return [*super().points(), *((site.lon, site.lat) for site in self.sites or [])]


def _names_few_sites(arguments: dict[str, Any]) -> bool:
    named = arguments.get("sites") or arguments.get("ids")
    return isinstance(named, list) and len(named) <= _FEW_SITES


@operation(Effect.BULK, is_small=_names_few_sites)
def evaluate_sites(request: EvaluationRequest, context: Context) -> Evaluation:
    """Rank sites: sales with an 80% range, what each takes from our stores, profit, NPV and IRR.

    Each is evaluated as if it alone opened, and one that is open already as if it were not.
    `find_sites` chooses a set. The range needs a saved fit.
    """
    from service.features.sites.evaluator import SiteEvaluator  # loads scipy

    build = context.build(request)
    outcome = request.outcome(build)
    by, unit = measure(request.rank_by, build, outcome), reliability_of(build).unit
    margin, terms = build.market.trade.margin, request.terms(build)
    with_cash = bool(margin) and unit == "dollars"
    index, actual = SalesIndex(outcome), known_sales(build)
    figures: list[dict[str, Any]] = []
    measured = []
    groups = _sites(request, build, outcome)
    count = sum(map(len, groups.values()))
    territories, owners = outcome.market.territories, owners_of_open(outcome)
    for open_row, sites in groups.items():
        against = outcome if open_row is None else outcome.without(open_row)
        evaluator = SiteEvaluator(
            build, against, sites, index, actual, terms if with_cash else None
        )
        stores = [site.store for site in sites]
        own = [
            territories.stated_owner(s) if open_row is None else owners[open_row] for s in stores
        ]
        for at, hosts in enumerate(territories.encroached(stores, own)):
            report(lambda: Progress("Evaluating the sites", len(figures) / count))
            figures.append(evaluator.figures(at) | {"in_territory_of": hosts})
        measured.append(evaluator.outlets)
    figures = with_reach_missing(build, outcome, figures)
    results, fit = ranked(sorted(figures, key=lambda site: site["id"]), by), None
    if saved := build.settings.calibration:
        fit = FitSummary.of(saved, verdict=current_accuracy_sentence(build, saved))
    caveats = [] if by else [CANNOT_RANK]
    caveats += [*_of_settings(build, results), *_of_sites(build, outcome, results)]
    caveats += territory_caveats([(site.name, site.in_territory_of) for site in results])
    caveats += rough_site_caveats((site.name, site.rough_location) for site in results)
    caveats += usual_rent_caveats(build, [site.store for site in groups.get(None, [])])
    caveats += attribute_caveats(outcome.market, [site.store for site in groups.get(None, [])])
    return Evaluation(
        **notes(build, outcome, caveats=caveats, sites=Outlets.joined(*measured)),
        unit=unit,
        ranked_by=by,
        margin=margin,
        terms=Terms.of(terms, margin=margin) if with_cash else None,
        fit=fit,
        sites=results,
    )


def _sites(
    request: EvaluationRequest, build: Build, outcome: Outcome
) -> dict[int | None, list[Site]]:
    """The sites, grouped by the row of the open store that each is; None for those not open."""
    rows = site_rows(request.sites, build)
    assumptions = request.resolved(build.folder).assumptions()
    stores = [store_of(row, build, assumptions) for row in rows]
    ids = [label_of(store, at) for at, store in enumerate(stores)]
    known = Counter(ids)
    if twice := [id_ for id_, count in known.items() if count > 1]:
        raise InputError(f"The id {twice[0]!r} is used twice in the sites.")
    wanted = dict.fromkeys(request.ids or known)
    if missing := [id_ for id_ in wanted if id_ not in known]:
        raise unknown("site", missing[0], known)
    if len(wanted) > limits.EVALUATED_SITES:
        raise InputError(
            f"At most {limits.EVALUATED_SITES:,} sites are evaluated at once, not {len(wanted):,}."
            " " + by_reader("Choose some with `ids`.", "Choose fewer.")
        )
    opened = open_sites(outcome, stores)
    groups: dict[int | None, list[Site]] = {}
    for at, id_ in enumerate(ids):
        if id_ in wanted:
            open_as = outcome.stores[opened[at]].id if at in opened else None
            site = Site(rows[at], replace(stores[at], id=id_), open_as)
            groups.setdefault(opened.get(at), []).append(site)
    return groups


def _of_settings(build: Build, sites: list[SiteVerdict]) -> Iterator[Note]:
    if not build.settings.calibration:
        yield Note(
            "not_fitted",
            "The model is not fitted to our stores' sales, so these figures rest on its"
            " assumptions and have no range. Fit it" + REFIT,
        )
    if not build.market.trade.margin:
        message = "Profit, payback and break-even need " + by_reader(
            "`margin` under [trade] in market.toml.", "a margin in the settings."
        )
        yield Note("no_margin", message)
    elif free := [site.name for site in sites if not site.running_cost + site.rent]:
        message = (
            "Profit counts no yearly cost, as no "
            + labelled("running_cost")
            + f" or rent is set: {listed(free)}."
        )
        yield Note("no_yearly_cost", message)
    else:
        yield from rent_caveats([site.name for site in sites if site.rent_estimated])


def _of_sites(build: Build, outcome: Outcome, sites: list[SiteVerdict]) -> Iterator[Note]:
    zones = outcome.market.zones
    yield from outside_caveats([s.name for s in sites if not zones.covers(s.lon, s.lat)])
    if idle := [site.name for site in sites if not site.has_demand]:
        message = f"No demand for what they carry is in reach of: {listed(idle)}."
        yield Note("sites_without_demand", message)
    if held_back := [
        site.name
        for site in sites
        if (site.captured or 0) - (site.sales or 0) >= 1 or (site.lost_at_peaks or 0) >= 1
    ]:
        message = f"Supply caps hold back the sales or the profit of: {listed(held_back)}."
        yield Note("sites_capped", message)
    given = {column for site in sites for column in site.attributes}
    tried = {term.column for term in build.market.trade.learned.terms}
    untried = sorted(given.intersection(fit_data(build).store_columns) - tried)
    if untried and build.settings.calibration:
        yield Note(
            "columns_not_fitted",
            f"Our stores have these columns too, but the saved fit did not try them:"
            f" {listed(untried)}. Import the sites as candidates, and fit again.",
        )
    if unlike := [site.name for site in sites if site.unlike_in]:
        message = f"Unlike any of our stores, so their range is wider: {listed(unlike)}."
        yield Note("sites_unlike_ours", message)
    sizes = reliability_of(build).sizes or outcome.outlets.size.tolist()
    low, high = (min(sizes) / 2, max(sizes) * 2) if sizes else (0, limits.SIZE[1])
    if held := [site.name for site in sites if site.size != site.stated_size]:
        yield Note(
            "size_effect_unknown",
            "Our stores' sales do not show what floor area is worth, so these count as no larger"
            f" or smaller than our stores, and their range allows for more: {listed(held)}.",
        )
    if unlike := [site.name for site in sites if not low <= site.size <= high]:
        message = f"Far larger or smaller than any of our stores (1 is usual): {listed(unlike)}."
        yield Note("sizes_untried", message)
