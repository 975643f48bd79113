"""A running server, as a program or a browser meets it."""

import asyncio
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from candy_engine.errors import InputError
from service.core.dispatcher import Dispatcher, without_paths
from service.core.operation import Effect
from service.core.registry import OPERATIONS
from service.http.middleware import BODY_BYTES
from tests.support.browser import chromium, open_tab
from tests.support.markets import bakery
from tests.support.processes import CANDY, candy, environment
from tests.support.servers import assistant, serving, until
from warehouse.market.home import find_market, home
from warehouse.market.lock import build_lock


@pytest.fixture(scope="module")
def server():
    with serving("--queue", 2) as running:
        yield running


@pytest.fixture
def riverton(candy_home):
    """A market in the home of the running server, not yet built."""
    yield bakery(candy_home / "markets" / "riverton")
    find_market("riverton").warehouse.unlink(missing_ok=True)
    shutil.rmtree(candy_home / "markets" / "riverton")


def problem(reply, status):
    assert (reply.status_code, reply.json().get("status")) == (status, status), reply.text
    assert reply.headers["content-type"] == "application/problem+json"
    return reply.json()["detail"]


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("what_if", '{"betta": 1}', 400, "Did you mean 'beta'"),
        ("what_if", '{"beta": NaN}', 400, "finite"),
        ("what_if", '{"remove": ["\\ud800"]}', 400, "remove"),
        ("what_if", "[1]", 400, "should be an object"),
        ("what_if", "{", 400, "not valid JSON"),
        ("what_if", b"\xff\xfe\xfd", 400, "not valid JSON"),
        pytest.param("what_if", "[" * 100_000, 400, "not valid JSON", id="deep"),
        ("what_if?market=atlanta", "{}", 400, "not in the URL"),
        ("layers", '{"segment": "x"}', 400, "Unknown segment"),
        ("whatif", "{}", 404, "Did you mean 'what_if'"),
        ("render_map", "{}", 404, "candy call"),
        ("zones", "{}", 405, "does not answer POST"),
    ],
)
def test_bad_input_is_a_problem_that_names_its_cause(server, path, body, status, cause):
    assert cause in problem(server.http.post(f"/api/{path}", content=body), status)


def test_an_empty_body_takes_the_defaults(server):
    assert server.http.post("/api/what_if").json() == server.call("what_if")


def test_a_body_past_the_limit_is_refused_whether_or_not_its_length_is_declared(server):
    full = b"{}".ljust(BODY_BYTES)
    assert server.http.post("/api/what_if", content=full).status_code == 200
    for path in ("/api/what_if", "/mcp"):
        assert "8 MiB" in problem(server.http.post(path, content=full + b" "), 413)
        assert "8 MiB" in problem(server.http.post(path, content=iter([full, b" "])), 413)


@pytest.mark.parametrize("path", ["/api/what_if", "/mcp", "/health"])
def test_a_foreign_host_or_origin_is_refused(server, path):
    assert "host" in problem(server.http.post(path, headers={"Host": "other.example"}), 403)
    problem(server.http.post(path, headers={"Origin": "https://other.example"}), 403)


def test_zones_are_compressed_and_not_sent_twice(server):
    first = server.http.get("/api/zones")
    assert first.headers["content-encoding"] == "gzip"
    assert first.num_bytes_downloaded < len(first.content) / 3
    layers = server.call("layers")
    assert len(first.json()["features"]) == len(layers["demand"]) == 1200
    assert first.headers["candy-build"] == layers["build"]
    again = server.http.get("/api/zones", headers={"If-None-Match": first.headers["etag"]})
    assert (again.status_code, again.content) == (304, b"")
    plain = server.http.get("/api/zones", headers={"Accept-Encoding": "gzip;q=0"})
    assert "content-encoding" not in plain.headers
    assert plain.content == first.content


def test_the_map_is_sent_as_a_page(server):
    reply = server.http.post("/api/map", json={"layer": "share"})
    assert reply.headers["content-type"].startswith("text/html")
    assert "13089022501" in reply.text


@pytest.mark.parametrize("name", ["%2e%2e/%2e%2e/http/static/start.js", "maps/..%2fdeck.py", "%00"])
def test_only_files_in_the_static_folders_are_served(server, name):
    assert server.http.get("/static/docs/start.js").status_code == 200
    problem(server.http.get(f"/static/{name}"), 404)


