"""The buffer: the national tracts outside a market's area whose people are within reach of it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
import shapely

from candy_engine import limits
from candy_engine.errors import InputError
from candy_engine.jit import Flags, Floats
from candy_engine.model.zones import PEOPLE_PER_HOUSEHOLD
from candy_engine.wording import by_reader
from warehouse.market.inputs import HISTORY, MATRIX, Inputs
from warehouse.market.settings import Settings
from warehouse.national import tables
from warehouse.national.area import COUNTY
from warehouse.national.counties import counties_by_code
from warehouse.national.coverage import are_census_zones, covered_tracts
from warehouse.national.nearby import nearest_rows
from warehouse.national.states import PUERTO_RICO, STATES
from warehouse.tables.bundled_zones import NO_PUERTO_RICO, lacks_puerto_rico
from warehouse.tables.extracts import Caveat, searched_region
from warehouse.tables.raw import read_raw

HOUSEHOLDS = pl.coalesce("households", pl.col("pop") / PEOPLE_PER_HOUSEHOLD).cast(pl.Float64)
MARGIN_KM = 10  # a site may stand this far from its zone's point
_NEARBY_DEGREES = np.array([12, 5])  # east and north, which hold the longest reach


class Coverage(NamedTuple):
    """For each national tract, whether the area's zones stand for it, or the buffer holds it."""

    area: Flags
    buffer: Flags


class MarketZones:
    """The zones of the area, with the buffer around them and around our sites near them.

    `origins` are the ids that a travel matrix has trips from. No other tract could be reached, so
    those then make the buffer.
    """

    def __init__(
        self,
        inputs: Inputs,
        area: pl.DataFrame,
        stores: pl.DataFrame,
        candidates: pl.DataFrame,
        origins: pl.Series | None = None,
    ) -> None:
        self._inputs, self._area, self._origins = inputs, area, origins
        self._sites = pl.concat(rows.select("lon", "lat") for rows in (stores, candidates))
        self._has_sales = bool(stores["sales"].count()) or HISTORY in inputs.files

    @cached_property
    def coverage(self) -> Coverage:
        settings, tracts = self._inputs.settings, tables.tracts()
        area = covered_tracts(self._area)
        if area.all() or not has_buffer(settings, self._area):
            return Coverage(area, np.zeros(len(tracts), np.bool_))
        if self._origins is None:
            zones, sites = (_points(rows) for rows in (self._area, self._sites))
            middle = with_sites_near(zones, sites, self._reach_km)
            near = np.isfinite(nearest_rows(_points(tracts), middle, self._reach_km + MARGIN_KM)[1])
        else:
            near = tracts["geoid"].is_in(self._origins.str.zfill(11).implode()).to_numpy()
        skipped = tracts["geoid"].is_in(settings.sources.skip_tracts).to_numpy()
        return Coverage(area, near & ~area & ~skipped)

    @cached_property
    def rows(self) -> pl.DataFrame:
        """The area's rows and the buffer's, with `in_area`."""
        area = self._area.with_columns(in_area=True)
        buffer = buffer_rows(self.coverage.buffer, area, alike="zones.csv" in self._inputs.files)
        return pl.concat([area, buffer], how="diagonal_relaxed")

    @property
    def sources(self) -> list[dict[str, str]]:
        return [tables.TRACTS_CREDIT] if self.coverage.buffer.any() else []

    @property
    def caveats(self) -> Iterator[Caveat]:
        settings, area = self._inputs.settings, self._area
        if "zones.csv" in self._inputs.files or area.is_empty():
            return
        if settings.area.buffer and lacks_puerto_rico(settings.area, area):
            yield {"code": "no_puerto_rico", "message": NO_PUERTO_RICO}
        # Alone, Puerto Rico has an edge like any other zones. Here the national tracts hide it.
        if self.coverage.area.any() and _has_part_of_puerto_rico(area):
            message = (
                "Puerto Rico has no buffer, so its people outside the area are not counted. "
                + by_reader("Add PR to area.states", "Add it to the market's states")
                + " to count them."
            )
            yield {"code": "reach_past_edge", "message": message}
        if settings.trade.segments and _lacks_segments(area):
            message = (
                "The bundled tracts have no heritage segments, so they make no specialty demand. "
                + by_reader("`candy build --live` adds them.", "Fetch them from public sources.")
            )
            yield {"code": "no_segments", "message": message}

    @cached_property
    def searched(self) -> Flags:
        """For each national tract, whether a live build looked for competitors there."""
        region = shapely.from_wkt(searched_region(self._inputs), on_invalid="ignore")
        shapely.prepare(region)
        inside: Flags = shapely.intersects_xy(region, *tables.tracts()["lon", "lat"].to_numpy().T)
        return inside

    def nearby_tracts(self) -> pl.DataFrame:
        """The rows of sql/tables/nearby_tracts.sql."""
        area, buffer = self.coverage
        tracts = tables.tracts().select(
            "geoid",
            "lon",
            "lat",
            households=HOUSEHOLDS,
            loaded=pl.Series(area | buffer),
            searched=pl.Series(self.searched),
        )
        if not area.any():
            return tracts.clear()
        points = tracts.select("lon", "lat").to_numpy()
        loaded = points[area | buffer]
        low, high = loaded.min(axis=0) - _NEARBY_DEGREES, loaded.max(axis=0) + _NEARBY_DEGREES
        return tracts.filter(((points >= low) & (points <= high)).all(axis=1))

    @property
    def _reach_km(self) -> float:
        return buffer_reach_km(self._inputs, has_sales=self._has_sales)


