import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from candy_engine import InputError
from service import call
from service.cli.main import main
from service.core.operation import Context
from service.features.maps.content import map_content
from service.features.maps.customer_content import customer_content
from service.features.maps.geography import landmarks, zones_geojson
from service.features.maps.layers import LayersRequest, zone_layers
from service.features.maps.on_screen import PageRequest
from service.features.maps.operations.render import render_map
from service.features.maps.page import map_page, page_of
from service.features.maps.requests import MapRequest
from service.features.planning.operations.plan import find_sites
from tests.support.files import ROOT
from tests.support.markets import bakery
from tests.support.prerequisites import need

SCENARIO = {"add": [{"lon": -84.4, "lat": 33.6}], "remove": ["s3"], "beta": 1.5}


@pytest.fixture(scope="module")
def riverton(tmp_path_factory):
    return str(bakery(tmp_path_factory.mktemp("maps") / "bakery"))


def content_of(file):
    return content_in(file.read_text(encoding="utf-8"))


def content_in(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def map_of(**arguments):
    return content_in(map_page(PageRequest.parse(arguments), Context()))


def shortened(value):
    if isinstance(value, dict):
        return {key: shortened(item) for key, item in value.items()}
    return list(map(shortened, value[:12])) if isinstance(value, list) else value


@pytest.mark.acceptance
def test_every_kind_of_map_has_the_types_that_its_script_expects(riverton, tmp_path):
    tsc = ROOT / "node_modules/typescript/bin/tsc"
    need(tsc.exists() and shutil.which("node"), "TypeScript or Node is not installed")
    on_screen = {
        "build": call("describe_market")["build"],
        "letters": ["A"],
        "sites": [{"name": "Plaza", "lon": -84.3, "lat": 33.8, "figure": "$1M"}],
        "breaks": [10, 20],
        "drive_times": {"label": "5 minutes", "outlines": [[[-84.3, 33.8], [-84.2, 33.8]]]},
        "camera": {"longitude": -84.3, "latitude": 33.8, "zoom": 9},
    }
    maps = [
        map_of(market=riverton),
        map_of(layer="overlay"),
        map_of(**SCENARIO, on_screen=on_screen),
    ]
    town = bakery(tmp_path / "town")
    (town / "customers.csv").write_text("store_id,geoid,visits\nb1,z00,9\n")
    request = MapRequest.parse({"market": str(town)})
    maps.append(
        json.loads(json.dumps(customer_content(Context().build(request), request, None)[0]))
    )
    types = json.dumps((ROOT / "service/features/maps/template/content.js").as_posix())
    (tmp_path / "maps.ts").write_text(
        f"import type {{ Content }} from {types};\n"
        f"export const maps: Content[] = {json.dumps(shortened(maps), indent=1)};"
    )
    settings = {"extends": (ROOT / "tsconfig.json").as_posix(), "include": ["maps.ts"]}
    (tmp_path / "tsconfig.json").write_text(json.dumps(settings))
    checked = subprocess.run(["node", tsc], cwd=tmp_path, capture_output=True, text=True)
    assert (checked.stdout, checked.returncode) == ("", 0)


def test_markers_show_names_and_no_ids():
    content = map_of(**SCENARIO)
    markers = json.dumps([content[kind] for kind in ("stores", "closed", "centers")])
    assert "Supplied by" in markers
    assert re.findall(r"\b(?:dc-\w+|new-\d+|s\d)\b", markers) == []


def test_layers_agree_with_the_operations():
    request = LayersRequest.parse(SCENARIO | {"segment": "eastasia"})
    layers = zone_layers(request, Context())
    totals = call("store_performance", **SCENARIO)["totals"]
    assert sum(layers.demand) == pytest.approx(totals["market"])
    assert sum(layers.uncaptured) == pytest.approx(totals["market"] - totals["captured"])
    segment = call("segment_markets", segment="eastasia", **SCENARIO)["totals"]
    assert sum(layers.specialty) == pytest.approx(segment["demand"])
    at = layers.primary.index(layers.stores.index("new-0"))
    zone = json.loads(zones_geojson(Context().build(request)))["features"][at]["properties"]
    tract = call("get_tract", geoid=zone["geoid"], **SCENARIO)
    assert tract["primary_store"]["id"] == "new-0"
    captured = sum(category["captured"] for category in tract["categories"])
    assert layers.share[at] == pytest.approx(captured / tract["demand"], abs=1e-6)


def test_landmarks():
    found = landmarks(Context().build(LayersRequest()))
    assert (len(found["counties"]["features"]), len(found["competitors"])) == (10, 20)
    largest = found["places"][0]
    assert largest["name"] == "Atlanta"
    assert (largest["lon"], largest["lat"]) == pytest.approx((-84.4, 33.77), abs=0.03)


def test_a_market_without_segments_has_no_specialty_layer(riverton, tmp_path):
    assert zone_layers(LayersRequest(market=riverton), Context()).segment is None
    for wrong in ({"layer": "specialty"}, {"segment": "latam"}):
        with pytest.raises(InputError, match="segment"):
            call("render_map", market=riverton, path=str(tmp_path), **wrong)
    assert list(tmp_path.iterdir()) == []


def test_default_names_never_collide(riverton, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = {Path(call("render_map", market=riverton)["path"]) for _ in range(3)}
    assert paths == set(tmp_path.iterdir())
    assert [bool(re.fullmatch(r"candy-map-[\d-]+\.html", path.name)) for path in paths] == [
        True
    ] * 3


def test_no_file_is_overwritten_unasked(riverton, tmp_path):
    mine, link, other = tmp_path / "mine.html", tmp_path / "link.html", tmp_path / "notes.txt"
    mine.write_text("mine")
    if sys.platform == "win32":  # a symbolic link takes a privilege there
        link.hardlink_to(mine)
    else:
        link.symlink_to(tmp_path / "nowhere")
    for path in (mine, link):
        with pytest.raises(InputError, match="exists already"):
            call("render_map", market=riverton, path=str(path))
    with pytest.raises(InputError, match=r"should end in \.html"):
        call("render_map", market=riverton, path=str(other), overwrite=True)
    with pytest.raises(InputError, match="on this machine"):
        render_map({"path": str(tmp_path / "remote.html")}, Context(local=False))
    assert (mine.read_text(), set(tmp_path.iterdir())) == ("mine", {mine, link})
    assert main(["map", str(mine), "--market", riverton, "--overwrite"]) == 0
    assert content_of(mine)["title"] == "Riverton"


@pytest.mark.parametrize("path", ["a\0.html", "~no-one-of-this-name/a.html", "x" * 300 + ".html"])
def test_a_name_that_is_no_file_is_explained(path):
    with pytest.raises(InputError, match=r"cannot name a file|Cannot write"):
        call("render_map", path=path)


def test_a_plan_finds_a_taken_name_before_it_looks_at_the_market(tmp_path, capsys):
    (tmp_path / "a.html").write_text("mine")
    assert main(["plan", "--market", "no-such-market", "--map", str(tmp_path / "a.html")]) == 2
    assert "exists already" in capsys.readouterr().err


def test_a_plans_map_numbers_its_picks_as_the_plan_does(riverton, tmp_path, capsys):
    words = [
        "plan",
        "--market",
        riverton,
        "--budget",
        "600k",
        "--add",
        "kiosk@41.5,-93.61@@@Signed",
    ]
    assert main([*words, "--json", "--map", str(tmp_path / "a.html")]) == 0
    picks = json.loads(capsys.readouterr().out)["picks"]
    stores = content_of(tmp_path / "a.html")["stores"]
    planned = {store["number"]: store for store in stores if "number" in store}
    assert len(picks) > 1
    for pick in picks:
        number = pick["rank"]
        assert (planned[number]["lon"], planned[number]["lat"]) == (pick["lon"], pick["lat"])
        assert dict(planned[number]["rows"])["Adds a year"] == f"${pick['marginal_gain']:,.0f}"
    assert planned[len(picks) + 1]["name"] == "Signed"


def test_a_plans_map_withholds_dollars_with_the_plan_and_needs_the_plans_build(riverton):
    plan = find_sites({"market": riverton, "budget": 3e5}, Context())
    request = MapRequest.parse({"market": riverton} | plan.model_dump(include={"add"}))
    build = Context().build(request)
    outcome = request.outcome(build)
    content = map_content(build, outcome, request, plan.model_copy(update={"unit": "index"}))
    shown = json.dumps([content["stores"], content["figures"][1:]])
    costs = {f"${pick.cost:,.0f}" for pick in plan.picks} | {f"${plan.spent / 1e3:.0f}k"}
    assert set(re.findall(r"\$[\d,.]*\d[kM]?", shown)) == costs
    with pytest.raises(InputError, match="rebuilt"):
        page_of(build, outcome, request, plan.model_copy(update={"build": "an-earlier-one"}))