def test_a_market_is_a_name_and_never_a_path(server, tmp_path):
    folder = str(bakery(tmp_path / "private"))
    for reply in (
        server.http.post("/api/describe_market", json={"market": folder}),
        server.http.post("/api/layers", json={"market": folder}),
        server.http.get("/api/zones", params={"market": folder}),
    ):
        assert "Unknown market" in problem(reply, 400)


def test_errors_show_no_folder_of_the_host(tmp_path, monkeypatch):
    folder = tmp_path / "clients" / "riverton"
    folder.mkdir(parents=True)
    monkeypatch.setenv("CANDY_MARKET", str(folder))

    def ask(dispatcher, **arguments):
        return asyncio.run(
            dispatcher.run(lambda _: dispatcher.find("what_if")(arguments, dispatcher.context))
        )

    with pytest.raises(InputError, match="clients"):
        ask(Dispatcher(local=True))
    with pytest.raises(InputError, match=r"^The folder riverton is not a market"):
        ask(Dispatcher())
    assert ask(Dispatcher(), market="atlanta").baseline.revenue > 0
    file = home() / "markets/metro/a.csv"
    assert without_paths(f"See {file}, 1/2") == f"See metro{os.sep}a.csv, 1/2"
    assert home().name not in without_paths(f"See {str(file)!r} or {file.as_posix()}")


@pytest.mark.acceptance
def test_files_that_fail_a_check_are_refused_until_they_are_mended(server, riverton):
    good = (riverton / "stores.csv").read_text()
    (riverton / "stores.csv").write_text(good + "b1,Twin,-93.68,41.52\n")
    for _ in range(2):
        assert "b1" in problem(server.http.post("/api/what_if", json={"market": "riverton"}), 400)
    (riverton / "stores.csv").write_text(good)
    assert len(server.call("what_if", market="riverton")["stores"]) == 1


def test_a_fault_is_logged_and_its_text_is_withheld(server, riverton):
    lock = find_market("riverton").warehouse.with_suffix(".lock")
    lock.unlink(missing_ok=True)
    lock.mkdir()
    try:
        detail = problem(server.http.post("/api/what_if", json={"market": "riverton"}), 500)
    finally:
        lock.rmdir()
    assert "riverton.lock" not in detail
    assert "riverton.lock" in server.log.read_text()


@pytest.mark.acceptance
def test_a_new_build_is_picked_up_without_a_restart(server, riverton):
    assert {"name": "riverton"} in server.http.get("/api/markets").json()["markets"]
    before = server.call("describe_market", market="riverton")
    tag = server.http.get("/api/zones?market=riverton").headers["etag"]
    with (riverton / "zones.csv").open("a") as zones:
        zones.write("z99,-93.66,41.52,900\n")
    assert candy("build", "--market", "riverton").returncode == 0
    after = server.call("describe_market", market="riverton")
    assert after["zones"] == before["zones"] + 1
    counted = server.call("run_sql", market="riverton", query="SELECT count(*) FROM tracts")
    assert (counted["build"], counted["rows"]) == (after["build"], [[after["zones"]]])
    zones = server.http.get("/api/zones?market=riverton", headers={"If-None-Match": tag})
    assert len(zones.json()["features"]) == after["zones"]


def test_a_full_slow_queue_answers_503_and_leaves_quick_calls_alone(server, riverton):
    def plan(timeout=300):
        asked = {"market": "riverton", "budget": 3e5, "method": "greedy"}
        return server.http.post("/api/find_sites", json=asked, timeout=timeout)

    def slow():
        return server.http.get("/health").json()["lanes"]["slow"]

    with ThreadPoolExecutor(8) as pool:
        # While we hold its lock, every plan for this market waits for the first build.
        with build_lock(find_market("riverton")):
            admitted = []
            while not slow()["waiting"]:
                admitted.append(pool.submit(plan))
                until(lambda: sum(slow().values()) == len(admitted))
            with pytest.raises(httpx.ReadTimeout):
                plan(timeout=0.3)
            until(lambda: slow()["waiting"] == 1)  # the caller who left has lost their place
            admitted.append(pool.submit(plan))
            until(lambda: slow()["waiting"] == 2)

            refused = plan()
            assert "queue is full" in problem(refused, 503)
            assert int(refused.headers["retry-after"]) >= 1
            assert server.call("what_if")["baseline"]["revenue"] > 0
            assert server.call("run_sql", query="SELECT 7")["rows"] == [[7]]
        assert {done.result().status_code for done in admitted} == {200}


