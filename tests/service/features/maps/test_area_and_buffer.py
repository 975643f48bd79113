"""Maps, rings and cells of Pottawattamie County, Iowa, which lies across the river from Omaha."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import shapely
from playwright.sync_api import expect

from service import call
from service.core.operation import Context
from service.features.maps.geography import landmarks, zones_geojson
from service.features.maps.layers import LayersRequest, zone_layers
from service.features.maps.ramps import by_rank
from service.features.market import creation
from tests.support.browser import chromium, open_tab
from tests.support.dashboard import dashboard
from tests.support.results import codes
from tests.support.servers import serving
from warehouse.market.edits import edited_settings
from warehouse.market.home import lay_out
from warehouse.national import tables

COUNCIL_BLUFFS = {"lon": -95.8608, "lat": 41.2619}
OMAHA = "31055001800"
FAR_REACHING = {"add": [COUNCIL_BLUFFS], "max_km": 120}


def made(folder, counties, settings=None):
    inputs = creation.in_area(
        creation.starting_files("x", "blank"), creation.Area(counties=counties)
    )
    lay_out(folder, {"market.toml": edited_settings(inputs.files["market.toml"], settings or {})})
    return str(folder)


@pytest.fixture(scope="module")
def county(tmp_path_factory):
    return made(tmp_path_factory.mktemp("county"), "19155")


def inside(market, miles, **point):
    return call("site_profile", market=market, miles=[miles], **point)["rings"][0]["inside_market"]


def test_a_ring_is_whole_only_with_omaha(county, tmp_path):
    unbuffered = made(tmp_path, "19155", {"area.buffer": False})
    assert inside(county, 5, **COUNCIL_BLUFFS) == pytest.approx(1)
    assert 0.75 < inside(unbuffered, 5, **COUNCIL_BLUFFS) < 0.9
    assert "ring_past_market" in codes(call("site_profile", market=unbuffered, **COUNCIL_BLUFFS))


def test_a_ring_misses_no_one_at_sea_but_does_in_mexico(tmp_path):
    san_diego = made(tmp_path, "06073")
    assert inside(san_diego, 5, lon=-117.25, lat=32.8) == pytest.approx(1)
    assert 0.4 < inside(san_diego, 3, lon=-117.03, lat=32.545) < 0.65


def test_cells_cover_the_area_and_rank_its_towns_first(county):
    found = call("overlay_suitability", market=county)
    query = "SELECT count(*) FILTER (geoid NOT LIKE '19155%'), sum(land_km2) FROM hexes"
    [(strays, land)] = call("run_sql", market=county, query=query)["rows"]
    true_land = tables.counties().filter(fips="19155")["land_km2"].item()
    assert (strays, land) == (0, pytest.approx(true_land, rel=0.01))
    assert all("Council Bluffs" in cell["label"] for cell in found["hexes"][:3])
    assert len({cell["score"] for cell in found["hexes"]}) == 10
    assert "allocated_by_point" in codes(found)


def test_the_frame_border_and_names_are_the_areas(county):
    found = landmarks(Context().build(LayersRequest(market=county)))
    assert found["frame"] == pytest.approx([-96.02, 41.16, -95.16, 41.51], abs=0.02)
    assert shapely.from_geojson(json.dumps(found["border"])).bounds == tuple(found["frame"])
    assert len(found["counties"]["features"]) == 1
    names = [place["name"] for place in found["places"]]
    assert names[0] == "Council Bluffs"
    assert "Omaha" not in names


def test_a_wider_requests_values_follow_the_zones_that_the_browser_holds(county):
    request = LayersRequest(market=county, **FAR_REACHING)
    held = json.loads(zones_geojson(Context().build(LayersRequest(market=county))))["features"]
    ids, layers = [zone["properties"]["geoid"] for zone in held], zone_layers(request, Context())
    assert len(Context().build(request).zones) > len(ids) == len(layers.share)
    for geoid in (ids[0], OMAHA, ids[-1]):
        tract = call("get_tract", market=county, geoid=geoid, **FAR_REACHING)
        at = ids.index(geoid)
        assert layers.share[at] == pytest.approx(tract["categories"][0]["share"], abs=1e-6)
        assert held[at]["properties"].get("in_area", True) == tract["in_area"]


def test_cells_that_tie_at_the_bottom_do_not_crowd_the_rest_into_one_colour():
    classes = by_rank(np.concatenate([np.ones(900), np.linspace(2, 10, 100)]))
    assert np.bincount(classes.of).tolist() == [900, 50, 25, 15, 7, 3]


@pytest.mark.acceptance
def test_the_exported_map_shows_a_trade_area_across_the_border(county, tmp_path):
    page = call("render_map", market=county, path=str(tmp_path), layer="share", **FAR_REACHING)
    share = call("get_tract", market=county, geoid=OMAHA, **FAR_REACHING)["categories"][0]["share"]
    point = tables.tracts().filter(pl.col("geoid") == OMAHA).select("lon", "lat").row(0)
    with chromium() as browser, open_tab(browser, Path(page["path"]).as_uri()) as tab:
        tab.page.wait_for_selector("#map[data-drawn]")
        x, y = tab.page.evaluate("point => candyMap.getViewports()[0].project(point)", point)
        tab.page.hover("#map canvas", position={"x": x, "y": y})
        tooltip = tab.page.wait_for_selector("#tooltip").inner_text()
        assert all(text in tooltip for text in (OMAHA, "in the buffer", f"{share:.1%}"))
        assert "Border of our area" in tab.page.inner_text("#legend")
        assert tab.errors == []


@pytest.mark.acceptance
def test_the_dashboard_shows_a_wider_requests_figures_in_the_right_zones(tmp_path):
    market = made(tmp_path / "markets" / "county", "19155")
    share = call("get_tract", market=market, geoid=OMAHA, **FAR_REACHING)["categories"][0]["share"]
    with (
        serving(CANDY_HOME=tmp_path) as server,
        chromium() as browser,
        dashboard(browser, server) as board,
    ):
        board.open("market=county&mode=share&scn=store@41.2619,-95.8608").show("Assumptions")
        board.enter("Reach in km", "120")
        board.enter("Find a place", OMAHA)
        expect(board.page.locator("#zone-card")).to_contain_text("in the buffer")
        board.settled().page.mouse.move(*board.spot(0.5, 0.5))
        expect(board.page.locator("#tooltip")).to_contain_text(f"{share:.1%}")
        assert dict(board.asked)["layers"]["max_km"] == 120
        board.check_clean()
