"""`segment_markets`"""

import numpy as np
from pydantic import Field

from candy_engine.errors import InputError
from candy_engine.jit import Floats
from candy_engine.wording import by_reader, labelled
from service.core.notes import notes
from service.core.operation import Context, operation
from service.core.requests import ScenarioRequest, Text
from service.core.results import Note, Part, Result


class SegmentRequest(ScenarioRequest):
    segment: Text | None = None
    """A segment's id; by default the one with the most demand."""
    limit: int = Field(10, ge=1)
    """How many zones to list."""


class SegmentTotals(Part):
    segment: str
    label: str
    people: float
    zones: int
    """Zones where the segment reaches critical mass."""
    demand: float
    captured: float
    revenue: float
    uncaptured: float
    """Demand that no store of ours captures."""


class SegmentZone(Part):
    geoid: str
    place: str | None
    county: str | None
    lon: float
    lat: float
    segment_share: float
    demand: float
    our_share: float
    uncaptured: float


class SegmentMarkets(Result):
    segment: str
    totals: SegmentTotals
    largest: list[SegmentZone]
    uncaptured: list[SegmentZone]
    """The zones with the most demand that we do not capture."""
    segments: list[SegmentTotals]
    """Every segment, for comparison."""


@operation()
def segment_markets(request: SegmentRequest, context: Context) -> SegmentMarkets:
    """A segment's specialty demand: its totals, its largest zones, and the pockets that we miss."""
    build = context.build(request)
    zones, trade = build.market.zones, build.market.trade
    if not trade.segments:
        raise InputError(
            f"The market {build.folder.name!r} has no segments. "
            + by_reader(
                "List them under [trade.segments] in market.toml, and give each a column of"
                " shares in zones.csv.",
                "List them in the settings, and load zones with a column of shares for each.",
            )
        )
    outcome = request.outcome(build)
    missed = outcome.demand * (1 - outcome.own_share)

    def totals_of(segment: str) -> SegmentTotals:
        category = trade.segment_index(segment)
        return SegmentTotals(
            segment=segment,
            label=build.settings.trade.segments[segment],
            people=np.nansum(zones.segment_share[category - trade.first_specialty] * zones.pop),
            zones=int(np.count_nonzero(outcome.demand[category])),
            demand=outcome.demand[category].sum(),
            captured=outcome.need[:, category].sum(),
            revenue=(outcome.need * outcome.fill)[:, category].sum(),
            uncaptured=missed[category].sum(),
        )

    ranked = sorted(map(totals_of, trade.segments), key=lambda totals: -totals.demand)
    category = trade.segment_index(request.segment or ranked[0].segment)
    at = category - trade.first_specialty

    def top(dollars: Floats) -> list[SegmentZone]:
        rows = np.argsort(-dollars, kind="stable")[: min(request.limit, np.count_nonzero(dollars))]
        places = zones.table.select(["geoid", "place", "county", "lon", "lat"]).take(rows)
        return [
            SegmentZone(
                **place,
                segment_share=zones.segment_share[at, zone],
                demand=outcome.demand[category, zone],
                our_share=outcome.own_share[category, zone],
                uncaptured=missed[category, zone],
            )
            for zone, place in zip(rows, places.to_pylist(), strict=True)
        ]

    totals = totals_of(trade.segments[at])
    message = (
        f"No zone has specialty demand for {totals.label}. Try a lower "
        + labelled("critical_mass")
        + "."
    )
    if np.isnan(zones.segment_share[at]).all():
        message = f"No zone has a share for {totals.label}, so it has no specialty demand."
    caveats = [] if totals.zones else [Note("no_segment_demand", message)]
    return SegmentMarkets(
        **notes(build, outcome, caveats=caveats),
        segment=totals.segment,
        totals=totals,
        largest=top(outcome.demand[category]),
        uncaptured=top(missed[category]),
        segments=ranked,
    )
