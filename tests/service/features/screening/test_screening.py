"""The screening operations and commands, as their callers meet them."""

import csv
import json
import shutil

import pytest

from candy_engine import InputError, limits
from service import call
from service.cli.main import main
from tests.support.markets import BAKERY, bakery
from warehouse.market.home import BUNDLED

CELL, OTHER = "87446c38effffff", "87446cb9affffff"
HOUSTON = {"market": "houston"}
PLAIN, BARE = {"market": "screened-plain"}, {"market": "screened-bare"}


@pytest.fixture(scope="module", autouse=True)
def markets(candy_home):
    plain = bakery(candy_home / "markets" / PLAIN["market"])
    (plain / "market.toml").write_text(BAKERY + "[screening]\nmin_pop = 1e6\n")
    bare = bakery(candy_home / "markets" / BARE["market"])
    (bare / "competitors.csv").unlink()
    (bare / "zones.csv").write_text("lon,lat,households\n-93.7,41.5,900\n-93.6,41.5,300\n")


def codes(operation, arguments):
    return {note["code"] for note in call(operation, **arguments)["caveats"]}


def test_cells_that_had_to_be_coarser_say_so(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "HEXES", 5)
    assert "coarser_cells" in codes("hot_spots", {"market": str(bakery(tmp_path / "small"))})
    assert "coarser_cells" not in codes("hot_spots", HOUSTON)


def test_ready_made_cells_beside_a_users_zones_say_so(tmp_path):
    folder = tmp_path / "mixed"
    shutil.copytree(BUNDLED / "houston", folder)
    (folder / "zones.csv").write_text("lon,lat,pop\n-95.4,29.75,900\n")
    assert "cells_not_from_zones" in codes("hot_spots", {"market": str(folder), "field": "pop"})
    assert "cells_not_from_zones" not in codes("hot_spots", HOUSTON)


def test_atlanta_is_screened_on_its_own_criteria_and_keeps_its_people():
    result = call("overlay_suitability", top_n=10**9)
    assert "child_share" in result["hexes"][0]["parts"]
    assert len(result["hexes"]) == result["cells"]
    people = sum(cell["pop"] or 0 for cell in result["hexes"])
    assert people == pytest.approx(call("describe_market")["population"])
    assert "population_conserved" in {note["code"] for note in result["checks"]}
    validation = call("validate")
    assert "20 shops are too few to validate on" in json.dumps(validation["caveats"])
    assert not any(one["beats_population"] for one in validation["methods"])


def test_weights_are_normalised_and_a_field_left_out_weighs_nothing():
    one, other = (
        call("overlay_suitability", **HOUSTON, weights=weights)["hexes"]
        for weights in ({"pop": 1, "share_25_34": 3}, {"share2534": 75, "pop": 25})
    )
    assert one == other
    assert set(one[0]["parts"]) == {"pop", "share_25_34"}


def test_cells_with_shops_can_be_left_out():
    kept = call("overlay_suitability", **HOUSTON, top_n=880, exclude_existing_independents=True)
    assert len(kept["hexes"]) == 880 - 253
    assert not any(cell["n_indep"] for cell in kept["hexes"])
    alike = call("find_similar", **HOUSTON, query=[CELL], top_n=880, exclude_existing=True)
    assert {cell["h3"] for cell in alike["hexes"]} == {c["h3"] for c in kept["hexes"]} - {CELL}


def test_a_cell_is_most_like_itself():
    best = call("find_similar", **HOUSTON, query=[CELL.upper()])["hexes"][0]
    assert (best["h3"], best["score"]) == (CELL, pytest.approx(1))


def test_a_profile_by_point_agrees_with_the_rankings():
    profile = call("hex_profile", **HOUSTON, lon=-95.2104, lat=29.9502)
    assert (profile["h3"], profile["label"]) == (CELL, "Atascocita")
    assert (profile["ranks"]["overlay"], round(profile["scores"]["overlay"], 2)) == (1, 9.03)
    assert profile["percentiles"]["overlay"] == pytest.approx(100 * 879.5 / 880)
    listed = call("find_similar", **HOUSTON, engine="learned", top_n=880)["hexes"]
    assert listed[profile["ranks"]["learned"] - 1]["h3"] == CELL


