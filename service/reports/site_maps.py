"""The site report's maps."""

import numpy as np
import shapely
from shapely.geometry import shape

from candy_engine.model.columns import floats
from candy_engine.model.travel import KM_A_MILE
from service.core.competitors import open_competitors, points_of
from service.features.maps.geography import land_km2
from service.features.maps.ramps import BACKDROP, MINUTES, Classes, by_amount
from service.features.sites.shortlist import Shortlist, SiteDetails
from service.reports.backdrop import Backdrop
from service.reports.drawing.maps import Figure, Map
from service.reports.figures import brief

_WIDE, _HALF = (720, 250), (352, 236)
_MOST_NAMED_STORES = 3
_LEAST_KM = 5


class SiteMaps:
    def __init__(self, listed: Shortlist) -> None:
        build, self._listed = listed.build, listed
        self._backdrop, outcome = Backdrop(build), listed.scenario.outcome(build)
        self._zones, self._places = self._backdrop.zones, self._backdrop.places
        self._rivals = points_of(open_competitors(build.tables["competitors"], outcome))
        self._ours = {store["id"]: (store["lon"], store["lat"]) for store in listed.stores}

        sizes = {"People": "pop", "Households": "households", "Demand": "demand"}
        columns = {name: floats(build.zones.table, column) for name, column in sizes.items()}
        self.shading = next((name for name in sizes if np.nansum(columns[name])), "People")
        amounts = columns[self.shading]
        if areas := land_km2(build):
            amounts, self.shading = amounts / areas * KM_A_MILE**2, f"{self.shading} a sq mi"
        self._classes = by_amount(amounts, BACKDROP, brief, build.zones.in_area)

    def overview(self, chosen: int) -> Figure:
        """The sites by rank, with the first `chosen` highlighted."""
        sites = [one.verdict for one in self._listed.detailed]
        framed = [site for site in sites if site.has_demand] or sites
        drawn = Map.fitting(shapely.points([(s.lon, s.lat) for s in framed]), *_WIDE, _LEAST_KM)
        self._backdrop.draw_land(drawn)
        first = {site.id for site in sites[:chosen]}
        for site in framed:
            if site.rank is None:
                drawn.markers([(site.lon, site.lat)], "site")
            else:
                drawn.badge(site.lon, site.lat, site.rank, "badge" + " chosen" * (site.id in first))
        drawn.markers([*self._ours.values()], "store")  # after the badges, which may cover them
        drawn.name_places(self._places)
        return drawn.figure(
            f"The sites{', numbered by rank,' * bool(sites[0].rank)} and our stores"
        )

    def rings(self, details: SiteDetails) -> Figure:
        site, rings = details.verdict, details.profile.rings
        drawn = Map.around(site.lon, site.lat, rings[-1].miles * KM_A_MILE, *_HALF)
        drawn.classes(self._zones, self._classes)
        self._backdrop.mark_area(drawn)
        for ring in rings:
            drawn.ring(ring.miles)
        self._shops(drawn, details)
        return drawn.figure("The site, its rings, our stores and competitors", self._classes)

    def trade_areas(self, details: SiteDetails) -> Figure:
        site, areas = details.verdict, details.trade_areas.areas
        outlines = [shape(area.outline) if area.outline else shapely.Polygon() for area in areas]
        everything = np.array([*outlines, shapely.Point(site.lon, site.lat)])
        drawn = Map.fitting(everything, *_HALF, _LEAST_KM)
        drawn.areas(self._zones, "land")
        for outline, color in reversed(list(zip(outlines, MINUTES, strict=False))):
            drawn.areas([outline], "trade-area", color)
        self._backdrop.mark_area(drawn)
        self._shops(drawn, details)
        labels = [f"{area.minutes:g} min" for area in areas]
        classes = Classes(np.arange(len(areas)), MINUTES[: len(areas)], labels)
        return drawn.figure("The zones from which the site is reached in time", classes)

    def _shops(self, drawn: Map, details: SiteDetails) -> None:
        drawn.markers(self._rivals, "rival")
        itself = details.verdict.open_as
        drawn.markers([point for id_, point in self._ours.items() if id_ != itself], "store")
        drawn.markers([(details.verdict.lon, details.verdict.lat)], "site")
        for store in details.profile.stores[:_MOST_NAMED_STORES]:
            drawn.label(store.lon, store.lat, store.name or store.id, "store")
        drawn.name_places(self._places)
