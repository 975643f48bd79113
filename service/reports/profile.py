"""The ring report: one page on who lives around a place."""

import numpy as np
import shapely

from candy_engine.model.columns import floats
from candy_engine.model.travel import KM_A_MILE
from candy_engine.wording import plain_words
from service.features.maps.geography import landmarks
from service.features.maps.ramps import BACKDROP, by_amount
from service.features.sites import ring_wording
from service.features.sites.operations.site_profile import Study
from service.reports.drawing.maps import Figure, Map
from service.reports.figures import brief
from service.reports.page import render
from warehouse.national.towns import towns_around

_SIZE = (720, 320)
_TO_THE_CORNERS = 2.7  # in radii of the largest ring
_MOST_PLACES, _MOST_NAMED_STORES, _MOST_LISTED = 40, 5, 5


@plain_words()
def profile_report(study: Study) -> bytes:
    profile = study.profile
    figure, shading = _map(study)
    return render(
        "profile.html",
        market=profile.names.market,
        profile=profile,
        ring_words=ring_wording,
        map=figure,
        shading=shading,
        most=_MOST_LISTED,
    )


def _map(study: Study) -> tuple[Figure, str]:
    """The rings over the zones' density, and what that is a density of."""
    profile, zones = study.profile, study.zones
    km = profile.rings[-1].miles * KM_A_MILE
    sizes = {"People": zones.pop, "Households": zones.households, "Demand": zones.stated_demand}
    counted = next((name for name in sizes if np.nansum(sizes[name])), "People")
    density = sizes[counted] / np.maximum(floats(zones.table, "land_km2"), 0.01) * KM_A_MILE**2
    shapes = shapely.from_wkb(zones.table["geometry"].to_pylist())

    drawn = Map.around(profile.lon, profile.lat, km, *_SIZE)
    # The classes are those of the zones in view, as a whole state's would give a city one colour.
    near = drawn.shows(shapes)
    classes = by_amount(density[near], BACKDROP, brief) if near.any() else None
    if classes:
        drawn.classes(shapes[near], classes)
    for ring in profile.rings:
        drawn.ring(ring.miles)
    places = towns_around(profile.lon, profile.lat, _TO_THE_CORNERS * km)
    if study.build:
        places = places or landmarks(study.build)["places"]
        drawn.markers(study.competitor_points, "rival")
    drawn.markers(study.our_points, "store")
    drawn.markers([(profile.lon, profile.lat)], "site")
    for store in profile.stores[:_MOST_NAMED_STORES]:
        drawn.label(store.lon, store.lat, store.name or store.id, "store")
    drawn.name_places(places[:_MOST_PLACES])
    return drawn.figure("The place, its rings and who lives there", classes), f"{counted} a sq mi"
