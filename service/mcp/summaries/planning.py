"""Summaries of the market, its plans and its orders."""

import json
from collections.abc import Iterator

from service.core.formatting import INDEX_MEANS, dollars, index_points, pays_back
from service.core.formatting import short_dollars as short
from service.core.results import CenterLoad, Totals
from service.features.maps.render import RenderedMap
from service.features.market.describe import MarketDescription
from service.features.market.performance import Performance, WhatIf
from service.features.market.segments import SegmentMarkets, SegmentZone
from service.features.market.tract import Tract
from service.features.places.search import Places
from service.features.planning.curve import BudgetCurve
from service.features.planning.results import Pick, SitePlan
from service.features.scenarios.view import View
from service.features.sql.query import SqlRows
from service.features.supply.capacity import CapacityValue
from service.features.supply.orders import Orders
from service.mcp.summaries.lines import lines_of, listed


def _totals(totals: Totals) -> str:
    return (
        f"{short(totals.revenue)} a year, {totals.share:.1%} of a {short(totals.market)} market"
        f" ({short(totals.calendar_revenue)} once peak weeks meet supply caps)"
    )


def _capped(centers: list[CenterLoad]) -> Iterator[str]:
    rows = sorted((row for row in centers if row.peak_fill < 1), key=lambda row: row.peak_fill)
    return listed(
        "Short of capacity",
        (f"{r.dc} {r.category}: ships {r.fill:.0%}, {r.peak_fill:.0%} at the peak" for r in rows),
    )


@lines_of.register
def _market(result: MarketDescription) -> Iterator[str]:
    people = f", {result.population:,} people" if result.population else ""
    demand = (
        "no demand model" if result.demand is None else f"{short(result.demand)} of demand a year"
    )
    yield (
        f"{result.title} (market {result.market}, {result.trade}): {result.zones:,} zones{people},"
        f" {demand}, {result.competitors:,} competitors."
    )
    cells = result.screening
    weights = ", ".join(f"{one.field} {one.weight:.3g}" for one in cells.criteria)
    yield f"To screen: {cells.cells:,} hexagons, with {cells.shops:,} {cells.target_label}."
    yield f"Screening weights: {weights}."
    if not result.can_plan:
        yield "It can be screened (overlay_suitability, find_similar, validate), but not planned."
        return
    yield from listed(
        "Stores", (f"{s.id} {s.name} ({s.type}): {short(s.revenue)}" for s in result.stores)
    )
    yield from listed("Centers", (f"{center.id} {center.name}" for center in result.centers))
    yield from listed("Formats", (f"{f.name}: {short(f.cost)} to open" for f in result.formats))
    yield from listed("Segments", (f"{one.id}: {one.label}" for one in result.segments))
    yield "Defaults: " + ", ".join(f"{name} {value:g}" for name, value in result.defaults.items())


@lines_of.register
def _performance(result: Performance) -> Iterator[str]:
    yield f"Our stores sell {_totals(result.totals)}."
    stores = sorted(result.stores, key=lambda store: -store.revenue)
    yield from listed("Stores", (f"{s.id} {s.name}: {dollars(s.revenue)}" for s in stores))
    yield from _capped(result.centers)


@lines_of.register
def _what_if(result: WhatIf) -> Iterator[str]:
    stores = sorted(result.stores, key=lambda store: -abs(store.change))
    if result.unit == "index":
        yield f"Sales change by {index_points(result.net_new_index, signed=True)}. {INDEX_MEANS}"
        changes = (
            f"{s.id} {s.name} ({s.status}): {index_points(s.change_index, signed=True)}"
            for s in stores
            if round(s.change_index or 0) or s.status != "open"
        )
        yield from listed("Stores that change", changes)
        return
    change = dollars(result.change.revenue, signed=True)
    yield f"Revenue changes by {change}, to {_totals(result.scenario)}."
    yield from listed(
        "Stores that change",
        (
            f"{s.id} {s.name} ({s.status}): {dollars(s.change, signed=True)}"
            for s in stores
            if round(s.change) or s.status != "open"
        ),
    )
    yield from listed(
        "Where new stores' sales come from, before caps",
        (
            f"{s.id}: {short(s.from_our_stores)} from our stores, {short(s.from_competitors)}"
            f" from competitors, {short(s.from_outside)} from outside"
            for s in result.new_stores
        ),
    )
    yield from listed(
        "Where closed stores' sales go, before caps",
        (
            f"{s.id}: {short(s.to_our_stores)} to our other stores, {short(s.to_new_stores)} to new"
            f" ones, {short(s.to_competitors)} to competitors, {short(s.to_outside)} outside"
            for s in result.closed_stores
        ),
    )
    yield from _capped(result.centers)


