import os
import subprocess
import sys
import tomllib

import pytest

from candy_engine import InputError
from service import call
from service.core.builds import change_market
from tests.support.files import contents
from tests.support.markets import BAKERY, bakery
from tests.support.processes import KILLED, environment
from warehouse.market.edits import edited_settings, write_files
from warehouse.market.home import BUNDLED, find_market, new_market
from warehouse.market.inputs import read_inputs
from warehouse.market.settings import parse_settings
from warehouse.market.templates import settings_for
from warehouse.market.undo import undo

KILLED_AT_A_RENAME = """
import sys, psutil
from warehouse.market.edits import write_files
from warehouse.market.home import find_market

left = int(sys.argv[2])

def count(event, paths):
    global left
    if event == "os.rename" and paths[0] != paths[1] and (left := left - 1) < 0:
        psutil.Process().kill()

sys.addaudithook(count)
changes = {"stores.csv": b"new", "zones.csv": b"newer", "competitors.csv": None}
write_files(find_market(sys.argv[1]), changes)
"""


@pytest.mark.parametrize("renames", [0, 1, 3, 6])
def test_a_killed_edit_is_made_whole_or_not_at_all(tmp_path, renames):
    folder = find_market(str(bakery(tmp_path / "market")))
    before = read_inputs(folder).files
    words = [sys.executable, "-c", KILLED_AT_A_RENAME, folder.path, str(renames)]
    assert subprocess.run(words, env=environment()).returncode == KILLED
    after = {"market.toml": before["market.toml"], "stores.csv": b"new", "zones.csv": b"newer"}
    assert read_inputs(folder).files == (after if renames else before)
    if renames:
        undo(folder, None, force=False)
    assert read_inputs(folder).files == before


def test_an_edit_replaces_a_file_in_any_letter_case_and_stays_in_the_folder(tmp_path):
    folder = find_market(str(bakery(tmp_path / "market")))
    # In two steps, as Wine ignores a rename that changes only the case.
    (folder.path / "stores.csv").rename(folder.path / "between").rename(folder.path / "Stores.CSV")
    write_files(folder, {"stores.csv": b"new"})
    assert [name for name in os.listdir(folder.path) if "tores" in name] == ["Stores.CSV"]  # noqa: PTH208
    before = contents(tmp_path)
    assert before["market/Stores.CSV"] == b"new"
    with pytest.raises(InputError, match="not a file within"):
        write_files(folder, {"zones.csv": b"", "../../../outside": b""})
    assert contents(tmp_path) == before


def test_a_bundled_market_is_copied_by_the_first_change_that_builds(tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path))
    bundled = contents(BUNDLED)
    with pytest.raises(InputError, match="line 2: lon and lat"):
        change_market(find_market("atlanta"), {"stores.csv": b"id,lon,lat\nonly,-84.3,\n"})
    assert find_market("atlanta").bundled
    built = change_market(find_market("atlanta"), {"stores.csv": b"id,lon,lat\nonly,-84.3,33.8\n"})
    assert built.folder.path == tmp_path / "markets" / "atlanta"
    described = call("describe_market")
    assert (described["build"], [s["id"] for s in described["stores"]]) == (built.id, ["only"])
    assert contents(BUNDLED) == bundled


def test_settings_keep_their_comments_when_edited():
    values = {"trade.assumptions.beta": 0.5, "area.counties": ["08031"], "title": None}
    edited = edited_settings(f"# Ours\n{BAKERY}".encode("utf-16"), values).decode()
    expected = tomllib.loads(BAKERY) | {"area": {"counties": ["08031"]}}
    expected["trade"]["assumptions"]["beta"] = 0.5
    del expected["title"]
    assert edited.startswith("# Ours\n")
    assert tomllib.loads(edited) == expected


@pytest.mark.parametrize("trade", ["blank", "candy", "coffee"])
def test_each_template_starts_a_market(trade):
    folder = new_market(f"new-{trade}", {"market.toml": settings_for(trade, 'A "title"')})
    assert parse_settings((folder.path / "market.toml").read_bytes()).title == 'A "title"'
    with pytest.raises(InputError, match="exists already"):
        new_market(f"new-{trade}", {})
