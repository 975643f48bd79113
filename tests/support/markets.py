"""Market folders for a test to use or change."""

import shutil
from pathlib import Path

from warehouse.market.edits import edited_settings
from warehouse.market.home import BUNDLED
from warehouse.market.templates import settings_for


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


PLAIN_HUFF = (
    "trade.zone_spread=0",
    "trade.assumptions.beta=2",
    "trade.assumptions.max_km=8",
    "trade.assumptions.outside_option=0.02",
    "trade.assumptions.substitution=0",
)
"""For `candy market set`, where a test's figures must not follow a new market's defaults."""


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
