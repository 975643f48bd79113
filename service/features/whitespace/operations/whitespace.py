"""`whitespace`"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from candy_engine import limits
from candy_engine.analysis import profit
from candy_engine.errors import InputError
from candy_engine.jit import Ints
from candy_engine.model.outcome import Outcome
from candy_engine.planning.problem.brief import Brief
from candy_engine.planning.whitespace import Whitespace
from candy_engine.progress import Progress, report, retold
from candy_engine.wording import by_reader, labelled, named
from service.core.actual_sales import unfitted_of
from service.core.cash.results import Terms
from service.core.formatting import counted
from service.core.notes import equal, notes
from service.core.operation import Context, Effect, operation
from service.core.results import AddedStore, Note, Unit
from service.core.saved_fit.notes import CANNOT_RANK, REFIT
from service.core.saved_fit.reliability import SalesIndex, can_rank, reliability_of
from service.features.planning.certainty import at_hurdle, certainty_of
from service.features.planning.workload import whitespace_workload
from service.features.whitespace.areas import OUTSIDE, Areas
from service.features.whitespace.requests import WhitespaceRequest
from service.features.whitespace.results import Area, Returns, Site, WhitespaceResult
from warehouse.build.published import Build

_FEW, _FAR = 10, 1.5  # more stores than this, and so many times today's sales, are a leap
_BY_INDEX = (
    " Or count by sales alone: "
    + by_reader("with min_index 80", "with a least sales index of 80")
    + ", a store must add 80% of what our average store sells."
)


@operation(Effect.SLOW)
def whitespace(request: WhitespaceRequest, context: Context) -> WhitespaceResult:
    """How many more stores each county or town can hold, if each must clear a hurdle rate."""
    build = context.build(request)
    outcome, areas = request.outcome(build), Areas(build, request.by)
    index, least_sales = SalesIndex(outcome), _least_sales(request, build, outcome)
    brief = request.as_plan().brief(limits.DOLLARS, build, outcome)
    brief = replace(brief, terms=at_hurdle(brief.terms, request.hurdle_rate))
    context.expect(whitespace_workload(outcome, brief))
    with _told_as("Counting the stores that clear the hurdle"):
        found = Whitespace(outcome, brief, least_sales)
    before, after, in_cash = found.before, found.after, least_sales is None
    unit: Unit = "index" if unfitted_of(build) else reliability_of(build).unit

    def returns(capital: float, sales: float, yearly_cost: float, npv: float) -> dict[str, Any]:
        return {
            "capital": capital if in_cash else None,
            "net_new_sales": sales if unit == "dollars" else None,
            "net_new_index": index.of(sales),
            "profit": profit.margin_of(build.market.trade) * sales - yearly_cost
            if in_cash
            else None,
            "npv": npv if in_cash else None,
        }

    flows = found.cash_flows() if in_cash else []
    certainty = certainty_of(build, before, after) if in_cash else None
    chances = certainty.chances(found.terms).tolist() if certainty else None
    area_of, own = _area_of_sites(areas, found), found.sites
    sites = [
        Site(
            **returns(own.cost[site], sales, own.yearly_cost[site], found.surplus[at]),
            site=own.label(site),
            area=areas.names[area_of[site]],
            place=store.name or build.zones.table["place"][own.zone(site)].as_py(),
            type=own.type_of(site),
            lon=store.lon,
            lat=store.lat,
            irr=flows[at].irr if flows else None,
            chance=chances[at] if chances else None,
        )
        for at, (site, store, sales) in enumerate(
            zip(found.picks, found.stores, found.added_sales(), strict=True)
        )
    ]
    with _told_as("Counting again with unlimited supply"):
        uncapped = found.without_caps()
    checks = (
        [
            equal(
                "hurdle_replayed",
                "The stores' own cash flows have the NPVs that they were counted by.",
                sum(flow.npv for flow in flows),
                sum(found.surplus),
                scale=before.totals.market * len(flows),
            )
        ]
        if in_cash
        else []
    )
    capital, yearly_cost = (float(c[found.picks].sum()) for c in (own.cost, own.yearly_cost))
    added = after.totals.calendar_revenue - before.totals.calendar_revenue
    given = [store.model_dump() for store in request.resolved(build.folder).add]
    new = [asdict(store) | {"id": store.id or None} for store in found.stores]
    return WhitespaceResult(
        **notes(build, after, checks=checks, caveats=_caveats(brief, found, uncapped, in_cash)),
        **returns(capital, added, yearly_cost, found.gain),
        unit=unit,
        areas=_area_rows(areas, found, sites, uncapped, returns(0, 0, 0, 0)),
        sites=sites,
        by=areas.by,
        hurdle_rate=found.terms.discount_rate if in_cash else None,
        min_index=request.min_index,
        terms=Terms.of(found.terms, margin=build.market.trade.margin) if in_cash else None,
        stores=len(before.stores),
        more=len(sites),
        more_without_caps=len(uncapped.picks) if uncapped else None,
        expected_to_clear=sum(chances) if chances else None,
        at_limit=found.at_limit,
        add=[AddedStore.model_validate(store) for store in (*given, *new)],
    )


def _told_as(stage: str) -> AbstractContextManager[None]:
    """The search's own gain is in terms of the hurdle, and would mislead."""
    report(lambda: Progress(stage, 0))
    return retold(lambda now: Progress(stage, now.done, sites=now.sites))


