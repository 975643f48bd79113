"""`candy build`, and what it leaves in the history that `candy pipeline` shows."""

import json
import subprocess
import sys

import dagster as dg
import pytest

from dagster_project.definitions import defs
from dagster_project.instance import open_instance, run_lock
from dagster_project.markets import register_markets, runs_in_progress
from dagster_project.pipeline import abandoned_runs
from service import call
from tests.support.markets import bakery
from tests.support.processes import CANDY, environment, killed_while_it_builds
from warehouse.build.published import attach
from warehouse.market.home import find_market
from warehouse.sql_files import sql_names

CHECKS = """query ($run: ID!) { logsForRun(runId: $run) { ... on EventConnection { events {
  ... on AssetCheckEvaluationEvent { evaluation { assetKey { path } success } }
} } } }"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path))
    return tmp_path


def check_results(home, run_id):
    """Whether each asset's check passed, from the GraphQL API that the UI reads."""
    command = [sys.executable, "-c", "from dagster_graphql.cli import main; main()"]
    words = ["--empty-workspace", "--text", CHECKS, "--variables", json.dumps({"run": run_id})]
    reply = subprocess.check_output(command + words, env=environment(DAGSTER_HOME=home / "dagster"))
    events = json.loads(reply)["data"]["logsForRun"]["events"]
    results = [event["evaluation"] for event in events if event]
    return {result["assetKey"]["path"][0]: result["success"] for result in results}


def test_every_table_and_view_is_an_asset_that_comes_before_the_publish():
    needs = {
        spec.key: [dep.asset_key for dep in spec.deps] for spec in defs.resolve_all_asset_specs()
    }
    before = [dg.AssetKey("manifest")]
    for key in before:
        before += set(needs[key]) - set(before)
    assert set(before) == set(needs)
    assert {*sql_names("tables"), *sql_names("views")} <= {key.to_user_string() for key in before}


def test_a_build_is_in_the_history_with_its_assets_and_checks(home, run):
    market = bakery(home / "elsewhere" / "riverton")
    run("build", "--market", market)
    (market / "stores.csv").write_text("id,type,lon,lat\na,van,-93,41\n")
    said = run("build", "--market", market, exits=2)
    assert "stores.csv: line 2: unknown store type 'van'" in said

    with open_instance() as instance:
        failed, passed = (record.dagster_run for record in instance.get_run_records())
        assert (passed.job_name, passed.is_success, failed.is_failure) == ("build", True, True)
        assert passed.tags["dagster/partition"] == "riverton"
        made = {key.to_user_string() for key in instance.get_asset_keys()}
        assert {"snapshot", *sql_names("tables"), *sql_names("views")} <= made
        published = instance.get_latest_materialization_event(dg.AssetKey("manifest"))
        tracts = instance.get_latest_materialization_event(dg.AssetKey("tracts"))
    assert published.run_id == passed.run_id
    assert tracts.asset_materialization.metadata["dagster/row_count"].value == 12
    every_check = dict.fromkeys(["snapshot", *sql_names("checks")], True)
    assert check_results(home, passed.run_id) == every_check
    assert check_results(home, failed.run_id)["raw_stores"] is False


@pytest.mark.acceptance
def test_a_folder_named_like_another_market_is_not_recorded_as_that_market(home, run):
    market = bakery(home / "elsewhere" / "atlanta")
    assert "tracts 12," in run("build", "--market", market)
    with open_instance() as instance:
        [record] = instance.get_run_records()
    assert record.dagster_run.tags["dagster/partition"] == str(market)


@pytest.mark.acceptance
def test_three_first_builds_at_once_are_all_published_and_recorded(home):
    markets = [bakery(home / "a"), bakery(home / "b"), home / "b"]
    words = [*CANDY, "build", "--market"]
    builds = [subprocess.Popen([*words, market], env=environment()) for market in markets]
    assert [build.wait() for build in builds] == [0, 0, 0]
    with open_instance() as instance:
        assert [one.dagster_run.is_success for one in instance.get_run_records()] == [True] * 3


def test_a_killed_build_leaves_the_previous_warehouse_and_does_not_hold_the_queue(home):
    market = bakery(home / "riverton")
    before = call("describe_market", market=str(market))
    (market / "stores.csv").write_text("id,lon,lat\nlater,-93.7,41.5\n")
    killed_while_it_builds("build", "--market", market)
    with attach(find_market(str(market)).warehouse) as db:
        published = db.sql("SELECT build, id FROM manifest, stores").fetchall()
    assert published == [(before["build"], "b1")]
    assert [one["id"] for one in call("describe_market", market=str(market))["stores"]] == ["later"]

    with open_instance() as instance:
        [killed] = runs_in_progress(instance)
        assert abandoned_runs(instance, earlier=set()) == [killed.run_id]
        with run_lock(killed.run_id):  # as if it were still at work
            assert abandoned_runs(instance, earlier={killed.run_id}) == []
            register_markets(instance)
            assert instance.has_dynamic_partition("markets", "riverton")
