"""Everything that an exported map shows, as plain data for its script."""

import json
from collections.abc import Iterator
from datetime import date
from typing import Any

import numpy as np
import shapely

from candy_engine.errors import InputError
from candy_engine.model.outcome import Outcome, run_market
from candy_engine.model.trade import RANGES
from candy_engine.plain_names import plain_name
from candy_engine.wording import by_reader
from service.core.actual_sales import our_stores, unit_of
from service.core.formatting import (
    INDEX_MEANS,
    counted,
    dollars,
    index_points,
    listed,
    short_dollars,
    signed_percent,
    where_known,
)
from service.core.notes import Notes, notes
from service.core.results import Names, Unfitted, names_of, worded
from service.core.saved_fit.reliability import SalesIndex
from service.core.zone_land import estimate_caveats
from service.features.maps.changes import changes_content, year_of
from service.features.maps.geography import (
    drawn_rows,
    land_km2,
    landmarks,
    zone_shapes,
    zones_geojson,
)
from service.features.maps.layers import layers_of
from service.features.maps.markers import Marker, marker
from service.features.maps.requests import MapRequest
from service.features.maps.territories import territories_content
from service.features.planning import presenter as wording
from service.features.planning.results import SitePlan
from warehouse.build.published import Build


def map_content(
    build: Build, outcome: Outcome, request: MapRequest, plan: SitePlan | None
) -> dict[str, Any]:
    market, layers = build.market, layers_of(build, outcome, request.segment)
    values = layers.model_dump(exclude={"build", "segment", "stores", "standing"})
    if not layers.segment:
        del values["specialty"]
    layer = request.layer or ("specialty" if request.segment else "demand")
    if layer not in values:
        raise InputError(
            f"The market {build.folder.name!r} has no segments, and so no specialty layer. "
            + by_reader(
                "List them under [trade.segments] in market.toml.", "List them in the settings."
            )
        )
    found_notes = notes(build, outcome)
    unfitted = found_notes["unfitted"]
    stores = _stores(build, outcome, plan, unfitted)
    caveats = [*(plan.caveats if plan else found_notes["caveats"]), *estimate_caveats(build)]
    demand = outcome.demand[:, drawn_rows(build)]
    return zone_content(build, found_notes) | {
        "subtitle": _subtitle(outcome, plan),
        "figures": list(_figures(build, outcome, plan, unfitted)),
        "layer": layer,
        "values": values,
        "segment": layers.segment,
        "segments": [
            {
                "id": segment,
                "label": label,
                "values": demand[market.trade.segment_index(segment)].round(2).tolist(),
            }
            for segment, label in build.settings.trade.segments.items()
        ],
        "numbered": {"heading": "Planned stores", "label": "Planned store"},
        "stores": [s | {"standing": n} for s, n in zip(stores, layers.standing, strict=True)],
        **territories_content(market.territories),
        **changes_content(build, outcome, plan),
        "centers": list(_centers(build, outcome, unfitted)),
        "notes": [
            *(wording.notes_on_figures(plan) if plan else ()),
            *changes_made(outcome, found_notes["names"]),
            *[INDEX_MEANS] * (not plan and unit_of(build, outcome) == "index"),
            *(note.message for note in caveats),
        ],
    }


def zone_content(build: Build, found_notes: Notes) -> dict[str, Any]:
    """The content that every map of zones has."""
    build = build.published
    return shared_content(build, found_notes, zone_shapes(build)) | {
        "zones": json.loads(zones_geojson(build)),
        "population": [None if np.isnan(pop) else round(pop) for pop in build.zones.pop],
        "land_km2": land_km2(build),
    }


def shared_content(build: Build, found_notes: Notes, shapes: Any) -> dict[str, Any]:
    """The content that a map of zones and a map of cells have in common."""
    found = landmarks(build)
    return {
        "title": found_notes["names"].market,
        "bounds": found["frame"] or shapely.total_bounds(shapes).tolist(),
        "border": found["border"],
        "sites": [],
        "hidden": [],
        "counties": found["counties"],
        "places": found["places"],
        "competitors": [
            marker(one["name"] or "Unnamed", one["lon"], one["lat"]) for one in found["competitors"]
        ],
        "sources": [note.message for note in found_notes["sources"]],
        # The first sentence of each credit, for the corner that every screenshot has.
        "credits": [one["credit"].split(". ")[0] for one in build.sources if one["vintage"]],
        "made": f"Made with Candy Engine on {date.today()}, from build {build.id}.",
    }


