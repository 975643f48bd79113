"""A source that fails is named with the cause, and changes nothing."""

import logging
import shutil
import traceback

import pytest

from candy_engine import InputError
from service import call
from service.core.builds import build_with_dagster
from tests.support import source_replies, two_state_market
from tests.support.prerequisites import sample
from tests.support.processes import candy
from tests.support.source_server import KEY, Reply, public_sources
from warehouse.market.home import home
from warehouse.sources import overture
from warehouse.sources.acs_summary import SummaryFile

API, OSM = {"key": KEY}, {"competitors__source": "overpass"}
MISSING_KEY = Reply(status=302, headers={"Location": "/data/missing_key.html"})


def always(reply):
    return lambda _: reply


def cut(where):
    """With status 200, and a length that hides the cut."""
    return lambda reply: Reply(reply.body[: where(reply.body)], reply.status)


def hang_up(reply):
    return Reply(reply.body[:100], headers={"Content-Length": len(reply.body)})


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
    "connection lost": ({}, "b19013", hang_up, "Summary File: .*b19013.dat was cut short"),
    "row cut": ({}, "b09001", cut(lambda b: b.index(b"US29095") + 9), "Summary File: .*cut short"),
    "rows lost": ({}, "y2019", AT_A_LINE, "Summary File: .*ends before 4 of the market's tracts"),
    "web page": ({}, "b01001", always(Reply(b"<html><title>Busy</title>")), "File: .*'Busy'"),
    "zip cut": ({}, "29_tract", HALF, "boundaries: cb_2024_29_tract_500k.zip was cut short"),
    "gzip cut": ({}, "mo_wac", HALF, "LODES: mo_wac.* was cut short"),
    "parquet cut": ({}, "part-00000", HALF, "Overture Places: part-00000.* was cut short"),
    "429": (OSM, "interpreter", always(Reply(status=429)), "Overpass: .*429.*after 4 attempts"),
    "503": ({}, "tabblock", always(Reply(status=503)), "blocks: .*503.*after 4 attempts"),
    "expired": ({"competitors__release": "2026-06-17.0"}, "", None, "Overture.* has expired"),
    "label": ({}, "Shells", without_caribbean, "Summary File: B05006 of 2024 has no label .*Carib"),
    "label by API": (API, "groups", without_caribbean, "Data API: B05006 of 2024 has no label"),
    "Connecticut": ({"area__counties": ["09003"]}, "", None, "boundaries: .*planning regions"),
    "no such county": ({"area__counties": ["20999"]}, "", None, "boundaries: .*no county 20999"),
}


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    with public_sources() as served, pytest.MonkeyPatch.context() as patch:
        for name, value in (
            served.hold(two_state_market.TRACTS, two_state_market.SHOPS).env
        ).items():
            patch.setenv(name, value)
        patch.setenv("CENSUS_API_KEY", KEY)
        return build_with_dagster(
            two_state_market.create(tmp_path_factory.mktemp("forks") / "m"), live=True
        )


def fails(published, pattern, **settings):
    folder = published.folder

    def contents():
        files = [folder.warehouse, *folder.path.rglob("*")]
        return {file: file.read_bytes() for file in files if file.is_file()}

    before = contents()
    two_state_market.edit(folder, **settings)
    try:
        with pytest.raises(InputError, match=pattern) as failure:
            build_with_dagster(folder, live=True)
    finally:
        (toml := folder.path / "market.toml").write_bytes(before[toml])
    assert contents() == before
    assert call("describe_market", market=str(folder.path))["build"] == published.id
    return "".join(traceback.format_exception(failure.value))


