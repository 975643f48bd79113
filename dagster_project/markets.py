"""Markets as partitions, and the sensor that keeps the list of them current."""

import dagster as dg

from warehouse.market.home import known_markets

MARKETS = dg.DynamicPartitionsDefinition(name="markets")


def register_markets(instance: dg.DagsterInstance) -> list[str]:
    """Make the partitions match the markets that exist, and return their names."""
    names = list(known_markets())
    instance.add_dynamic_partitions("markets", names)
    # `candy build` may be at work on a folder outside CANDY_HOME.
    building = {run.tags.get("dagster/partition") for run in runs_in_progress(instance)}
    for gone in set(instance.get_dynamic_partitions("markets")) - set(names) - building:
        instance.delete_dynamic_partition("markets", gone)
    return names


def runs_in_progress(instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    status = dg.DagsterRunStatus
    running = dg.RunsFilter(statuses=[status.STARTING, status.STARTED, status.CANCELING])
    return [record.dagster_run for record in instance.get_run_records(running)]


@dg.sensor(minimum_interval_seconds=30, default_status=dg.DefaultSensorStatus.RUNNING)
def market_list(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Gives each market a partition. It starts no run."""
    return dg.SkipReason(f"Markets: {', '.join(register_markets(context.instance))}")
