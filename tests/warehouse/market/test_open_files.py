"""Another program holds a file open. Linux and macOS replace it, and Windows will not."""

import sys

import pytest

from service import call
from service.core.builds import rebuild
from tests.support.files import contents, saved
from warehouse.market.home import find_market, market_names

WINDOWS = sys.platform == "win32"
TWO_STORES = "id,name,lon,lat\nb1,Old Town,-93.69,41.51\nb2,New Town,-93.62,41.55\n"


def stores(folder):
    return call("run_sql", market=str(folder), query="SELECT count(*) FROM stores")["rows"][0][0]


def test_a_held_warehouse_blocks_no_change_and_is_renewed_once_it_is_let_go(run, built_bakery):
    folder = find_market(str(built_bakery))
    assert stores(built_bakery) == 1
    with folder.warehouse.open("rb"):
        run("import", "stores", saved(built_bakery, "two.csv", TWO_STORES), "--market", folder.path)
        rebuild(folder)
        assert stores(built_bakery) == 2
        assert ("earlier build" in run("sql", "--path", "--market", folder.path)) == WINDOWS
    assert run("sql", "--path", "--market", folder.path).strip() == str(folder.warehouse)
    assert folder.latest_warehouse == folder.warehouse
    assert stores(built_bakery) == 2


def test_a_build_that_waits_is_put_in_place_without_building_again(run, built_bakery):
    folder = find_market(str(built_bakery))
    built = folder.warehouse.read_bytes()
    folder.warehouse.rename(folder.standby)
    folder.warehouse.write_bytes(b"an earlier build")
    assert "Building" not in run("sql", "--path", "--market", built_bakery)
    assert (folder.warehouse.read_bytes(), folder.standby.exists()) == (built, False)


def test_a_file_open_in_a_spreadsheet_is_changed_whole_or_left_alone(run, built_bakery):
    words = "import", "stores", saved(built_bakery, "two.csv", TWO_STORES), "--market", built_bakery
    before = contents(built_bakery)
    with (built_bakery / "stores.csv").open("rb"):
        said = run(*words, exits=2 * WINDOWS)
        assert stores(built_bakery) == (1 if WINDOWS else 2)
    assert ("Excel" in said, contents(built_bakery) == before) == (WINDOWS, WINDOWS)


def test_an_export_over_an_open_file_is_written_or_says_to_close_it(run, built_bakery, tmp_path):
    file = saved(built_bakery, "list.csv", "mine")
    with file.open("rb"):
        words = "stores", "--market", built_bakery, "--export", file, "--overwrite"
        assert ("Excel" in run(*words, exits=2 * WINDOWS)) == WINDOWS
    assert (file.read_bytes() == b"mine") == WINDOWS
    assert not list(tmp_path.glob(".candy-*"))


@pytest.mark.parametrize("name", ["nul.csv", "Con.csv", "plan:2.csv"])
def test_no_export_vanishes_into_a_device_or_a_hidden_stream(run, built_bakery, tmp_path, name):
    said = run("stores", "--market", built_bakery, "--export", tmp_path / name, exits=2 * WINDOWS)
    assert ("Windows allows no file" in said) == WINDOWS
    assert (name in [path.name for path in tmp_path.iterdir()]) != WINDOWS


def test_a_name_in_another_case_is_never_a_second_market(run, built_bakery, tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path / "home"))
    run("market", "new", "mine", "--from", built_bakery)
    if (tmp_path / "HOME").exists():
        assert find_market("Mine") == find_market("mine")
        assert find_market("Mine").name == "mine"
    else:
        assert "mine" in run("stores", "--market", "Mine", exits=2)
    run("market", "new", "aux", "--from", built_bakery, exits=2 * WINDOWS)
    assert ("aux" in market_names()) != WINDOWS