@pytest.mark.parametrize("case", CASES)
def test_a_failure_names_its_source_and_cause(case, published, sources, monkeypatch, caplog, capfd):
    settings, path, fault, pattern = CASES[case]
    settings = dict(settings)
    monkeypatch.setenv("CENSUS_API_KEY", key := settings.pop("key", ""))
    sources.faults = {path: fault} if fault else {}
    with caplog.at_level(logging.DEBUG):
        said = fails(published, pattern, **settings)
    assert (key or KEY) not in said + caplog.text + "".join(capfd.readouterr())
    history = (file for file in (home() / "dagster").rglob("*") if file.is_file())
    assert not [file for file in history if (key or KEY).encode() in file.read_bytes()]


def test_an_overpass_remark_fails(published, sources):
    sources.files["interpreter"] = sample("overpass_timeout_remark.json").read_bytes()
    fails(published, "Overpass: .*remark 'runtime error: Query timed out", **OSM)


def test_overtures_old_schema_is_named(published, sources):
    old = sample("overture_places_2025_old_schema.parquet").read_bytes()
    sources.files |= {path: old for path in sources.files if path.endswith(".parquet")}
    fails(published, "Overture Places: .*taxonomy.primary.* schema of before December 2025")


def test_connecticut_tracts_that_cannot_be_matched_fail(published, sources):
    tracts = source_replies.grid({"09110": "Capitol"})
    sources.hold([tracts[0] | {"in_2020": "09003777700"}, *tracts[1:]], two_state_market.SHOPS)
    pattern = "Connecticut's county codes changed.* 09110000100"
    fails(published, pattern, area__counties=["09110"])


def test_a_share_over_1_or_a_tract_without_figures_fails_the_checks(published, sources):
    sources.hold(
        [two_state_market.TRACTS[0] | {"child_share": 1.2}, *two_state_market.TRACTS[1:]],
        two_state_market.SHOPS,
    )
    fails(published, "child_share")
    blank = {"pop": source_replies.MISSING, "households": source_replies.MISSING}
    sources.hold(
        [
            two_state_market.TRACTS[0] | blank,
            two_state_market.TRACTS[1] | {"pop": 9000},
            *two_state_market.TRACTS[2:],
        ],
        two_state_market.SHOPS,
    )
    fails(published, "tract 20091000100 neither population nor households")


def test_the_key_is_in_no_file(published):
    files = [*published.folder.path.rglob("*"), *home().rglob("*")]
    assert published.folder.warehouse in files
    assert not [file for file in files if file.is_file() and KEY.encode() in file.read_bytes()]


def test_a_passing_failure_is_retried(sources):
    replies = iter([Reply(status=503), Reply(status=429, headers={"Retry-After": "0"})])
    sources.faults = {"b01003": lambda reply: next(replies, reply)}
    assert SummaryFile(2024).figures(["B01003_001"], ["20091000100"])["20091000100"] == {
        "B01003_001": (4000, 0)
    }
    assert len(sources.asked) == 3


def test_only_the_row_groups_near_the_market_are_fetched(sources):
    assert overture.places_in((-95, 38, -94, 40), source_replies.RELEASE).height == len(
        two_state_market.SHOPS
    )
    spans = [headers["Range"] for *_, headers in sources.asked if "Range" in headers]
    assert spans
    assert not [span for span in spans if int(span[6:].partition("-")[0]) < 1000]


@pytest.mark.acceptance
def test_the_doctor_reports_drift(sources, tmp_path):
    sources.hold(source_replies.grid({"11001": "District of Columbia"}), two_state_market.SHOPS)
    shutil.copytree(two_state_market.create(tmp_path / "m").path, tmp_path / "markets" / "forks")
    well = candy("doctor", "--live", CANDY_HOME=tmp_path, CENSUS_API_KEY=KEY)
    assert well.returncode == 0, well.stdout
    assert f"release {source_replies.RELEASE}" in well.stdout

    sources.faults = {"y2024": lambda reply: Reply(reply.body.replace(b"_E001", b"_001E"))}
    drifted = candy("doctor", "--live", CANDY_HOME=tmp_path)
    [failed] = [line for line in drifted.stdout.splitlines() if line.startswith("failed")]
    assert (drifted.returncode, "has no column B01003_E001" in failed) == (1, True)
