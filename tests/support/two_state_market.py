"""A small synthetic market that lies across a state line."""

from tests.support import source_replies
from warehouse.build.published import attach
from warehouse.market.edits import edited_settings
from warehouse.market.home import find_market
from warehouse.market.templates import settings_for
from warehouse.national import tables

COUNTIES = {"20091": "Johnson", "29095": "Jackson"}
TRACTS = source_replies.grid(COUNTIES)
SHOPS = [
    source_replies.shop("a", "Sugar Loft", -94.69, 39.01),
    source_replies.shop("a2", "SUGAR LOFT!", -94.6895, 39.01, confidence=0.6),
    source_replies.shop("b", "Cocoa Corner", -94.65, 39.03, "chocolatier", status="open"),
    source_replies.shop("c", "Kilwins Forks", -94.63, 39.01),
    source_replies.shop("d", "Taffy Town", -94.67, 39.02),
    source_replies.shop("e", "Fudge Barn", -94.66, 39.015),
    source_replies.shop("gone", "Gone Gum", -94.68, 39.02, status="permanently_closed"),
    source_replies.shop("doubt", "Maybe Mints", -94.68, 39.03, confidence=0.3),
    source_replies.shop("near", "Edge Sweets", -94.58, 39.02),
    source_replies.shop("far", "Distant Drops", -94.1, 39.02),
    source_replies.shop("bank", "First Bank", -94.69, 39.02, "bank"),
]


def create(folder, counties=COUNTIES, **settings):
    """A market that is yet to be fetched. `a__b=1` sets `a.b` in its market.toml.

    Unless `area__buffer` is given, it is a folder from before the bundle. Its tracts are made up,
    so it skips the real ones, beside which they would be a large drop.
    """
    folder.mkdir(parents=True)
    values = {key.replace("__", "."): value for key, value in settings.items()}
    if "area.buffer" not in values:
        made_up = {tract["geoid"] for tract in TRACTS}
        real = [one for one in tables.tracts()["geoid"] if one[:5] in counties]
        skipped = [one for one in real if one not in made_up]
        values = {"area.buffer": None, "sources.skip_tracts": skipped} | values
    values = {"area.counties": list(counties)} | values
    (folder / "market.toml").write_bytes(edited_settings(settings_for("candy", "Forks"), values))
    return find_market(str(folder))


def edit(folder, **settings):
    file = folder.path / "market.toml"
    values = {key.replace("__", "."): value for key, value in settings.items()}
    file.write_bytes(edited_settings(file.read_bytes(), values))


def rows(folder, query):
    with attach(folder.warehouse) as db:
        return db.sql(query).fetchall()