def buffer_reach_km(inputs: Inputs, *, has_sales: bool) -> float:
    """The market's own reach, or the longest that a fit to its sales could choose."""
    settings = inputs.settings
    reach = settings.to_trade().assumptions.max_km
    if settings.travel.chosen(MATRIX in inputs.files) != "straight":
        return max(reach, settings.travel.reach_km or 0)
    return max(reach, limits.FITTED_KM * has_sales)


def with_sites_near(zones: Floats, sites: Floats, km: float) -> Floats:
    """The zones' points, and those of the sites that could share a customer with a store there."""
    away = nearest_rows(sites, zones, 2 * km + MARGIN_KM)[1]
    return np.concatenate([zones, sites[np.isfinite(away)]])


def _points(rows: pl.DataFrame) -> Floats:
    points: Floats = rows.select("lon", "lat").drop_nulls().to_numpy()
    return points


def _has_part_of_puerto_rico(area: pl.DataFrame) -> bool:
    island = {code for code in counties_by_code() if code.startswith(PUERTO_RICO)}
    return 0 < len(island.intersection(area.select(COUNTY.unique()).to_series())) < len(island)


def _lacks_segments(area: pl.DataFrame) -> bool:
    """Whether some county has no segment's share at all, which only the ACS gives."""
    known = pl.col("shares").list.eval(pl.element().struct.field("value").is_not_null()).list.any()
    return not area.group_by(COUNTY).agg(known.any())["shares"].all()


def has_buffer(settings: Settings, area: pl.DataFrame) -> bool:
    return bool(settings.area.buffer) and can_have_buffer(area)


def can_have_buffer(area: pl.DataFrame) -> bool:
    """Zones that state their own demand cannot, as nothing says what their neighbours spend."""
    return not area["demand"].count() and are_census_zones(area)


def buffer_rows(wanted: Flags, area: pl.DataFrame, *, alike: bool) -> pl.DataFrame:
    """The wanted national tracts. A county goes by the `area`'s name for it, or with its state.

    If `alike`, they have only the figures that the area's zones have, so both are measured alike.
    """
    rows = tables.tracts().filter(wanted)
    own = dict(area.select(COUNTY, "county").drop_nulls().unique("geoid", keep="first").rows())
    names = {
        code: own.get(code) or f"{counties_by_code()[code].name}, {STATES[code[:2]].postal}"
        for code in rows.select(COUNTY.unique()).to_series()
    }
    figures = ("households", "median_income", "child_share")
    return rows.drop(name for name in figures if alike and not area[name].count()).with_columns(
        county=COUNTY.replace_strict(names, return_dtype=pl.String),
        file=pl.lit(tables.TRACTS_FILE),
        in_area=False,
    )


def zones_of(inputs: Inputs, origins: pl.Series | None = None) -> pl.DataFrame:
    """A market's zones with their buffer, for an import, which must work when no build does."""
    area = read_raw(inputs, "zones").rows
    if not has_buffer(inputs.settings, area):
        return area
    sites = dict.fromkeys(("stores", "candidates"), area.clear().with_columns(sales=None))
    for kind in sites:
        with suppress(InputError):
            sites[kind] = read_raw(inputs, kind).rows
    return MarketZones(inputs, area, sites["stores"], sites["candidates"], origins).rows
