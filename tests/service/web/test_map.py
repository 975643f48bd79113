"""What the map draws, read from its own pixels."""

import json
import re

import pytest
import shapely
from playwright.sync_api import expect

from tests.support.dashboard import BASEMAP, number

LAYERS = {"Demand": "demand", "Our share": "share", "Uncaptured": "uncaptured"}
FAR_SOUTH = "scn=general@33.45,-84.15"


def legend(board):
    """Each class's label by its colour."""
    rows = board.page.locator("#legend .classes li").evaluate_all(
        "rows => rows.map(row => [row.firstChild.style.background, row.textContent])"
    )
    return {(*map(int, re.findall(r"\d+", colour)), 255): label for colour, label in rows}


def holds(label, value):
    """Whether a legend's class, such as `$100k to $140k` or `70% or more`, holds a value."""
    ends = [
        float(end[:-1]) / 100 if end.endswith("%") else number(end)
        for end in re.findall(r"\$[\d,.]+[kM]?|[\d.]+%", label)
    ]
    if not ends:
        return value == 0
    if label.startswith("Under"):
        return 0 < value < ends[0]
    return ends[0] <= value < (ends[1] if len(ends) > 1 else float("inf"))


def zones(board):
    return board.server.http.get("/api/zones").json()["features"]


@pytest.mark.acceptance
def test_each_layer_colours_a_zone_as_its_legend_and_the_api_say(atlanta):
    page = atlanta.page
    values = atlanta.server.call("layers", segment="eastasia")
    row = max(range(1200), key=lambda at: values["specialty"][at] * values["share"][at])
    geoid, land = (zones(atlanta)[row]["properties"][key] for key in ("geoid", "land_km2"))
    shade = {key: values[key][row] / land for key in ("demand", "specialty", "uncaptured")}
    shade["share"] = values["share"][row]
    atlanta.enter("Find a place", geoid)
    expect(page.locator("#zone-card")).to_contain_text(geoid)
    middle = atlanta.spot(0.5, 0.5)
    atlanta.show("demand")
    for label, key in LAYERS.items():
        page.get_by_role("radio", name=label).check()
        assert holds(legend(atlanta.settled())[atlanta.colour_at(*middle)], shade[key])
    page.get_by_label("Segment").select_option(label="East and Southeast Asian")
    assert holds(legend(atlanta.settled())[atlanta.colour_at(*middle)], shade["specialty"])
    page.mouse.move(*middle)
    expect(page.locator("#tooltip")).to_contain_text(f"${values['specialty'][row]:,.0f}")
    page.get_by_role("radio", name="Trade areas").check()
    primary = atlanta.server.call("get_tract", geoid=geoid)["primary_store"]["name"]
    assert legend(atlanta.settled())[atlanta.colour_at(*middle)] == primary
    page.emulate_media(color_scheme="dark")
    page.get_by_role("radio", name="Demand").check()
    assert holds(legend(atlanta.settled())[atlanta.colour_at(*middle)], shade["demand"])


@pytest.mark.acceptance
def test_a_click_opens_the_zones_card_and_moves_nothing_else(atlanta):
    page = atlanta.page
    still = page.locator("header, #explore, #map, #side, #legend, #markers .badge")
    boxes = "all => all.map(one => JSON.stringify(one.getBoundingClientRect()))"
    before = still.evaluate_all(boxes)
    atlanta.click_map(0.53, 0.72)
    assert still.evaluate_all(boxes) == before
    geoid = atlanta.server.call("load_view", link=page.url)["view"]["selected"]
    tract = atlanta.server.call("get_tract", geoid=geoid)
    assert atlanta.figure("demand", "#zone-card") == round(tract["demand"])
    profile = tract["profile"]
    for text in (geoid, f"{profile['pop']:,.0f}", f"${profile['median_income']:,.0f}"):
        expect(page.locator("#zone-card")).to_contain_text(text)

    atlanta.press("Add a General store here")
    atlanta.press("Close the zone's card")
    expect(page.locator("#zone-card")).to_have_count(0)
    atlanta.add("general", 0.53, 0.72)
    at_its_point, clicked = atlanta.args()["add"]
    assert at_its_point["lat"] == pytest.approx(profile["lat"], abs=1e-5)
    [zone] = [zone for zone in zones(atlanta) if zone["properties"]["geoid"] == geoid]
    outline = shapely.from_geojson(json.dumps(zone))
    assert outline.contains(shapely.Point(clicked["lon"], clicked["lat"]))


