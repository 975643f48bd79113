"""A warehouse under construction, and the one rename that publishes it."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa

from candy_engine.errors import InputError
from candy_engine.wording import exact, is_plain, named, plain
from warehouse.build.baseline import run_baseline
from warehouse.build.catalog import Column
from warehouse.build.hexes import allocate_hexes
from warehouse.build.placing import put_in_place
from warehouse.build.published import attach, market_tables
from warehouse.market.edits import Changes, latest, write_files
from warehouse.market.history import Change
from warehouse.market.home import IDS, MarketFolder
from warehouse.market.inputs import EXTRACTS, HISTORY, KINDS, SCHEMA, read_inputs
from warehouse.market.reuse import reused
from warehouse.market.settings import Settings
from warehouse.sources.edge import edge_points
from warehouse.sql_files import sql_names, sql_text
from warehouse.tables.capacity_options import read_options
from warehouse.tables.competitors import review
from warehouse.tables.customers.stored import read_customers
from warehouse.tables.extracts import Caveat, caveats_of, read_extract
from warehouse.tables.history.tables import read_history
from warehouse.tables.ordering import read_ordering, set_aside
from warehouse.tables.raw import (
    RawTable,
    ignored_columns,
    leaves_out_centers,
    read_raw,
    setting_names,
)
from warehouse.tables.row_ids import ids_file_with, places_of
from warehouse.tables.territories import read_territories
from warehouse.tables.zones.assumed_competitors import assume_competitors
from warehouse.tables.zones.buffer import MarketZones
from warehouse.tables.zones.described import described
from warehouse.travel.matrix import origins_of
from warehouse.travel.tables import POINTS, measure_trips

_MOST_REPORTED = 10
_COLUMNS = """
SELECT column_name, data_type, coalesce(comment, '') FROM duckdb_columns()
WHERE table_name = ? ORDER BY column_index
"""


@contextmanager
def staged(folder: MarketFolder) -> Iterator["Staging"]:
    """A fresh staging file, for a caller that holds the market's build lock.

    Unless `publish` is called, the folder and the warehouse stay as they were.
    """
    root = folder.warehouse.with_suffix(".staging")
    shutil.rmtree(root, ignore_errors=True)  # left by a build that was killed
    root.mkdir(parents=True, exist_ok=True)
    file = root / "warehouse.duckdb"
    try:
        with attach(file, read_only=False) as connection:
            connection.execute("BEGIN")  # a commit for each statement is a fifth of a small build
            yield Staging(latest(folder), file, connection)
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        # DuckDB ends its account of a full disk with the system's own words.
        cause = str(error).rpartition(": ")[2].strip()
        raise OSError(None, f"{cause}, so nothing was changed", str(root.parent)) from None
    finally:
        shutil.rmtree(root, ignore_errors=True)


@reused
def _described(zones: pa.Table) -> pa.Table:
    return described(pl.DataFrame(zones)).to_arrow()


class Staging:
    """The staging file of one build, with a method for each kind of step."""

    def __init__(self, folder: MarketFolder, file: Path, db: duckdb.DuckDBPyConnection) -> None:
        self._folder, self._file, self._db = folder, file, db
        self.inputs = read_inputs(folder)
        self._changes = Change({})
        self._settings: Settings | None = None  # those that the baseline was run with
        self._raw: dict[str, RawTable] = {}
        self._caveats: list[Caveat] = []
        self._ignored: dict[str, list[str]] = {}
        self._cell_sources: list[dict[str, str]] = []
        self._customer_sources: list[dict[str, str]] = []

    def change(self, changes: Changes) -> None:
        """Build as if the folder held these files. They are written when the build publishes."""
        self._changes = Change({**self._changes, **changes}, Change.of(changes).summary)
        self.inputs = self.inputs.changed(changes)

    def load_settings(self) -> None:
        self._db.register("raw_settings", setting_names(self.inputs).to_arrow())
        self.run_sql_file("macros", "lookups")

    def load_raw(self, kind: str) -> None:
        self._raw[kind] = read_raw(self.inputs, kind)
        table = self._raw[kind].rows
        self._caveats += caveats_of(self.inputs, kind) + self._raw[kind].caveats
        if kind == "competitors":
            reviewed = review(table, self.inputs)
            table = reviewed.rows
            self._caveats += reviewed.caveats
        if kind == "centers" and leaves_out_centers(self.inputs):
            message = (
                named("centers.csv", first=True)
                + " holds an example's made-up centers, so it is not used."
            )
            self._caveats.append({"code": "example_centers", "message": message})
        self._db.register(f"raw_{kind}", table.to_arrow())
        if kind in sql_names("macros"):
            self.run_sql_file("macros", kind)

    def load_extracts(self) -> None:
        for name in EXTRACTS:
            self._db.register(f"raw_{name}", read_extract(self.inputs, name).to_arrow())

    def load_buffer(self) -> None:
        zones = self._zones
        self._caveats += zones.caveats
        self._db.register("raw_tracts", _described(zones.rows.to_arrow()))
        self._db.register("raw_nearby_tracts", zones.nearby_tracts().to_arrow())

    def assume_competitors(self) -> None:
        listed = self._db.sql("SELECT lon, lat FROM competitors").pl()
        zones = self._zones
        found = assume_competitors(self.inputs.settings, zones.coverage, listed, zones.searched)
        self._caveats += found.caveats
        self._db.register("raw_assumed_competitors", found.rows.to_arrow())

    @cached_property
    def _zones(self) -> MarketZones:
        area, stores, sites = (self._raw[kind].rows for kind in ("zones", "stores", "candidates"))
        return MarketZones(self.inputs, area, stores, sites, origins_of(self.inputs))

    def load_customers(self) -> None:
        found = read_customers(self.inputs, self._zones.rows, self._raw["stores"].rows)
        self._caveats += found.caveats
        self._customer_sources = found.sources
        self._db.register("raw_customers", found.rows.to_arrow())
        self._db.register("raw_customer_areas", found.areas.to_arrow())

    def load_history(self) -> None:
        found = read_history(self.inputs.files.get(HISTORY), self._raw["stores"])
        self._caveats += found.caveats
        for name, rows in found.tables.items():
            self._db.register(f"raw_{name}", rows)

    def load_ordering(self, kind: str) -> None:
        found = read_ordering(self.inputs, kind)
        self._db.register(f"raw_{kind}", found.rows.to_arrow())
        if found.ignored and self.problems(f"raw_{kind}"):
            found = set_aside(kind)
            self._db.register(f"raw_{kind}", found.rows.to_arrow())
        self._caveats += found.caveats
        if found.ignored:
            self._ignored[f"{kind}.csv"] = found.ignored

    def load_capacity_options(self) -> None:
        rows, caveats = read_options(self.inputs)
        self._caveats += caveats
        self._db.register("raw_capacity_options", rows.to_arrow())

    def load_territories(self) -> None:
        rows, caveats = read_territories(self.inputs, self._raw["stores"].rows)
        self._caveats += caveats
        self._db.register("raw_territories", rows.to_arrow())

    def trace_edge(self) -> None:
        zones = self._db.sql("SELECT ST_AsWKB(geometry) AS wkb, outline_drawn FROM tracts")
        self._db.register("raw_edge", edge_points(zones.to_arrow_table()))

    def measure_trips(self) -> None:
        points = self._db.sql(POINTS).pl()
        times, reached, caveats = measure_trips(self.inputs, self._folder.path, points)
        self._caveats += caveats
        self._db.register("raw_travel_points", reached)
        self._db.register("raw_travel", times)

    def run_sql_file(self, folder: str, name: str) -> None:
        self._db.execute(sql_text(folder, name))

    def preview(self, name: str, rows: int) -> tuple[int, pa.Table, list[Column]]:
        """A table's number of rows, its first rows as text, and its columns."""
        table = self._db.table(name)
        head = table.limit(rows).select("COLUMNS(*)::VARCHAR").to_arrow_table()
        columns = [Column(*row) for row in self._db.execute(_COLUMNS, [name]).fetchall()]
        return len(table), head, columns

    def problems(self, check: str) -> list[str]:
        """What a file in sql/checks finds wrong, in the order of the lines at fault."""
        self._db.execute(f"SET VARIABLE is_plain = {is_plain()}")
        found = self._db.sql(sql_text("checks", check)).order("line, problem").fetchall()
        listed = [
            named(file, first=True) + f": line {line}: {problem}" for file, line, problem in found
        ]
        if len(listed) > _MOST_REPORTED:
            listed[_MOST_REPORTED:] = [f"... and {len(listed) - _MOST_REPORTED:,} more."]
        return listed

    def run_baseline(self) -> None:
        """Run the market as it stands, and hand the results to SQL."""
        baseline = run_baseline(self._folder.name, self.inputs.settings, market_tables(self._db))
        self._settings = baseline.settings
        self._caveats += baseline.caveats
        for name, rows in baseline.tables.items():
            self._db.register(f"raw_{name}", rows)

    def allocate_hexes(self) -> None:
        cells, self._cell_sources = allocate_hexes(self.inputs, self._db)
        self._db.register("raw_hexes", cells)

    def publish(self) -> pa.Table:
        """Write the manifest and put the file in place. Returns the manifest."""
        self._remember_ids()
        inputs, raws = self.inputs, self._raw
        settings = self._settings or inputs.settings
        fitted = [term.column for term in settings.to_trade().learned.terms]
        sources = [source for kind in KINDS for source in raws[kind].sources]
        sources += self._zones.sources + self._cell_sources + self._customer_sources
        caveats = sorted(self._caveats, key=lambda caveat: caveat["code"])
        facts = {
            "build": inputs.fingerprint[:12],
            "market": self._folder.name,
            "fingerprint": inputs.fingerprint,
            "schema_version": SCHEMA,
            "built_at": datetime.now(UTC).replace(tzinfo=None, microsecond=0),
            "settings": settings.model_dump_json(),
            "sources": [one for at, one in enumerate(sources) if one not in sources[:at]],
            "ignored_columns": json.dumps(
                ignored_columns(raws, fitted) | dict(sorted(self._ignored.items()))
            ),
            "caveats": [one | {"message": exact(one["message"])} for one in caveats],
            "plain_caveats": [plain(one["message"]) for one in caveats],
        }
        self._db.register("raw_manifest", manifest := pa.Table.from_pylist([facts]))
        self.run_sql_file("tables", "manifest")
        self._db.execute("COMMIT; CHECKPOINT; USE memory; DETACH warehouse")
        with self._file.open("rb+") as file:
            os.fsync(file.fileno())
        if self._changes:
            write_files(self._folder, self._changes)
        put_in_place(self._file, self._folder)
        return manifest

    def _remember_ids(self) -> None:
        """Keep the ids that this build made up, so that the next edit cannot shift them."""
        inputs = self.inputs
        for kind, raw in self._raw.items():
            if raw.made_up_ids:
                places = places_of(raw.closed, kind) + places_of(raw.rows, kind)
                inputs = inputs.changed(ids_file_with(inputs, kind, places))
        if inputs == self.inputs or self._folder.bundled:
            return
        if self._changes:
            self._changes[IDS] = inputs.files[IDS]
        else:
            try:
                write_files(self._folder, {IDS: inputs.files[IDS]})
            except InputError:
                return  # a read-only folder, whose rows cannot change either
        self.inputs = inputs
