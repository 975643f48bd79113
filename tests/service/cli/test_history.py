"""No change to a market, and no output of a command, loses anything."""

import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from service import call
from service.cli.file_flags import FileFlags
from service.core.dispatcher import Dispatcher
from service.features.fitting.operations import calibration
from tests.support.chains import small_chain, store_rows, write_rows
from tests.support.chains import town as town_of
from tests.support.files import contents, saved, users_files
from tests.support.importing import workbook
from tests.support.markets import tiny
from tests.support.prerequisites import need
from tests.support.processes import CANDY, candy, environment
from warehouse.market import history
from warehouse.market.edits import write_files
from warehouse.market.home import find_market

SOLD = "id,name,lon,lat,sales\ns1,Elm,-84.38,33.76,900000\ns2,Oak,-84.35,33.78,700000\n"
ONE_RIVAL = "name,lon,lat\nRival,-84.34,33.77\n"


@pytest.fixture
def town(tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_MARKET", str(folder := tiny(tmp_path / "town")))
    (folder / "stores.csv").write_text(SOLD)
    return folder


def summaries():
    return [(one["summary"], one["undone"]) for one in call("market_history")["changes"]]


def test_an_import_says_what_it_replaces_and_undo_brings_that_back(run, town):
    before, file = users_files(town), saved(town, "rivals.csv", ONE_RIVAL)
    assert "in place of 2 stores and their sales" in run("import", "stores", file, "--dry-run")
    shown = run("import", "stores", file)
    assert "Imported 1 store from rivals.csv, in place of 2 stores and their sales" in shown
    assert "candy market undo" in shown
    after = users_files(town)
    assert "Imported 1 store" in run("market", "history")

    assert "candy market undo 2" in run("market", "undo")
    assert users_files(town) == before
    assert [store["id"] for store in call("describe_market")["stores"]] == ["s1", "s2"]
    assert "no change to undo" in run("market", "undo", exits=2)
    assert "undone already" in run("market", "undo", 1, exits=2)
    run("market", "undo", 2)
    assert users_files(town) == after


def test_each_kind_of_change_is_undone_in_turn(run, town):
    states = []
    for words in (
        ("market", "set", "trade.margin=31%"),
        ("competitors", "add", "Loft", "--lat", 33.77, "--lon=-84.34"),
        ("scenario", "save", "Shut Oak", "--remove", "s2"),
        ("scenario", "save", "Shut Oak", "--remove", "s1", "--overwrite"),
        ("scenario", "delete", "Shut Oak"),
    ):
        states.append(users_files(town))
        run(*words)
    assert [summary for summary, _ in summaries()] == [
        "Deleted the scenario 'Shut Oak'",
        "Replaced the scenario 'Shut Oak'",
        "Saved the scenario 'Shut Oak'",
        "Corrected the competitors: add Loft",
        "Set the gross margin to 31%",
    ]
    for state in reversed(states):
        call("undo_change")
        assert users_files(town) == state
    assert [undone for _, undone in summaries()] == [False] * 5 + [True] * 5


def test_undo_takes_back_a_later_hand_edit_only_when_forced_and_keeps_it(run, town):
    write_files(find_market(), {"stores.csv": ONE_RIVAL.encode()})
    (town / "stores.csv").write_text(broken := "name,lon,lat\nTyped by hand,west,\n")
    assert [note["code"] for note in call("market_history")["caveats"]] == ["does_not_build"]
    assert "stores.csv changed again" in run("market", "undo", exits=2)
    assert (town / "stores.csv").read_text() == broken
    run("market", "undo", "--force")
    assert (town / "stores.csv").read_text() == SOLD
    run("market", "undo", 2)
    assert (town / "stores.csv").read_text() == broken


def test_a_damaged_copy_is_not_restored(run, town):
    write_files(find_market(), {"stores.csv": ONE_RIVAL.encode()})
    (town / ".history/000001/before/stores.csv").write_text(SOLD[:40])
    assert "missing or damaged" in run("market", "undo", exits=2)
    assert (town / "stores.csv").read_text() == ONE_RIVAL


def test_the_history_is_bounded_and_always_keeps_the_last_change(town, monkeypatch):
    folder = find_market()
    for number in range(history.MOST_CHANGES + 3):
        write_files(folder, {"notes.txt": str(number).encode()})
    assert [entry.number for entry in history.entries(town)] == list(range(103, 3, -1))
    monkeypatch.setattr(history, "MOST_BYTES", 1)
    write_files(folder, {"notes.txt": b"last"})
    assert [entry.number for entry in history.entries(town)] == [104]


def test_the_history_stays_out_of_git_and_out_of_copies(run, town):
    write_files(find_market(), {"stores.csv": ONE_RIVAL.encode()})
    need(shutil.which("git"), "git is not installed")
    subprocess.run(["git", "init", "-q", town], check=True)
    status = subprocess.check_output(["git", "status", "--porcelain", "-uall"], cwd=town, text=True)
    assert "stores.csv" in status
    assert ".history" not in status
    run("market", "new", "copied-town", "--from", town)
    assert b"900000" not in b"".join(contents(find_market("copied-town").path).values())


def test_a_public_server_shows_no_history():
    assert {"market_history", "undo_change"} <= set(Dispatcher().operations)
    assert not {"market_history", "undo_change"} & set(Dispatcher(public=True).operations)


def test_a_change_made_while_a_file_is_read_is_kept(run, town, monkeypatch):
    """The import edits market.toml too, as the stores stop being an example's."""
    text = (town / "market.toml").read_text()
    (town / "market.toml").write_text(text.replace('examples = ["spend"]', 'examples = ["chain"]'))
    read, interruptions = FileFlags.read, [("market", "set", "trade.margin=31%")]

    def interrupted(*arguments, **options):
        draft = read(*arguments, **options)
        if interruptions:
            assert candy(*interruptions.pop()).returncode == 0
        return draft

    monkeypatch.setattr(FileFlags, "read", interrupted)
    run("import", "stores", saved(town, "ours.csv", ONE_RIVAL))
    settings = tomllib.loads((town / "market.toml").read_text())
    assert (settings["trade"]["margin"], settings["examples"]) == (0.31, [])


def test_a_fit_is_saved_for_the_market_as_it_is_by_then(run, tmp_path, monkeypatch):
    market = small_chain(tmp_path / "chain", stores=8)
    fit, interruptions = calibration._calibrated, [store_rows(*town_of(7, 0.05, 2)[1::2])]

    def interrupted(*arguments):
        found = fit(*arguments)
        if interruptions:
            write_rows(market / "stores.csv", interruptions.pop())
        return found

    monkeypatch.setattr(calibration, "_calibrated", interrupted)
    run("calibrate", "--apply", "--market", market)
    assert "Saved a fit to the sales of 7 stores" in run("market", "history", "--market", market)


def test_commands_that_change_a_market_at_once_all_take_effect(town):
    commands = [
        ("market", "set", "trade.margin=31%"),
        ("market", "set", "formats.store.cost=1k"),
        ("import", "competitors", saved(town, "rivals.csv", ONE_RIVAL)),
    ]
    with ThreadPoolExecutor() as pool:
        assert [done.returncode for done in pool.map(lambda c: candy(*c), commands)] == [0] * 3
    settings = tomllib.loads((town / "market.toml").read_text())
    assert (settings["trade"]["margin"], settings["formats"]["store"]["cost"]) == (0.31, 1000)
    assert [one["number"] for one in call("market_history")["changes"]] == [3, 2, 1]


def test_an_import_never_writes_over_its_own_input(run, town):
    (town / "stores.csv").write_text("id,lon,lat,manager\ns1,-84.38,33.76,A\ns2,,,B\n")
    (link := town.parent / "link.csv").hardlink_to(town / "stores.csv")
    before = contents(town)
    for file in (town / "stores.csv", link):
        assert "own file" in run("import", "stores", file, "--skip-bad", exits=2)
    assert contents(town) == before


def test_no_output_replaces_the_commands_input_or_a_markets_file(run, town, monkeypatch):
    monkeypatch.chdir(town.parent)
    call("describe_market")
    saved(town, "broker.xlsx", workbook([["Site", "Lon", "Lat"], ["Mall", -84.34, 33.77]]))
    before = contents(town.parent)
    for words in (
        ("report", "site", "broker.html", "--candidates", "broker.xlsx"),
        ("evaluate", "broker.xlsx", "--export", town.parent / "broker.xlsx"),
        ("plan", "--candidates", "broker.xlsx", "--export", "town/../broker.xlsx"),
        ("stores", "--export", town / "stores.csv"),
        ("sql", "FROM tracts", "--export", town / "zones.csv"),
    ):
        assert "not written over" in run(*words, "--overwrite", exits=2)
    assert contents(town.parent) == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs ulimit")
def test_a_full_disk_is_one_line_and_changes_nothing(town):
    before = contents(town)
    words = [*CANDY, "import", "stores", saved(town, "ours.csv", ONE_RIVAL)]
    limited = ["sh", "-c", 'ulimit -f 200; exec "$@"', "sh", *words]
    done = subprocess.run(limited, env=environment(), capture_output=True, text=True)
    [line] = done.stderr.splitlines()
    assert (done.returncode, line[:6]) == (1, "Error:")
    assert "File too large" in line
    assert contents(town) == before