def test_it_is_readable_with_no_basemap(atlanta):
    page = atlanta.page
    expect(page.locator("#labels .largest")).to_have_text("Atlanta")
    assert page.locator("#labels .place").count() > 8
    expect(page.locator("#markers .existing")).to_have_count(5)
    expect(page.locator("#markers .center")).to_have_count(2)
    expect(page.locator(".credit")).to_have_text("© OpenStreetMap contributors")
    expect(atlanta.alert()).to_have_count(0)


def test_competitors_can_be_hidden(riverton):
    riverton.enter("Find a place", "41.54, -93.63")
    middle = riverton.spot(0.5, 0.5)
    assert riverton.colour_at(*middle) == (255, 255, 255, 255)
    riverton.page.mouse.move(*middle)
    expect(riverton.page.locator("#tooltip")).to_contain_text("Rival")
    riverton.page.get_by_role("checkbox", name="Competitors").uncheck()
    assert riverton.settled().colour_at(*middle) in legend(riverton)  # the zone beneath
    assert "comp=0" in riverton.page.url


def test_search_offers_names_as_they_are_typed_and_asks_outside_only_on_enter(atlanta, census):
    page = atlanta.page
    census.asked.clear()
    page.get_by_label("Find a place").fill("decatu")
    matches = atlanta.server.call("search_place", query="decatu", limit=6, offline=True)["matches"]
    options = page.get_by_role("listbox").get_by_role("option")
    assert {match["in_area"] for match in matches} == {True, False}
    outside = {True: "", False: ", outside the market"}
    expect(options).to_have_text([m["name"] + m["kind"] + outside[m["in_area"]] for m in matches])
    options.nth(1).click()
    expect(page.locator("#zone-card")).to_contain_text(matches[1]["geoid"])

    address = "55 Trinity Ave SW, 30303"
    page.get_by_label("Find a place").fill(address)
    expect(page.locator(".search")).to_contain_text("Press Enter to look it up")
    page.keyboard.press("Enter")
    expect(atlanta.button("Send addresses")).to_be_visible()
    assert census.asked == []
    atlanta.press("Send addresses")
    expect(page.get_by_label("Find a place")).to_have_value("55 TRINITY AVE SW, ATLANTA, GA")
    [found] = atlanta.server.call("geocode", query=address)["matches"]
    expect(page.locator("#zone-card")).to_contain_text(found["geoid"])


@pytest.mark.acceptance
def test_dragging_recolours_the_map_before_the_drop_and_sends_no_geometry(atlanta):
    page = atlanta.open(FAR_SOUTH).page
    start, end = atlanta.middle_of("#marker-0"), atlanta.spot(0.46, 0.76)
    address = page.url
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] - 6, start[1])
    classes = legend(atlanta.settled())
    assert classes[atlanta.colour_at(*end)] == "No sales of ours"
    page.mouse.move(*end, steps=4)
    assert "%" in classes[atlanta.settled().colour_at(*end)]
    assert classes[atlanta.colour_at(*start)] == "No sales of ours"
    assert page.url == address
    page.mouse.up()
    assert atlanta.middle_of("#marker-0") == pytest.approx(end, abs=1)
    atlanta.agrees_with(**atlanta.args())
    assert not {"zones", "landmarks", "describe_market"} & set(dict(atlanta.asked))
    atlanta.press("Undo")
    assert atlanta.middle_of("#marker-0") == pytest.approx(start, abs=1)


