"""A result's sources, checks and caveats. A caveat appears only when its cause applies."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TypedDict

import numpy as np

from candy_engine.model.market import Outlets
from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Store
from candy_engine.model.trade import RANGES
from candy_engine.model.travel_times import NEAR_ROAD_KM, TravelTimes
from candy_engine.wording import by_reader, joined, labelled, named
from service.core.actual_sales import unfitted_caveats, unfitted_of
from service.core.edge import edge_caveats, past_the_buffer
from service.core.formatting import dollars, listed, short_dollars
from service.core.results import Names, Note, Unfitted, names_of
from service.core.rough import rough_caveats
from service.core.saved_fit.notes import fit_caveats, fit_sources
from warehouse.build.published import Build
from warehouse.build.usual_rent import usual_rents

_SUSPICIOUS_SIZE = 50


class Notes(TypedDict):
    build: str
    sources: list[Note]
    checks: list[Note]
    caveats: list[Note]
    names: Names
    unfitted: Unfitted | None


def equal(code: str, message: str, one: float, other: float, scale: float = 0.0) -> Note:
    """A check that two sums agree. If they do not, the result is wrong and is withheld."""
    if not math.isclose(one, other, rel_tol=1e-7, abs_tol=0.01 + 1e-9 * scale):
        raise ArithmeticError(f"The check {code} failed: {one!r} is not {other!r}.")
    return Note(code, message)


def notes(
    build: Build,
    outcome: Outcome | None = None,
    *,
    checks: Iterable[Note] = (),
    caveats: Iterable[Note] = (),
    fitting: bool = False,
    sites: Outlets | None = None,
    modelled: bool = False,
) -> Notes:
    """The fields that every result has: the notes on the build and the outcome, and those given.

    `fitting` means that the outcome comes from a new fit, so notes on the saved fit do not apply.
    `sites` are points other than the outcome's stores to which trips were measured.
    `modelled` means that the result may hold modelled dollars, although it has no one outcome.
    """
    sources = [_source(**source) for source in build.sources]
    unfitted = unfitted_of(build, outcome) if (outcome or modelled) and not fitting else None
    passed, found = [*checks], [*unfitted_caveats(unfitted), *_of_build(build)]
    if outcome:
        sources.append(Note("travel", f"Trips are measured as {outcome.market.travel.name}."))
        passed.insert(0, _conserved(outcome))
        if not fitting:
            sources += fit_sources(build)
            found += [*_of_assumptions(build, outcome), *fit_caveats(build, outcome)]
        found += [*_of_inputs(build, outcome), *_of_stores(build, outcome), *_of_caps(outcome)]
        found += [*_of_competitor_moves(outcome), *usual_rent_caveats(build, outcome.added)]
        found += rough_caveats(build, outcome)
        found += [*edge_caveats(build, outcome, sites), *_of_travel(outcome, sites)]
    found += caveats
    return Notes(
        build=build.id,
        sources=sources,
        checks=passed,
        caveats=found,
        names=names_of(build),
        unfitted=unfitted,
    )


def _source(code: str, vintage: str, credit: str) -> Note:
    said = ". ".join(filter(None, (vintage, credit)))
    if code.startswith("own_"):
        kind = code.removeprefix("own_")
        said = by_reader(said, f"The {kind} are the market's own.")
    return Note(code, said)


def _conserved(outcome: Outcome) -> Note:
    message = "Our revenue, caps, competitors, outside and out of reach add up to the market."
    return equal("dollars_conserved", message, sum(outcome.breakdown), outcome.totals.market)


def _of_build(build: Build) -> Iterator[Note]:
    if "chain" in build.settings.examples:
        message = "The chain is an example: its stores, centers and costs are made up."
        yield Note("example_chain", message)
    if build.ignored_columns:
        ignored = build.ignored_columns.items()
        files = joined("; ", (f"{listed(names, 8)} in " + named(file) for file, names in ignored))
        yield Note("ignored_columns", "Columns not used: " + files + ".")
    yield from (Note(**caveat) for caveat in build.caveats)


def _of_assumptions(build: Build, outcome: Outcome) -> Iterator[Note]:
    market, assumptions = outcome.market, outcome.assumptions
    own_spend = assumptions.base_spend != market.trade.assumptions.base_spend
    if "spend" in build.settings.examples and not own_spend:
        message = "The spend figures are examples, and were not fitted to any sales."
        yield Note("example_spend", message)
    fitted = build.settings.calibration.values if build.settings.calibration else {}
    unusual = [
        labelled(name) + f" {value:g} (usually {known.usual[0]:g} to {known.usual[1]:g})"
        for name, known in RANGES.items()
        if not known.usual[0] <= (value := getattr(assumptions, name)) <= known.usual[1]
        and value != fitted.get(name)
    ]
    if unusual:
        yield Note("unusual_assumptions", "Unusual values: " + listed(unusual, 9) + ".")


def _of_inputs(build: Build, outcome: Outcome) -> Iterator[Note]:
    market, assumptions = outcome.market, outcome.assumptions
    if imputed := int((market.zones.imputed & market.zones.in_area).sum()):
        message = f"Zones with no income or child share, which take the usual one: {imputed:,}."
        yield Note("imputed_zones", message)
    if unsized := int(market.zones.unsized.sum()):
        message = f"Zones left out for having no demand, households or population: {unsized:,}."
        yield Note("zones_without_figures", message)
    if not len(market.competitors.lon):
        message = "This market lists no competitors, so our share is likely too high. " + by_reader(
            "Add them with `candy import competitors FILE` or `candy build --live`.",
            "Load them, or fetch them from public sources.",
        )
        yield Note("no_competitors", message)
    if market.zones.mostly_floored:
        message = "Most zones' incomes are under the floor of $10,000. Are they in thousands?"
        yield Note("low_incomes", message)
    everyone = outcome.outlets, market.competitors, outcome.competitor_moves.outlets
    largest = max(outlets.size.max(initial=0) for outlets in everyone)
    if largest > _SUSPICIOUS_SIZE:
        message = f"An outlet has size {largest:,g}, and a usual store 1. Is that a floor area?"
        yield Note("unusual_sizes", message)
    # A live build loads competitors beyond the edge on purpose.
    meant = int(np.sum(build.tables["competitors"]["beyond_edge"].to_numpy()))
    for kind, points, expected in (
        ("Competitors", market.competitors, meant),
        ("Centers", market.centers, 0),
    ):
        if (count := int((~market.zones.covers(points.lon, points.lat)).sum()) - expected) > 0:
            message = f"{kind} that lie outside the market: {count:,} of {len(points.lon):,}."
            yield Note("points_outside_market", message)
    if assumptions.outside_option == 0:
        message = (
            by_reader("With outside_option 0,", "With no outside option,")
            + " a lone store takes all demand in its reach, however far."
        )
        yield Note("no_outside_option", message)


def usual_rent_caveats(build: Build, sites: Sequence[Store]) -> Iterator[Note]:
    trade = build.market.trade
    kinds = {site.type or next(iter(trade.formats)) for site in sites if site.rent is None}
    usual = usual_rents(build.settings, build.tables["stores"]) if kinds and trade.margin else {}
    if rents := [f"{dollars(rent)} ({kind})" for kind, rent in usual.items() if kind in kinds]:
        message = (
            f"New sites that state no rent are charged our stores' yearly median: {listed(rents)}."
            " A format's own " + by_reader("`rent`", "rent") + " replaces that."
        )
        yield Note("rent_of_our_stores", message)


def _of_stores(build: Build, outcome: Outcome) -> Iterator[Note]:
    if not outcome.stores:
        yield Note("no_stores", "We have no open store, so we capture nothing.")
    zones, reached = outcome.market.zones, np.diff(outcome.pulls.start) > 0
    outside = [
        store.name or store.id
        for store, has_zones in zip(outcome.stores, reached, strict=True)
        if not (has_zones and zones.covers(store.lon, store.lat))
    ]
    if outside:
        message = f"Outside the market, or with no zone in reach: {listed(outside)}."
        yield Note("store_outside_market", message)
    market = outcome.market
    unmet = np.flatnonzero(market.anchors.unmet).tolist() if market.anchors else []
    far = past_the_buffer(build, outcome) if unmet else set()
    short = (market.stores[row] for row in unmet)
    if names := [store.name or store.id for store in short if store.id not in far]:
        yield Note(
            "sales_beyond_demand",
            "The demand in reach of these stores cannot give them the sales that they made, so they"
            f" are shown with other figures. Check their sales and locations: {listed(names)}.",
        )


def _of_competitor_moves(outcome: Outcome) -> Iterator[Note]:
    market, (added, outlets, _) = outcome.market, outcome.competitor_moves
    if not added:
        return
    reached = np.diff(market.pairs(outlets, outcome.assumptions.max_km).start) > 0
    if far := outlets.name[~reached].tolist():
        message = f"No zone is in reach of these competitors, so they take nothing: {listed(far)}."
        yield Note("competitor_outside_market", message)
    usual = (outlets.appeal == 1) & (outlets.size == market.trade.competitor_size)
    usual &= [shop.size is None for shop in outcome.scenario.add_competitors]
    if names := outlets.name[usual].tolist():
        yield Note(
            "competitor_usual",
            "Neither the list of competitors nor a fit sets these apart, so each pulls as a usual"
            f" competitor: {listed(names)}. Give a size, such as 2 for twice a usual shop.",
        )


def _of_travel(outcome: Outcome, sites: Outlets | None) -> Iterator[Note]:
    market = outcome.market
    if not isinstance(travel := market.travel, TravelTimes):
        return
    rivals = outcome.competitor_moves.outlets, market.competitors
    outlets = Outlets.joined(*filter(None, [sites, outcome.outlets, *rivals]))
    found = travel.trips(outlets.lon, outlets.lat, outcome.assumptions.max_km, outlets.name)
    pairs = list(zip(outlets.name.tolist(), found, strict=True))
    if snapped := [f"{name} ({t.snapped_km:.1f} km away)" for name, t in pairs if t.snapped_km]:
        why = travel.failure or "The travel matrix has no rows for them."
        message = f"Trips are estimated from those of the nearest zone: {listed(snapped)}. " + why
        yield Note("snapped_to_zone", message)
    stranded = [name for name, trips in pairs if trips.off_road_km > NEAR_ROAD_KM]
    stranded += [f"zone {market.zones.ids[zone]}" for zone in travel.zones_off_road]
    if stranded:
        yield Note(
            "far_from_road",
            f"Over {NEAR_ROAD_KM:g} km from any road, so their times are rough or missing:"
            f" {listed(stranded)}.",
        )


def _of_caps(outcome: Outcome) -> Iterator[Note]:
    totals = outcome.totals
    if (lost := totals.captured - totals.revenue) >= 1:
        message = f"Supply caps cost {short_dollars(lost)} a year in average weeks."
        yield Note("supply_capped", message)
    if (lost := totals.revenue - totals.calendar_revenue) >= 1:
        message = f"Peak weeks lose {short_dollars(lost)} a year beyond what average weeks do."
        yield Note("peaks_capped", message)
