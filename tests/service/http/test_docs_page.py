"""The page at /docs, and the requests that it fills in."""

import pytest

from service.core.operation import Effect
from service.core.registry import OPERATIONS
from tests.support.browser import chromium, open_tab
from tests.support.servers import serving


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


def test_the_address_with_a_slash_leads_to_the_page(server):
    assert server.http.get("/docs/", follow_redirects=True).url.path == "/docs"


@pytest.mark.acceptance
def test_every_example_works_and_none_changes_a_market(server):
    refused, without = {}, set()
    for path, routes in server.http.get("/openapi.json").json()["paths"].items():
        if route := routes.get("post"):
            body = route["requestBody"]["content"]["application/json"]
            if "example" not in body:
                assert [one["value"] for one in body["examples"].values()] == [""]
                without.add(route["operationId"])
                continue
            parameters = {one["name"]: one["example"] for one in route.get("parameters", [])}
            reply = server.http.post(path.format(**parameters), json=body["example"])
        else:
            reply = server.http.get(path)
        if reply.status_code != 200:
            refused[path] = reply.text
    assert not refused
    offered = server.http.get("/api/markets").json()["operations"]
    writes = {name for name in offered if Effect.WRITES in OPERATIONS[name].effects}
    assert without == writes | {"backtest", "calibrate", "compare_scenarios", "compare_trade_areas"}


@pytest.mark.acceptance
def test_the_page_makes_up_no_request_that_would_change_a_market(server):
    with chromium() as browser, open_tab(browser, f"{server.url}/docs/") as tab:
        sent = []
        tab.page.on("request", lambda request: sent.append(request.method))
        tab.page.get_by_text("/api/undo_change").click()
        tab.page.get_by_role("button", name="Try it out").click()
        assert tab.page.locator("textarea").input_value() == ""
        tab.page.get_by_role("button", name="Execute").click()
        tab.page.locator("textarea.invalid").wait_for()
        assert "POST" not in sent
