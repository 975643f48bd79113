"""A live build's downloads, step by step, and the snapshot files that they make."""

import hashlib
import io
import json
from datetime import UTC, datetime
from typing import Any

import polars as pl
import shapely

from candy_engine.errors import InputError
from candy_engine.model.trade import SPECIALTY
from warehouse.market.edits import Changes
from warehouse.market.inputs import CATALOG, READY_MADE_CELLS, Inputs
from warehouse.national.states import STATES
from warehouse.sources.acs import tract_figures
from warehouse.sources.blocks import market_blocks
from warehouse.sources.boundaries import states_of, tract_shapes
from warehouse.sources.counties import named_counties
from warehouse.sources.lodes import state_jobs
from warehouse.sources.places import fetch_places
from warehouse.sources.pop_2019 import population_2019
from warehouse.tables.competitors import shops_to_remember
from warehouse.tables.extracts import Caveat, Extract, credit
from warehouse.tables.raw import read_raw

_CENSUS = "US Census Bureau (public domain)."


class Refresh:
    """Holds everything in memory, so that a failure leaves nothing behind."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs, self._settings = inputs, inputs.settings
        self._year = self._settings.sources.acs_year
        self._own_zones = "zones.csv" in inputs.files
        self._found: dict[str, pl.DataFrame] = {}
        self._extracts: dict[str, Extract] = {}
        self._caveats: list[Caveat] = []
        self._job_years: set[int] = set()
        if not (self._own_zones or self._settings.area.counties):
            raise InputError(
                "This market names no counties to fetch. List their FIPS codes under"
                " area.counties in market.toml."
            )

    def fetch(self, source: str) -> pl.DataFrame | None:
        """Call the method of that name. None where the market has no use for the source."""
        if self._own_zones and source != "places":
            return None
        rows: pl.DataFrame | None = getattr(self, source)()
        if rows is not None:
            self._found[source] = rows
        return rows

    def files(self) -> Changes:
        """What to write, once every source is fetched. An extract that was not fetched is kept."""
        extracts = self._extracts | ({} if self._own_zones else self._census())
        if not extracts:
            raise InputError(
                "There is nothing to fetch: the zones come from zones.csv, and [competitors] in"
                " market.toml names no kind of place."
            )
        catalog = json.loads(self.inputs.files.get(CATALOG, b"{}"))
        files: dict[str, bytes | None] = {}
        today = datetime.now(UTC).date().isoformat()
        if "competitors" in extracts and (former := shops_to_remember(self.inputs)).height:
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
            catalog[f"{name}.parquet"] = entry | {
                "caveats": list(extract.caveats),
                "fetched": today,
            }
        text = json.dumps(catalog, indent=2, ensure_ascii=False, sort_keys=True)
        return files | {CATALOG: f"{text}\n".encode()}

    def boundaries(self) -> pl.DataFrame:
        counties = named_counties(self._settings.area.counties, self._year)
        return tract_shapes(counties, self._year, self._settings.sources.skip_tracts)

    def acs(self) -> pl.DataFrame:
        sources, segments = self._settings.sources, self._settings.trade.segments
        birthplaces = {name: own for name, own in sources.birthplaces.items() if name in segments}
        if unknown := [segment for segment in segments if segment not in birthplaces]:
            raise InputError(
                f"market.toml: the segment {unknown[0]!r} has no regions of birth to count. List"
                " them under [sources.birthplaces], as docs/sources.md shows."
            )
        return tract_figures(self._year, self._tracts, birthplaces, sources.skip_tracts)

    def pop_2019(self) -> pl.DataFrame:
        rows = population_2019(self._tracts)
        if unknown := len(self._tracts) - rows["pop_2019"].count():
            self._note("no_2019_population", f"Tracts with no population for 2019: {unknown:,}.")
        return rows

    def blocks(self) -> pl.DataFrame:
        return market_blocks(self._year, self._tracts)

    def jobs(self) -> pl.DataFrame:
        blocks = set(self._found["blocks"]["block"])
        wanted = self._settings.sources.jobs_year
        jobs: dict[str, int] = {}
        for state in states_of(blocks):
            own, name = {block for block in blocks if block.startswith(state)}, STATES[state].name
            if not (found := state_jobs(state, wanted, own)):
                self._note("no_jobs", f"LODES has no recent jobs for {name}.")
                continue
            year, counted = found
            jobs |= dict.fromkeys(own, 0) | counted  # it leaves out the blocks that have none
            self._job_years.add(year)
            if year != wanted:
                self._note("older_jobs", f"Jobs in {name} are of {year}: LODES has no {wanted}.")
        schema = {"block": pl.String(), "jobs": pl.Int64()}
        return pl.DataFrame(sorted(jobs.items()), schema, orient="row")

    def places(self) -> pl.DataFrame | None:
        wanted = self._settings.competitors
        reach = self._settings.to_trade().assumptions.max_km
        beyond_km = reach if wanted.beyond_km is None else wanted.beyond_km
        self._extracts = fetch_places(self._shapes(), beyond_km, wanted)
        return self._extracts["competitors"].rows if self._extracts else None

    @property
    def _tracts(self) -> set[str]:
        return set(self._found["boundaries"]["geoid"])

    def _shapes(self) -> Any:
        if not self._own_zones:
            return shapely.from_wkt(self._found["boundaries"]["wkt"].to_numpy())
        rows = read_raw(self.inputs, "zones").rows
        point = pl.format("POINT({} {})", "lon", "lat")
        text = rows.select(pl.coalesce("wkt", point).drop_nulls()).to_series()
        shapes = shapely.from_wkt(text.to_numpy(), on_invalid="ignore")
        return shapes[~shapely.is_missing(shapes)]

    def _note(self, code: str, message: str) -> None:
        if (caveat := {"code": code, "message": message}) not in self._caveats:
            self._caveats.append(caveat)

    def _census(self) -> dict[str, Extract]:
        found, year = self._found, self._year
        blocks = found["blocks"].join(found["jobs"], "block", "left").sort("block")
        known = pl.col("jobs").count() > 0
        jobs = blocks.group_by("geoid").agg(pl.when(known).then(pl.col("jobs").sum()))
        # Four places is far finer than any margin of error, and reads well in a spreadsheet.
        rounded = found["acs"].with_columns(pl.col("estimate").round(4))
        figures = rounded.pivot("measure", index="geoid", values="estimate")
        zones = found["boundaries"]
        for more in (figures, found["pop_2019"], jobs):
            zones = zones.join(more, "geoid", "left")
        zones = zones.rename(lambda name: name.removeprefix(SPECIALTY)).sort("geoid")
        vintage = (
            f"ACS {year - 4}-{year}; 2019 population from ACS 2015-2019; {year} cartographic"
            " boundaries; 2020 blocks"
        )
        sources = credit("census", vintage, _CENSUS)
        if self._job_years:
            years = " and ".join(map(str, sorted(self._job_years)))
            sources += credit("lodes", f"LEHD LODES 8 workplace jobs, {years}", _CENSUS)
        return {
            "zones": Extract(zones, sources, self._caveats),
            "margins": Extract(found["acs"], sources[:1]),
            "blocks": Extract(blocks, sources),
        }


def awaits_fetch(inputs: Inputs) -> bool:
    """Whether the market names counties, and has nothing yet to build from."""
    held = {"zones.csv", "snapshot/zones.parquet", READY_MADE_CELLS} & set(inputs.files)
    return not held and bool(inputs.settings.area.counties)


def follows_sources(inputs: Inputs) -> bool:
    """Whether a live build made the snapshot, or is yet to. A bundled snapshot stays as it is."""
    entries = json.loads(inputs.files.get(CATALOG, b"{}")).values()
    return awaits_fetch(inputs) or any("fetched" in entry for entry in entries)
