"""Long work on a running server: it reports, it stops with its caller, and it holds no one up."""

import asyncio
import json
import shutil
import subprocess
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import anyio
import pytest

from tests.support.markets import bakery
from tests.support.processes import CANDY, environment
from tests.support.servers import assistant, serving, until
from warehouse.market.home import find_market
from warehouse.market.lock import build_lock

STREAM = {"Accept": "text/event-stream"}
SITE = {"lon": -84.3, "lat": 33.8}
# Each of these would run for far longer than its test.
CURVE = {"budgets": [1e7 + n * 1e6 for n in range(50)], "effort": "normal"}
FORECAST = {"runs": 48_000, "weeks": 520, "demand_cv": 0.3}
QUERY = {"query": "SELECT sum(hash(range)) FROM range(1000000000000)", "max_seconds": 60}
HUGE = CURVE | {"max_km": 500, "may_close": "any"}


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        running.call("find_sites", budget=1e6, effort="quick")  # compiling has no checkpoints
        yield running
        assert "Traceback" not in running.log.read_text("utf-8")


@pytest.fixture
def riverton(candy_home):
    """A market in the home of the running server, not yet built."""
    yield bakery(candy_home / "markets" / "riverton")
    find_market("riverton").warehouse.unlink(missing_ok=True)
    shutil.rmtree(candy_home / "markets" / "riverton")


def health(server):
    return server.http.get("/health").json()


def calls(server, state="running"):
    return sum(lane[state] for lane in health(server)["lanes"].values())


@contextmanager
def stopping(server, count=1):
    """By the end, so many more jobs have raised `Stopped`, and no thread is at work."""
    before = health(server)["stopped"]
    yield
    until(lambda: not calls(server))
    assert health(server)["stopped"] == before + count


@contextmanager
def asking(server, name, arguments, headers=None):
    """A call that is sent, and hung up on at the end."""
    with closing(HTTPConnection(urlsplit(server.url).netloc, timeout=120)) as connection:
        connection.request("POST", f"/api/{name}", json.dumps(arguments), headers or {})
        yield connection


def events(lines):
    for line in lines:
        if line.startswith("event: "):
            yield line.removeprefix("event: "), json.loads(next(lines).removeprefix("data: "))


@contextmanager
def following(server, name, arguments):
    with server.http.stream("POST", f"/api/{name}", json=arguments, headers=STREAM) as reply:
        assert reply.headers["content-type"] == "text/event-stream"
        yield events(reply.iter_lines())


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("budget_curve", CURVE), ("forecast_orders", FORECAST), ("run_sql", QUERY)],
)
def test_hanging_up_stops_the_work(server, name, arguments):
    with stopping(server), asking(server, name, arguments):
        until(lambda: calls(server))
    assert server.call("run_sql", query="SELECT 7")["rows"] == [[7]]


def test_a_stream_tells_how_far_the_work_is_until_its_reader_leaves(server):
    with stopping(server), following(server, "forecast_orders", FORECAST) as told:
        first, second = next(told), next(one for _, one in told if one["done"])
    assert first[0] == "progress"
    assert 0 < second["done"] < 1
    assert second["message"] == f"Simulating the weeks: {second['done']:.0%}"


def test_a_stream_ends_with_the_plain_reply(server):
    asked = {"budget": 3e6, "effort": "quick"}
    with following(server, "find_sites", asked) as told:
        *before, last = told
    assert last == ("result", server.call("find_sites", **asked))
    assert {name for name, _ in before} <= {"progress", "preview"}
    refused = server.http.post("/api/find_sites", json={"budget": -1}, headers=STREAM)
    assert (refused.status_code, refused.json()["status"]) == (400, 400)


def test_an_error_after_the_first_event_is_the_last_event(server, riverton):
    with ExitStack() as stack:
        with build_lock(find_market("riverton")):
            asked = {"market": "riverton", "remove": ["nowhere"]}
            told = stack.enter_context(following(server, "what_if", asked))
            assert next(told)[1]["stage"] == "Loading the market"
        *_, (name, problem) = told
    assert (name, problem["status"]) == ("error", 400)
    assert "nowhere" in problem["detail"]


def test_a_build_goes_on_for_the_others_when_its_first_caller_leaves(server, riverton):
    save = {"market": "riverton", "name": "left", "remove": ["b1"]}
    with ExitStack() as stack:
        with build_lock(find_market("riverton")):
            before = health(server)["stopped"]
            with asking(server, "save_scenario", save):
                until(lambda: calls(server) == 1)
                other = stack.enter_context(
                    asking(server, "list_scenarios", {"market": "riverton"})
                )
                until(lambda: calls(server) == 2)
            until(lambda: calls(server) == 1)
            assert health(server)["stopped"] == before + 1
        assert json.load(other.getresponse())["scenarios"] == []


