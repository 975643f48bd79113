"""Results as tables and sentences for the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from service.cli.output import show, show_table
from service.core.formatting import INDEX_MEANS, dollars, index_points, short_dollars

if TYPE_CHECKING:
    from service.core.results import CenterLoad, StoreSales
    from service.features.market.describe import MarketDescription
    from service.features.market.performance import Performance, Recapture, WhatIf
    from service.features.market.segments import SegmentMarkets, SegmentZone
    from service.features.market.tract import Tract
    from service.features.supply.orders import Orders


def heading(text: str) -> None:
    show()
    show(text, "bold")


def store_kind(kind: str, segments: list[str]) -> str:
    return f"{kind} ({', '.join(segments)})" if segments else kind


def description(result: MarketDescription) -> None:
    people = f"{result.population:,} people, " if result.population is not None else ""
    show(f"{result.title}: {result.trade}", "bold")
    show(f"{result.zones:,} zones, {people}{result.competitors:,} competitors.")
    cells = result.screening
    show(f"To screen: {cells.cells:,} hexagons, with {cells.shops:,} {cells.target_label}.")
    if result.demand is None:
        show("It has no demand model, so it can be screened (candy screen) but not planned.")
    else:
        _chain(result, result.demand)
    heading("Sources")
    show("\n".join(source.message for source in result.sources))


def _chain(result: MarketDescription, demand: float) -> None:
    show(f"Demand is {short_dollars(demand)} a year.")
    _stores(result.stores)
    heading("Store formats")
    show_table(
        ["Format", ">Cost", "Carries"],
        ([own.name, dollars(own.cost), ", ".join(own.carries)] for own in result.formats),
    )
    show()
    show(f"Centers: {', '.join(f'{c.id} ({c.name})' for c in result.centers) or 'none'}")
    show(f"Segments: {', '.join(f'{s.id} ({s.label})' for s in result.segments) or 'none'}")
    show(f"Assumptions: {', '.join(f'{key} {value:g}' for key, value in result.defaults.items())}")


def performance(result: Performance) -> None:
    totals, rest = result.totals, result.breakdown
    show(
        f"We sell {short_dollars(totals.revenue)} a year, which is {totals.share:.1%} of a"
        f" {short_dollars(totals.market)} market.",
        "bold",
    )
    show(
        f"The rest: competitors {short_dollars(rest.competitors)},"
        f" outside {short_dollars(rest.outside)}, out of reach {short_dollars(rest.out_of_reach)},"
        f" lost to caps {short_dollars(rest.lost_to_caps)}."
    )
    _stores(result.stores)
    _centers(result.centers)


def what_if(result: WhatIf) -> None:
    if result.unit == "index":
        show(f"Our sales change by {index_points(result.net_new_index, signed=True)}.", "bold")
        changes = (
            [s.id, s.name, s.status, index_points(s.change_index, signed=True)]
            for s in result.stores
        )
        show_table(["Id", "Name", "Status", ">Change"], changes)
        show(INDEX_MEANS)
        return
    show("Dollars a year", "bold")
    names = {"captured": "Captured", "revenue": "Revenue", "calendar_revenue": "Calendar revenue"}
    rows = (
        [
            label,
            dollars(getattr(result.baseline, key)),
            dollars(getattr(result.scenario, key)),
            dollars(getattr(result.change, key), signed=True),
        ]
        for key, label in names.items()
    )
    show_table(["", ">Baseline", ">Scenario", ">Change"], rows)
    heading("Stores")
    show_table(
        ["Id", "Name", "Status", ">Revenue", ">Change"],
        (
            [s.id, s.name, s.status, dollars(s.revenue), dollars(s.change, signed=True)]
            for s in result.stores
        ),
    )
    if result.new_stores:
        heading("Where the new stores' sales come from, before caps")
        show_table(
            ["Store", ">Our stores", ">Competitors", ">Outside", ">In all"],
            (
                [
                    s.name,
                    *map(
                        dollars, (s.from_our_stores, s.from_competitors, s.from_outside, s.captured)
                    ),
                ]
                for s in result.new_stores
            ),
        )
    if result.closed_stores:
        _recapture(result.closed_stores)
    _centers(result.centers)


def _recapture(closed: list[Recapture]) -> None:
    heading("Where the closed stores' sales go, before caps")
    rows = []
    for s in closed:
        parts = (s.to_our_stores, s.to_new_stores, s.to_competitors, s.to_outside, s.captured)
        kept = f"{(s.to_our_stores + s.to_new_stores) / s.captured:.0%}" if s.captured else ""
        rows.append([s.name, *map(dollars, parts), kept])
    parts_named = [">Our stores", ">New stores", ">Competitors", ">Outside", ">In all"]
    show_table(["Store", *parts_named, ">We keep"], rows)


def tract(result: Tract) -> None:
    profile = result.profile
    show(", ".join(filter(None, (result.geoid, profile.place, profile.county))), "bold")
    facts = {
        "{:,.0f} people": profile.pop,
        "{:,.0f} households": profile.households,
        "median income ${:,.0f}": profile.median_income,
        "{:.0%} children": profile.child_share,
        "{:.0%} born abroad": profile.foreign_born_share,
    }
    show(", ".join(words.format(value) for words, value in facts.items() if value is not None))
    if growth := result.change_since_2019:
        share = f" ({growth.change_share:+.1%})" if growth.change_share is not None else ""
        show(f"Since 2019: {growth.change:+,.0f} people{share}")
    heading(f"Demand: {dollars(result.demand)} a year")
    show_table(
        ["Category", ">Demand", ">Our share"],
        ([c.category, dollars(c.demand), f"{c.share:.1%}"] for c in result.categories),
    )
    heading(f"Primary store: {result.primary_store.name if result.primary_store else 'none'}")
    show_table(
        ["Nearest", ">km", ">Takes"],
        ([s.name, f"{s.km:.1f}", dollars(s.captured)] for s in result.nearest_stores),
    )


def segment(result: SegmentMarkets) -> None:
    totals = result.totals
    show(
        f"{totals.label}: {short_dollars(totals.demand)} a year in {totals.zones:,} zones,"
        f" of which we capture {short_dollars(totals.captured)}.",
        "bold",
    )
    _segment_zones("Largest zones", result.largest)
    _segment_zones("Largest uncaptured pockets", result.uncaptured)
    show()
    others = (f"{other.segment} {short_dollars(other.demand)}" for other in result.segments)
    show(f"All segments: {', '.join(others)}")


def orders(result: Orders) -> None:
    show(f"Orders to suppliers: {short_dollars(result.expected_orders)} in all", "bold")
    ranged = result.weeks[0].p10 is not None
    rows = (
        [
            str(w.week),
            w.dc or "all",
            *(dollars(x) for x in (w.mean, w.peak, w.p10, w.p90) if x is not None),
        ]
        for w in result.weeks
    )
    show_table([">Week", "Center", ">Mean", ">Heaviest", *[">p10", ">p90"] * ranged], rows)
    heading("By category")
    show_table(
        ["Category", ">Ordered"], ([c.category, dollars(c.ordered)] for c in result.categories)
    )
    show()
    error = f" (standard error {dollars(result.standard_error)})" if result.standard_error else ""
    show(
        f"Expected lost revenue is {dollars(result.expected_lost)}{error}:"
        f" {dollars(result.lost_to_peaks)} to peaks and {dollars(result.lost_to_outages)} to"
        f" outages. {result.outage_share:.0%} of {result.runs:,} runs had an outage."
    )


def _stores(stores: list[StoreSales]) -> None:
    if stores:
        heading("Stores")
        rows = (
            [s.id, s.name, store_kind(s.type, s.segments), s.dc or "", dollars(s.revenue)]
            for s in stores
        )
        show_table(["Id", "Name", "Type", "Center", ">Revenue"], rows)


def _centers(loads: list[CenterLoad]) -> None:
    rows = [
        [
            load.dc,
            load.category,
            dollars(load.weekly_need),
            "unlimited" if load.capacity is None else dollars(load.capacity),
            f"{load.fill:.0%}",
            f"{load.peak_fill:.0%}",
        ]
        for load in loads
        if load.dc and load.weekly_need
    ]
    if rows:
        heading("Centers, a week")
        show_table(["Center", "Category", ">Need", ">Capacity", ">Fill", ">At peak"], rows)


def _segment_zones(title: str, zones: list[SegmentZone]) -> None:
    if zones:
        heading(title)
        rows = (
            [
                z.geoid,
                z.place or "",
                f"{z.segment_share:.0%}",
                dollars(z.demand),
                dollars(z.uncaptured),
            ]
            for z in zones
        )
        show_table(["Zone", "Place", ">People", ">Demand", ">Uncaptured"], rows)
