"""A live build's requests to the Census Bureau, with the credits and caveats that they leave."""

import polars as pl

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.market.inputs import Inputs
from warehouse.national import tables
from warehouse.national.states import STATES
from warehouse.readers.input_table import short_list
from warehouse.sources import hosts
from warehouse.sources.acs import tract_figures
from warehouse.sources.blocks import state_blocks
from warehouse.sources.boundaries import states_of, tract_places, tract_shapes
from warehouse.sources.counties import counties_to_fetch
from warehouse.sources.enrichment import Enrichment
from warehouse.sources.gaps import Gaps
from warehouse.sources.lodes import state_jobs
from warehouse.sources.pop_2019 import population_2019
from warehouse.tables.extracts import Caveat, Extract, credit, stored_caveats

Credits = list[dict[str, str]]
_HOLDER = "US Census Bureau (public domain)."


class CensusFetch:
    """Each source is a method, which gives the rows that it got. It may be called again."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs, settings = inputs, inputs.settings
        self._year, self._jobs_year = settings.sources.acs_year, settings.sources.jobs_year
        regions, segments = settings.sources.birthplaces, settings.trade.segments
        self._counties = counties_to_fetch(settings)
        if unknown := [segment for segment in segments if segment not in regions]:
            raise InputError(
                by_reader("market.toml: the segment", "The segment")
                + f" {unknown[0]!r} has no regions of birth to count. "
                + by_reader(
                    "List them under [sources.birthplaces], as docs/sources.md shows.",
                    "List them in the settings.",
                )
            )
        self._birthplaces = {name: own for name, own in regions.items() if name in segments}
        self._tracts = Enrichment(inputs, self._counties)
        self._job_years: dict[str, int | None] = {}
        self._acs_caveats: list[Caveat] | None = None

    @property
    def zones(self) -> pl.DataFrame:
        return self._tracts.zones

    def boundaries(self, gaps: Gaps) -> list[pl.DataFrame]:
        found = []
        for state in states_of(self._counties):
            where = f"in {STATES[state].name}"
            with gaps.attempt(hosts.BOUNDARIES, f"tract outlines {where}"):
                found.append(shapes := tract_shapes(state, self._counties, self._year))
                self._tracts.add_shapes(shapes)
                with gaps.attempt(hosts.BOUNDARIES, f"town boundaries {where}"):
                    self._tracts.add_columns(tract_places(shapes, self._counties, self._year))
        return found

    def acs(self, gaps: Gaps) -> list[pl.DataFrame]:
        rows, omitted, undercounted = tract_figures(self._year, self._ids, self._birthplaces, gaps)
        if rows.is_empty():
            return []
        unplaced, self._acs_caveats = self._tracts.add_figures(rows), []
        unpublished = self.zones.filter(pl.col("geoid").is_in(omitted))
        if len(kept := unpublished.filter(pl.col("pop") > 0)):
            self._note(
                "tracts_not_in_acs",
                f"ACS {self._year} has no figures for {_tracts(kept['geoid'].to_list())}. Their"
                f" {kept['pop'].sum():,.0f} people are counted from bundled or earlier figures.",
            )
        if lost := unplaced + unpublished.filter(pl.col("pop").is_null())["geoid"].to_list():
            self._note(
                "tracts_left_out",
                f"No source gives both the place and the people of {_tracts(lost)}, so the market"
                " leaves them out.",
            )
        if undercounted:
            self._note(
                "segments_undercounted",
                "Puerto Rico's table of birthplaces has fewer regions, so there these segments"
                f" count only those that it has: {', '.join(undercounted)}.",
            )
        return [rows]

    def blocks(self, gaps: Gaps) -> list[pl.DataFrame]:
        found = []
        for state in states_of(self._ids):
            with gaps.attempt(hosts.BLOCKS, f"blocks in {STATES[state].name}"):
                found.append(blocks := state_blocks(self._year, state, self._ids))
                self._tracts.add_blocks(blocks)
        return found

    def pop_2019(self, gaps: Gaps) -> list[pl.DataFrame]:
        self._tracts.add_columns(rows := population_2019(self._ids, gaps))
        return [rows] if len(rows) else []

    def jobs(self, gaps: Gaps) -> list[pl.DataFrame]:
        found = []
        for state in states_of(self._ids):
            with gaps.attempt(hosts.LODES, f"jobs in {STATES[state].name}"):
                year, jobs = state_jobs(state, self._jobs_year, self._ids) or (None, None)
                self._job_years[state] = year
                if jobs is not None:
                    found.append(jobs)
                    self._tracts.add_jobs(state, jobs)
        return found

    def extracts(self, fetched: set[str], missed: set[str]) -> dict[str, Extract]:
        """`fetched` are the sources that gave some rows, and `missed` those that left a gap."""
        zones, margins, blocks = self._tracts.extracts()
        caveats = self._caveats(zones, missed)
        sources = self._credits(fetched)
        whole = len(fetched) == len(self._vintages) + 1 and all(self._job_years.values())
        if (missed or not whole) and (former := self._inputs.snapshot("zones")):
            sources = _merged(sources + former[1])
        if self._tracts.uses_bundle and tables.TRACTS_CREDIT not in sources:
            sources.append(tables.TRACTS_CREDIT)
        census = [source for source in sources if source["code"] == "census"]
        return {
            "zones": Extract(zones, sources, caveats),
            "margins": Extract(margins, census),
            "blocks": Extract(blocks, sources),
        }

    @property
    def _ids(self) -> set[str]:
        return set(self.zones["geoid"])

    @property
    def _vintages(self) -> dict[str, str]:
        return {
            "acs": f"ACS {self._year - 4}-{self._year}",
            "pop_2019": "2019 population from ACS 2015-2019",
            "boundaries": f"{self._year} cartographic boundaries",
            "blocks": "2020 blocks",
        }

    def _credits(self, fetched: set[str]) -> Credits:
        sources = []
        if vintages := [text for source, text in self._vintages.items() if source in fetched]:
            sources += credit("census", "; ".join(vintages), _HOLDER)
        if years := " and ".join(map(str, sorted(set(filter(None, self._job_years.values()))))):
            sources += credit("lodes", f"LEHD LODES 8 workplace jobs, {years}", _HOLDER)
        return sources

    def _caveats(self, zones: pl.DataFrame, missed: set[str]) -> list[Caveat]:
        """Those of the last snapshot stay with the figures that stay."""
        former = stored_caveats(self._inputs, "zones")
        found = self._acs_caveats
        if found is None:
            codes = ("tracts_not_in_acs", "tracts_left_out", "segments_undercounted")
            found = [one for one in former if one["code"] in codes]
        found = list(found)
        if "pop_2019" not in missed and (unknown := zones["pop_2019"].null_count()):
            message = f"Tracts with no population for 2019: {unknown:,}."
            found.append({"code": "no_2019_population", "message": message})
        for state in states_of(zones["geoid"]):
            name, year = STATES[state].name, self._job_years.get(state)
            if year and year != self._jobs_year:
                message = f"Jobs in {name} are of {year}: LODES has no {self._jobs_year}."
                found.append({"code": "older_jobs", "message": message})
            elif not year:
                found += [one for one in former if one["message"].startswith(f"Jobs in {name} ")]
                if state in self._job_years:
                    message = f"LODES has no recent jobs for {name}."
                    found.append({"code": "no_jobs", "message": message})
        return found

    def _note(self, code: str, message: str) -> None:
        self._acs_caveats = [*(self._acs_caveats or []), {"code": code, "message": message}]


def _tracts(ids: list[str]) -> str:
    return f"the tract{'s' * (len(ids) > 1)} {short_list(sorted(ids), 3)}"


def _merged(sources: Credits) -> Credits:
    """One credit for each holder, with every vintage that it had."""
    vintages: dict[tuple[str, str], list[str]] = {}
    for source in sources:
        vintages.setdefault((source["code"], source["credit"]), []).append(source["vintage"])
    return [
        {
            "code": code,
            "vintage": "; ".join(dict.fromkeys("; ".join(own).split("; "))),
            "credit": by,
        }
        for (code, by), own in vintages.items()
    ]
