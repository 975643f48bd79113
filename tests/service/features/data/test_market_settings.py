import json

import pytest

from candy_engine.errors import InputError
from service.core.dispatcher import Dispatcher
from service.features.data.setting_values import value_of
from service.features.data.wording import summary_in_words
from tests.support.markets import tiny
from tests.support.servers import stand_in


def by_key(result):
    return {one["key"]: one for group in result["groups"] for one in group["settings"]}


def test_a_cost_that_lacks_its_thousands_is_asked_about(town, ask):
    with pytest.raises(InputError, match="Type 900k for thousands"):
        ask("set_market", settings={"formats.kiosk.cost": "900"})
    saved = ask("set_market", settings={"formats.kiosk.cost": "$900"})
    assert by_key(saved)["formats.kiosk.cost"]["value"] == 900


def test_a_forced_undo_marks_all_that_it_took_back_and_so_does_its_redo(town, ask):
    def undone():
        return {one["number"] for one in ask("market_history")["changes"] if one["undone"]}

    for settings in ({"trade.margin": "30%"}, {"title": "Later"}):
        ask("set_market", settings=settings)
    ask("save_scenario", name="Kept")
    undo = ask("undo_change", change=1, force=True)["number"]
    assert undone() == {1, 2}
    ask("undo_change", change=undo)
    assert undone() == {undo}


def test_values_are_taken_as_json_or_as_typed_and_null_removes(home, ask):
    tiny(home / "markets" / "town")
    assert by_key(ask("market_settings"))["formats.store.cost"]["origin"] == "example"
    typed = {"trade.margin": "7%", "formats.store.cost": "1.1M", "formats.drive thru.cost": 9e4}
    typed |= {"title": "5k", "competitors.excluded_names": "Aldi, Lidl"}
    saved = ask("set_market", settings=typed | {"formats.store.running_cost": None})
    now = by_key(saved)
    assert [now[key]["value"] for key in typed] == [0.07, 1_100_000, 90_000, "5k", ["Aldi", "Lidl"]]
    assert {now[key]["origin"] for key in typed} == {"own"}
    assert now["formats.store.running_cost"]["origin"] == "default"
    assert saved["summary"].startswith("Set the gross margin to 7%; set the cost to open (store)")
    assert "formats.drive thru.cost" not in by_key(
        ask("set_market", settings={"formats.drive thru": None})
    )


def test_a_value_that_is_shown_reads_back_as_itself(ask):
    for one in by_key(ask("market_settings", market="atlanta")).values():
        assert value_of(one["key"], one["text"]) == (one["value"] if one["text"] else None), one


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"trade.margin": "35"}, "Gross margin must be a share up to 100%, such as 35% or 0.35"),
        ({"trade.margin": -0.1}, "Gross margin should be greater than or equal to 0"),
        ({"formats.shop.cost": "lots"}, "Cost to open (shop) must be an amount of dollars"),
        ({"formats.shop.cost": None}, "Cost to open (shop) is needed."),
        ({"trade.assumptions.max_km": 900}, "Reach in km must be from 0.001 to 500"),
        ({"formats.a.b.cost": 1}, "A format's name takes"),
        ({"trade.margn": 0.3}, "There is no setting 'margn'. Did you mean 'margin'?"),
        ({"area.counties": "Nowhere, IA"}, "Counties: "),
        ({"competitors.chains": [None]}, "The settings cannot hold that"),
    ],
)
def test_a_refusal_names_the_setting_plainly_and_changes_nothing(town, ask, settings, message):
    before = (town / "market.toml").read_bytes()
    with pytest.raises(InputError) as refusal:
        ask("set_market", settings=settings)
    assert str(refusal.value).startswith(message)
    assert (town / "market.toml").read_bytes() == before


def test_a_remote_caller_names_no_file_and_no_address(town, ask):
    before = (town / "market.toml").read_bytes()
    (roads := town / "roads.osm.pbf").write_bytes(b"")
    with stand_in() as router:
        for name, value in (("url", router.url), ("file", str(roads))):
            for settings in (
                {f"travel.{name}": value},
                {"travel": {name: value}},
                {"travel": f"{{ {name} = {json.dumps(value)} }}"},
            ):
                with pytest.raises(InputError, match="only at the terminal"):
                    ask("set_market", settings=settings)
    assert not router.asked
    assert (town / "market.toml").read_bytes() == before


def test_a_path_that_was_set_at_the_terminal_is_kept_and_never_shown(town, ask, run, tmp_path):
    roads = tmp_path / "private" / "roads.osm.pbf"
    run("market", "set", "travel.source=straight", f"travel.file={roads}", "--market", "town")
    replies = [ask("set_market", settings={"trade.margin": 0.3}), ask("market_history")]
    assert "private" in (town / "market.toml").read_text("utf-8")
    assert "private" not in json.dumps(replies)


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("Set trade.margin=31%", "Set the gross margin to 31%"),
        (
            "Set title=Our town formats.shop.rent= travel.file=/maps/a b.pbf",
            "Set the title to Our town; removed the rent (shop); changed the travel file",
        ),
        ("Changed stores.csv, market.toml", "Changed the stores, the settings"),
        (
            "Imported 8 rows of stock from May.xlsx, in place of the earlier stock.csv",
            "Imported 8 rows of stock from May.xlsx, in place of the earlier ones",
        ),
        ("Set the title to a=b", "Set the title to a=b"),
    ],
)
def test_changes_that_earlier_releases_recorded_are_put_in_plain_words(stored, shown):
    assert summary_in_words(stored) == shown


def test_a_public_server_shows_no_data_and_a_read_only_one_changes_none():
    reading = {
        "market_settings",
        "list_tables",
        "market_history",
        "read_table",
        "list_deleted_markets",
    }
    writing = {"set_market", "undo_change", "edit_table", "refresh_market"}
    writing |= {"rename_market", "delete_market", "restore_market"}
    ours = reading | writing
    assert ours <= Dispatcher().operations.keys()
    assert ours & Dispatcher(writes=False).operations.keys() == reading
    assert not ours & Dispatcher(public=True).operations.keys()