def _stores(
    build: Build, outcome: Outcome, plan: SitePlan | None, unfitted: Unfitted | None
) -> list[Marker]:
    """In the outcome's order. A plan's picks are numbered first, as `candy plan` lists them."""
    names, labels = names_of(build), build.settings.trade.segments
    picks = plan.picks if plan else []
    first_added, first_pick = outcome.first_added, len(outcome.stores) - len(picks)
    in_dollars = (plan.unit if plan else unit_of(build, outcome)) == "dollars"
    adds = "Unfitted gain a year" if unfitted else "Adds a year"
    sells = "unfitted sales a year" if unfitted else "sells a year"
    markers = []
    for at, row in enumerate(map(dict, our_stores(build, outcome))):
        pick = picks[at - first_pick] if at >= first_pick else None
        lost = row["captured"] - row["revenue"]
        year = year_of(outcome, outcome.stores[at].year) if at >= first_added else None
        facts = {
            "Format": row["type"],
            "Opens in": year,
            "Carries": ", ".join(labels[segment] for segment in row["segments"]),
            "Supplied by": row["dc"] and names.center(row["dc"]),
            "Actual sales": where_known(dollars, row["actual_sales"]),
            "Predicted": where_known(dollars, row["predicted_sales"]),
            "Against prediction": where_known(signed_percent, row["performance_gap"]),
            worded("Revenue a year", unfitted): dollars(row["revenue"]) if in_dollars else None,
            "Lost to supply caps": dollars(lost) if in_dollars and lost >= 1 else None,
            "Cost to open": dollars(pick.cost) if pick else None,
            adds: dollars(pick.marginal_gain) if pick and in_dollars else None,
        }
        shown = marker(row["name"], row["lon"], row["lat"], facts)
        if at >= first_added:
            shown |= {
                "name": row["name"].removeprefix("New store in "),
                "number": 1 + len(picks) + at - first_added,
                "detail": row["type"],
                "figure": short_dollars(row["revenue"])
                if in_dollars
                else index_points(row["index"]),
                "figure_is": sells if in_dollars else "sales index",
            }
        if plan and pick:
            shown |= {
                "number": pick.rank,
                "detail": wording.format_and_payback(plan, pick),
                "figure": wording.gain_figure(plan, pick.marginal_gain, pick.net_new_index),
                "figure_is": wording.gain_label(plan),
            }
        if year:
            shown["detail"] = f"{year} · {shown['detail']}"
        markers.append(shown)
    return markers


def _centers(build: Build, outcome: Outcome, unfitted: Unfitted | None) -> Iterator[Marker]:
    loads = outcome.center_table().to_pylist()
    for row in build.tables["centers"].to_pylist():
        own = [load for load in loads if load["dc"] == row["id"]]
        capped = [load["category"].removeprefix("specialty:") for load in own if load["fill"] < 1]
        names = [build.settings.trade.segments.get(name, name) for name in capped]
        facts: dict[str, str | None] = {
            worded("Need a week", unfitted): dollars(sum(load["weekly_need"] for load in own)),
            "Over capacity in": listed(names),
        }
        yield marker(row["name"], row["lon"], row["lat"], facts)


def _subtitle(outcome: Outcome, plan: SitePlan | None) -> str:
    if plan:
        if plan.closures and not (plan.picks or plan.expansions):
            return "Which stores to close"
        what = "Where to open and close" if plan.closures else "Where to open"
        return f"{what} with {short_dollars(plan.budget)}"
    counts = {"opened": len(outcome.scenario.add), "closed": len(set(outcome.scenario.remove))}
    done = [f"{counted(n, 'store')} {what}" for what, n in counts.items() if n]
    added, _, closed = outcome.competitor_moves
    rivals = {"opened": len(added), "closed": len(closed)}
    done += [f"{counted(n, 'competitor')} {what}" for what, n in rivals.items() if n]
    if outcome.scenario.capacity_scale or outcome.scenario.add_capacity:
        done.append("capacity changed")
    if not done:
        return "The market as it stands"
    return f"With {' and '.join(filter(None, [', '.join(done[:-1]), done[-1]]))}"


def _figures(
    build: Build, outcome: Outcome, plan: SitePlan | None, unfitted: Unfitted | None
) -> Iterator[tuple[str, str]]:
    totals, scenario = outcome.totals, outcome.scenario
    if unfitted and unfitted.stores:
        yield f"Our {counted(unfitted.stores, 'store')} sold", short_dollars(unfitted.sold)
    else:
        label = "Demand in the area" if outcome.inflow else "Demand a year"
        yield worded(label, unfitted), short_dollars(totals.market - outcome.inflow)
    in_dollars = (plan.unit if plan else unit_of(build, outcome)) == "dollars"
    if in_dollars:
        yield "Unfitted share" if unfitted else "Our share", f"{totals.share:.1%}"
    if plan:
        yield "The plan costs", short_dollars(plan.spent)
        gain = wording.gain_figure(plan, plan.gain, plan.net_new_index)
        yield f"Its {wording.gain_label(plan)}", gain
        return
    if in_dollars:
        yield worded("Revenue a year", unfitted), short_dollars(totals.revenue)
    if any(vars(scenario).values()):
        change = totals.revenue - run_market(outcome.market, outcome.assumptions).totals.revenue
        if in_dollars:
            label = "Unfitted change" if unfitted else "Against today"
            yield label, short_dollars(change, signed=True)
        else:
            yield "Net new index", index_points(SalesIndex(outcome).of(change), signed=True)
    else:
        yield "Our stores", f"{len(outcome.stores):,}"


def changes_made(outcome: Outcome, names: Names) -> Iterator[str]:
    """The changed assumptions and capacities, which the map itself does not show."""
    own, used = outcome.market.trade.assumptions, outcome.assumptions
    if changed := [name for name in RANGES if getattr(own, name) != getattr(used, name)]:
        pairs = (f"{plain_name(name)} {getattr(used, name):g}" for name in changed)
        yield f"Assumptions other than the market's own: {', '.join(pairs)}."
    if scales := outcome.scenario.capacity_scale:
        factors = [
            f"{names.center(one.dc)} ({names.category(one.category)}) times {one.factor:g}"
            for one in scales
        ]
        yield f"Capacity is scaled: {listed(factors, 8)}.".replace(" (*)", "")
    if added := outcome.scenario.add_capacity:
        amounts = [
            f"{short_dollars(one.weekly)} a week at {names.center(one.dc)}"
            f" ({names.category(one.category)})" + f" in year {one.year}" * ((one.year or 1) > 1)
            for one in added
        ]
        yield f"Capacity is added: {listed(amounts, 8)}."