@pytest.mark.acceptance
def test_the_docs_load_offline_and_can_call_an_operation(server):
    paths = server.http.get("/openapi.json").json()["paths"]
    for name, operation in OPERATIONS.items():
        assert (f"/api/{name}" in paths) == (Effect.LOCAL_FILES not in operation.effects)
    with chromium() as browser, open_tab(browser, f"{server.url}/docs") as tab:
        tab.page.get_by_text("/api/what_if").click()
        tab.page.get_by_role("button", name="Try it out").click()
        with tab.page.expect_response("**/api/what_if") as answered:
            tab.page.get_by_role("button", name="Execute").click()
        assert answered.value.status == 200
        assert (tab.errors, tab.blocked) == ([], [])


def test_a_token_guards_the_data_but_not_the_page(tmp_path):
    folder = bakery(tmp_path / "atlanta")  # a folder that shares a bundled market's name
    with serving("--market", folder, CANDY_TOKEN="s3cret") as guarded:
        for path in ("/health", "/docs", "/static/js/main.js", "/static/docs/start.js"):
            assert guarded.http.get(path).status_code == 200
        for path in ("/api/what_if", "/api/zones", "/api/markets", "/mcp"):
            for given in ("Bearer", "Bearer s3cre", "Basic s3cret"):
                problem(guarded.http.post(path, headers={"Authorization": given}), 401)
        guarded.http.headers["Authorization"] = "Bearer s3cret"
        default = guarded.http.get("/api/markets").json()["default"]
        assert guarded.call("describe_market", market=default)["title"] == "Riverton"
        view = guarded.call("load_view", link="closed=b1")
        assert (view["args"]["market"], view["args"]["remove"]) == (default, ["b1"])

        if sys.platform != "win32":  # there Ctrl-C goes to the whole console, and so to pytest
            guarded.process.send_signal(signal.SIGINT)
            guarded.process.wait(60)
        assert "Traceback" not in guarded.log.read_text()


def test_a_public_server_offers_no_sql_and_nothing_that_writes():
    barred = Effect.RUNS_SQL | Effect.WRITES | Effect.LOCAL_FILES | Effect.PRIVATE
    harmless = {name for name, one in OPERATIONS.items() if not one.effects & barred}

    async def over_mcp(url):
        async with assistant(url) as client:
            assert {tool.name for tool in (await client.list_tools()).tools} == harmless
            assert (await client.call_tool("run_sql", {"query": "SELECT 1"})).is_error
            assert "schema" not in {one.name for one in (await client.list_resources()).resources}

    with serving("--public", "--allow-host", "plan.example") as public:
        asyncio.run(over_mcp(public.url))
        public.http.headers.update({"Host": "plan.example", "Origin": "https://plan.example"})
        assert public.call("what_if")["baseline"]["revenue"] > 0
        assert "public" in problem(public.http.post("/api/run_sql", json={"query": "FROM a"}), 404)
        assert "run_sql" not in json.dumps(public.http.get("/openapi.json").json()["paths"])


@pytest.mark.acceptance
@pytest.mark.parametrize(("flags", "opens"), [([], True), (["--no-browser"], False)])
def test_at_a_terminal_it_opens_the_dashboard(tmp_path, flags, opens):
    pty = pytest.importorskip("pty")
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}.part && mv {opened}.part {opened}\n')
    browser.chmod(0o755)
    ours, theirs = pty.openpty()
    command = [*CANDY, "serve", "--port", "0", *flags]
    process = subprocess.Popen(
        command, stdin=theirs, stderr=theirs, env=environment(BROWSER=browser)
    )
    os.close(theirs)
    with os.fdopen(ours) as screen:
        try:
            url = next(line for line in screen if "Serving at" in line).split()[2]
            assert httpx.get(url, trust_env=False).status_code == 200
            if opens:
                assert until(lambda: opened.exists() and opened.read_text().strip()) == url
        finally:
            process.terminate()
            process.wait()
    assert opened.exists() == opens


@pytest.mark.acceptance
def test_a_server_that_cannot_start_says_why():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        busy = candy("serve", "--port", port)
        unguarded = candy("serve", "--port", port, "--host", "0.0.0.0")
    assert (busy.returncode, unguarded.returncode) == (2, 2)
    assert "--port" in busy.stderr
    assert "CANDY_TOKEN" in unguarded.stderr
