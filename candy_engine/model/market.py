"""One market in memory: its zones, our chain, the competitors and the centers."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from candy_engine import limits
from candy_engine.errors import InputError, check_range
from candy_engine.frames import Frame, cell, record_of, records_in, to_arrow
from candy_engine.jit import Flags, Floats, Ints
from candy_engine.model.assumed_competitors import AssumedCompetitors
from candy_engine.model.choice import Pulls, pulls_of, strongest_segments, sum_pulls
from candy_engine.model.columns import floats, require, sorted_by_id
from candy_engine.model.learned import Term, relative_log_sales
from candy_engine.model.scenario import Competitor, Store
from candy_engine.model.supply import Centers
from candy_engine.model.surroundings import Surroundings
from candy_engine.model.territories import Territories
from candy_engine.model.trade import SEGMENTS, Assumptions, Trade
from candy_engine.model.travel import Names, Pairs, StraightLines, Travel
from candy_engine.model.zones import Zones

_MATCHED = 0.005


class Outlets(NamedTuple):
    """Stores or competitors as arrays, with a row for each. `format` and `center` are indexes."""

    lon: Floats
    lat: Floats
    size: Floats
    appeal: Floats  # a factor on its pull, from what a fit learned
    carries: Flags  # outlets x categories
    undecided: Flags  # its segments are still to be chosen from the demand around it
    format: Ints
    center: Ints
    name: Names

    def take(self, rows: Ints) -> "Outlets":
        return Outlets._make(column[rows] for column in self)

    @staticmethod
    def joined(*parts: "Outlets") -> "Outlets":
        return Outlets._make(np.concatenate(columns) for columns in zip(*parts, strict=True))


class Anchors(NamedTuple):
    """Our stores' real sales and the factors that reproduce them, in the order of the stores."""

    sales: Floats  # NaN where a full year's are not known
    factor: Floats
    blind: Floats  # what each is predicted to capture, without its factor
    captured: Floats  # with the factors
    substitution: float  # that they were solved for
    level: float = 1.0  # the factor on a new site's pull

    @property
    def unmet(self) -> Flags:
        """No factor gives the store its sales, as when they exceed the demand in its reach."""
        return abs(self.captured - self.sales) > _MATCHED * self.sales