def test_a_slow_reply_never_overwrites_a_newer_one(atlanta):
    page = atlanta.open(f"{FAR_SOUTH}&mode=share").page
    start, end = atlanta.middle_of("#marker-0"), atlanta.spot(0.46, 0.76)
    slow = [
        atlanta.hold(path, lambda args: args["add"][0]["lon"] > -84.25)
        for path in ("layers", "what_if")
    ]
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] - 6, start[1])
    atlanta.wait_for(lambda: all(slow))
    page.mouse.move(*end)
    newer = atlanta.settled().colour_at(*end), atlanta.figure("revenue")
    assert "%" in legend(atlanta)[newer[0]]
    # Still in the drag, where earlier requests are left to finish.
    for [route] in slow:
        route.fallback()
        assert route.request.response().json()["build"]
    atlanta.drawn()
    assert (atlanta.colour_at(*end), atlanta.figure("revenue")) == newer
    page.mouse.up()
    atlanta.agrees_with(**atlanta.args())


def test_escape_puts_a_dragged_store_back(riverton):
    page = riverton.open("market=riverton&scn=shop@41.53,-93.65").page
    start = riverton.middle_of("#marker-0")
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] + 80, start[1] + 30, steps=2)
    riverton.keys("Escape")
    page.mouse.up()
    assert riverton.middle_of("#marker-0") == start
    riverton.agrees_with(market="riverton", add=[{"lat": 41.53, "lon": -93.65}])


def test_the_map_pans_and_zooms_and_a_pan_selects_nothing(riverton):
    page, store = riverton.page, "#markers .existing"
    home, (x, y) = riverton.middle_of(store), riverton.spot(0.6, 0.3)
    riverton.drawn()
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 60, y, steps=4)
    page.mouse.up()
    riverton.wait_for(lambda: riverton.middle_of(store)[0] > home[0] + 20)
    assert "sel=" not in page.url
    riverton.press("Show the whole market")
    assert riverton.middle_of(store) == home
    riverton.press("Zoom in")
    middle = riverton.middle_of("#surface")
    assert riverton.middle_of(store)[0] - middle[0] == pytest.approx(
        (home[0] - middle[0]) * 2**0.5, abs=1
    )
    riverton.press("Show the whole market")
    page.mouse.move(x, y)
    page.mouse.wheel(0, -100)
    riverton.wait_for(lambda: riverton.middle_of(store)[0] < home[0] - 10)


def lake():
    """A vector tile that is all water, in the protocol buffer of the Mapbox specification."""

    def field(key, body):
        return bytes([key << 3 | 2, len(body)]) + body

    side, back = b"\x80\x40", b"\xff\x3f"  # 4096 and -4096, zigzag
    square = b"\x09\x00\x00\x1a" + side + b"\x00\x00" + side + back + b"\x00\x0f"
    feature = b"\x18\x03" + field(4, square)
    return field(3, b"\x78\x02" + field(1, b"water") + field(2, feature) + b"\x28\x80\x20")


@pytest.mark.acceptance
def test_the_basemap_is_drawn_and_credited_when_online_and_can_be_turned_off(riverton):
    page, headers = riverton.page, {"Access-Control-Allow-Origin": "*"}
    index = {"tiles": [BASEMAP + "/t/{z}/{x}/{y}.pbf"], "maxzoom": 14}
    page.route(f"{BASEMAP}/planet", lambda route: route.fulfill(json=index, headers=headers))
    page.route(f"{BASEMAP}/t/**", lambda route: route.fulfill(body=lake(), headers=headers))
    corner = riverton.spot(0.97, 0.3)
    riverton.press("Add streets")
    expect(page.locator(".credit")).to_contain_text("OpenFreeMap")
    riverton.wait_for(lambda: riverton.colour_at(*corner)[3] > 0)
    riverton.button("More").click()
    page.get_by_label("Streets").uncheck()
    assert riverton.colour_at(*corner)[3] == 0
    expect(page.locator(".credit")).to_be_empty()
