"""Downloads are resumed and cached, and trust the certificates that the machine does."""

import json
import os
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from candy_engine import InputError
from tests.support import source_replies, two_state_market
from tests.support.prerequisites import ON_WINE, need, sample
from tests.support.refreshing import causes, refreshed
from tests.support.source_server import (
    KEY,
    REJECTED,
    Reply,
    always,
    at_first,
    cut,
    hang_up,
    public_sources,
)
from warehouse.market.travel_settings import TravelSettings
from warehouse.sources import geocoders, overture
from warehouse.sources.acs_summary import SummaryFile
from warehouse.sources.blocks import blocks_path, state_blocks
from warehouse.sources.cache import DAY, cache_folder, forget_unused
from warehouse.sources.downloads import download
from warehouse.sources.hosts import LODES
from warehouse.sources.http import SourceError
from warehouse.travel.server import NoRouter, server_router

PIECE = 2**19  # gdown writes in pieces of this size
LARGE = bytes(range(251)) * 16_000
CUT = hang_up(PIECE + 100)


def right(reply):
    return reply


def get(path="large"):
    return download(LODES, path, lambda file: file.read_bytes())


def ranges(sources):
    return [headers["Range"] for *_, headers in sources.asked if "Range" in headers]


def age_the_cache(days):
    then = time.time() - days * DAY
    for path in cache_folder().rglob("*"):
        os.utime(path, (then, then))


@pytest.fixture
def large(sources):
    sources.files["large"] = LARGE
    return sources


def test_a_connection_that_keeps_dropping_gets_to_the_end(large):
    large.faults = {"large": CUT}
    assert get() == LARGE
    assert ranges(large) == [f"bytes={PIECE * at}-" for at in range(1, 8)]


def test_a_later_run_resumes_what_the_firewall_interrupted(large):
    large.faults = {"large": at_first(CUT, *[always(REJECTED)] * 99)}
    with pytest.raises(SourceError, match=r"Request Rejected.*after 4 attempts"):
        get()
    large.faults = {"large": at_first(always(REJECTED))}
    large.asked.clear()
    assert get() == LARGE
    assert ranges(large)[-1] == f"bytes={PIECE}-"


def test_a_server_without_ranges_is_asked_for_the_whole_file_again(large):
    large.faults = {"large": at_first(CUT, *[always(Reply(LARGE))] * 99)}
    assert get() == LARGE


def test_the_firewalls_own_page_is_waited_out(large):
    page = Reply(sample("census_request_rejected_start.html").read_bytes())
    large.faults = {"large": at_first(always(page), always(Reply(status=503)), always(page))}
    assert get() == LARGE


def test_blocks_that_are_always_rejected_come_from_another_years_file(sources):
    sources.files[blocks_path(2023, "20")] = sources.files[blocks_path(2024, "20")]
    sources.faults = {"TIGER2024": always(REJECTED)}
    assert len(state_blocks(2024, "20", ["20091000100"])) == 1
    sources.asked.clear()
    assert len(state_blocks(2024, "20", ["20091000100"])) == 1
    assert sources.asked == []


def test_a_cut_that_one_market_cannot_see_does_not_reach_another(sources):
    def people(geoid):
        return SummaryFile(2024).figures(["B01003_001"], [geoid])[geoid]["B01003_001"].estimate

    sources.faults = {"b01003": at_first(cut(lambda body: body.index(b"1400000US29095")))}
    assert [people("20091000100"), people("29095000500"), people("29095000600")] == [
        4000,
        4400,
        4500,
    ]
    assert len(sources.asked) == 2


def test_builds_at_once_share_one_download(large):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(get, ["large"] * 3)) == [LARGE] * 3
    assert len(large.asked) == 1


def test_a_file_that_is_too_large_is_refused_and_not_kept(large):
    large.faults = {"large": always(Reply(LARGE, headers={"Content-Length": 2**33}))}
    with pytest.raises(SourceError, match="over the limit of 4 GB"):
        get()
    assert not list(cache_folder().glob("*/large*"))


