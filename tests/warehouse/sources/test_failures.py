"""A source that fails is named with the cause, and the rest stands."""

import logging
import re
import shutil
import traceback

import pytest

from candy_engine import InputError
from service.core.builds import build_with_dagster
from tests.support import source_replies, two_state_market
from tests.support.prerequisites import sample
from tests.support.processes import candy
from tests.support.refreshing import built_live, causes, refreshed
from tests.support.source_server import KEY, Reply, always, cut, hang_up
from warehouse.market.home import home
from warehouse.sources.cache import cache_folder
from warehouse.tables.extracts import read_extract

API, OSM = {"key": KEY}, {"competitors__source": "overpass"}
MISSING_KEY = Reply(status=302, headers={"Location": "/data/missing_key.html"})


def without_caribbean(reply):
    return Reply(reply.body.replace(b"Caribbean", b"Caribean"))


HALF = cut(lambda body: len(body) // 2)
AT_A_LINE = cut(lambda body: body.index(b"1400000US29095"))
# The settings, the path at fault, the fault, and the message.
CASES = {
    "key page as 200": ({"key": KEY[::-1]}, "", None, r"Data API: .*\(Invalid Key\)"),
    "key redirect": (API, "acs5", always(MISSING_KEY), r"Data API: .*\(Missing Key\)"),
    "204": (API, "acs5", always(Reply(status=204)), r"Data API: it answered 204 \(No Content\)"),
    "key echoed": (API, "acs5", always(Reply(f"bad {KEY}".encode(), 400)), "Data API: .*400.*bad"),
    "json cut": (API, "2019/acs", HALF, "Data API: its reply was cut short"),
    "connection lost": ({}, "b19013", hang_up(100), "Summary File: .*b19013.dat was cut short"),
    "row cut": ({}, "b09001", cut(lambda b: b.index(b"US29095") + 9), "Summary File: .*cut short"),
    "rows lost": ({}, "y2019", AT_A_LINE, "Summary File: .*ends before 4 of the market's tracts"),
    "web page": ({}, "b01001", always(Reply(b"<html><title>Busy</title>")), "File: .*'Busy'"),
    "labels lost": ({}, "Shells", cut(lambda b: b.index(b"B05006|9")), "File: .*end of B05006"),
    "no ranges": ({}, "part-", lambda reply: Reply(reply.body), "Places: .*HTTP Range"),
    "zip cut": ({}, "29_tract", HALF, "boundaries: cb_2024_29_tract_500k.zip was cut short"),
    "gzip cut": ({}, "mo_wac", HALF, "LODES: mo_wac.* was cut short"),
    "parquet cut": ({}, "part-00000", HALF, "Overture Places: part-00000.* was cut short"),
    "429": (OSM, "interpreter", always(Reply(status=429)), "Overpass: .*429.*after 4 attempts"),
    "503": ({}, "tabblock", always(Reply(status=503)), "blocks: .*503.*after 4 attempts"),
    "expired": ({"competitors__release": "2026-06-17.0"}, "", None, "Overture.* has expired"),
    "label": ({}, "Shells", without_caribbean, "Summary File: B05006 of 2024 has no label .*Carib"),
    "label by API": (API, "groups", without_caribbean, "Data API: B05006 of 2024 has no label"),
}


def market(tmp_path, **settings):
    return two_state_market.create(tmp_path / "m", **settings)


@pytest.mark.parametrize("case", CASES)
def test_a_failure_names_its_source_and_cause(case, sources, tmp_path, monkeypatch, caplog, capfd):
    settings, path, fault, pattern = CASES[case]
    settings = dict(settings)
    monkeypatch.setenv("CENSUS_API_KEY", key := settings.pop("key", ""))
    real = source_replies.bundled("19003")  # whose people stand if the ACS gives none
    sources.hold(real + two_state_market.TRACTS, two_state_market.SHOPS)
    sources.faults = {path: fault} if fault else {}
    folder = market(tmp_path, area__counties=["19003", *two_state_market.COUNTIES], **settings)
    with caplog.at_level(logging.DEBUG):
        after = refreshed(folder)
    assert re.search(pattern, causes(after))
    assert {tract["geoid"] for tract in real} <= set(read_extract(after, "zones")["geoid"])
    written = [*after.files.values(), *(file.read_bytes() for file in cache_folder().glob("*/*"))]
    assert (key or KEY) not in caplog.text + "".join(capfd.readouterr())
    assert not [content for content in written if (key or KEY).encode() in content]


def test_an_overpass_remark_is_a_failure(sources, tmp_path):
    sources.files["interpreter"] = sample("overpass_timeout_remark.json").read_bytes()
    assert "remark 'runtime error: Query timed out" in causes(refreshed(market(tmp_path, **OSM)))


def test_overtures_old_schema_is_named(sources, tmp_path):
    old = sample("overture_places_2025_old_schema.parquet").read_bytes()
    sources.files |= {path: old for path in sources.files if path.endswith(".parquet")}
    assert "schema of before December 2025" in causes(refreshed(market(tmp_path)))


@pytest.mark.parametrize(
    ("settings", "pattern"),
    [
        ({"area__counties": ["09003"]}, "former county.*planning regions"),
        ({"area__counties": ["09110"], "sources__acs_year": 2021}, "ACS uses from 2022"),
        ({"area__counties": ["20999"]}, "no county 20999"),
        ({"area__us": True}, "up to 10,000 tracts.* have 84,415"),
        ({"sources__birthplaces__latam": None}, "'latam' has no regions of birth"),
    ],
)
def test_bad_settings_are_refused_before_any_request(settings, pattern, sources, tmp_path):
    with pytest.raises(InputError, match=pattern):
        refreshed(market(tmp_path, **settings))
    assert sources.asked == []


def test_a_build_that_fails_changes_nothing_and_keeps_no_key(sources, tmp_path, monkeypatch):
    monkeypatch.setenv("CENSUS_API_KEY", KEY)
    folder = built_live(market(tmp_path)).folder

    def contents():
        files = [folder.warehouse, *folder.path.rglob("*")]
        return {file: file.read_bytes() for file in files if file.is_file()}

    before = contents()
    impossible = two_state_market.TRACTS[0] | {"child_share": 1.2}
    sources.hold([impossible, *two_state_market.TRACTS[1:]], two_state_market.SHOPS)
    with pytest.raises(InputError, match="child_share"):
        built_live(folder)

    shutil.rmtree(cache_folder())
    sources.asked.clear()
    sources.faults = {"": always(Reply(status=503)), "acs5": always(Reply(KEY.encode(), 400))}
    with pytest.raises(InputError, match="Nothing could be fetched") as failure:
        build_with_dagster(folder, live=True)
    assert contents() == before
    # A host that is down is not waited for again at each of its files.
    assert sum("_29_tabblock" in path for path, *_ in sources.asked) == 1
    assert KEY not in "".join(traceback.format_exception(failure.value))
    kept = [file for file in (*before, *(home() / "dagster").rglob("*")) if file.is_file()]
    assert not [file for file in kept if KEY.encode() in file.read_bytes()]


@pytest.mark.acceptance
def test_the_doctor_reports_drift(sources, tmp_path):
    sources.hold(source_replies.grid({"11001": "District of Columbia"}), two_state_market.SHOPS)
    shutil.copytree(two_state_market.create(tmp_path / "m").path, tmp_path / "markets" / "forks")
    well = candy("doctor", "--live", CANDY_HOME=tmp_path, CENSUS_API_KEY=KEY)
    assert well.returncode == 0, well.stdout
    assert f"release {source_replies.RELEASE}" in well.stdout

    assert not (tmp_path / "downloads").exists()

    sources.faults = {"y2024": lambda reply: Reply(reply.body.replace(b"_E001", b"_001E"))}
    drifted = candy("doctor", "--live", CANDY_HOME=tmp_path)
    [failed] = [line for line in drifted.stdout.splitlines() if line.startswith("failed")]
    assert (drifted.returncode, "has no column B01003_E001" in failed) == (1, True)
