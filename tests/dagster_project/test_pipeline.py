"""Dagster's schedule and its UI."""

import re
import subprocess
import sys
from contextlib import contextmanager

import dagster as dg
import httpx
import pytest

from dagster_project.definitions import defs
from dagster_project.schedule import monthly_refresh
from service.cli.main import main
from tests.support import two_state_market
from tests.support.browser import chromium, open_tab
from tests.support.markets import bakery
from tests.support.processes import CANDY, environment, killed_while_it_builds, stop
from tests.support.servers import until
from tests.support.source_server import KEY, Reply
from warehouse.market.home import find_market


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path))
    two_state_market.create(tmp_path / "markets" / "forks")
    return tmp_path


@pytest.mark.acceptance
def test_a_tick_fetches_only_the_markets_that_follow_the_sources(home, sources):
    (bakery(home / "markets" / "broken") / "market.toml").write_text("format = 'x'")
    with dg.instance_for_test({"telemetry": {"enabled": False}}) as instance:
        requests = {
            one.partition_key: one for one in monthly_refresh(dg.build_schedule_context(instance))
        }
        live = [name for name, one in requests.items() if one.tags["candy/live"] == "true"]
        assert (sorted(requests), live) == (["atlanta", "broken", "forks", "houston"], ["forks"])

        defs.resolve_job_def("refresh").execute_in_process(
            instance=instance, partition_key="forks", tags=requests["forks"].tags
        )
        events = [
            instance.get_latest_materialization_event(dg.AssetKey(asset))
            for asset in ("source_boundaries", "tracts")
        ]
    assert two_state_market.rows(find_market("forks"), "SELECT count(*) FROM tracts") == [(8,)]
    for shown in (event.asset_materialization.metadata for event in events):
        assert shown["dagster/row_count"].value == 8
        assert shown["dagster/column_schema"].value.columns[0].name == "geoid"
        assert shown["preview"].records[0].data["geoid"] == "20091000100"


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("CANDY_SCHEDULE", "monthly"),
        ("CANDY_SCHEDULE", "*/90 * * * *"),
        ("CANDY_SCHEDULE", "0 6 31 4 *"),
        ("CANDY_RETRY_SECONDS", "2s"),
    ],
)
def test_a_bad_setting_is_one_line_and_starts_nothing(home, variable, value, monkeypatch, capsys):
    monkeypatch.setenv(variable, value)
    monkeypatch.setenv("CANDY_MARKET", "forks")
    for module in ("definitions", "schedule", "assets"):  # as in a new process
        monkeypatch.delitem(sys.modules, f"dagster_project.{module}")
    assert main(["pipeline", "--port", "0", "--no-browser"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert f"{variable} is {value!r}" in line


@pytest.mark.parametrize("content", ["telemetry: [", "telemetri: {enabled: false}"])
def test_a_broken_dagster_yaml_is_one_line(home, content, monkeypatch, capsys):
    monkeypatch.setenv("CANDY_MARKET", "forks")
    (home / "dagster").mkdir()
    (home / "dagster/dagster.yaml").write_text(content)
    assert main(["pipeline", "--port", "0", "--no-browser"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "dagster.yaml. Correct it, or delete it" in line


@contextmanager
def pipeline(home, **env):
    log = home / "pipeline.log"
    with log.open("w") as sink:
        words = [*CANDY, "pipeline", "--port", "0", "--no-browser"]
        process = subprocess.Popen(words, stdout=sink, stderr=sink, env=environment(**env))
    try:
        yield until(lambda: re.search(r"Serving at (\S+)", log.read_text()), 300)[1]
    finally:
        stop(process, 120)


def published_runs(url):
    query = "{ runsOrError { ... on Runs { results { status tags { key value } } } } }"
    runs = httpx.post(f"{url}/graphql", json={"query": query}, timeout=60).json()
    return [
        {tag["key"]: tag["value"] for tag in run["tags"]}
        for run in runs["data"]["runsOrError"]["results"]
        if run["status"] == "SUCCESS"
    ]


@pytest.mark.acceptance
def test_the_ui_materializes_a_market_and_a_tick_publishes_another(home, sources):
    # Its run must not hold the queue.
    killed_while_it_builds("build", "--market", bakery(home / "riverton"))
    with pipeline(home) as url, chromium() as browser, open_tab(browser, width=1600) as tab:
        page = tab.page
        page.goto(f"{url}/assets/snapshot?view=lineage&lineageScope=neighbors")
        for neighbour in ("source_acs", "raw_settings"):
            page.get_by_text(neighbour).first.wait_for()
        page.goto(f"{url}/asset-groups")
        page.get_by_role("button", name="Materialize all").click()
        page.get_by_text("Select a partition or create one").click()
        page.get_by_text("atlanta", exact=True).first.click()
        page.get_by_text("Launch runs to").click()  # closes the menu, which can cover the button
        page.get_by_role("button", name="Launch 1 run").click()
        # The page's requests go on only while the test waits inside Playwright.
        page.get_by_text("Launch runs to").wait_for(state="detached")
        until(lambda: published_runs(url), 400)
        page.goto(f"{url}/assets/tracts")
        page.get_by_text("median_income").first.wait_for()
        page.goto(f"{url}/assets/raw_stores?view=checks")
        page.get_by_role("button", name=re.compile("Execute$")).click()
        page.get_by_text("Launched run").wait_for()
        until(lambda: len(published_runs(url)) == 2, 400)
    assert two_state_market.rows(find_market("atlanta"), "SELECT count(*) FROM tracts") == [(1200,)]
    assert sources.asked == []

    outage = iter([Reply(status=503)] * 5)  # longer than one request's retries
    sources.faults = {"mo_wac": lambda reply: next(outage, reply)}
    with pipeline(home, CANDY_SCHEDULE="* * * * *", CENSUS_API_KEY=KEY) as url:
        assert published_runs(url)[-1]["dagster/partition"] == "atlanta"  # history lasts
        until(find_market("forks").warehouse.exists, 600)
    assert two_state_market.rows(find_market("forks"), "SELECT sum(jobs) FROM tracts") == [(4200,)]
    assert not [f for f in home.rglob("*") if f.is_file() and KEY.encode() in f.read_bytes()]
