"""What tests of several layers share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from warehouse.market.edits import edited_settings
from warehouse.market.home import BUNDLED
from warehouse.market.templates import settings_for

ROOT = Path(__file__).parents[2]
CANDY = [sys.executable, "-m", "service"]


def candy(*words, stdin=None, cwd=None, **env):
    """Run the command in a process of its own."""
    return subprocess.run(
        [*CANDY, *map(str, words)],
        input=stdin,
        capture_output=True,
        text=True,
        cwd=cwd,
        env=environment(**env),
        timeout=600,
    )


def environment(**env):
    return os.environ | {"PYTHONPATH": str(ROOT)} | {key: str(value) for key, value in env.items()}


def need(found, why):
    """Skip for want of something on a user's machine, but fail in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(why)
    return found


def sample(name):
    """A genuine reply from an outside source. These are not ours to commit."""
    path = ROOT.parent / "shared" / "samples" / name
    need(path.exists(), f"../shared/samples/{name} is absent")
    return path


def copy_of_atlanta(folder):
    return Path(shutil.copytree(BUNDLED / "atlanta", folder))


BAKERY = """
format = 1
title = "Riverton"

[trade]
name = "bakery"
category = "bread"
other_categories = { cake = 0.3 }
assumptions = { base_spend = 400, max_km = 5 }

[formats.shop]
cost = 300_000
carries = ["bread", "cake"]

[formats.kiosk]
cost = 120_000
size = 0.4

[formats.patisserie]
cost = 200_000
carries = ["cake"]
"""


def bakery(folder):
    """A small market of another trade: three formats, no segments, no centers, no outlines."""
    folder.mkdir(parents=True)
    zones = [
        f"z{n:02},{-93.7 + n % 4 * 0.03:.2f},{41.5 + n // 4 / 40:.3f},{1500 + 731 * n % 4000}"
        for n in range(12)
    ]
    (folder / "market.toml").write_text(BAKERY)
    (folder / "zones.csv").write_text("\n".join(["id,lon,lat,pop", *zones, ""]))
    (folder / "stores.csv").write_text("id,name,lon,lat\nb1,Old Town,-93.69,41.51\n")
    (folder / "competitors.csv").write_text("name,lon,lat,carries\nRival,-93.63,41.54,bread+cake\n")
    return folder


def tiny(folder):
    """Four zones and two stores, with a margin and a running cost."""
    folder.mkdir(parents=True)
    settings = {"trade.margin": 0.35, "formats.store.running_cost": 50_000}
    (folder / "market.toml").write_bytes(edited_settings(settings_for("blank", "tiny"), settings))
    (folder / "zones.csv").write_text(
        "id,lon,lat,households\nz1,-84.39,33.75,1000\nz2,-84.36,33.77,2000\n"
        "z3,-84.33,33.79,1500\nz4,-84.34,33.74,1200\n"
    )
    (folder / "stores.csv").write_text(
        "id,name,lon,lat,floor_area\ns1,Elm,-84.38,33.76,2000\ns2,Oak,-84.35,33.78,2000\n"
    )
    return folder


def saved(folder, name, content):
    """A user's file, beside the market's folder."""
    (file := folder.parent / name).write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    return file


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def users_files(folder):
    """Without the market's own records, such as its history."""
    return {name: content for name, content in contents(folder).items() if name[0] != "."}


VECTOR_DIGITS = "7654321"
"""Every number of an imported vector holds these, so that a leak can be searched for."""


def import_vectors(folder, leave_out=0):
    """Import random vectors for a market's cells, laid out as Esri's are, and return them."""
    import numpy as np

    from service import call
    from service.cli.main import main

    cells = [
        row[0] for row in call("run_sql", market=str(folder), query="SELECT h3 FROM hexes")["rows"]
    ]
    draw = np.random.default_rng(0).integers
    rows = {cell: [f"{n}.{VECTOR_DIGITS}" for n in draw(-9, 10, 8)] for cell in cells[leave_out:]}
    lines = [["ID", *(f"emb_{n}" for n in range(8))], *([cell, *row] for cell, row in rows.items())]
    file = folder.parent / "vectors.csv"
    file.write_text("\n".join(map(",".join, lines)))
    assert (
        main(["import", "embeddings", str(file), "--column", "h3=ID", "--market", str(folder)]) == 0
    )
    return {cell: np.array(row, float) for cell, row in rows.items()}
