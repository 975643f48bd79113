"""The wording of what a market holds and sells, and of an import."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from candy_engine.wording import by_reader, is_plain, labelled
from service.core.formatting import (
    counted,
    dollars,
    index_points,
    reach_missing_cell,
    short_dollars,
    signed_percent,
    where_known,
)
from service.core.presentation import Blocks, Heading, Hint, Table
from service.core.presenters import presents
from service.features.supply.presenter import center_loads

if TYPE_CHECKING:
    from service.core.results import RatedStore
    from service.core.uploads.reading import Reading
    from service.features.market.creation import NewMarket
    from service.features.market.operations.creating import CreatedMarket
    from service.features.market.operations.describe import MarketDescription
    from service.features.market.operations.importing import FileKinds, TableImport
    from service.features.market.operations.performance import Performance
    from service.features.market.operations.segments import SegmentMarkets, SegmentZone
    from service.features.market.operations.tract import Tract
    from warehouse.imports.report import Report

_PERFORMERS = 3
_NOTABLE_GAP = 0.05


@presents("describe_market", command="describe")
def description(result: MarketDescription) -> Blocks:
    """What a market holds: zones, stores, centers, formats and sources."""
    people = f"{result.population:,} people, " if result.population is not None else ""
    cells = result.screening
    weights = ", ".join(f"{one.field} {one.weight:.3g}" for one in cells.criteria)
    yield Heading(f"{result.title}: {result.trade}")
    yield f"{result.zones:,} zones, {people}{result.competitors:,} competitors."
    if result.buffer:
        yield _buffer(result.buffer.zones, result.buffer.population)
    if past := result.sales_history:
        closed = f", {len(past.closed):,} of them closed" * bool(past.closed)
        yield (
            f"Sales history: {counted(past.stores, 'store')}{closed}, by {past.period}, from"
            f" {past.first} to {past.last}."
        )
    yield f"To screen: {cells.cells:,} hexagons, with {cells.shops:,} {cells.target_label}."
    yield Hint(for_assistants=f"The market is {result.market}. Screening weights: {weights}.")
    if result.demand is None:
        text = "It has no demand model, so it can be screened{} but not planned."
        yield Hint(
            text.format(" (candy screen)"),
            text.format(" (overlay_suitability, find_similar)"),
            on_page=text.format(""),
        )
    else:
        yield from _sold(result)
        yield f"{result.worded('Demand')} is {short_dollars(result.demand)} a year."
        yield _stores(result)
        formats = [
            {
                "Format": one.name,
                "Cost": dollars(one.cost),
                "Carries": ", ".join(map(result.names.category, one.carries))
                if is_plain()
                else ", ".join(one.carries),
            }
            for one in result.formats
        ]
        yield Table("Store formats", formats)
        key = "id" if is_plain() else "Id"  # a page shows ids only where names repeat
        yield Table("Centers", [{key: one.id, "Name": one.name} for one in result.centers])
        yield Table("Segments", [{key: one.id, "Name": one.label} for one in result.segments])
        yield Heading("Assumptions")
        yield ", ".join(f"{labelled(name)} {value:g}" for name, value in result.defaults.items())
    yield Heading("Sources")
    yield from (source.message for source in result.sources)


def market_as_made(made: NewMarket) -> Blocks:
    """What a new market holds, what it lacks, and what to do next."""
    where = by_reader(f" --market {made.folder.name}")
    if not (build := made.build):
        yield "The bundled tracts do not cover Puerto Rico, so its zones need a live build."
        yield Hint(f"Next: candy build --live{where}")
        return
    zones, stores = build.market.zones, build.tables["stores"]
    people, area = zones.table["pop"].fill_null(0).to_numpy(), zones.in_area
    held = counted(int(area.sum()), "zone")
    if made.counties:
        held += f" in {len(made.counties):,} {'counties' if made.counties[1:] else 'county'}"
    if people[area].any():
        held += f", with {people[area].sum():,.0f} people"
    yield f"Its area has {held}" + f" and {counted(len(stores), 'store')}" * bool(len(stores)) + "."
    if not area.all():
        yield _buffer(int((~area).sum()), people[~area].sum())
    yield from (caveat["message"] for caveat in build.caveats)
    yield (
        "It has no competitors yet"
        + by_reader(
            ": `candy import competitors FILE` or `candy build --live` adds them.",
            ". Load them, or fetch them from public sources.",
        )
        + " The costs and the spend in "
        + by_reader("its market.toml are", "its settings are")
        + " examples."
    )
    if not len(stores):
        yield Hint(f"Next: candy import stores FILE{where}, or candy plan{where}")
    elif stores["sales"].null_count < len(stores):
        yield Hint(f"Next: add the competitors, then candy calibrate{where}")
    else:
        yield Hint(f"Next: candy plan{where}")


def _buffer(zones: int, people: float) -> str:
    return f"Around it, {people:,.0f} people in {counted(zones, 'more zone')} may shop there too."


@presents("store_performance", command="stores")
def performance(result: Performance) -> Blocks:
    """What each store sells, and how loaded each center is."""
    if result.unit == "index":
        yield _stores(result)
        return
    totals, rest = result.totals, result.breakdown
    part = (
        f"{short_dollars(totals.revenue)} a year, which is {totals.share:.1%} of a"
        f" {short_dollars(totals.market)} market."
    )
    if result.inflow >= 1:
        part = (
            f"{short_dollars(totals.revenue)} a year: {totals.share:.1%} of the area's"
            f" {short_dollars(totals.market - result.inflow)}, and the rest from outside it."
        )
    if result.unfitted:
        yield from map(Heading, _sold(result))
        yield f"The unfitted model, which does not use our sales, gives the whole chain {part}"
    else:
        yield Heading(f"We sell {part}")
        modelled = sum(store.actual_sales is None for store in result.stores)
        if 0 < modelled < len(result.stores):
            yield f"Stores without a full year of sales, whose revenue is modelled: {modelled:,}."
    yield (
        f"The rest: competitors {short_dollars(rest.competitors)},"
        f" outside {short_dollars(rest.outside)}, out of reach {short_dollars(rest.out_of_reach)},"
        f" lost to caps {short_dollars(rest.lost_to_caps)}."
    )
    yield _stores(result)
    yield from _performers(result)
    yield center_loads(result.centers, result)


def _performers(result: Performance) -> Iterator[str]:
    def named(stores: list[RatedStore]) -> str:
        return "; ".join(f"{s.name} ({signed_percent(s.performance_gap or 0)})" for s in stores)

    rated = sorted(result.stores, key=lambda store: store.performance_gap or 0)
    over = [store for store in rated[::-1] if (store.performance_gap or 0) >= _NOTABLE_GAP]
    under = [store for store in rated if (store.performance_gap or 0) <= -_NOTABLE_GAP]
    if over:
        yield f"Largest over-performers: {named(over[:_PERFORMERS])}."
    if under:
        yield f"Largest under-performers: {named(under[:_PERFORMERS])}."


def _sold(result: Performance | MarketDescription) -> Iterator[str]:
    if result.unfitted and result.unfitted.stores:
        stores, sold = counted(result.unfitted.stores, "store"), short_dollars(result.unfitted.sold)
        yield f"Our {stores} with a full year of sales sold {sold}."


def _stores(result: Performance | MarketDescription) -> Table:
    names, in_dollars = result.names, result.unit == "dollars"
    rows = [
        {
            "Id": store.id,
            "Name": store.name,
            "Type": store.type,
            "Carries": ", ".join(names.category(f"specialty:{one}") for one in store.segments)
            or None,
            "Center": store.dc and names.center(store.dc),
            "Actual sales": where_known(dollars, store.actual_sales),
            "Predicted": where_known(dollars, store.predicted_sales),
            "Gap": where_known(signed_percent, store.performance_gap),
            result.worded("Revenue"): dollars(store.revenue) if in_dollars else None,
            "Index": where_known(index_points, store.index),
            **reach_missing_cell(store.reach_missing),
        }
        for store in result.stores
    ]
    notes = [] if in_dollars else ["In the index, our average store sells 100."]
    if any(store.performance_gap is not None for store in result.stores):
        notes.append(
            "Predicted is what the fit expects of such a store in such a place. The gap is how far"
            " actual sales are from it, and includes the model's own error."
        )
    return Table("Stores", rows, note=" ".join(notes))


@presents("get_tract", command="tract", positional=("geoid",))
def tract(result: Tract) -> Blocks:
    """One zone's people, demand and nearby stores."""
    profile = result.profile
    yield Heading(", ".join(filter(None, (result.geoid, profile.place, profile.county))))
    facts = {
        "{:,.0f} people": profile.pop,
        "{:,.0f} households": profile.households,
        "median income {}": profile.median_income and dollars(profile.median_income),
        "{:.0%} children": profile.child_share,
        "{:.0%} born abroad": profile.foreign_born_share,
    }
    yield ", ".join(words.format(value) for words, value in facts.items() if value is not None)
    if not result.in_area:
        yield "It lies outside the area: its people may shop in it, but no store is planned here."
    if growth := result.change_since_2019:
        share = f" ({growth.change_share:+.1%})" if growth.change_share is not None else ""
        yield f"Since 2019: {growth.change:+,.0f} people{share}"
    categories = [
        {
            "Category": result.names.category(one.category),
            "Demand": dollars(one.demand),
            result.worded("Share") if result.unfitted else "Our share": f"{one.share:.1%}",
        }
        for one in result.categories
    ]
    yield Heading(f"{result.worded('Demand')}: {dollars(result.demand)} a year")
    yield Table("", categories)
    nearest = [
        {
            "id": one.id,
            "Nearest": one.name,
            "Away": f"{one.km:.1f} km",
            "Unfitted sales" if result.unfitted else "Takes": dollars(one.captured),
        }
        for one in result.nearest_stores
    ]
    yield Heading(f"Primary store: {result.primary_store.name if result.primary_store else 'none'}")
    yield Table("", nearest)