class Market:
    """A market, from pandas or Polars frames or Arrow tables.

    Each has the columns of the warehouse's table of the same name, and others are ignored. `zones`
    is the warehouse's `tracts`: it needs `geoid`, `lon`, `lat`, and one of `demand`, `households`
    and `pop`. Every other table may be left out.

    `competitors` are the shops that are listed, and `rivals` those followed by the assumed ones.
    """

    def __init__(
        self,
        trade: Trade,
        zones: Frame,
        *,
        segments: Frame = None,
        stores: Frame = None,
        competitors: Frame = None,
        centers: Frame = None,
        capacity: Frame = None,
        assumed_competitors: Frame = None,
        territories: Frame = None,
    ) -> None:
        self.trade = trade
        self.zones = Zones(to_arrow(zones, "zones"), _table(segments, "segments"), trade)
        self.travel: Travel = StraightLines(self.zones.lon, self.zones.lat)
        self.centers = Centers(_table(centers, "centers"), _table(capacity, "capacities"), trade)
        for dc, lon, lat in zip(
            self.centers.named, self.centers.lon, self.centers.lat, strict=True
        ):
            self.zones.check_point(f"center {dc!r}", lon, lat)
        self.stores = _stores(_table(stores, "stores"))
        self.territories = Territories(_table(territories, "territories"), self.stores, self.zones)
        self.anchors: Anchors | None = None
        rows = _competitor_rows(_table(competitors, "competitors"))
        self.competitor_brands = [str(row.get("brand") or "") for row in rows]
        self.competitor_sales = np.array([row["sales"] for row in rows], np.float64)
        shops = list(map(_competitor, rows))
        self.competitor_ids = [shop.id for shop in shops]
        self.competitors = self.competitor_outlets(shops)
        self.assumed = AssumedCompetitors(
            _table(assumed_competitors, "assumed_competitors"),
            self.competitors.size,
            self.competitors.carries,
        )
        self.surroundings = Surroundings(
            self.zones,
            np.concatenate([self.competitors.lon, self.assumed.lon]),
            np.concatenate([self.competitors.lat, self.assumed.lat]),
            np.concatenate([np.ones(len(rows)), self.assumed.shops]),
        )
        self._apply_learned()

    def with_trade(self, trade: Trade) -> "Market":
        """The same zones, outlets and travel times under other settings."""
        other = copy(self)
        other.trade = trade
        if trade.learned != self.trade.learned:
            other.anchors = None
            other._apply_learned()
        return other

    def with_stores(self, stores: Sequence[Store]) -> "Market":
        """The same market with another chain, which has no anchors."""
        other = self.with_anchors(None)
        other.stores, other.chain = list(stores), other.outlets_of(stores)
        return other

    def with_anchors(self, anchors: Anchors | None) -> "Market":
        other = copy(self)
        other.anchors = anchors
        return other

    def outlets_of(self, stores: Sequence[Store], kind: str = "store") -> Outlets:
        """Stores as arrays, checked against this market, with default sizes and centers."""
        outlets = self._blank(len(stores))
        for row, store in enumerate(stores):
            what = f"{kind} {store.name or store.id!r}"
            self.zones.check_point(what, store.lon, store.lat)
            outlets.lon[row], outlets.lat[row] = store.lon, store.lat
            outlets.name[row] = store.name or store.id
            try:
                self._apply_format(outlets, row, store)
                outlets.center[row] = self.centers.index(store.dc) if store.dc else -1
            except InputError as error:
                raise InputError(f"{what[0].upper()}{what[1:]}: {error}") from None
        unnamed = outlets.center < 0
        outlets.center[unnamed] = self.centers.nearest(outlets.lon[unnamed], outlets.lat[unnamed])
        outlets.appeal[:] = self.anchors.level if self.anchors else 1.0
        for term in self.trade.learned.terms:
            if term.effect:
                outlets.appeal[:] *= np.exp(term.log_pull(self.values_of(term, stores)))
        return outlets

    def values_of(self, term: Term, stores: Sequence[Store]) -> Floats:
        """Each store's value of a term; NaN where it is unknown."""
        if term.kind != "format" and term.kind != "attribute":
            lon, lat = np.array([[s.lon for s in stores], [s.lat for s in stores]], np.float64)
            return self.surroundings.measure(term.kind, term.km, lon, lat)
        first = next(iter(self.trade.formats))
        if term.kind == "format":
            return np.array([(store.type or first) == term.level for store in stores], np.float64)
        return np.array([_number(term, s.attributes.get(term.column)) for s in stores], np.float64)

    def appeal_at_zones(self) -> Floats:
        """The part of a site's appeal that comes from its surroundings, at each zone's point."""
        if not self._appeal_at_zones:
            zones, appeal = self.zones, np.ones(len(self.zones))
            for term in self.trade.learned.terms:
                if term.effect and term.kind != "format" and term.kind != "attribute":
                    values = self.surroundings.measure(term.kind, term.km, zones.lon, zones.lat)
                    appeal *= np.exp(term.log_pull(values))
            self._appeal_at_zones.append(appeal)
        return self._appeal_at_zones[0]

    def pairs(self, outlets: Outlets, max_km: float) -> Pairs:
        return self.travel.pairs(outlets.lon, outlets.lat, max_km, outlets.name)

    def pulls(self, outlets: Outlets, assumptions: Assumptions) -> Pulls:
        return self._pulls(self.pairs(outlets, assumptions.max_km), outlets, assumptions)

    def rival_pairs(self, max_km: float) -> Pairs:
        listed = self.pairs(self.competitors, max_km)
        if not len(self.assumed.lon):
            return listed
        return self.assumed.after(listed, self.competitors[:2], self.zones, self.travel, max_km)

    def rival_pull(
        self, assumptions: Assumptions, added: Outlets | None = None, closed: Ints | None = None
    ) -> Floats:
        """Categories x zones: the pull of all competitors, listed or assumed.

        A scenario may have `added` some, and `closed` some rows of `competitors`.
        """
        pulls = self._pulls(self.rival_pairs(assumptions.max_km), self.rivals, assumptions)
        carries, zones = self.rivals.carries.copy(), len(self.zones)
        if closed is not None:
            carries[closed] = False
        pull = sum_pulls(pulls, carries, zones)
        if added is not None and len(added.lon):
            pull += sum_pulls(self.pulls(added, assumptions), added.carries, zones)
        return pull * self.trade.competitor_weight

    def _pulls(self, pairs: Pairs, outlets: Outlets, assumptions: Assumptions) -> Pulls:
        spread = self.trade.zone_spread
        by_zone = spread * np.sqrt(self.zones.radius_km) if spread else np.empty(0)
        return pulls_of(
            pairs, outlets.size, outlets.appeal, assumptions, self.trade.min_km, by_zone
        )

    def decide_segments(self, outlets: Outlets, pulls: Pulls, demand: Floats) -> Outlets:
        """Give each undecided outlet the specialties with the most demand in its reach."""
        if not outlets.undecided.any():
            return outlets
        first = self.trade.first_specialty
        carries = outlets.carries.copy()
        carries[:, first:] |= strongest_segments(pulls, demand[first:]) & outlets.undecided[:, None]
        return outlets._replace(carries=carries)

    def segments_of(self, outlets: Outlets, row: int) -> list[str]:
        """The segments that an outlet carries by its own choice, rather than by its format."""
        trade = self.trade
        if SEGMENTS not in list(trade.formats.values())[outlets.format[row]].carries:
            return []
        carried = outlets.carries[row, trade.first_specialty :]
        return [segment for segment, has in zip(trade.segments, carried, strict=True) if has]

    def _apply_learned(self) -> None:
        learned = self.trade.learned
        self._appeal_at_zones: list[Floats] = []  # filled on first use, also for this one's copies
        self.chain = self.outlets_of(self.stores)
        by_sales = relative_log_sales(self.competitor_sales, learned.usual_sales)
        by_brand = [learned.brands.get(brand, 1.0) for brand in self.competitor_brands]
        appeal = np.exp(learned.sales_exponent * by_sales) * by_brand
        self.competitors = self.competitors._replace(appeal=appeal)
        assumed = self.assumed
        stand_ins = self._blank(len(assumed.lon))._replace(
            lon=assumed.lon,
            lat=assumed.lat,
            size=assumed.size,
            appeal=assumed.appeal(appeal),
            carries=assumed.carries,
        )
        self.rivals = Outlets.joined(self.competitors, stand_ins)

    def _blank(self, count: int) -> Outlets:
        return Outlets(
            lon=np.zeros(count),
            lat=np.zeros(count),
            size=np.ones(count),
            appeal=np.ones(count),
            carries=np.zeros((count, len(self.trade.categories)), np.bool_),
            undecided=np.zeros(count, np.bool_),
            format=np.zeros(count, np.int64),
            center=np.zeros(count, np.int64),
            name=np.full(count, "", object),
        )

    def _apply_format(self, outlets: Outlets, row: int, store: Store) -> None:
        trade = self.trade
        outlets.format[row] = trade.format_index(store.type)
        name, store_format = list(trade.formats.items())[outlets.format[row]]
        outlets.size[row] = size = store_format.size if store.size is None else store.size
        check_range("size", size, *limits.SIZE)
        for carried in store_format.carries:
            if carried != SEGMENTS:
                outlets.carries[row, trade.category_index(carried)] = True
        for segment in store.segments:
            outlets.carries[row, trade.segment_index(segment)] = True
        if SEGMENTS in store_format.carries:
            outlets.undecided[row] = not store.segments
        elif store.segments:
            raise InputError(f"A {name!r} store carries no segments; drop them or change its type.")

    def competitor_outlets(self, shops: Sequence[Competitor]) -> Outlets:
        """Competitors as arrays, checked against this market, before anything that was learned."""
        outlets = self._blank(len(shops))
        for at, shop in enumerate(shops):
            what = f"competitor {shop.name or shop.id or at!r}"
            self.zones.check_point(what, shop.lon, shop.lat)
            size = self.trade.competitor_size if shop.size is None else shop.size
            check_range(f"The size of {what}", size, *limits.SIZE)
            outlets.lon[at], outlets.lat[at], outlets.size[at] = shop.lon, shop.lat, size
            outlets.name[at] = shop.name or shop.id
            for carried in shop.carries or [self.trade.category]:
                outlets.carries[at, self.trade.category_index(carried)] = True
        return outlets


