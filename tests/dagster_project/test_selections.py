"""Runs of part of the pipeline, with the selections that the UI's buttons send."""

import dagster as dg
import pytest

from dagster_project.definitions import defs
from dagster_project.markets import register_markets
from tests.support.common import bakery
from warehouse.build.published import attach
from warehouse.market.home import find_market

CHECK = dg.AssetCheckKey(dg.AssetKey("raw_stores"), "rows_are_valid")


@pytest.fixture
def launch(tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path))
    bakery(tmp_path / "markets/good")
    (bakery(tmp_path / "markets/bad") / "stores.csv").write_text("id,type,lon,lat\na,van,-93,41\n")
    with dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}) as instance:
        register_markets(instance)

        def launch(market, asset=None):
            """Materialize an asset, with its check, or else execute the stores' check alone."""
            job = defs.resolve_implicit_global_asset_job_def()
            if not asset:
                job = job.get_subset(asset_selection=set(), asset_check_selection={CHECK})
            return job.execute_in_process(
                asset_selection=[dg.AssetKey(asset)] if asset else None,
                instance=instance,
                tags={"dagster/partition": market} if market else {},
                raise_on_error=False,
            )

        launch.instance = instance
        yield launch


def latest_results(instance):
    """By market, as the check's Partitions tab shows them."""
    history = instance.event_log_storage.get_asset_check_execution_history(CHECK, limit=99)
    results = [one.evaluation for one in reversed(history) if one.status.value != "PLANNED"]
    return {result.partition: result.passed for result in results}


def test_materializing_one_asset_publishes_its_market_and_keeps_anothers_failure(launch):
    failed = launch("bad", "raw_stores")
    assert not failed.success
    assert "'van'" in failed.get_asset_check_evaluations()[0].metadata["problems"].value
    assert not find_market("bad").warehouse.exists()

    assert launch("good", "raw_stores").success
    with attach(find_market("good").warehouse) as db:
        assert db.sql("SELECT store_id FROM store_revenue").fetchall() == [("b1",)]
    assert latest_results(launch.instance) == {"bad": False, "good": True}


@pytest.mark.parametrize("asset", ["raw_zones", "manifest"])
def test_a_check_that_was_not_selected_still_blocks_the_publish(launch, asset):
    run = launch("bad", asset)
    assert "unknown store type 'van'" in str(run.failure_data_for_node(asset).error)
    assert not find_market("bad").warehouse.exists()


def test_executing_a_check_gives_a_result_for_each_market_and_publishes_nothing(launch):
    [overall] = launch(None).get_asset_check_evaluations()
    assert overall.description == "Failed in bad."
    newest = launch.instance.event_log_storage.get_asset_check_execution_history(CHECK, limit=1)
    assert not newest[0].evaluation.passed
    each = {"atlanta": True, "bad": False, "good": True, "houston": True}
    assert latest_results(launch.instance) == each | {None: False}
    assert launch(None).get_asset_check_evaluations()[0].description == "Failed in bad."
    assert not find_market("good").warehouse.exists()
