"""The wording of who lives around a site, and of the shops near it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from candy_engine.wording import labelled
from service.core.formatting import about, short_dollars, where_known
from service.core.presentation import KeyFigure, Table

if TYPE_CHECKING:
    from service.features.sites.operations.site_profile import Demographics, Neighbor, SiteProfile

_PERCENT = "{:z.0%}".format
_COUNT = "{:,}".format
_RING_ROWS: dict[str, tuple[str, Callable[[float], str]]] = {
    "People": ("population", about),
    "Households": ("households", about),
    "Jobs": ("jobs", about),
    "Household income": ("income", short_dollars),
    "Children": ("child_share", _PERCENT),
    "Aged 25 to 34": ("share_25_34", _PERCENT),
    "Born abroad": ("foreign_born_share", _PERCENT),
    "Growth since 2019": ("growth_since_2019", _PERCENT),
    "Demand a year": ("demand", short_dollars),
    "Competitors": ("competitors", _COUNT),
    "Our stores": ("our_stores", _COUNT),
}


def profile_title(result: SiteProfile) -> str:
    place = f" ({result.place})" if result.place else ""
    point = f"{labelled('lon')} {result.lon:.5f}, {labelled('lat')} {result.lat:.5f}"
    return f"Around {result.name or point + place}"


def whereabouts(result: SiteProfile) -> list[str]:
    point = f"{result.lat:.5f}, {result.lon:.5f}"
    if result.kind in ("place", "county", "zip"):
        point = f"Centered on its people, at {point}"
    place = None if result.kind == "place" else result.place
    county = result.county and f"county: {result.county}"
    return list(filter(None, (point, place, county, result.geoid and f"zone {result.geoid}")))


def ring_figures(result: SiteProfile) -> Iterator[KeyFigure]:
    """The first three rings, by the first of people, households and demand that is known."""
    sizes = ("People", "Households", "Demand a year")
    label = next(
        (one for one in sizes if getattr(result.whole_market, _RING_ROWS[one][0])), "People"
    )
    key, write = _RING_ROWS[label]
    for ring in result.rings[:3]:
        miles = f"{ring.miles:g} mile{'s' * (ring.miles != 1)}"
        income = f"{short_dollars(ring.income)} household income" if ring.income else ""
        yield KeyFigure(f"{label} within {miles}", write(getattr(ring, key) or 0), income)


def annotated_rings(result: SiteProfile) -> Table:
    note = "Household income is the mean of the zones' medians, weighted by households."
    return replace(rings(result), note=note * bool(result.whole_market.income))


def rings(result: SiteProfile) -> Table:
    """A figure that is unknown or 0 in the whole market is left out, unless it counts shops."""
    columns: dict[str, Demographics] = {f"{ring.miles:g} mi": ring for ring in result.rings}
    columns["US" if result.national else "Market"] = result.whole_market
    rows = [
        {"": label} | {at: where_known(write, getattr(one, key)) for at, one in columns.items()}
        for label, (key, write) in _RING_ROWS.items()
        if getattr(result.whole_market, key) or (write is _COUNT and not result.national)
    ]
    if any(ring.households_missing for ring in result.rings):
        missing = {f"{r.miles:g} mi": _PERCENT(r.households_missing or 0) for r in result.rings}
        rows.append({"": "Households left out", **missing})
    return Table("Who lives here, in straight lines", rows)


def nearest(kind: str, shops: list[Neighbor]) -> Table:
    rows = [{"Name": shop.name or shop.id, "Away": f"{shop.miles:.1f} mi"} for shop in shops]
    return Table(f"Nearest {kind}", rows)