def _table(frame: Frame, kind: str) -> pa.Table | None:
    """An optional table. One with no rows counts as left out, whatever its columns."""
    table = None if frame is None else to_arrow(frame, kind)
    return table if table is not None and table.num_rows else None


def _competitor_rows(table: pa.Table | None) -> list[dict[str, Any]]:
    if table is None:
        return []
    require(table, "competitors", "lon", "lat")
    rows = zip(table.to_pylist(), floats(table, "sales").tolist(), strict=True)
    with_sales = (row | {"sales": sales} for row, sales in rows)
    return sorted(with_sales, key=lambda row: (row["lon"], row["lat"], repr(row)))


def _competitor(row: dict[str, Any]) -> Competitor:
    given = {key: cell(row.get(key)) for key in ("lon", "lat", "size", "name", "id", "carries")}
    shop: Competitor = record_of(Competitor, given, "competitors")
    return shop


def _number(term: Term, value: float | str | None) -> float:
    if value is not None and term.level is not None:
        return float(value == term.level)
    if value is None or isinstance(value, str):
        return math.nan
    return math.log(max(value, 1e-300)) if term.in_logs else value


def _stores(table: pa.Table | None) -> list[Store]:
    if table is None:
        return []
    require(table, "stores", "lon", "lat")
    table, _ = sorted_by_id(table, "stores", "id")
    # Only a proposed store has these two, and a frame's `year` is likelier that of its sales.
    known = [one.name for one in fields(Store) if one.name not in ("year", "replaces")]
    table = table.select([name for name in known if name in table.column_names])
    return [record_of(Store, row, "stores") for row in records_in(table)]
