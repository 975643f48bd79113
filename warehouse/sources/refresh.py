"""A live build's downloads, step by step, and the snapshot files that they make."""

import hashlib
import io
import json
from datetime import UTC, datetime
from typing import Any

import polars as pl
import shapely

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.market.edits import Changes
from warehouse.market.inputs import CATALOG, HISTORY, READY_MADE_CELLS, Inputs
from warehouse.national import tables
from warehouse.national.area import in_area
from warehouse.sources.cache import forget_unused
from warehouse.sources.census import CensusFetch
from warehouse.sources.edge import outline
from warehouse.sources.gaps import Gap, Gaps
from warehouse.sources.places import Surroundings, fetch_places, names_competitors
from warehouse.tables.competitors import shops_to_remember
from warehouse.tables.extracts import LAST_FETCH, Extract, catalog_of, not_fetched
from warehouse.tables.raw import read_raw
from warehouse.tables.zones.buffer import MARGIN_KM, buffer_reach_km, has_buffer

_PLACES = "places"


class Refresh:
    """Holds everything in memory until the build publishes. A source that fails leaves a gap."""

    def __init__(self, inputs: Inputs, *, competitors_only: bool = False) -> None:
        self.inputs, self._settings = inputs, inputs.settings
        self.former = _without_damaged_extracts(inputs)
        self.gaps: dict[str, list[Gap]] = {}
        self._has_tracts = "zones.csv" not in inputs.files
        needs_census = self._has_tracts and not competitors_only
        self._census = CensusFetch(self.former) if needs_census else None
        self._attempts = Gaps()
        self._fetched: set[str] = set()
        self._places: dict[str, Extract] = {}
        if not (self._census or names_competitors(self._settings.competitors)):
            raise InputError(
                "There is nothing to fetch: "
                + by_reader(
                    "the zones come from zones.csv, and [competitors] in market.toml names no"
                    " kind of place.",
                    "the zones are your own, and the settings name no kind of competitor.",
                )
            )

    def fetch(self, source: str) -> pl.DataFrame | None:
        """The rows that the source gave, if any. Called again, it asks for what it missed."""
        if source in self.gaps:
            self._attempts = Gaps()
        self._attempts.found = self.gaps[source] = []
        if source == _PLACES:
            found = self._fetch_places()
        else:
            found = getattr(self._census, source)(self._attempts) if self._census else []
        if not found:
            return None
        self._fetched.add(source)
        rows: pl.DataFrame = pl.concat(found)
        return rows

    def files(self) -> Changes:
        """What to write, once every source was asked. An extract that was not fetched is kept."""
        forget_unused()
        missed = {source for source, gaps in self.gaps.items() if gaps}
        if not self._fetched:
            raise self._failure("Nothing could be fetched")
        if READY_MADE_CELLS in self.former.files and missed & {"acs", _PLACES}:
            raise self._failure("The snapshot's cells hold figures that could not be fetched")
        extracts = dict(self._places)
        if self._census and (fetched := self._fetched - {_PLACES}):
            extracts |= self._census.extracts(fetched, missed - {_PLACES})
            if extracts["zones"].rows.is_empty():
                raise self._failure("No tract's people could be fetched")
        return self._written(extracts)

    def _written(self, extracts: dict[str, Extract]) -> Changes:
        catalog = catalog_of(self.inputs)
        files: dict[str, bytes | None] = {}
        today = datetime.now(UTC).date().isoformat()
        if "competitors" in extracts and (former := shops_to_remember(self.former)).height:
            extracts["corrected"] = Extract(former, [])
        outdated = [READY_MADE_CELLS] * ("zones" in extracts)
        outdated += ["snapshot/other_places.parquet"] * ("competitors" in extracts)
        for name in outdated:
            if catalog.pop(name.removeprefix("snapshot/"), None):
                files[name] = None
        for name, extract in extracts.items():
            extract.rows.write_parquet(buffer := io.BytesIO())
            files[f"snapshot/{name}.parquet"] = content = buffer.getvalue()
            entry = {"sha256": hashlib.sha256(content).hexdigest(), "sources": extract.sources}
            entry |= {"searched": extract.searched} if extract.searched else {}
            catalog[f"{name}.parquet"] = entry | {
                "caveats": list(extract.caveats),
                "fetched": today,
            }
        missing = [
            {"of": "competitors" if source == _PLACES else "zones", "what": what, "cause": cause}
            for source, gaps in self.gaps.items()
            for what, cause, _ in gaps
        ]
        if self._has_tracts and not self._census:  # what the census lacked, it still lacks
            missing += [gap for gap in not_fetched(self.former) if gap["of"] == "zones"]
        catalog[LAST_FETCH] = {"fetched": today, "missing": missing}
        text = json.dumps(catalog, indent=2, ensure_ascii=False, sort_keys=True)
        return files | {CATALOG: f"{text}\n".encode()}

    def _failure(self, summary: str) -> InputError:
        causes = dict.fromkeys(gap.cause for gaps in self.gaps.values() for gap in gaps)
        return InputError("\n".join([f"{summary}, so nothing was changed.", *causes]))

    def _fetch_places(self) -> list[pl.DataFrame]:
        settings, wanted = self._settings, self._settings.competitors
        zones = self._census.zones if self._census else read_raw(self.former, "zones").rows
        if self._census and settings.area.around:
            zones = in_area(zones, settings.area)
        if not names_competitors(wanted) or zones.is_empty():
            return []
        beyond_km = self._beyond_km(zones) if wanted.beyond_km is None else wanted.beyond_km
        # Points are taken to fill their hull, which must not join far states.
        states = zones.group_by(pl.col("geoid").str.head(2).alias("state"))
        parts = [part for _, part in states] if self._has_tracts else [zones]
        around = Surroundings([outline(_shapes(part)) for part in parts], beyond_km)
        self._places = fetch_places(around, wanted, self._attempts)
        return [self._places["competitors"].rows] if self._places else []

    def _beyond_km(self, zones: pl.DataFrame) -> float:
        """The buffer's people have shops within reach on their far side."""
        reach = self._settings.to_trade().assumptions.max_km
        if not has_buffer(self._settings, zones):
            return reach
        has_sales = bool(read_raw(self.former, "stores").rows["sales"].count())
        has_sales |= HISTORY in self.former.files
        return max(2 * reach, buffer_reach_km(self.former, has_sales=has_sales) + MARGIN_KM)


