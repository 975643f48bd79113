"""Reading a published warehouse."""

import json
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

import duckdb
import numpy as np
import pyarrow as pa

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.build.usual_rent import with_usual_rents
from warehouse.market.home import MarketFolder
from warehouse.market.settings import Settings
from warehouse.sql_files import OFFLINE

if TYPE_CHECKING:
    from candy_engine.analysis.missing_reach import MissingReach
    from candy_engine.forecasting.history import History
    from candy_engine.forecasting.learning.pattern import Pattern
    from candy_engine.model.market import Market
    from candy_engine.model.zones import Zones

_SECONDS_WITHOUT_ROUTER = 30
_WIDER_KEPT = 4
_BLOCKS = "SELECT geoid, lon, lat, pop, jobs FROM blocks WHERE pop > 0 OR jobs > 0"  # for rings
# The drivers of BI tools lag behind, and refuse a newer format. An older one would let a log of
# an analyst's changes to the last build be replayed on this one.
_STORAGE_VERSION = "v1.4.0"
_ENGINE_TABLES = (
    "segments",
    "stores",
    "competitors",
    "centers",
    "capacity",
    "assumed_competitors",
    "territories",
)
_TABLES = (
    "tracts",
    *_ENGINE_TABLES,
    "candidates",
    "market_edge",
    "nearby_tracts",
    "travel_times",
    "travel_points",
    "customers",
    "customer_areas",
    "store_history",
    "store_weeks",
    "category_history",
    "store_mix",
    "suppliers",
    "stock",
    "capacity_options",
)
_RESULTS = ("hexes", "store_revenue", "season")


@dataclass(frozen=True, eq=False)
class Build:
    """One build, held in memory, so that a request is not affected by the next publish."""

    folder: MarketFolder
    id: str
    fingerprint: str
    settings: Settings
    sources: list[dict[str, str]]
    ignored_columns: dict[str, list[str]]
    tables: dict[str, pa.Table]
    caveats: list[dict[str, str]]
    narrower: "Build | None" = None
    """The published build, if this is that with a wider buffer."""

    @property
    def published(self) -> "Build":
        """The build as the warehouse holds it. Its zones are the ones that maps draw."""
        return self.narrower or self

    def reaching(
        self, km: float | None, points: Sequence[tuple[float, float]] = (), *, far: bool = False
    ) -> "Build":
        """This build, or one whose buffer also holds everyone within `km` of the area and points.

        `km` is by default the market's reach. A point outside the market, which may be mistyped,
        counts only with `far`. Markets with trips by road do not widen, as those are measured for
        the published zones only.
        """
        if not (self.settings.area.buffer and self.can_plan) or len(self.tables["travel_points"]):
            return self
        market, own = self.market, self.market.trade.assumptions.max_km
        zones, km = market.zones, km or own
        near = np.array([at for at in points if far or zones.covers(*at)], np.float64).reshape(
            -1, 2
        )
        if km <= own and not (len(near) and self.missing_reach.share(near, km).any()):
            return self
        from warehouse.build.widening import tracts_to_add  # slow to load, and seldom needed

        added = tracts_to_add(self.settings, self.tables, near, km, around_area=km > own)
        return self._widened(added) if added else self

    def _widened(self, added: tuple[str, ...]) -> "Build":
        from warehouse.build.widening import widened

        if kept := self._wider.get(added):
            return kept
        own_zones = any(source["code"] == "own_zones" for source in self.sources)
        tables, assumed = widened(self.settings, self.tables, added, own_zones=own_zones)
        others = [one for one in self.caveats if one["code"] != "competitors_assumed"]
        wider = replace(
            self, tables=self.tables | tables, caveats=others + assumed, narrower=self.published
        )
        if len(self._wider) >= _WIDER_KEPT:
            self._wider.clear()
        self._wider[added] = wider
        return wider

    @cached_property
    def _wider(self) -> dict[tuple[str, ...], "Build"]:
        return {}

    @cached_property
    def missing_reach(self) -> "MissingReach":
        from candy_engine.analysis.missing_reach import MissingReach

        return MissingReach(self.tables["nearby_tracts"])

    @cached_property
    def closed_stores(self) -> frozenset[str]:
        """The ids in the history of stores that are no longer in the model."""
        stores = self.tables["store_history"].select(["id", "is_open"]).to_pydict()
        return frozenset(id_ for id_, is_open in zip(*stores.values(), strict=True) if not is_open)

    @cached_property
    def history(self) -> "History | None":
        """Our stores' sales by week, if the market has any."""
        from warehouse.tables.history.weekly import history_of

        return self.narrower.history if self.narrower else history_of(self.tables)

    @cached_property
    def pattern(self) -> "Pattern | None":
        """What the history shows, unless it is too short to show anything."""
        from warehouse.fit.pattern import pattern_of

        return self.narrower.pattern if self.narrower else pattern_of(self.history, self.settings)

    @property
    def can_plan(self) -> bool:
        """Whether it has zones, and so demand. Without them it can only be screened."""
        return bool(self.tables["tracts"].num_rows)

    @property
    def router_may_be_back(self) -> bool:
        """Whether it gave up on its router a while ago. A fresh copy would ask again."""
        travel = vars(self)["market"].travel if "market" in vars(self) else None
        return time.monotonic() - getattr(travel, "failed_at", math.inf) > _SECONDS_WITHOUT_ROUTER

    @cached_property
    def reference_size(self) -> float | None:
        """The floor area of size 1: the market's setting, or else the median of our stores."""
        areas = [area for area in self.tables["stores"]["floor_area"].to_pylist() if area]
        return self.settings.trade.reference_size or (median(areas) if areas else None)

    @cached_property
    def zones(self) -> "Zones":
        """For finding and drawing places. In a market with none, its cells stand in."""
        from candy_engine.model.zones import Zones

        if self.can_plan:
            return self.market.zones
        cells = self.tables["hexes"].drop_columns("geoid").rename_columns({"h3": "geoid"})
        return Zones(cells, None, self.settings.to_trade())

    @cached_property
    def market(self) -> "Market":
        if not self.can_plan:
            raise InputError(
                f"The market {self.folder.name!r} has no demand model: it has hexagons to screen"
                + by_reader(" (`candy screen`)")
                + ", but no zones to hold demand. "
                + by_reader(
                    f"Fetch census tracts with `candy build --live --market {self.folder.name}`,"
                    " or make a market from zones of your own with `candy market new NAME"
                    " --zones FILE`.",
                    "Fetch census tracts from public sources, or load zones of your own.",
                )
            )
        market = engine_market(self.settings, self.tables, self.folder.path)
        market = with_solved_anchors(market, self.tables)
        if self.narrower and market.anchors:
            # Far households shift what a fit reads in a store's surroundings, but not its pull.
            kept = self.narrower.market.chain.appeal / market.chain.appeal
            market = market.with_anchors(
                market.anchors._replace(factor=market.anchors.factor * kept)
            )
        if any(caveat["code"] == "matrix_short" for caveat in self.caveats):
            # No store reaches past the end of the matrix, so that is the reach that results state.
            longest = self.tables["travel_times"]["km"].to_numpy().max(initial=0.1)
            reach = min(math.ceil(longest * 10) / 10, market.trade.assumptions.max_km)
            return market.with_trade(
                market.trade.with_values(market.trade.values | {"max_km": reach})
            )
        return market


