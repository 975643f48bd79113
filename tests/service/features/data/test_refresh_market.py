import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from candy_engine.errors import InputError
from candy_engine.progress import Stopped, Watcher, watched
from candy_engine.wording import plain_words
from tests.support import two_state_market
from tests.support.servers import stand_in
from tests.support.source_server import public_sources
from tests.support.two_state_market import SHOPS, TRACTS
from warehouse.market.inputs import read_inputs


@pytest.fixture
def sources(home, monkeypatch):
    with public_sources() as served:
        for name, value in served.env.items():
            monkeypatch.setenv(name, value)
        yield served.hold(TRACTS, SHOPS)


@pytest.fixture
def forks(home):
    return two_state_market.create(home / "markets" / "town")


def names(ask):
    page = ask("read_table", kind="competitors")
    return {row["values"][1]: row["number"] for row in page["records"] if not row["left_out"]}, page


def test_a_refresh_tells_its_progress_keeps_corrections_and_asks_about_a_drop(sources, forks, ask):
    heard = []
    with watched(Watcher(heard.append)):
        assert ask("refresh_market")["saved"]
    stages = {one.stage for one in heard}
    assert {"Fetching competitors", "Fetching jobs", "Building the market"} <= stages
    assert not [stage for stage in stages if "." in stage]
    shops, page = names(ask)
    edit = {"kind": "competitors", "action": "change", "version": page["version"]}
    ask("edit_table", **edit, row=shops["Sugar Loft"], cells={"name": "Sugar Attic"})

    sources.hold(TRACTS, [SHOPS[0] | {"id": "another-id"}, SHOPS[-1]])
    before = read_inputs(forks)
    asked = ask("refresh_market", competitors_only=True)
    assert (asked["saved"], len(asked["drops"]), read_inputs(forks)) == (False, 1, before)
    sources.asked.clear()
    assert ask("refresh_market", competitors_only=True, accept_drop=True)["saved"]
    assert list(names(ask)[0]) == ["Sugar Attic"]
    assert not [path for path, *_ in sources.asked if "acs" in path or "tiger" in path.lower()]


def test_the_market_can_be_changed_during_a_download_and_cancel_changes_nothing(
    sources, forks, ask
):
    waiting, go, watcher = threading.Event(), threading.Event(), Watcher()
    sources.faults["catalog"] = lambda reply: (waiting.set(), go.wait(120), reply)[-1]

    def refresh():
        with watched(watcher), pytest.raises(Stopped):
            ask("refresh_market", competitors_only=True)

    two_state_market.edit(forks, area__buffer=True)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(refresh)
        assert waiting.wait(120)
        ask("set_market", settings={"trade.margin": 0.3})
        watcher.stop.set()
        go.set()
        running.result()
    assert not (forks.path / "snapshot").exists()


@pytest.mark.acceptance
def test_sources_that_cannot_be_reached_are_named_plainly(sources, town, ask, monkeypatch):
    with pytest.raises(InputError, match="Choose the kinds of competitor"):
        ask("refresh_market")
    plan = ask("market_settings")["refresh"]
    ask("set_market", settings={plan["setting"]: "Bakery, pet store"})
    assert '["bakery", "pet_store"]' in (town / "market.toml").read_text("utf-8")
    assert [(one["holder"], one["host"]) for one in plan["fetches"]] == [
        ("Overture Maps", "127.0.0.1")
    ]
    with stand_in() as stopped:
        monkeypatch.setenv("CANDY_OVERTURE_URL", stopped.url)
    with (
        plain_words(),
        pytest.raises(InputError, match=r"^Could not reach Overture Maps, so nothing"),
    ):
        ask("refresh_market")
