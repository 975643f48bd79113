"""Markets of the bundled tracts: how soon they answer, and how right they are near their edge."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import iowa
from benchmarks.measure import Row, duration
from service import call
from service.features.market import creation
from warehouse.market.edits import edited_settings
from warehouse.market.home import SETTINGS_FILE, lay_out
from warehouse.national import tables
from warehouse.national.nearby import nearest_rows

# Ten large counties of Iowa that lie far from its border, so all their rivals are known.
_INLAND = ("153", "113", "103", "013", "049", "169", "181", "127", "099", "187")


def speed() -> Iterator[Row]:
    """Whole commands, each in a new process, against a plan in the Atlanta that is built."""
    stores = Path(os.environ["CANDY_HOME"]) / "fareway.csv"
    iowa.split("Fareway")[0].write_csv(stores)
    _candy("plan")
    _candy("market", "new", "warm", "--counties", "19155")
    _candy("plan", "--market", "warm")
    atlanta = _candy("plan")[0]
    for what, words in {
        "Fareway's 100 stores, from a file to a market": ("market", "new", "f", "--stores", stores),
        "Its first plan": ("plan", "--market", "f"),
        "The whole country, to a market": ("market", "new", "us", "--us"),
    }.items():
        seconds, peak = _candy(*words)
        ours = f"{duration(seconds)}, {peak / 1e6:,.0f} MB"
        yield Row(
            what, ours, f"`candy plan`: {duration(atlanta)}", f"takes {seconds / atlanta:.1f}x"
        )


def _candy(*words: object) -> tuple[float, int]:
    """The command's seconds and peak bytes."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "service", *map(str, words)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"candy {words[0]} failed.")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def edges() -> Iterator[str]:
    """A site at each tract of a county, whose market is given only that county's rivals.

    The truth is the same market with all of Iowa's.
    """
    tracts, rivals = tables.tracts(), iowa.split("Fareway")[1].select("lon", "lat")
    home = tracts["geoid"][nearest_rows(rivals.to_numpy(), tracts["lon", "lat"].to_numpy())[0]]
    cases = {
        "No buffer": {"area.buffer": False},
        "A buffer with no rivals in it": {"competitors.assume_beyond": False},
        "A buffer with assumed rivals": {},
    }
    errors: dict[str, list[float]] = {name: [] for name in cases}
    for county in (f"19{code}" for code in _INLAND):
        sites = tracts.filter(pl.col("geoid").str.starts_with(county)).select("lon", "lat")
        truth = _sales(county, sites, rivals, {})
        for name, settings in cases.items():
            own = rivals.filter(home.str.starts_with(county))
            errors[name] += list(_sales(county, sites, own, settings) / truth - 1)
    yield "| Market | Sites | Mean error | 5th percentile | 95th |\n|---|--:|--:|--:|--:|"
    for name, found in errors.items():
        low, high = np.percentile(found, [5, 95])
        yield f"| {name} | {len(found)} | {np.abs(found).mean():.1%} | {low:+.1%} | {high:+.1%} |"


def _sales(
    county: str, sites: pl.DataFrame, rivals: pl.DataFrame, settings: dict[str, object]
) -> np.ndarray:
    folder = Path(os.environ["CANDY_HOME"]) / "edge"
    files = creation.in_area(
        creation.starting_files("edge", "blank"), creation.Area(counties=county)
    )
    settings_file = edited_settings(files.files[SETTINGS_FILE], settings)
    (folder / ".ids.csv").unlink(missing_ok=True)
    lay_out(folder, {SETTINGS_FILE: settings_file, "competitors.csv": rivals.write_csv().encode()})
    found = call("evaluate_sites", market=str(folder), sites=sites.to_dicts())["sites"]
    return np.array([site["sales"] for site in sorted(found, key=lambda site: site["id"])])