@lines_of.register
def _sites(result: SitePlan) -> Iterator[str]:
    in_dollars = result.unit == "dollars"

    def line(p: Pick) -> str:
        adds = short(p.marginal_gain) if in_dollars else index_points(p.net_new_index)
        paid = "" if p.profit is None else f", {pays_back(p.payback_years)}"
        return (
            f"{p.rank}. {p.site}, {p.name or p.place or p.geoid} (lon {p.lon:.5f}, lat {p.lat:.5f}"
            f"{''.join(f', {segment}' for segment in p.segments)}): adds {adds}{paid}"
        )

    adds = f"{dollars(result.gain)} a year in {result.objective}."
    if not in_dollars:
        adds = f"{index_points(result.net_new_index)}. {INDEX_MEANS}"
    yield (
        f"Stores to open: {len(result.picks):,}, for {short(result.spent)} of"
        f" {short(result.budget)}. They add {adds}"
    )
    yield result.proof
    yield from listed("Picks, each with the others open", map(line, result.best_first))
    yield from _capped(result.centers)


@lines_of.register
def _curve(result: BudgetCurve) -> Iterator[str]:
    in_dollars = result.unit == "dollars"
    if not in_dollars:
        yield INDEX_MEANS
    yield from listed(
        f"Gain a year in {result.objective if in_dollars else 'net new sales'}, by budget",
        (
            f"{short(p.budget)}: {short(p.gain) if in_dollars else index_points(p.net_new_index)};"
            f" stores: {sum(p.stores.values())}"
            for p in result.points
        ),
    )


@lines_of.register
def _capacity(result: CapacityValue) -> Iterator[str]:
    rows = [row for row in result.centers if row.value > 0]
    if not rows:
        yield "More capacity would add nothing."
    yield from listed(
        f"What {dollars(result.step)} more weekly capacity adds in a year",
        (f"{r.dc} {r.category}: {dollars(r.value)}; its cap costs {short(r.lost)}" for r in rows),
    )


@lines_of.register
def _orders(result: Orders) -> Iterator[str]:
    yield (
        f"Expected orders are {short(result.expected_orders)}. Expected loss is"
        f" {short(result.expected_lost)}: {short(result.lost_to_peaks)} to peaks and"
        f" {short(result.lost_to_outages)} to outages, over {result.runs:,} runs."
    )
    busiest = {week.dc: week for week in sorted(result.weeks, key=lambda week: week.mean)}
    yield from listed(
        "Busiest week",
        (
            f"{w.dc or 'all stores'}: week {w.week}, {short(w.mean)}, at most {short(w.peak)}"
            for w in busiest.values()
        ),
    )
    yield from listed("Orders", (f"{c.category}: {short(c.ordered)}" for c in result.categories))


@lines_of.register
def _segment(result: SegmentMarkets) -> Iterator[str]:
    def zones(rows: list[SegmentZone]) -> Iterator[str]:
        for z in rows:
            yield f"{z.geoid} {z.place or ''}: {short(z.demand)}, {z.our_share:.0%} of it ours"

    totals = result.totals
    yield (
        f"{totals.label} ({totals.segment}): {short(totals.demand)} of specialty demand a year in"
        f" {totals.zones:,} zones, of which we miss {short(totals.uncaptured)}."
    )
    yield from listed("Largest zones", zones(result.largest))
    yield from listed("Largest uncaptured", zones(result.uncaptured))


@lines_of.register
def _tract(result: Tract) -> Iterator[str]:
    profile = result.profile
    facts = [
        profile.place,
        profile.pop and f"{profile.pop:,.0f} people",
        result.change_since_2019 and f"{result.change_since_2019.change:+,.0f} since 2019",
        profile.median_income and f"median income {dollars(profile.median_income)}",
        f"{short(result.demand)} of demand a year",
    ]
    yield f"Zone {result.geoid}: {', '.join(str(fact) for fact in facts if fact)}."
    yield from listed(
        "Demand",
        (f"{c.category}: {short(c.demand)}, {c.share:.0%} ours" for c in result.categories),
    )
    yield from listed(
        "Nearest stores", (f"{s.id} {s.name}: {s.km:.1f} km" for s in result.nearest_stores)
    )


@lines_of.register
def _places(result: Places) -> Iterator[str]:
    return listed(
        "Matches",
        (
            f"{m.name} ({m.kind}): lon {m.lon:.5f}, lat {m.lat:.5f}, zone {m.geoid or 'none'}"
            for m in result.matches
        ),
    )


@lines_of.register
def _view(result: View) -> Iterator[str]:
    args = result.args
    yield (
        f"A view of {args.market}. Stores added: {len(args.add):,}; closed: {len(args.remove):,};"
        f" capacity changes: {len(args.capacity_scale):,}."
    )
    yield f"args: {args.model_dump_json()}"
    yield from listed("Dropped", (f"{one.part}: {one.reason}" for one in result.dropped))


@lines_of.register
def _rows(result: SqlRows) -> Iterator[str]:
    yield f"Rows: {len(result.values):,}. Columns: {', '.join(result.columns)}."
    yield from listed("Rows", (json.dumps(row, ensure_ascii=False) for row in result.values))


@lines_of.register
def _map(result: RenderedMap) -> Iterator[str]:
    yield f"Wrote the map to {result.path}. It opens in a browser, offline."
