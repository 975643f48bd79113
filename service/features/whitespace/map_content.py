"""The map of the room that each area has, as plain data for the exported map's script."""

from bisect import bisect
from itertools import pairwise
from typing import Any

import numpy as np

from candy_engine.model.outcome import Outcome
from service.core.formatting import short_dollars, where_known
from service.core.notes import notes
from service.features.maps.content import shared_content
from service.features.maps.geography import areas_geojson, drawn_rows, zone_shapes
from service.features.maps.markers import marker
from service.features.maps.ramps import SCORES, spread
from service.features.planning.certainty_wording import chance_figure
from service.features.whitespace import presenter as wording
from service.features.whitespace.areas import Areas
from service.features.whitespace.results import Site, WhitespaceResult
from warehouse.build.published import Build

_COUNTS = (0, 1, 2, 3, 5, 10)
_PERCENTS = (0, 50, 70, 80, 90)
_MOST_SITES = 100  # more markers would hide the shading, so their switch starts off
_NONE = "#f4f4f4"


def whitespace_content(build: Build, before: Outcome, result: WhitespaceResult) -> dict[str, Any]:
    areas, named = Areas(build, result.by), {area.name: area for area in result.areas}
    of_zone, published = areas.of_zone[drawn_rows(build)], build.published
    shown = [named[name] for name in areas.names[:-1]]
    zones = {area.name: np.flatnonzero(of_zone == at) for at, area in enumerate(shown)}
    people = [np.nansum(published.zones.pop[rows]) for rows in zones.values()]
    each = f"In each {result.by}"
    layers = [
        _layer("more", "More stores", each, [area.more for area in shown]),
        _layer("now", "Our stores now", each, [area.stores for area in shown]),
    ]
    if result.more_without_caps:
        counts = [area.more_without_caps for area in shown]
        layers.append(_layer("uncapped", "More if no caps", each, counts))
    shares = [area.next_share and min(100 * area.next_share, 99) for area in shown]
    layers.append(_layer("next", "Next site, %", "Of the sales that it needs", shares, _PERCENTS))
    figures = {"More stores": f"{result.more:,}", **wording.figures(result)}
    return shared_content(published, notes(build, before), zone_shapes(published)) | {
        "subtitle": (room := wording.room(result))[0].upper() + room[1:],
        "figures": [(label, text) for label, text in figures.items() if text],
        "layer": "more",
        "cell_layers": layers,
        "values": {layer["id"]: layer["classes"] for layer in layers},
        "segment": None,
        "segments": [],
        "zones": areas_geojson(published, zones),
        "zone_kind": result.by.capitalize(),
        "population": [round(count) or None for count in people],
        "land_km2": None,
        "numbered": {"heading": "Sites that clear the hurdle", "label": "New site"},
        "stores": [
            *(marker(store.name or store.id, store.lon, store.lat) for store in before.stores),
            *(_site(number, site) for number, site in enumerate(result.sites, 1)),
        ],
        "closed": [],
        "centers": [],
        "hidden": ["competitor", *["planned"] * (result.more > _MOST_SITES)],
        "notes": [*wording.notes_on_figures(result), *(note.message for note in result.caveats)],
    }


def _layer(
    id_: str, label: str, unit: str, values: list[Any], starts: tuple[int, ...] = _COUNTS
) -> dict[str, Any]:
    """Each class runs from its start to the next one's. Those above every value are left out."""
    most = max((value or 0 for value in values), default=0)
    ends = [f" to {after - 1}" * (after - start > 1) for start, after in pairwise(starts)]
    labels = [f"{s}{end}" for s, end in zip(starts, [*ends, " or more"], strict=True) if s <= most]
    colors = [_NONE, *spread(SCORES[1:], len(labels) - 1)]
    return {
        "id": id_,
        "label": label,
        "unit": unit,
        "decimals": 0,
        "values": values,
        "classes": [-1 if value is None else bisect(starts, value) - 1 for value in values],
        "shades": [{"color": c, "label": text} for c, text in zip(colors, labels, strict=True)],
    }


def _site(number: int, site: Site) -> dict[str, Any]:
    figures = wording.figures(site)
    facts = {
        "Format": site.type,
        **figures,
        "IRR": where_known("{:.0%}".format, site.irr),
        "Chance of clearing": chance_figure(site.chance),
    }
    return marker(site.place or site.site, site.lon, site.lat, facts) | {
        "number": number,
        "detail": f"{site.type} · {site.area}",
        "figure": figures["Net new sales"] if site.npv is None else short_dollars(site.npv),
        "figure_is": "net new sales" if site.npv is None else "NPV",
    }
