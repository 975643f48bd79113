"""The wording of the places that a search found."""

from __future__ import annotations

from typing import TYPE_CHECKING

from service.core.presentation import Blocks, Table
from service.core.presenters import presents

if TYPE_CHECKING:
    from service.features.places.operations.search import Match, Places


@presents("search_place", "geocode")
def places(result: Places) -> Blocks:
    rows = [
        {
            "Name": match.name,
            "Kind": match.kind,
            "Longitude": f"{match.lon:.5f}",
            "Latitude": f"{match.lat:.5f}",
            "Zone": match.geoid or "none",
            "In the market": where_in_market(match),
            "Cell": match.h3,
        }
        for match in result.matches
    ]
    yield Table("Matches", rows) if rows else "Nothing matches."


def where_in_market(match: Match) -> str:
    return "yes" if match.in_area else "in its buffer" if match.geoid else "no"