@pytest.mark.parametrize(
    ("operation", "arguments", "says"),
    [
        ("hex_profile", {}, "either h3, or both"),
        ("hex_profile", {"h3": "downtown"}, "not an H3 cell"),
        ("hex_profile", {"h3": "86446c38fffffff"}, "resolution 6"),
        ("hex_profile", {"h3": "872830828ffffff"}, "outside this market"),
        ("hex_profile", {"lon": 29.95, "lat": -95.21}, "swapped"),
        ("overlay_suitability", {"weights": {"popp": 1}}, "pop"),
        ("overlay_suitability", {"weights": {"pop": 0}}, "above 0"),
        ("overlay_suitability", {"weights": {"pop": -1}}, "weights"),
        ("overlay_suitability", {"weights": {"jobs": 1}}, "no values for jobs"),
        ("overlay_suitability", {"weights": {"dist_nearest_shop_km": 1}}, "display only"),
        ("find_similar", {"engine": "embeddings"}, "candy import embeddings"),
        ("validate", {"method": "embeddings"}, "candy import embeddings"),
        ("hot_spots", {"field": "pop", "weights": {"pop": 1}}, "overlay alone"),
        ("validate", BARE, "candy import competitors"),
        ("find_sites", {}, "no demand model"),
        ("render_map", {"layer": "share"}, "no demand model"),
        ("render_map", {"layer": "overlay", "beta": 2}, "beta has no part"),
        (
            "render_map",
            {"market": "atlanta", "layer": "share", "field": "pop"},
            "field has no part",
        ),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(operation, arguments, says):
    with pytest.raises(InputError, match=says):
        call(operation, **HOUSTON | arguments)


def test_a_link_holds_the_screening_view_and_drops_only_what_is_wrong():
    link = f"market=houston&screen=open&w=pop:2,medHhIncome:1&like={CELL},x&cell={OTHER}&hot=jobs"
    loaded = call("load_view", link=link)
    assert {
        key: loaded["view"].get(key) for key in ("screen", "weights", "like", "cell", "hot")
    } == {
        "screen": "open",
        "weights": {"pop": 2, "med_hh_income": 1},
        "like": [CELL],
        "cell": OTHER,
        "hot": None,
    }
    assert [one["part"] for one in loaded["dropped"]] == ["like=x", "hot=jobs"]


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["screen"], [CELL, "9.03", "no better than population"]),
        (["screen", "--weights", "pop=1,share_25_34=3"], ["75%"]),
        (["similar", CELL, "--top", "2"], ["1.000", "Why"]),
        (["hex", "29.9502,-95.2104"], [CELL, "12,415"]),
        (["hot-spots", "n_indep"], ["41 hot"]),
        (["validate"], ["0.708", "-0.043", "not shops that succeed"]),
        (["agreement"], ["overlay and learned"]),
    ],
)
def test_the_readable_commands(words, says, capsys):
    assert main([*words, "--market", "houston"]) == 0
    out = capsys.readouterr().out
    assert [part for part in says if part not in out] == []


def test_a_map_of_cells_exports_each_layer(tmp_path):
    words = ["map", tmp_path / "m.html", "--export", tmp_path / "m.csv", "--weights", "pop=1"]
    assert main([*map(str, words), "--market", "houston"]) == 0
    with (tmp_path / "m.csv").open() as file:
        rows = {row["h3"]: row for row in csv.DictReader(file)}
    profile = call("hex_profile", **HOUSTON, h3=OTHER, weights={"pop": 1})
    for name, value in (profile["scores"] | {"hot_spots": profile["overlay_gi_z"]}).items():
        assert float(rows[OTHER][name]) == pytest.approx(value, abs=1e-4)


def test_a_market_with_no_shops_still_gets_its_map_and_report(tmp_path):
    page = call("render_map", **BARE, layer="overlay", path=str(tmp_path / "m.html"))
    assert "no_population" in {note["code"] for note in page["caveats"]}
    assert main(["report", "screening", str(tmp_path / "r.html"), "--market", BARE["market"]]) == 0
    assert "so it is untested" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize("engine", ["open", "learned"])
def test_a_cells_profile_repeats_its_row_in_a_list_of_look_alikes(engine):
    asked = HOUSTON | {"query": [CELL, OTHER], "exclude_existing": True}
    row = call("find_similar", **asked, engine=engine)["hexes"][2]
    profile = call("hex_profile", **asked, h3=row["h3"])
    found = [profile[part][engine] for part in ("scores", "ranks", "why")]
    assert found == [row["score"], 3, row["why"]]
    assert call("hex_profile", **asked, h3=CELL)["ranks"][engine] is None
