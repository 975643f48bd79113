"""`candy profile`"""

import re

import openpyxl
import pytest

from service import call
from tests.support.browser import chromium, open_tab
from tests.support.dashboard import MARKUP
from tests.support.markets import tiny
from tests.support.results import codes
from tests.support.servers import census_reply, stand_in
from warehouse.market.edits import edited_settings
from warehouse.market.templates import settings_for

BLUFFS = "Council Bluffs, IA"


def county(folder, *, buffer):
    folder.mkdir()
    area = {"area.counties": ["19155"], "area.buffer": buffer}
    (folder / "market.toml").write_bytes(edited_settings(settings_for("blank", "County"), area))
    return folder


def people(profile):
    return [ring["population"] for ring in profile["rings"]]


def test_a_place_outside_the_default_market_needs_none_and_leaves_none(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(home := tmp_path / "home"))
    book = tmp_path / "boise.xlsx"
    profile = run("profile", "boise idaho", "--miles", "5,1", "--export", book, "--json")
    assert (profile["name"], profile["place"], profile["national"]) == ("Boise, ID", "Boise", True)
    assert 150_000 < people(profile)[1] < 260_000  # the city has 236,000
    assert profile["rings"][0]["demand"] is None
    assert profile["whole_market"]["population"] == 331_449_281  # the 2020 Census
    column = [row[0] for row in openpyxl.load_workbook(book)["rings"].values]
    assert column[1:] == pytest.approx(people(profile))
    assert not home.exists()
    assert "outside the default market" in run("profile", "83702", "--beta", 2, exits=2)


def test_rings_cross_a_markets_edge_or_say_what_they_miss(run, tmp_path):
    words = ("profile", BLUFFS, "--miles", "5,40", "--json")
    true = run(*words)
    whole = run(*words, "--market", county(tmp_path / "whole", buffer=True))
    cut = run(*words, "--market", county(tmp_path / "cut", buffer=False))
    assert people(whole) == pytest.approx(people(true), rel=1e-3)
    assert "ring_past_market" not in codes(whole)
    assert whole["whole_market"]["population"] == cut["whole_market"]["population"] == 93_667
    assert "ring_past_market" in codes(cut)
    for part, ring in zip(cut["rings"], true["rings"], strict=True):
        lost = 1 - part["households"] / ring["households"]
        assert lost > 0.25
        assert part["households_missing"] == pytest.approx(lost, abs=0.05)


def test_a_ring_over_the_border_says_that_it_counts_only_the_us():
    assert "ring_past_market" in codes(call("site_profile", place="42.33,-83.045"))
    assert "ring_past_market" not in codes(call("site_profile", place="41.88,-87.62"))  # a lake


def test_the_markets_own_names_come_first():
    store = call("site_profile", place="Midtown")
    assert store["stores"][0]["miles"] == 0
    assert store["rings"] == call("site_profile", lon=store["lon"], lat=store["lat"])["rings"]
    assert call("site_profile", place="Decatur")["county"] == "DeKalb"


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("Springfield", "could be"),
        ("Sandy Sprnigs", "Did you mean Sandy Springs"),
        ("-116.2,43.6", "Did you mean 43.6,-116.2"),
        ("33.78,84.39", "minus sign"),
        ("San Juan, PR", "Puerto Rico"),
        ("2 Oak St, Boise, ID", "every geocoder is off"),
    ],
)
def test_what_is_no_one_place_is_refused(run, place, cause):
    assert cause in " ".join(run("profile", place, exits=2).split())


def test_an_address_is_sent_only_with_consent(run, monkeypatch):
    words = ("profile", "150 N Capitol Blvd, Boise, ID")
    with stand_in(census_reply(("150 N CAPITOL BLVD", -116.2017, 43.6153))) as census:
        monkeypatch.setenv("CANDY_CENSUS_GEOCODER_URL", census.url)
        assert "--geocode" in run(*words, exits=2)
        assert "--geocode" in run(*words, "--no-geocode", exits=2)
        assert "Bosie" in run("profile", "Bosie, ID", "--geocode", exits=2)
        assert census.asked == []
        profile = run(*words, "--geocode", "--json")
    assert (profile["name"], profile["lon"]) == ("150 N CAPITOL BLVD", -116.2017)
    assert profile["sources"][-1]["code"] == "census_geocoder"


def test_the_page_prints_on_one_sheet_and_keeps_names_as_text(run, tmp_path):
    market, page = tiny(tmp_path / "town"), tmp_path / "rings.html"
    quoted = MARKUP.replace('"', '""')
    rivals = "".join(f"Rival {n},-84.3{n},33.7\n" for n in range(9))
    (market / "stores.csv").write_text(f'id,name,lon,lat\ns1,"{quoted}",-84.38,33.76\n')
    (market / "competitors.csv").write_text(f"name,lon,lat\n{rivals}")
    run("profile", "s1", "--market", market, "--page", page)
    assert "exists already" in run("profile", "s1", "--market", market, "--page", page, exits=2)
    with chromium() as browser, open_tab(browser, page.as_uri()) as tab:
        assert tab.page.locator("h1").inner_text() == f"Around {MARKUP}"
        assert tab.page.locator(".map circle.ring").count() == 3
        assert len(re.findall(rb"/Type /Page\b", tab.page.pdf(prefer_css_page_size=True))) == 1
        assert (tab.errors, tab.blocked) == ([], [])