@presents("segment_markets", command="segment", positional=("segment",))
def segment(result: SegmentMarkets) -> Blocks:
    """A segment's specialty demand, and the pockets that we miss."""
    totals = result.totals
    capture = "the unfitted model gives us" if result.unfitted else "we capture"
    yield Heading(
        f"{totals.label}: {short_dollars(totals.demand)} a year in {totals.zones:,} zones,"
        f" of which {capture} {short_dollars(totals.captured)}."
    )
    yield _segment_zones("Largest zones", result.largest)
    yield _segment_zones("Largest uncaptured pockets", result.uncaptured)
    others = [
        {"Id": one.segment, "Name": one.label, "Demand": short_dollars(one.demand)}
        for one in result.segments
    ]
    yield Table("All segments", others)


def _segment_zones(title: str, zones: list[SegmentZone]) -> Table:
    rows = [
        {
            "Zone": zone.geoid,
            "Place": zone.place,
            "People": f"{zone.segment_share:.0%}",
            "Demand": dollars(zone.demand),
            "Uncaptured": dollars(zone.uncaptured),
            "lon": f"{zone.lon:.5f}",
            "lat": f"{zone.lat:.5f}",
        }
        for zone in zones
    ]
    return Table(title, rows)


@presents("create_market")
def created(result: CreatedMarket) -> Blocks:
    if result.created:
        yield Heading(f"Made the market {result.title}.")
        yield Hint(for_assistants=f"Its name in other calls is {result.market}.")
        if result.counties and not result.build:
            yield "The bundled tracts do not cover Puerto Rico, so its zones need a live build."
    else:
        yield Heading("No market was made.")
    if count := len(result.counties):
        yield f"Its area lies in {count:,} {'counties' if count > 1 else 'county'}."
    if result.reading:
        yield from _reading(result.reading)


