"""What a live build fetches is laid over the last snapshot and the bundle, and loses neither."""

import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from candy_engine import InputError
from tests.support import source_replies, two_state_market
from tests.support.prerequisites import sample
from tests.support.refreshing import caveats, refreshed
from tests.support.source_server import KEY, Reply, always
from warehouse.build.large_drops import large_drops
from warehouse.market.edits import edited_settings
from warehouse.market.home import find_market
from warehouse.market.inputs import read_inputs
from warehouse.national import tables
from warehouse.sources.cache import cache_folder
from warehouse.sources.refresh import awaits_fetch, follows_sources
from warehouse.tables.extracts import read_extract
from warehouse.tables.raw import read_raw

DOWN = always(Reply(status=503))
EXTRACTS = ("zones", "margins", "blocks", "competitors", "other_places")


def buffered(tmp_path, *counties, **settings):
    return two_state_market.create(tmp_path / "m", counties, area__buffer=True, **settings)


def zones(inputs):
    return read_raw(inputs, "zones").rows.sort("geoid")


@pytest.mark.parametrize(
    "path", ["_tract_", "29_place", "b01003", "b05006", "acs/", "29_tabblock", "LODES8", "release"]
)
def test_a_refresh_with_a_source_down_loses_nothing(path, sources, tmp_path):
    before = refreshed(two_state_market.create(tmp_path / "m"))
    assert caveats(before) == {}
    shutil.rmtree(cache_folder())
    sources.faults = {path: DOWN}
    after = refreshed(before)
    for name in EXTRACTS:
        assert_frame_equal(read_extract(after, name), read_extract(before, name))
    assert credited(after) == credited(before)
    assert list(caveats(after)) == ["not_fetched"]
    sources.faults = {}
    assert caveats(refreshed(after)) == {}


def credited(inputs):
    return {part for one in inputs.snapshot("zones")[1] for part in one["vintage"].split("; ")}


@pytest.mark.parametrize("key", ["", KEY], ids=["summary_file", "data_api"])
def test_suffolks_unpublished_tracts_keep_their_people(key, sources, tmp_path, monkeypatch):
    monkeypatch.setenv("CENSUS_API_KEY", key)
    omitted = sample("acs2024_suffolk_missing_tracts.txt").read_text().split()
    tracts = [one | {"omitted": one["geoid"] in omitted} for one in source_replies.bundled("36103")]
    sources.hold(tracts, [])
    after = refreshed(buffered(tmp_path, "36103", competitors__categories=[]))
    found = zones(after)
    assert len(found) == len(tracts)
    assert found.filter(pl.col("geoid").is_in(omitted))["pop"].sum() == 76_505
    assert "and 11 more. Their 76,505 people" in caveats(after)["tracts_not_in_acs"]
    assert tables.TRACTS_CREDIT in after.snapshot("zones")[1]


def test_a_tract_with_people_and_no_outline_keeps_its_point(sources, tmp_path):
    tracts = source_replies.bundled("19001")
    whole = source_replies.files(tracts, [])
    sources.hold(tracts[1:], two_state_market.SHOPS)
    sources.files |= {path: body for path, body in whole.items() if path.endswith(".dat")}
    first = zones(refreshed(buffered(tmp_path, "19001"))).row(0, named=True)
    assert (first["pop"], first["lon"], first["wkt"]) == (tracts[0]["pop"], tracts[0]["lon"], None)


def test_only_a_folder_from_before_the_bundle_uses_centroids(sources, tmp_path):
    sources.hold(tracts := source_replies.bundled("19003"), two_state_market.SHOPS)
    for buffer, east in ((True, 0), (False, 0), (None, 0.008)):
        folder = two_state_market.create(tmp_path / str(buffer), ["19003"], area__buffer=buffer)
        expected = [tract["lon"] + east for tract in tracts]
        assert zones(refreshed(folder))["lon"].to_list() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("buffer", [True, False])
def test_a_circle_keeps_its_tracts_and_may_be_widened_offline(buffer, sources, tmp_path):
    sources.hold(tracts := source_replies.bundled("19001"), two_state_market.SHOPS)
    circle = {"lon": tracts[0]["lon"], "lat": tracts[0]["lat"], "km": 1}
    folder = two_state_market.create(tmp_path / "m", [], area__buffer=buffer, area__around=circle)
    after = refreshed(folder)
    assert zones(after)["pop"].to_list() == [tracts[0]["pop"]]
    wider = edited_settings(after.files["market.toml"], {"area.around.km": 60})
    found = zones(after.changed({"market.toml": wider}))
    assert found["pop"][: len(tracts)].to_list() == [tract["pop"] for tract in tracts]
    assert len(found) > len(tracts)


