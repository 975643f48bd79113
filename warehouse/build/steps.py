"""The steps of a build, in order. Dagster's assets and the quick rebuild both run this list.

To add a table, write its file in sql/tables and add a `_table` line below. A file in sql/checks
checks the step of the same name.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeAlias

import pyarrow as pa

from candy_engine.errors import InputError
from candy_engine.progress import Progress, report
from warehouse.build.run import BuildRun
from warehouse.build.staging import Staging
from warehouse.market.edits import Changes
from warehouse.market.home import MarketFolder
from warehouse.market.reuse import reusing
from warehouse.sql_files import sql_names, sql_summary

Output: TypeAlias = str | pa.Table
"""What a step gives for Dagster's UI to show, unless it leaves a table in the staging file."""


class Check(NamedTuple):
    name: str
    description: str
    run: Callable[[BuildRun], tuple[bool, list[str]]]
    """Gives whether the check passed, and the problems that it found."""


@dataclass(frozen=True)
class Step:
    name: str
    group: str
    needs: Sequence[str]
    description: str
    run: Callable[[BuildRun], Output | None]
    kind: str = "python"
    """The tool or format that labels its asset."""
    check: Check | None = None
    table: str = ""
    """The table that it leaves in the staging file, where that is not of the step's own name."""


class StepResult(NamedTuple):
    step: Step
    output: Output | None
    passed: bool
    problems: list[str]


def _source(name: str, needs: list[str], description: str) -> Step:
    fetch = partial(BuildRun.fetch, source=name)
    return Step(f"source_{name}", "sources", [f"source_{one}" for one in needs], description, fetch)


def _staged(
    name: str,
    group: str,
    needs: Sequence[str],
    description: str,
    make: Callable[[Staging], None],
    kind: str = "python",
    table: str = "",
) -> Step:
    def check_rows(run: BuildRun) -> tuple[bool, list[str]]:
        problems = run.staging.problems(name)
        return not problems, problems

    step = Step(name, group, needs, description, lambda run: make(run.staging), kind, table=table)
    if name not in sql_names("checks"):
        return step
    return replace(step, check=Check("rows_are_valid", sql_summary("checks", name), check_rows))


def _raw(kind: str, group: str, *needs: str) -> Step:
    description = f"The market's {kind} as its files give them, with each row's line."
    load = partial(Staging.load_raw, kind=kind)
    return _staged(f"raw_{kind}", group, ["raw_settings", *needs], description, load, "polars")


def _ordering(kind: str) -> Step:
    description = f"The rows of {kind}.csv, with each row's line."
    load = partial(Staging.load_ordering, kind=kind)
    return _staged(f"raw_{kind}", "chain", ["raw_stores"], description, load, "polars")


def _table(name: str, group: str, *needs: str, folder: str = "tables") -> Step:
    make = partial(Staging.run_sql_file, folder=folder, name=name)
    return _staged(name, group, needs, sql_summary(folder, name), make, "duckdb")


def _view(name: str, *needs: str) -> Step:
    return _table(name, "views", *needs, folder="views")


