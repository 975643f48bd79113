"""The time and the memory that importing ten million rows of sales takes, build included."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measure import Row, duration

_ROWS = 10_000_000
_SHAPES = {"daily": (500, 10, 1), "weekly": (10_000, 1, 7)}  # stores, categories, days in a period
_LAST_DAY = np.datetime64("2024-12-29")
_MEASURED = """
import json, sys, time
from benchmarks.measure import peak_bytes
from service.cli.main import main
code = main(sys.argv[1:])
print(json.dumps([peak_bytes(), time.process_time()]))
sys.exit(code)
"""


def imports() -> Iterator[Row]:
    for name, (stores, categories, step) in _SHAPES.items():
        with tempfile.TemporaryDirectory() as scratch:
            folder, market = Path(scratch), ("--market", name)
            _write_files(folder, stores, categories, step)
            _run("market", "new", name, "--stores", folder / "stores.csv")
            what = f"{stores:,} stores, {name}" + f", {categories} categories" * (categories > 1)
            for ending in ("csv", "parquet"):
                file = folder / f"sales.{ending}"
                size = f"{file.stat().st_size / 1e6:.0f} MB of {ending}"
                yield Row(f"{what}: {size}", _run("import", "history", file, *market))
                stored = Path(os.environ["CANDY_HOME"], "markets", name, "history.parquet")
                if ending == "csv":
                    stored.unlink()  # or else the second import would find nothing to build
            later = folder / "later.csv"
            yield Row("then a week more", _run("import", "history", later, "--append", *market))
            yield Row("then `candy stores`", _run("stores", *market))
            yield Row("then a rebuild", _run("market", "set", "title=Changed", *market))


def _write_files(folder: Path, stores: int, categories: int, step: int) -> None:
    """The rows come date by date, as a till's export has them. One in a hundred is missing."""
    rng = np.random.default_rng(0)
    points = {"lon": rng.uniform(-96, -91, stores), "lat": rng.uniform(40.8, 43.3, stores)}
    pl.DataFrame({"id": np.arange(stores) + 1000, **points}).write_csv(folder / "stores.csv")
    week, each = 7 // step, stores * categories
    periods = round(_ROWS / each * 1.02) + week
    row = np.flatnonzero(rng.random(periods * each) > 0.01)
    period, store, category = row // each, row // categories % stores, row % categories
    sales = rng.lognormal(6, 0.5, stores)[store] * step * rng.lognormal(0, 0.15, len(row))
    rows = pl.DataFrame(
        {
            "store_id": store + 1000,
            "date": _LAST_DAY + 1 - step * (periods - period),
            "category": pl.Series([f"Category {n}" for n in range(categories)]).gather(category),
            "sales": sales.round(2),
            "units": (sales / 12).astype(np.int64),
        }
    ).drop(["category"] * (categories == 1))
    is_later = pl.Series(period >= periods - week)
    rows.filter(is_later).write_csv(folder / "later.csv")
    rows = rows.filter(~is_later).tail(_ROWS)
    rows.write_csv(folder / "sales.csv")
    rows.write_parquet(folder / "sales.parquet")


def _run(*words: object) -> str:
    start = time.perf_counter()
    command = [sys.executable, "-c", _MEASURED, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    peak, processor = json.loads(done.stdout.splitlines()[-1])
    seconds = time.perf_counter() - start
    return f"{duration(seconds)} ({duration(processor)} of CPU), {peak / 1e9:.2f} GB"
