"""The content of a map that shows a store's observed trade area beside the modelled one."""

from typing import Any

import numpy as np
import shapely

from candy_engine.jit import Ints
from service.core.formatting import dollars
from service.core.notes import Notes, notes
from service.core.zone_land import estimate_caveats
from service.features.customers.comparison import Agreement, Compared, Comparison
from service.features.customers.presenter import km
from service.features.maps.content import changes_made, zone_content
from service.features.maps.geography import drawn_rows, zone_shapes
from service.features.maps.markers import marker
from service.features.maps.requests import LayersRequest
from warehouse.build.published import Build

_IN_VIEW = 0.9  # of either trade area, so that one far customer does not set the zoom
_MARGIN_DEGREES = 0.005


def customer_content(
    build: Build, request: LayersRequest, store: str | None
) -> tuple[dict[str, Any], Notes]:
    """It opens on `store`, or else on the one with the most customers."""
    outcome, shapes = request.outcome(build), zone_shapes(build)
    compared = Comparison(build, outcome)
    largest = max(compared.stores, key=lambda one: getattr(one, compared.measure))
    opening = largest if store is None else compared.store(store)
    found = notes(
        build, outcome, caveats=[*compared.caveats(compared.stores), *estimate_caveats(build)]
    )
    by_name = sorted(compared.stores, key=lambda one: one.name.casefold())
    drawn = drawn_rows(build)
    content = zone_content(build, found) | {
        "subtitle": "Where a store's customers live, and where the model has them",
        "figures": [],
        "layer": "customers",
        "values": {},
        "segment": None,
        "segments": [],
        "numbered": {"heading": "", "label": ""},
        "stores": [marker(one.name or one.id, one.lon, one.lat) for one in outcome.stores],
        "closed": [],
        "centers": [],
        "hidden": ["competitor"],
        "notes": [*changes_made(outcome, found["names"]), *(n.message for n in found["caveats"])],
        "trade_areas": {
            "measure": compared.measure,
            "opening": [one.store.id for one in by_name].index(opening.store.id),
            "stores": [_trade_area(one, shapes, drawn) for one in by_name],
        },
    }
    return content, found


def _trade_area(one: Compared, shapes: Any, drawn: Ints) -> dict[str, Any]:
    area, figures, store = one.area, Agreement.within(one.area), one.store
    radius = max(area.trip_km(shares, _IN_VIEW) or 0 for shares in (area.observed, area.modelled))
    near = [*shapes[area.zone[area.km <= radius]], shapely.Point(store.lon, store.lat)]
    shown = np.isin(area.zone, drawn)
    amount = ("Visits", f"{one.visits:,.0f}") if one.visits else ("Spend", dollars(one.spend or 0))
    return {
        "id": store.id,
        "name": one.name,
        "lon": store.lon,
        "lat": store.lat,
        "bounds": (
            shapely.total_bounds(near) + _MARGIN_DEGREES * np.array([-1, -1, 1, 1])
        ).tolist(),
        "figures": [
            amount,
            ("Overlap", f"{area.overlap:.0%}"),
            ("Median trip", km(figures.observed_median_km)),
            ("The model's", km(figures.modelled_median_km)),
            ("80% live within", km(figures.observed_p80_km)),
            ("The model's", km(figures.modelled_p80_km)),
        ],
        "zones": np.searchsorted(drawn, area.zone[shown]).tolist(),
        # Two digits keep the file small, and a share that is tiny still differs from none.
        "observed": [float(f"{share:.2g}") for share in area.observed[shown]],
        "modelled": [float(f"{share:.2g}") for share in area.modelled[shown]],
    }