def _least_sales(request: WhitespaceRequest, build: Build, outcome: Outcome) -> float | None:
    """The hurdle in dollars of sales, if it is given as an index. It refuses what is arbitrary."""
    if not can_rank(build, outcome):
        raise InputError(CANNOT_RANK.message)
    points_a_dollar = SalesIndex(outcome).of(1)
    if request.min_index is not None:
        if request.hurdle_rate is not None:
            raise InputError(
                by_reader(
                    "Give hurdle_rate or min_index", "Give a hurdle rate or a least sales index"
                )
                + ", not both."
            )
        if not points_a_dollar:
            raise InputError(
                f"{named('min_index', first=True)} compares with our average store, and none sells"
                " anything."
            )
        return request.min_index / points_a_dollar
    instead = _BY_INDEX if points_a_dollar else ""
    if unfitted_of(build):
        raise InputError(
            "A hurdle rate needs dollars that can be trusted, and the model is not fitted to our"
            f" stores' sales. Fit it{REFIT}{instead}"
        )
    if reliability_of(build).unit == "index":
        raise InputError(
            "A hurdle rate needs dollars that can be trusted, and the saved fit predicts our stores"
            f" little or no better than the chain average does. Improve the fit.{instead}"
        )
    if not build.market.trade.margin:
        raise InputError(
            "A hurdle rate needs a margin, and each format's costs. "
            + by_reader(
                "Set them, as in `candy market set trade.margin=35%`.", "Set them in the settings."
            )
            + instead
        )
    return None


def _area_of_sites(areas: Areas, found: Whitespace) -> Ints:
    sites = found.sites
    if sites.own is None:
        return areas.of_zone[sites.origin]
    return areas.of_points(sites.outlets.lon, sites.outlets.lat)


def _area_rows(
    areas: Areas,
    found: Whitespace,
    sites: list[Site],
    uncapped: Whitespace | None,
    nothing: dict[str, Any],
) -> list[Area]:
    """`nothing` is the returns of no store, which are null where they are not given."""
    stores = Counter(areas.of_points(found.before.outlets.lon, found.before.outlets.lat).tolist())
    next_sites = found.next_sites(_area_of_sites(areas, found))
    freed = Counter(_area_of_sites(areas, uncapped)[uncapped.picks].tolist() if uncapped else ())
    by_area = defaultdict(list)
    for site in sites:
        by_area[site.area].append(site)
    rows = []
    for at, name in enumerate(areas.names):
        own, following = by_area[name], next_sites.get(at)
        if name == OUTSIDE and not (own or stores[at] or freed[at]):
            continue
        sums = {
            key: None if nothing[key] is None else sum(getattr(site, key) for site in own)
            for key in Returns.model_fields
        }
        rows.append(
            Area(
                **sums,
                name=name,
                stores=stores[at],
                more=len(own),
                more_by_type=Counter(site.type for site in own),
                more_without_caps=freed[at] if uncapped else None,
                next_site=following and found.sites.label(following.site),
                next_share=following and following.share,
            )
        )
    return sorted(
        rows, key=lambda a: (-a.more, -(a.npv or a.net_new_index or 0), -(a.next_share or 0))
    )


def _caveats(
    brief: Brief, found: Whitespace, uncapped: Whitespace | None, in_cash: bool
) -> Iterator[Note]:
    if found.at_limit:
        message = (
            "The count stopped at "
            + named("max_picks")
            + f" ({brief.max_picks:,}), so there may be more room."
        )
        yield Note("picks_limited", message)
    if uncapped:
        yield Note(
            "supply_limits_count",
            "Supply caps, and not demand, set this count. With unlimited supply there is room for"
            f" {'at least ' * uncapped.at_limit}{counted(len(uncapped.picks), 'store')}.",
        )
    if protected := found.sites.ruled_out.get("territories"):
        message = f"Candidates ruled out, as they lie in another owner's territory: {protected:,}."
        yield Note("candidates_in_territories", message)
    today, then = found.before.totals, found.after.totals
    if len(found.picks) > _FEW and today.revenue and then.revenue > _FAR * today.revenue:
        yield Note(
            "far_beyond_today",
            f"These stores would take our share of the demand from {today.share:.0%} to"
            f" {then.share:.0%}, if no competitor responded. Today's stores are little guide to"
            " that. Check each format's costs and rent, "
            + by_reader(
                "or set min_spacing_km or max_store_loss.",
                "or set a least spacing or a limit on a store's loss.",
            ),
        )
    if in_cash and found.picks and not np.any(found.sites.yearly_cost[found.picks]):
        message = (
            "Profit counts no yearly cost, as no " + labelled("running_cost") + " or rent is set."
        )
        yield Note("no_yearly_cost", message)