def awaits_fetch(inputs: Inputs) -> bool:
    """Whether a market is yet to be fetched, and should be without being asked.

    That is a folder from before the bundle, which was made to be fetched, or one whose area the
    bundle lacks.
    """
    area = inputs.settings.area
    if {"zones.csv", "snapshot/zones.parquet", READY_MADE_CELLS} & set(inputs.files):
        return False
    return area.is_named and (area.buffer is None or in_area(tables.tracts(), area).is_empty())


def follows_sources(inputs: Inputs) -> bool:
    """Whether a live build made the snapshot, or is yet to. A bundled market stays as it is."""
    return awaits_fetch(inputs) or any("fetched" in entry for entry in catalog_of(inputs).values())


def _shapes(zones: pl.DataFrame) -> Any:
    text = zones.select(pl.coalesce("wkt", pl.format("POINT({} {})", "lon", "lat")).drop_nulls())
    shapes = shapely.from_wkt(text.to_series().to_numpy(), on_invalid="ignore")
    return shapes[~shapely.is_missing(shapes)]


def _without_damaged_extracts(inputs: Inputs) -> Inputs:
    """A live build is how an extract that fails its checksum is replaced."""
    catalog = catalog_of(inputs)
    damaged: dict[str, bytes | None] = {}
    held = {name.removeprefix("snapshot/") for name in inputs.files if name.endswith(".parquet")}
    for name in held | (set(catalog) - {LAST_FETCH}):
        try:
            inputs.snapshot(name.removesuffix(".parquet"))
        except InputError:
            damaged[f"snapshot/{name}"] = None
            catalog.pop(name, None)
    return inputs.changed(damaged | {CATALOG: json.dumps(catalog).encode()}) if damaged else inputs