@presents("import_table")
def imported(result: TableImport) -> Blocks:
    yield Heading(f"{result.summary}." if result.imported else "Nothing was changed.")
    if result.replaces and not result.imported:
        yield f"The file would take the place of {result.replaces}."
    yield from _reading(result.reading)


@presents("identify_file")
def file_kinds(result: FileKinds) -> Blocks:
    rows = [
        {"Looks like": one.label, "kind": one.kind, "Sheet": table.sheet, "Why": one.reason}
        for table in result.tables
        for one in table.kinds
    ]
    yield Table("", rows) if rows else "It looks like no kind of table that can be imported."


def _reading(reading: Reading) -> Blocks:
    if question := reading.question:
        yield question.message
        answers = [
            {"Answer": one.label, "arguments": json.dumps(one.arguments)}
            for one in question.answers
        ]
        yield Table("", answers)
        if question.pick:
            names, headers = ", ".join(question.pick), ", ".join(question.options)
            yield Hint(for_assistants=f"`columns` can give {names} one of: {headers}.")
        return
    yield f"{reading.good_rows:,} of the {counted(reading.all_rows, 'row')} can be used."
    columns = [
        {
            "Column": one.label,
            "name": one.name,
            "From": one.header,
            "First values": "; ".join(one.examples),
        }
        for one in reading.columns
        if one.header
    ]
    yield Table("", columns)
    if reading.unused_headers:
        yield f"Not used: {', '.join(reading.unused_headers)}."
    yield from (note.message for note in reading.notes)
    bad = [{reading.unit.title(): str(row.line), "Cause": row.cause} for row in reading.bad_rows]
    yield Table("Rows that cannot be used", bad, most=20)


def file_as_read(report: Report) -> Blocks:
    """How a user's file was understood, before anything is saved."""
    yield f"Read {counted(report.rows, 'row')} from {report.file}: {report.format}."
    columns = [
        {
            "Column": name.removeprefix("capacity:"),
            "From": header,
            "First value": report.examples.get(name, ""),
        }
        for name, header in report.columns.items()
    ]
    if len(vector := [row["From"] for row in columns if row["Column"].startswith("vector ")]) > 1:
        columns[-len(vector) :] = [{"Column": "vector", "From": f"{vector[0]} to {vector[-1]}"}]
    yield Table("", columns)
    if report.unused_columns:
        yield f"Not used: {', '.join(report.unused_columns)}."
    yield from (note["message"] for note in report.notes)
    matches = (row for row in report.geocoded if row["matched"])
    headers = (report.unit.title(), "Address", "Match", "Placed at")
    doubtful_first = sorted(matches, key=lambda row: row["quality"] == "exact")
    rows = [dict(zip(headers, map(str, row.values()), strict=True)) for row in doubtful_first]
    yield Table("Addresses that were placed", rows, most=20)
    yield from (f"Warning: {one['message']}" for one in report.warnings)
