"""The candidate sites that a plan chooses from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from candy_engine.analysis import profit
from candy_engine.errors import unknown
from candy_engine.jit import Floats, Ints
from candy_engine.model.choice import Pulls
from candy_engine.model.market import Outlets
from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Store
from candy_engine.model.travel import haversine_km
from candy_engine.wording import by_reader


@dataclass(frozen=True)
class Sites:
    """Candidates as arrays. Site `j` pulls as row `row[j]` of `pulls` does, times `weight[j]`.

    `origin` is a site's zone, or its place in `own` where the user gave the candidates.
    """

    outcome: Outcome
    outlets: Outlets
    cost: Floats
    pulls: Pulls
    row: Ints
    weight: Floats
    origin: Ints
    own: Sequence[Store] | None
    unstocked: tuple[str, ...] = ()  # the user's own sites with no specialty demand in reach
    opened: frozenset[str] = frozenset()  # the labels of those left out as open already
    lasting_ids: frozenset[str] = frozenset()  # the ids that sites keep once they are stores
    ruled_out: Mapping[str, int] = field(default_factory=dict)  # how many each rule forbade

    def __len__(self) -> int:
        return len(self.cost)

    def take(self, rows: Ints) -> "Sites":
        arrays = {name: getattr(self, name)[rows] for name in ("cost", "row", "weight", "origin")}
        return replace(self, outlets=self.outlets.take(rows), **arrays)

    @cached_property
    def yearly_cost(self) -> Floats:
        """Running cost and rent."""
        trade, formats = self.outcome.market.trade, self.outlets.format
        stated = None if self.own is None else [self.own[row].rent for row in self.origin.tolist()]
        return profit.running_costs(trade, formats) + profit.rents(trade, formats, stated)

    def type_of(self, site: int) -> str:
        return list(self.outcome.market.trade.formats)[int(self.outlets.format[site])]

    def label(self, site: int) -> str:
        """The name by which `require` and `exclude` know a site."""
        if self.own is not None:
            return self.own[int(self.origin[site])].id
        return f"{self.type_of(site)}@{self.outcome.market.zones.ids[self.origin[site]]}"

    def quoted(self, site: int) -> str:
        """A site in a message: its label, or on a page its name or its format and zone."""
        origin = int(self.origin[site])
        if self.own is not None:
            said = repr(self.own[origin].name or self.own[origin].id)
        else:
            said = f"in zone {self.outcome.market.zones.ids[origin]} ({self.type_of(site)})"
        return by_reader(repr(self.label(site)), said)

    def zone(self, site: int) -> int:
        if self.own is None:
            return int(self.origin[site])
        zones, lon, lat = self.outcome.market.zones, self.outlets.lon[site], self.outlets.lat[site]
        return int(haversine_km(zones.lon, zones.lat, lon, lat).argmin())

    def store(self, site: int) -> Store:
        """The site as a store that a scenario can add."""
        market, outlets = self.outcome.market, self.outlets
        own = self.own[int(self.origin[site])] if self.own is not None else None
        cost, usual = float(self.cost[site]), market.trade.formats[self.type_of(site)].cost
        return Store(
            id=own.id if own and own.id in self.lasting_ids else "",
            type=self.type_of(site),
            lon=float(outlets.lon[site]),
            lat=float(outlets.lat[site]),
            size=float(outlets.size[site]),
            segments=market.segments_of(outlets, site),
            dc=market.centers.ids[int(outlets.center[site])],
            name=own.name or own.id if own else None,
            cost=cost if cost != usual or (own and own.cost) else None,
            rent=own.rent if own else None,
            address=own.address if own else None,
            rough_location=own.rough_location if own else None,
            attributes=own.attributes if own else {},
        )

    def within(self, lon: float, lat: float, km: float) -> Ints:
        """The sites that are less than `km` from a point, in a straight line."""
        outlets = self.outlets
        band = np.flatnonzero(abs(outlets.lat - lat) * 111 < km)  # a degree is over 111 km
        return band[haversine_km(outlets.lon[band], outlets.lat[band], lon, lat) < km]

    def named(self, label: str) -> Ints:
        """The sites that a label names: one, or one of each type for a bare geoid."""
        market = self.outcome.market
        if self.own is not None:
            ids = [candidate.id for candidate in self.own]
            if label not in ids:
                raise unknown("candidate", label, ids)
            return np.flatnonzero(self.origin == ids.index(label))
        if label in market.zones.row_of or "@" not in label:
            return np.flatnonzero(self.origin == market.zones.row(label))
        name, _, geoid = label.partition("@")
        of_type = self.outlets.format == market.trade.format_index(name)
        return np.flatnonzero(of_type & (self.origin == market.zones.row(geoid)))
