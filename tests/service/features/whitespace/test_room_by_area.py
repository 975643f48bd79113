"""`whitespace`, as an analyst meets it."""

import json
import re

import pytest

from candy_engine import InputError
from service import call
from service.cli.main import main
from tests.service.features.fitting.conftest import candy, fitted, flat, unfitted, weak  # noqa: F401
from tests.support.browser import chromium, open_tab
from tests.support.chains import read_rows
from tests.support.flawed_markets import franchised
from tests.support.markets import tiny
from tests.support.results import codes

ROOMY = [{"dc": dc, "factor": 50} for dc in ("dc-east", "dc-west")]
GENERAL = {"types": ["general"], "hurdle_rate": 0.3}


@pytest.fixture(scope="module")
def atlanta():
    return call("whitespace", **GENERAL)


def test_the_areas_count_every_store_and_site_once(atlanta):
    areas, sites = atlanta["areas"], atlanta["sites"]
    assert atlanta["by"] == "county"
    assert sum(area["stores"] for area in areas) == atlanta["stores"] == 5
    assert sum(area["more"] for area in areas) == atlanta["more"] == len(sites) > 0
    for site in sites:
        tract = call("get_tract", geoid=site["site"].partition("@")[2])
        assert site["area"] == tract["profile"]["county"]
        assert site["irr"] >= 0.3
    for area in areas:
        assert area["npv"] == pytest.approx(
            sum(s["npv"] for s in sites if s["area"] == area["name"])
        )
        assert 0 <= area["next_share"] < 1


def test_the_sites_replay_in_what_if(atlanta):
    added = call("what_if", add=atlanta["add"])["change"]["calendar_revenue"]
    assert atlanta["net_new_sales"] == pytest.approx(added)


def test_it_says_how_many_there_would_be_without_the_caps(atlanta):
    roomy = call("whitespace", capacity_scale=ROOMY, **GENERAL)
    assert atlanta["more"] < atlanta["more_without_caps"] == roomy["more"]
    assert roomy["more_without_caps"] is None
    assert "supply_limits_count" in codes(atlanta) - codes(roomy)


def test_the_planners_rules_hold(atlanta):
    best = atlanta["sites"][0]["site"]
    assert best not in [s["site"] for s in call("whitespace", exclude=[best], **GENERAL)["sites"]]
    spaced = call("whitespace", min_spacing_km=500, **GENERAL)
    assert (spaced["more"], spaced["npv"]) == (0, 0)
    assert {area["next_site"] for area in spaced["areas"]} == {None}


def test_another_owners_territory_has_no_room_unless_it_is_opened(tmp_path):
    franchised(tmp_path / "bakery")
    asked = {"market": str(tmp_path / "bakery"), "min_index": 5}
    kept, opened = (call("whitespace", open_in_territories=o, **asked) for o in ([], ["Ada"]))
    assert kept["more"] < opened["more"]
    assert "candidates_in_territories" in codes(kept) - codes(opened)


def test_own_candidates_count_in_the_town_that_they_lie_in():
    sites = [{"id": "a", "lon": -84.296, "lat": 33.775, "type": "general", "cost": 1000}]
    found = call("whitespace", candidates=sites, by="town", capacity_scale=ROOMY)
    assert [(site["site"], site["area"]) for site in found["sites"]] == [("a", "Decatur")]


def test_a_higher_hurdle_leaves_less_room_and_a_fit_gives_chances(fitted):  # noqa: F811
    low, high = (call("whitespace", market=fitted, hurdle_rate=rate) for rate in (0.02, 0.3))
    assert low["more"] > high["more"] > 0
    assert all(0.3 < site["chance"] <= 1 for site in low["sites"])
    assert low["more"] / 2 < low["expected_to_clear"] < low["more"]
    assert call("whitespace", market=fitted, discount_rate=0.3)["sites"] == high["sites"]


@pytest.mark.parametrize(("market", "why"), [("weak", "no better"), ("unfitted", "not fitted")])
def test_without_dollars_to_trust_it_counts_by_an_index(market, why, request, candy):  # noqa: F811
    market = request.getfixturevalue(market)
    with pytest.raises(InputError, match=f"{why}.*min_index"):
        call("whitespace", market=market)
    found = call("whitespace", market=market, min_index=60)
    assert min(site["net_new_index"] for site in found["sites"]) >= 60
    assert (found["unit"], found["npv"], found["net_new_sales"]) == ("index", None, None)
    text = candy("whitespace", "--market", market, "--min-index", 60)
    assert "$" not in text.partition("Note:")[0]


def test_what_cannot_be_answered_is_refused_with_its_cause(flat, fitted, tmp_path):  # noqa: F811
    settings = tiny(tmp_path / "tiny") / "market.toml"
    settings.write_text(re.sub(r"(?m)^margin.*", "", settings.read_text()))
    for arguments, cause in (
        ({"market": flat, "min_index": 50}, "no effect of location"),
        ({"market": str(settings.parent)}, "needs a margin"),
        ({"hurdle_rate": 0.1, "min_index": 50}, "not both"),
        ({"hurdle_rate": 15}, "hurdle_rate"),
    ):
        with pytest.raises(InputError, match=cause):
            call("whitespace", **arguments)


def write_map(folder, *more):
    flags = ["--types", "general", "--hurdle-rate", "0.3", "--map", str(folder / "map.html")]
    assert main(["whitespace", *flags, *more]) == 0
    return folder / "map.html"


def test_the_export_and_the_map_hold_the_same_counts(atlanta, tmp_path):
    page = write_map(tmp_path, "--export", str(tmp_path / "room.csv")).read_text("utf-8")
    counts = {area["name"]: area["more"] for area in atlanta["areas"]}
    assert {row["name"]: int(row["more"]) for row in read_rows(tmp_path / "room.csv")} == counts
    content = json.loads(re.search(r'<script id="content"[^>]*>(.*?)</script>', page)[1])
    names = [shape["properties"]["place"] for shape in content["zones"]["features"]]
    assert dict(zip(names, content["cell_layers"][0]["values"], strict=True)) == counts
    assert sum("number" in store for store in content["stores"]) == atlanta["more"]


@pytest.mark.acceptance
def test_the_map_draws_in_a_browser(tmp_path):
    with chromium() as browser, open_tab(browser, write_map(tmp_path).as_uri()) as tab:
        tab.page.wait_for_selector("#map[data-drawn=more]")
        tab.page.click("text=More if no caps")
        tab.page.wait_for_selector("#map[data-drawn=uncapped]")
        assert "In each county" in tab.page.inner_text("#legend")
        assert tab.errors == tab.blocked == []