@pytest.mark.parametrize(
    ("buffer", "sales", "km"), [(False, "", 15), (True, "", 30), (True, "9000", 70)]
)
def test_competitors_are_fetched_as_far_as_the_buffer_needs(buffer, sales, km, sources, tmp_path):
    tracts = source_replies.bundled("19003")
    top = max(tracts, key=lambda tract: tract["lat"])
    lon, edge = top["lon"], top["lat"] + 0.018
    north = {"inside": km - 1, "outside": km + 1}
    sources.hold(
        tracts, [source_replies.shop(id, id, lon, edge + north[id] / 111.2) for id in north]
    )
    folder = two_state_market.create(
        tmp_path / "m", ["19003"], area__buffer=buffer, trade__assumptions__max_km=15
    )
    (folder.path / "stores.csv").write_text(f"lon,lat,sales\n{lon},{edge},{sales}\n")
    assert read_extract(refreshed(folder), "competitors")["id"].to_list() == ["inside"]


def test_the_first_live_build_is_checked_against_the_bundle(sources, tmp_path):
    before = read_inputs(buffered(tmp_path, "19003"))
    tracts = source_replies.bundled("19003")
    sources.hold(tracts, two_state_market.SHOPS)
    assert large_drops(before, refreshed(before)) == []
    sources.hold(tracts[:1], two_state_market.SHOPS)
    [drop] = large_drops(before, refreshed(before))
    assert drop.startswith("The population of county 19003 fell by")


def test_what_a_source_does_not_publish_becomes_a_caveat(sources, tmp_path):
    kansas = "LODES8/ks/wac/ks_wac_S000_JT00_{}.csv.gz"
    sources.files[kansas.format(2021)] = sources.files.pop(kansas.format(2023))
    sources.faults = dict.fromkeys(["LODES8/mo", "y2019"], always(Reply(status=404)))
    categories = ["candy_store", "chocolateer"]
    after = refreshed(two_state_market.create(tmp_path / "m", competitors__categories=categories))
    found = caveats(after)
    assert "Kansas are of 2021" in found.pop("older_jobs")
    assert "Missouri" in found.pop("no_jobs")
    assert "8" in found.pop("no_2019_population")
    assert "Did you mean 'chocolatier'?" in found.pop("category_not_found")
    assert found == {}
    assert zones(after).select("jobs", "pop_2019").count().row(0) == (4, 0)


def test_connecticut_keeps_its_blocks_jobs_and_history(sources, tmp_path):
    tracts = source_replies.grid({"09110": "Capitol"})
    sources.hold([*tracts[:3], tracts[3] | {"in_2020": "09003777700"}], two_state_market.SHOPS)
    after = refreshed(two_state_market.create(tmp_path / "m", ["09110"]))
    assert zones(after).select("jobs", "pop_2019").rows() == [
        (0, 3900),
        (700, 3900),
        (700, 3900),
        (None, None),
    ]
    assert read_extract(after, "blocks").row(0)[:2] == ("090030001001000", "09110000100")


def test_puerto_rico_alone_needs_the_acs(sources, tmp_path, monkeypatch):
    monkeypatch.setenv("CENSUS_API_KEY", KEY)
    sources.hold(source_replies.grid({"72127": "San Juan"}, -66.1, 18.4), two_state_market.SHOPS)
    folder = buffered(tmp_path, "72127")
    sources.faults = {"acs5": DOWN}
    with pytest.raises(InputError, match=r"(?s)No tract's people could be fetched.*Data API"):
        refreshed(folder)
    sources.faults = {}
    assert read_extract(refreshed(folder), "zones")["latam"].to_list() == [0.1] * 4


def test_ready_made_cells_are_not_given_up_for_less(sources):
    sources.hold(source_replies.grid({"48201": "Harris"}), two_state_market.SHOPS)
    sources.faults = {"release": DOWN}
    with pytest.raises(InputError, match="cells hold figures that could not be fetched"):
        refreshed(find_market("houston"))


def test_a_live_build_replaces_a_damaged_extract(sources, tmp_path):
    whole = refreshed(two_state_market.create(tmp_path / "m"))
    damaged = whole.changed({"snapshot/zones.parquet": b"?", "snapshot/competitors.parquet": None})
    assert refreshed(damaged).files == whole.files


@pytest.mark.parametrize(
    ("county", "buffer", "unasked"),
    [("19003", True, False), ("19003", False, False), ("19003", None, True), ("72127", True, True)],
)
def test_a_bundled_market_is_not_fetched_unasked(county, buffer, unasked, tmp_path):
    inputs = read_inputs(two_state_market.create(tmp_path / "m", [county], area__buffer=buffer))
    assert (awaits_fetch(inputs), follows_sources(inputs)) == (unasked, unasked)
