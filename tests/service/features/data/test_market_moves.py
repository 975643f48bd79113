import os

import pytest

from candy_engine.errors import InputError
from tests.support.markets import bakery, tiny
from warehouse.market.edits import write_files
from warehouse.market.home import BUNDLED, choose_market, find_market, market_names
from warehouse.market.scenarios import write_scenario


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_default_the_history_and_the_scenarios_follow_a_new_name(town, ask, run, monkeypatch):
    write_scenario(old := find_market("town"), "Lean", None, {"remove": ["b1"]}, overwrite=False)
    run("market", "use", "town")
    monkeypatch.setenv("CANDY_MARKET", "town")
    before = files_in(town)
    assert "Renamed town to city" in run("market", "rename", "town", "city")
    assert files_in(town.with_name("city")) == before
    assert "town" not in market_names()
    assert os.environ.pop("CANDY_MARKET") == find_market().name == "city"
    assert [one["name"] for one in ask("list_scenarios", market="city")["scenarios"]] == ["Lean"]
    with pytest.raises(InputError, match="renamed or deleted"):
        write_files(old, {"late.txt": b""})
    assert not town.exists()


def test_a_name_is_taken_as_people_write_it(home, ask):
    tiny(home / "markets" / "tiny")
    assert ask("rename_market", market="tiny", name="Hy-Vee Iowa")["market"] == "hy-vee-iowa"
    assert 'title = "Hy-Vee Iowa"' in (home / "markets/hy-vee-iowa/market.toml").read_text("utf-8")


def test_a_title_that_was_only_the_name_follows_it(home, ask):
    tiny(home / "markets" / "tiny")
    ask("rename_market", market="tiny", name="Tiny")
    assert 'title = "Tiny"' in (home / "markets/Tiny/market.toml").read_text("utf-8")


@pytest.mark.parametrize("name", ["other", "OTHER", "atlanta", "../out", "a/b", "", ".."])
def test_a_name_that_is_taken_or_is_a_path_is_refused(town, ask, name):
    bakery(town.with_name("other"))
    with pytest.raises(InputError):
        ask("rename_market", name=name)
    assert sorted(path.name for path in town.parent.iterdir()) == ["other", "town"]


def test_a_deleted_market_is_kept_whole_when_its_name_is_used_again(town, ask, run):
    (town / "notes.txt").write_text("first")
    choose_market(find_market("town"))
    first = files_in(town)
    assert ask("delete_market")["open_next"] == find_market().name == "atlanta"
    with pytest.raises(InputError, match="Unknown market"):
        ask("delete_market")
    second = files_in(tiny(town))
    run("market", "delete", "town")
    listed = run("market", "restore", "--json")["markets"]
    assert [(one["number"], one["name"]) for one in listed] == [(2, "town"), (1, "town")]
    run("market", "restore", "town")
    assert ask("restore_market", number=1)["market"] == find_market().name == "town-restored"
    assert (files_in(town), files_in(town.with_name("town-restored"))) == (second, first)
    with pytest.raises(InputError, match="back already"):
        ask("restore_market", number=1)


def test_an_example_cannot_be_lost(home, ask):
    before = files_in(BUNDLED / "atlanta")
    for operation, more in (("delete_market", {}), ("rename_market", {"name": "mine"})):
        with pytest.raises(InputError, match="is an example"):
            ask(operation, market="atlanta", **more)
    write_scenario(find_market("atlanta"), "Lean", None, {}, overwrite=False)
    assert ask("delete_market", market="atlanta")["open_next"] == "atlanta"
    assert find_market("atlanta").bundled
    ask("restore_market", market="atlanta")
    assert (find_market("atlanta").path / "scenarios").is_dir()
    assert files_in(BUNDLED / "atlanta") == before


def test_only_a_market_that_is_named_and_kept_in_the_home_is_deleted(town, ask, run, tmp_path):
    choose_market(find_market("town"))
    for market in (None, ""):
        with pytest.raises(InputError):
            ask("delete_market", market=market)
    outside = bakery(tmp_path / "clients" / "town")
    assert "folder of your own" in run("market", "delete", outside, exits=2)
    assert town.is_dir()
    assert outside.is_dir()