def test_saving_and_judging_a_site_do_not_wait_for_plans_or_forecasts(server, riverton):
    server.call("what_if", market="riverton")
    with ExitStack() as stack:
        for name, arguments in (("budget_curve", CURVE), ("forecast_orders", FORECAST)):
            waiting = calls(server, "waiting")
            while calls(server, "waiting") == waiting:
                count = calls(server) + waiting
                stack.enter_context(asking(server, name, arguments))
                until(lambda count=count: calls(server) + calls(server, "waiting") > count)
        told = stack.enter_context(following(server, "find_sites", {}))
        assert next(told)[1]["stage"] == "Waiting for other work to finish"
        assert len(server.call("evaluate_sites", sites=[SITE])["sites"]) == 1
        assert server.call("save_scenario", market="riverton", name="a", remove=["b1"])["name"]
        assert calls(server, "waiting") == 3
    until(lambda: not calls(server) + calls(server, "waiting"))


def test_a_very_long_call_is_refused_unless_it_can_be_shown_as_long(server):
    refused = server.http.post("/api/budget_curve", json=HUGE)
    assert refused.status_code == 400
    for words in ("50 plans over", "fewer budgets", "a lower max_km", "text/event-stream"):
        assert words in refused.json()["detail"]
    with stopping(server), following(server, "budget_curve", HUGE) as told:
        long = next(one for _, one in told if one["notice"])
    assert long["expected_seconds"] > 300
    assert long["notice"].startswith("This may take about")


async def cancel_after_news(client):
    """Cancels a forecast once it is under way. Gives the progress that it heard."""
    heard = []

    async def hear(progress, total, message):
        heard.append((progress, message))
        if len(heard) == 2:
            scope.cancel()

    with anyio.CancelScope() as scope:
        await client.call_tool("forecast_orders", FORECAST, progress_callback=hear)
    return heard


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_assistant_hears_progress_and_cancels_over_http(server, mode):
    async def story():
        async with assistant(server.url, mode=mode) as client:
            with stopping(server):
                heard = await cancel_after_news(client)
                await asyncio.to_thread(until, lambda: not calls(server))
            assert not (await client.call_tool("what_if")).is_error
            return heard

    (first, _), (second, message) = asyncio.run(story())
    assert first < second
    assert message.startswith("Simulating the weeks")


def test_an_assistant_cancels_only_its_own_calls_and_all_of_them_by_closing(server):
    def post(session, **message):
        headers = {"Accept": "application/json, text/event-stream", **session}
        return {"url": "/mcp", "json": {"jsonrpc": "2.0", **message}, "headers": headers}

    def session():
        client = {"name": "test", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        reply = server.http.post(**post({}, id=0, method="initialize", params=hello))
        return {"Mcp-Session-Id": reply.headers["mcp-session-id"]}

    ours, theirs = session(), session()
    call = {"id": 1, "method": "tools/call", "params": {"name": "run_sql", "arguments": QUERY}}
    cancel = {"method": "notifications/cancelled", "params": {"requestId": 1}}
    with stopping(server), server.http.stream("POST", **post(ours, **call)) as reply:
        until(lambda: calls(server))
        for other in (theirs, {}):
            assert server.http.post(**post(other, **cancel)).status_code == 202
        server.call("what_if")
        assert calls(server) == 1
        assert server.http.delete("/mcp", headers=ours).status_code == 204
        assert b"result" not in reply.read()
    with stopping(server), server.http.stream("POST", **post(ours, **call)):
        until(lambda: calls(server))


@pytest.mark.acceptance
def test_a_public_server_refuses_very_long_calls_even_with_progress():
    with serving("--public") as public:
        reply = public.http.post("/api/budget_curve", json=HUGE, headers=STREAM)
    assert "this server's limit is 3 minutes" in reply.text


def test_over_stdio_a_cancelled_call_gives_its_thread_back_and_closing_ends_the_server():
    def send(**message):
        process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
        process.stdin.flush()

    def begins(id_):
        """Whether the call gets a thread, or is told to wait."""
        asked = {"name": "forecast_orders", "arguments": FORECAST, "_meta": {"progressToken": id_}}
        send(id=id_, method="tools/call", params=asked)
        return "Waiting" not in hear(id_, "")

    def hear(id_, words):
        for line in process.stdout:
            told = json.loads(line)
            assert not told.get("id"), "a forecast ran to its end"
            told = told.get("params", {})
            if told.get("progressToken") == id_ and words in told["message"]:
                return told["message"]
        raise AssertionError("the server ended")

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*CANDY, "mcp"], text=True, env=environment(), **pipes) as process:
        try:
            client = {"name": "test", "version": "1"}
            hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
            send(id=0, method="initialize", params=hello)
            send(method="notifications/initialized")
            waiting = next(id_ for id_ in range(1, 9) if not begins(id_))
            send(method="notifications/cancelled", params={"requestId": 1})
            hear(waiting, "Simulating")
            rest, log = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 0
    assert "expected_orders" not in rest
    assert "Traceback" not in log
