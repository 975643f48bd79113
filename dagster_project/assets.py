"""An asset for each step of a build, and an asset check for each of its checks.

The steps share one staging file, which one rename publishes, so they are one multi-asset. A run
with any asset in it builds and publishes the whole warehouse, and reports what was selected. A
run of checks alone builds only what they look at, and publishes nothing.
"""

from collections.abc import Iterator

import dagster as dg

from candy_engine.errors import InputError, unknown
from dagster_project.markets import MARKETS
from dagster_project.metadata import metadata_of
from warehouse.build.run import BuildRun
from warehouse.build.steps import SOURCES, STEPS, run_steps, steps_for
from warehouse.market.home import MarketFolder, find_market, known_markets
from warehouse.market.inputs import read_inputs
from warehouse.progress import progress_to
from warehouse.sources.http import first_wait
from warehouse.sources.refresh import awaits_fetch

LIVE_TAG = "candy/live"
ACCEPT_DROP_TAG = "candy/accept_drop"
FOLDER_TAG = "candy/folder"
"""The folder of a market that `candy build` was given by its path."""

# By default 5 and 15 minutes. Only a scheduled run waits so long.
_OUTAGE_WAITS = 150 * first_wait(), 450 * first_wait()

Result = dg.MaterializeResult[None] | dg.AssetCheckResult


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            step.name,
            deps=step.needs,
            description=step.description,
            group_name=step.group,
            kinds={step.kind},
            partitions_def=MARKETS,
        )
        for step in STEPS
    ],
    check_specs=[
        dg.AssetCheckSpec(check.name, asset=step.name, description=check.description, blocking=True)
        for step in STEPS
        if (check := step.check)
    ],
    can_subset=True,
)
def warehouse(context: dg.AssetExecutionContext) -> Iterator[Result]:
    try:
        with progress_to(context.log.info):
            yield from _build(context) if context.selected_asset_keys else _checks_alone(context)
        return
    except InputError as error:
        failure = dg.Failure(str(error), allow_retries=False)
    raise failure  # out here, so that the history holds no cause that quotes the Census key


def _build(context: dg.AssetExecutionContext) -> Iterator[Result]:
    folder = _market(context)
    checked = {key.asset_key for key in context.selected_asset_check_keys}
    with _build_run(context, folder) as run:
        for step, output, passed, problems in run_steps(run):
            key = dg.AssetKey(step.name)
            if key in context.selected_asset_keys:
                yield dg.MaterializeResult(asset_key=key, metadata=metadata_of(run, step, output))
            if key in checked:
                yield _check_result(key, {folder.name: (passed, problems)})


def _checks_alone(context: dg.AssetExecutionContext) -> Iterator[Result]:
    """The UI's Execute button names no partition, and then every market is checked."""
    folders = [_market(context)] if context.has_partition_key else known_markets().values()

    def check(asset: str, folder: MarketFolder) -> tuple[bool, list[str]]:
        try:
            with _build_run(context, folder) as run:
                *_, last = run_steps(run, steps_for(asset))
        except InputError as error:
            return False, [str(error)]
        return True, last.problems

    for key in sorted(key.asset_key for key in context.selected_asset_check_keys):
        yield _check_result(key, {one.name: check(key.to_user_string(), one) for one in folders})


def _check_result(asset: dg.AssetKey, markets: dict[str, tuple[bool, list[str]]]) -> Result:
    failed = [name for name, (passed, _) in markets.items() if not passed]
    return dg.AssetCheckResult(
        asset_key=asset,
        passed=not failed,
        description=f"{'Failed' if failed else 'Passed'} in {', '.join(failed or markets)}.",
        metadata={
            f"problems in {name}": "\n".join(problems)
            for name, (_, problems) in markets.items()
            if problems
        },
    )


def _market(context: dg.AssetExecutionContext) -> MarketFolder:
    if not context.has_partition_key:
        raise InputError("Choose a market as the run's partition.")
    if path := context.run.tags.get(FOLDER_TAG):
        return find_market(path)
    if context.partition_key not in (markets := known_markets()):
        raise unknown("market", context.partition_key, markets)
    return markets[context.partition_key]


def _build_run(context: dg.AssetExecutionContext, folder: MarketFolder) -> BuildRun:
    tags = context.run.tags
    live = {"true": True, "false": False}.get(tags.get(LIVE_TAG, "").lower())
    if live is None:
        selected = any(dg.AssetKey(step.name) in context.selected_asset_keys for step in SOURCES)
        live = selected and awaits_fetch(read_inputs(folder))
    return BuildRun(
        folder,
        live=live and context.job_name != "build" and context.has_partition_key,
        accept_drop=tags.get(ACCEPT_DROP_TAG, "").lower() == "true",
        outage_waits=_OUTAGE_WAITS if "dagster/schedule_name" in tags else (),
    )