def with_solved_anchors(market: "Market", tables: dict[str, pa.Table]) -> "Market":
    """The market with the anchors that the build solved, if it solved any."""
    from candy_engine.model.columns import floats, sorted_by_id
    from candy_engine.model.market import Anchors

    sold = tables["store_revenue"]
    if not market.stores or sold["pull_factor"].null_count:
        return market
    sold, _ = sorted_by_id(sold, "stores", "store_id")
    names = ("actual_sales", "pull_factor", "predicted_sales", "captured")
    sales, factor, blind, captured = (floats(sold, name) for name in names)
    substitution = market.trade.assumptions.substitution
    return market.with_anchors(Anchors(sales, factor, blind, captured, substitution))


def attach(file: Path, *, read_only: bool = True) -> duckdb.DuckDBPyConnection:
    """A new connection that uses `file` as the database `warehouse`.

    `duckdb.connect(file)` would hand back the old data while this process has the old file open.
    """
    connection = duckdb.connect(config={**OFFLINE})
    quoted = str(file).replace("'", "''")
    # Only a staging file is written, and one that is cut short is thrown away, so it needs no log.
    writing = f"STORAGE_VERSION '{_STORAGE_VERSION}', RECOVERY_MODE 'no_wal_writes'"
    options = "READ_ONLY" if read_only else writing
    try:
        connection.execute(f"ATTACH '{quoted}' AS warehouse ({options}); USE warehouse")
    except duckdb.Error:
        connection.close()
        raise
    return connection


def read_build(folder: MarketFolder, fingerprint: str) -> Build | None:
    """The published build, if it was made from inputs with this fingerprint and can be read."""
    try:
        with attach(folder.latest_warehouse) as db:
            manifest = db.sql("FROM manifest").to_arrow_table().to_pylist()
            if [row.get("fingerprint") for row in manifest] != [fingerprint]:
                return None
            tables = market_tables(db)
            tables |= {name: db.table(name).to_arrow_table() for name in _RESULTS}
            tables["blocks"] = db.sql(_BLOCKS).to_arrow_table()
    except duckdb.Error:
        # Absent, damaged, or locked by an analyst's shell. A new file mends all three.
        return None
    facts = manifest[0]
    return Build(
        folder=folder,
        id=facts["build"],
        fingerprint=fingerprint,
        settings=Settings.model_validate_json(facts["settings"]),
        sources=facts["sources"],
        ignored_columns=json.loads(facts["ignored_columns"]),
        tables=tables,
        caveats=[
            one | {"message": by_reader(one["message"], on_page)}
            for one, on_page in zip(facts["caveats"], facts["plain_caveats"], strict=True)
        ],
    )


def market_tables(db: duckdb.DuckDBPyConnection) -> dict[str, pa.Table]:
    return {name: db.table(name).to_arrow_table() for name in _TABLES}


def engine_market(
    settings: Settings, tables: dict[str, pa.Table], folder: Path | None = None
) -> "Market":
    """Given the market's `folder`, new points are routed on demand."""
    from candy_engine.model.market import Market  # numba is slow to load, and SQL does not need it
    from candy_engine.model.travel import StraightLines

    others = {name: tables[name] for name in _ENGINE_TABLES}
    trade, others["stores"] = with_usual_rents(settings.to_trade(), settings, tables["stores"])
    if "season" in tables and not tables["season"]["learned"].null_count:
        trade = replace(trade, season=tuple(tables["season"]["factor"].to_pylist()))
    market = Market(trade, tables["tracts"], **others)
    zones, travel = market.zones, settings.travel
    if tables["travel_points"].num_rows:
        from warehouse.travel.tables import travel_of

        market.travel = travel_of(travel, tables, zones, folder)
    elif travel.reference_speed != market.travel.speed:
        market.travel = StraightLines(zones.lon, zones.lat, travel.reference_speed)
    return market
