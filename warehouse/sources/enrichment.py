"""The Census extracts of a snapshot: what was just fetched, laid over what was known before.

Each figure of a tract is the one just fetched, else the last snapshot's, else the bundled one.
"""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from candy_engine.model.trade import SPECIALTY
from warehouse.market.inputs import Inputs
from warehouse.national import tables
from warehouse.national.area import COUNTY, county_labels
from warehouse.national.counties import County, counties_by_code
from warehouse.readers.column_parser import conform
from warehouse.readers.columns import zone_columns
from warehouse.tables.extracts import read_extract

_STATE = pl.col("geoid").str.head(2)


class Census(NamedTuple):
    zones: pl.DataFrame
    margins: pl.DataFrame
    blocks: pl.DataFrame


class Enrichment:
    """The tracts of some counties. Each method lays one source's rows over them."""

    def __init__(self, inputs: Inputs, counties: Mapping[str, County]) -> None:
        self._settings, self._counties = inputs.settings, counties
        self._columns = zone_columns(self._settings.to_trade())
        self._bundled = self._as_zones(tables.tracts())
        self._former = self._as_zones(
            read_extract(inputs, "zones") if inputs.snapshot("zones") else tables.tracts().clear()
        )
        self._known = pl.concat([self._former, self._bundled]).unique("geoid", keep="first")
        held = COUNTY.is_in(self._former.select(COUNTY).to_series().implode())
        self.zones = pl.concat([self._former, self._bundled.filter(~held)])
        self._margins, self._blocks = (read_extract(inputs, one) for one in ("margins", "blocks"))

    @property
    def uses_bundle(self) -> bool:
        """Whether a tract has its point or its people from the bundle."""
        others = self.zones.join(self._bundled, "geoid", "semi")
        if self._settings.area.buffer is None:
            counted = self._margins.filter(measure="pop")
            others = others.join(self._former, "geoid", "anti").join(counted, "geoid", "anti")
        return not others.is_empty()

    def add_shapes(self, shapes: pl.DataFrame) -> None:
        """A state's boundary file also says which tracts there are."""
        shapes = self._wanted(shapes)
        others = self.zones.filter(~_STATE.is_in(shapes.select(_STATE).to_series().implode()))
        own = shapes.select("geoid").join(self._known, "geoid", "left")
        self.zones = pl.concat([others, own])
        self.add_columns(shapes)

    def add_columns(self, rows: pl.DataFrame) -> None:
        self.zones = self.zones.update(rows, on="geoid", include_nulls=True)

    def add_figures(self, figures: pl.DataFrame) -> list[str]:
        """Returns the inhabited tracts that must be left out, as nothing says where they are."""
        figures = self._wanted(figures)
        # Tracts that are all water have no shape, and nobody in them.
        inhabited = figures.filter(pl.col("estimate") > 0, measure="pop").select("geoid")
        strays = inhabited.join(self.zones, "geoid", "anti")
        self.zones = pl.concat([self.zones, self._known.join(strays, "geoid", "semi")])
        figures = figures.join(self.zones, "geoid", "semi")
        for (measure,), rows in figures.partition_by("measure", as_dict=True).items():
            # Four places is far finer than any margin of error, and reads well in a spreadsheet.
            self.add_columns(rows.select("geoid", pl.col("estimate").round(4).alias(measure)))
        kept = self._margins.join(figures, ["geoid", "measure"], "anti")
        self._margins = pl.concat([kept, figures])
        return sorted(strays.join(self.zones, "geoid", "anti")["geoid"])

    def add_blocks(self, blocks: pl.DataFrame) -> None:
        blocks = blocks.join(self._blocks.select("block", "jobs"), "block", "left")
        self._blocks = pl.concat([self._blocks.join(blocks, "geoid", "anti"), blocks])

    def add_jobs(self, state: str, jobs: pl.DataFrame) -> None:
        """LODES leaves out the blocks that have none. Its ids give the tracts by themselves."""
        blocks = self._blocks.filter(state == _STATE).select("block", "geoid")
        counts = blocks.join(jobs, ["block", "geoid"], "full", coalesce=True).fill_null(0)
        self._blocks = self._blocks.update(counts.drop("geoid"), on="block")
        # Where the blocks are known, a tract with none was renumbered, and its jobs are unknown.
        tracts = (blocks if len(blocks) else self.zones.filter(state == _STATE)).select("geoid")
        totals = counts.group_by("geoid").agg(pl.col("jobs").sum().cast(pl.Float64))
        self.add_columns(tracts.unique().join(totals, "geoid", "left").fill_null(0))

    def extracts(self) -> Census:
        zones = self.zones.filter(pl.coalesce("pop", "households").is_not_null())
        names = {code: county.name for code, county in self._counties.items()}
        # A folder from before the bundle keeps its centroids and names, and so its figures.
        if self._settings.area.buffer is not None:
            zones = zones.update(self._bundled.select("geoid", "lon", "lat"), on="geoid")
            names |= county_labels([code for code in names if code in counties_by_code()])
        zones = zones.with_columns(county=COUNTY.replace_strict(names, return_dtype=pl.String))
        return Census(
            zones.drop("demand").rename(lambda name: name.removeprefix(SPECIALTY)).sort("geoid"),
            self._margins.join(zones, "geoid", "semi").sort("geoid", "measure"),
            self._blocks.join(zones, "geoid", "semi").sort("block"),
        )

    def _as_zones(self, rows: pl.DataFrame) -> pl.DataFrame:
        return conform(self._wanted(rows), self._columns).drop("line")

    def _wanted(self, rows: pl.DataFrame) -> pl.DataFrame:
        skipped = pl.col("geoid").is_in(self._settings.sources.skip_tracts)
        return rows.filter(COUNTY.is_in(list(self._counties)), ~skipped)