def test_what_a_damaged_reply_spoiled_is_fetched_at_the_next_run(sources, tmp_path):
    folder = two_state_market.create(tmp_path / "m")
    zeros = lambda reply: Reply(bytes(len(reply.body)), reply.status)  # noqa: E731
    sources.faults = {"part-00000": at_first(right, right, *[zeros] * 4)}
    sources.faults |= dict.fromkeys(["Shells", "29_place"], cut(lambda body: len(body) // 2))
    assert len(set(causes(refreshed(folder)).splitlines())) == 3
    sources.faults = {}
    assert causes(refreshed(folder)) == ""


@pytest.mark.parametrize("key", ["", KEY], ids=["summary_file", "data_api"])
def test_a_month_later_only_overture_is_asked(key, sources, tmp_path, monkeypatch):
    monkeypatch.setenv("CENSUS_API_KEY", key)
    refreshed(two_state_market.create(tmp_path / "m"))
    sources.asked.clear()
    refreshed(other := two_state_market.create(tmp_path / "other", ["20091"]))
    assert sources.asked == []

    age_the_cache(31)
    newer = "2026-12-16.0"
    sources.files |= source_replies.places_files(two_state_market.SHOPS, newer)
    sources.files["catalog.json"] = f'{{"latest": "{newer}"}}'.encode()
    assert newer in refreshed(other).snapshot("competitors")[1][0]["vintage"]
    assert {path.partition("/")[0] for path, *_ in sources.asked} == {"catalog.json", "", "release"}


def test_only_what_has_long_been_unused_is_deleted(large):
    large.files["small"] = b"small"
    get(), get("small")
    age_the_cache(61)
    get("small")
    forget_unused()
    assert [file.name for file in cache_folder().glob("*/[ls]*")] == ["small"]


def test_without_the_catalog_the_newest_release_with_places_is_used(sources):
    for release in ("2026-11-18.2", "2026-11-18.10"):
        sources.files[f"release/{release}/theme=places/type=place/part-0.parquet"] = b""
    sources.files["release/2026-12-16.0/theme=base/type=land/part-0.parquet"] = b""
    del sources.files["catalog.json"]
    assert overture.newest_release() == "2026-11-18.10"


def test_only_the_row_groups_near_the_market_are_fetched(sources):
    [places] = overture.places_in([(-95, 38, -94, 40)], source_replies.RELEASE)
    assert len(places) == len(two_state_market.SHOPS)
    assert min(int(span[6:].partition("-")[0]) for span in ranges(sources)) > 1000


@pytest.fixture
def inspected(tmp_path, monkeypatch):
    """The sources as an office that inspects TLS shows them, and the file of its root."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Office")
    hosts = [x509.IPAddress(ip_address("127.0.0.1"))]
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
        )
        .add_extension(x509.SubjectAlternativeName(hosts), False)
        .add_extension(x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH]), False)
        # On Windows and macOS, only an authority's certificate counts as a root.
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), True)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (root := tmp_path / "root.pem").write_bytes(certificate.public_bytes(pem))
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    (tmp_path / "key.pem").write_bytes(secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(root, tmp_path / "key.pem")
    with public_sources(context) as served:
        for setting, value in served.env.items():
            monkeypatch.setenv(setting, value)
        served.files = {"file": b"1"}
        yield served, root


def test_every_client_says_when_a_certificate_is_the_cause(inspected, monkeypatch):
    served, root = inspected
    ends = [{"distance": 0}]
    table = {"code": "Ok", "durations": [[60]], "sources": ends, "destinations": ends}
    served.faults = {"driving": always(Reply(json.dumps(table).encode()))}
    original = ssl.SSLContext
    clients = [
        lambda: get("file"),
        lambda: LODES.fetch("file", bytes),
        lambda: geocoders.request("GET", f"{served.url}/file", 9, 9, {}),
        lambda: server_router(TravelSettings(url=served.url), 9).table([(0, 0)], [(1, 1)]),
    ]
    for ask in clients:
        with pytest.raises((InputError, geocoders.Unavailable, NoRouter), match="system's store"):
            ask()
    need(not ON_WINE, "under Wine 8, truststore cannot make a chain engine for other roots")
    monkeypatch.setenv("SSL_CERT_FILE", str(root))
    assert [ask() for ask in clients[:3]] == [b"1"] * 3
    assert clients[3]()[0].tolist() == [[60]]
    assert ssl.SSLContext is original
