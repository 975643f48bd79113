"""Runs of part of the pipeline, with the selections that the UI's buttons send."""

import dagster as dg
import pytest

from dagster_project.definitions import defs
from dagster_project.markets import register_markets
from tests.support.markets import bakery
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
            selection = (
                dg.AssetSelection.assets(asset) if asset else dg.AssetSelection.checks(CHECK)
            )
            job = dg.define_asset_job("selected", selection)
            return (
                dg.Definitions(defs.assets, jobs=[job])
                .resolve_job_def("selected")
                .execute_in_process(instance=instance, partition_key=market, raise_on_error=False)
            )

        yield launch


def check_result(run):
    kind = dg.DagsterEventType.ASSET_CHECK_EVALUATION
    [result] = (event.event_specific_data for event in run.all_events if event.event_type is kind)
    return result


def test_materializing_one_asset_publishes_its_market_if_the_checks_pass(launch):
    failed = launch("bad", "raw_stores")
    assert not failed.success
    assert "'van'" in check_result(failed).metadata["problems in bad"].value
    assert not find_market("bad").warehouse.exists()

    assert check_result(launch("good", "raw_stores")).description == "Passed in good."
    with attach(find_market("good").warehouse) as db:
        assert db.sql("SELECT store_id FROM store_revenue").fetchall() == [("b1",)]


@pytest.mark.parametrize("asset", ["raw_zones", "manifest"])
def test_a_check_that_was_not_selected_still_blocks_the_publish(launch, asset):
    run = launch("bad", asset)
    [failure] = (event for event in run.all_events if event.is_step_failure)
    assert "unknown store type 'van'" in str(failure.event_specific_data.error)
    assert not find_market("bad").warehouse.exists()


def test_executing_a_check_checks_every_market_and_publishes_nothing(launch):
    result = check_result(launch(None))
    assert (result.passed, result.description) == (False, "Failed in bad.")
    assert list(result.metadata) == ["problems in bad"]
    assert "'van'" in result.metadata["problems in bad"].value
    assert not find_market("good").warehouse.exists()