SOURCES = [
    _source("boundaries", [], "The counties' tracts, each named for the place with most of it."),
    _source("acs", ["boundaries"], "ACS 5-year figures with their margins of error."),
    _source("blocks", ["boundaries"], "The 2020 census blocks."),
    _source("places", ["boundaries"], "Competitors in and near it, from Overture or Overpass."),
    _source("pop_2019", ["boundaries"], "The population of 2019 on today's tracts."),
    _source("jobs", ["blocks"], "Jobs in each block, from LEHD LODES."),
]
_MARKET = [
    Step(
        "snapshot",
        "sources",
        [source.name for source in SOURCES],
        "The extracts in the market's snapshot/. New ones are written on publishing.",
        BuildRun.take_snapshot,
        "parquet",
        Check(
            "no_large_drop",
            "Each county keeps 90% of its people, or 75% of its bundled people, and 70% of its"
            " jobs, and 70% of competitors remain.",
            BuildRun.check_drops,
        ),
    ),
    _staged(
        "raw_settings",
        "files",
        ["snapshot"],
        "The formats, segments and categories in market.toml.",
        Staging.load_settings,
        "polars",
    ),
    _staged(
        "raw_extracts",
        "files",
        ["raw_settings"],
        "The snapshot's blocks, other places and margins of error, where a live build gave them.",
        Staging.load_extracts,
        "polars",
        table="raw_blocks",
    ),
    _raw("centers", "chain"),
    _raw("competitors", "shops"),
    _raw("zones", "zones"),
    _table("competitors", "shops", "raw_competitors"),
    _table("dropped_competitors", "shops", "raw_competitors"),
    _table("other_places", "shops", "raw_extracts"),
    _table("centers", "chain", "raw_centers"),
    _table("capacity", "chain", "raw_centers"),
    _raw("stores", "chain", "centers"),  # a store names its center
    _raw("candidates", "chain", "raw_stores"),  # they share the stores' rules
    _staged(
        "raw_history",
        "history",
        ["raw_stores"],
        "The rows of history.parquet that match a store, and their sums by week.",
        Staging.load_history,
    ),
    _table("history", "history", "raw_history"),
    _table("store_history", "history", "raw_history", "centers"),
    _table("store_weeks", "history", "raw_history"),
    _table("category_history", "history", "raw_history"),
    _table("store_mix", "history", "raw_history"),
    _table("stores", "chain", "raw_stores", "centers", "store_history"),
    _table("candidates", "chain", "raw_candidates", "centers"),
    _staged(
        "raw_tracts",
        "zones",
        ["raw_zones", "raw_stores", "raw_candidates"],
        "The area's zones, and the national tracts within reach of them and of our sites.",
        Staging.load_buffer,
        "polars",
    ),
    _table("tracts", "zones", "raw_tracts"),
    _table("nearby_tracts", "zones", "raw_tracts"),
    _table("segments", "zones", "raw_zones"),
    _table("blocks", "zones", "raw_extracts", "tracts"),
    _table("tract_margins", "zones", "raw_extracts", "tracts"),
    _staged("raw_edge", "zones", ["tracts"], "The outer border of the zones.", Staging.trace_edge),
    _table("market_edge", "zones", "raw_edge"),
    _staged(
        "raw_assumed_competitors",
        "shops",
        ["raw_tracts", "competitors"],
        "Shops like those listed, where the list stops short of the demand.",
        Staging.assume_competitors,
        "polars",
    ),
    _table("assumed_competitors", "shops", "raw_assumed_competitors"),
    _staged(
        "raw_customers",
        "chain",
        ["tracts", "stores"],
        "The rows of customers.csv that match a store and a zone.",
        Staging.load_customers,
        "polars",
    ),
    _table("customer_areas", "chain", "raw_customers"),
    _table("customers", "chain", "raw_customers", "customer_areas"),
    _staged(
        "raw_capacity_options",
        "chain",
        ["raw_stores"],
        "The rows of capacity_options.csv that match a center and a category.",
        Staging.load_capacity_options,
        "polars",
    ),
    _table("capacity_options", "chain", "raw_capacity_options"),
    _staged(
        "raw_territories",
        "chain",
        ["raw_stores"],
        "The rows of territories.csv that give an owner and a circle or an area.",
        Staging.load_territories,
        "polars",
    ),
    _table("territories", "chain", "raw_territories"),
    _ordering("suppliers"),
    _ordering("stock"),
    _table("suppliers", "chain", "raw_suppliers"),
    _table("stock", "chain", "raw_stock"),
    _staged(
        "raw_travel",
        "travel",
        ["tracts", "stores", "competitors", "candidates"],
        "Trips from each zone to the zones and outlets in reach, from a matrix or a router.",
        Staging.measure_trips,
    ),
    _table("travel_times", "travel", "raw_travel"),
    _table("travel_points", "travel", "raw_travel"),
]
_RESULTS = [
    _staged(
        "baseline",
        "baseline",
        [step.name for step in _MARKET if step.kind == "duckdb"],
        "The engine's run of the market as it stands.",
        Staging.run_baseline,
        table="raw_flows",
    ),
    _table("demand", "baseline", "baseline"),
    _table("flows", "baseline", "baseline"),
    _table("store_revenue", "baseline", "baseline"),
    _table("center_load", "baseline", "baseline"),
    _table("season", "baseline", "baseline"),
    _staged(
        "raw_hexes",
        "screening",
        ["tracts", "blocks", "demand", "competitors", "stores", "other_places"],
        "The zones' people shared among H3 cells, with the shops and places in each.",
        Staging.allocate_hexes,
    ),
    _table("hexes", "screening", "raw_hexes"),
    _view("weekly_history", "store_weeks"),
    _view("trade_areas", "flows"),
    _view("customer_trade_areas", "customers", "flows"),
    _view("zone_summary", "tracts", "demand", "trade_areas"),
    _view("place_summary", "zone_summary"),
    _view("county_summary", "zone_summary"),
    _view("category_summary", "demand", "flows"),
    _view("store_summary", "stores", "store_revenue", "tracts", "trade_areas"),
]
_NEEDED = {name for step in (*_MARKET, *_RESULTS) for name in step.needs}
_PUBLISH = Step(
    "manifest",
    "publish",
    [step.name for step in _RESULTS if step.name not in _NEEDED],
    "What the warehouse was built from. Writing it publishes the warehouse.",
    lambda run: run.staging.publish(),
    "duckdb",
)
STEPS = [*SOURCES, *_MARKET, *_RESULTS, _PUBLISH]


def run_steps(run: BuildRun, steps: Sequence[Step] = STEPS) -> Iterator[StepResult]:
    """Run each step and its check. After the result of a failed check, raise its problems."""
    for step in steps:
        output = step.run(run)
        passed, problems = step.check.run(run) if step.check else (True, [])
        yield StepResult(step, output, passed, problems)
        if not passed:
            raise InputError("\n".join(problems))


def steps_for(name: str) -> list[Step]:
    """The step of that name, after every step that it depends on."""
    wanted = {name}
    for step in reversed(STEPS):
        if step.name in wanted:
            wanted.update(step.needs)
    return [step for step in STEPS if step.name in wanted]


def quick_rebuild(folder: MarketFolder, changes: Changes) -> None:
    """Build and publish a market offline, with changes to its files, and without Dagster.

    If it raises, the folder and the warehouse are as they were.
    """
    with reusing(), BuildRun(folder, changes) as run:
        for done, result in enumerate(run_steps(run), 1):
            if result.step is not _PUBLISH:  # once it is published, it is too late to stop
                report(partial(Progress, "Building the market", done / len(STEPS)))
