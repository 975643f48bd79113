"""The competitors under a scenario, as results and maps list them."""

from typing import Literal

import numpy as np
import pyarrow as pa

from candy_engine.model.outcome import Outcome
from service.core.results import Part


class CompetitorChange(Part):
    status: Literal["new", "closed"]
    id: str
    name: str
    brand: str | None
    lon: float
    lat: float
    size: float
    strength: float
    """The factor on its pull that the fit learned for such shops; 1 is a usual competitor."""


def competitor_changes(outcome: Outcome) -> list[CompetitorChange]:
    market, (added, outlets, closed) = outcome.market, outcome.competitor_moves
    new = zip(added, outlets.appeal.tolist(), strict=True)
    listed = market.competitors
    return [
        *(CompetitorChange.of(shop, status="new", strength=appeal) for shop, appeal in new),
        *(
            CompetitorChange(
                status="closed",
                id=market.competitor_ids[row],
                name=listed.name[row],
                brand=market.competitor_brands[row] or None,
                lon=listed.lon[row],
                lat=listed.lat[row],
                size=listed.size[row],
                strength=listed.appeal[row],
            )
            for row in closed.tolist()
        ),
    ]


def open_competitors(listed: pa.Table, outcome: Outcome) -> pa.Table:
    """`id`, `name`, `lon` and `lat` of the market's `listed` ones that stay, then the new ones."""
    shops, (added, _, closed) = (
        listed.select(["id", "name", "lon", "lat"]),
        outcome.competitor_moves,
    )
    gone = {outcome.market.competitor_ids[row] for row in closed.tolist()}
    stay = np.array([id_ not in gone for id_ in shops["id"].to_pylist()], np.bool_)
    new = pa.Table.from_pylist([vars(shop) for shop in added], shops.schema)
    return pa.concat_tables([shops.filter(stay), new])


def points_of(shops: pa.Table) -> list[tuple[float, float]]:
    return list(zip(shops["lon"].to_pylist(), shops["lat"].to_pylist(), strict=True))
