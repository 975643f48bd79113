"""An asset for each public source, the snapshot that they make, and the check on it."""

import dagster as dg

from candy_engine.errors import InputError
from dagster_project.markets import MARKETS
from dagster_project.metadata import PREVIEW_ROWS, described
from dagster_project.resources import MarketRun
from warehouse.inputs import CATALOG, Inputs
from warehouse.sources.drops import large_drops
from warehouse.sources.http import SourceError, first_wait
from warehouse.sources.refresh import STEPS, Step

# For an outage that outlasts the retries of one request. Only a scheduled run waits so long.
_RETRIES = dg.RetryPolicy(max_retries=2, delay=150 * first_wait(), backoff=dg.Backoff.EXPONENTIAL)


def _source(name: str, step: Step) -> dg.AssetsDefinition:
    @dg.asset(
        name=name,
        description=step.description,
        deps=step.needs,
        group_name="sources",
        kinds={"python"},
        partitions_def=MARKETS,
        retry_policy=_RETRIES,
    )
    def source(market: dg.ResourceParam[MarketRun]) -> dg.MaterializeResult[None]:
        if not market.live:
            return dg.MaterializeResult(metadata={"fetched": "Nothing: the snapshot is kept."})
        try:
            rows = market.refresh.run(name)
        except InputError as error:
            passing = isinstance(error, SourceError) and error.transient
            failure = dg.Failure(str(error), allow_retries=passing and market.scheduled)
        else:
            if rows is None:
                return dg.MaterializeResult(metadata={"fetched": "Nothing: the market needs none."})
            return described(rows.height, rows.head(PREVIEW_ROWS).to_arrow())
        raise failure

    return source


@dg.asset(deps=list(STEPS), group_name="sources", kinds={"parquet"}, partitions_def=MARKETS)
def snapshot(market: dg.ResourceParam[MarketRun]) -> dg.MaterializeResult[None]:
    """The extracts in the market's snapshot/. New ones are written when the run publishes."""
    if market.live:
        files = market.refresh.files()
        if _what_was_asked(market.staging.inputs) != _what_was_asked(market.refresh.inputs):
            raise InputError("The market changed during the download. Run it again.")
        market.staging.change(files)
    held = sorted(name for name in market.staging.inputs.files if name.startswith("snapshot/"))
    return dg.MaterializeResult(metadata={"files": ", ".join(held) or "none"})


@dg.asset_check(asset=snapshot, blocking=True)
def no_large_drop(market: dg.ResourceParam[MarketRun]) -> dg.AssetCheckResult:
    """Each county keeps 90% of its people and 70% of its jobs, and 70% of competitors remain."""
    drops = large_drops(market.refresh.inputs, market.staging.inputs) if market.live else []
    if drops and not market.accept_drop:
        drops.append(
            "The source may be at fault, so nothing was changed. If the fall is real, run:"
            f" candy build --live --accept-drop --market {market.folder.name}"
        )
    passed = market.accept_drop or not drops
    return dg.AssetCheckResult(passed=passed, metadata={"problems": "\n".join(drops)})


def _what_was_asked(inputs: Inputs) -> tuple[object, ...]:
    settings = inputs.settings
    asked = settings.area, settings.sources, settings.competitors, list(settings.trade.segments)
    return *asked, inputs.files.get(CATALOG), inputs.files.get("zones.csv")


SOURCES = [_source(name, step) for name, step in STEPS.items()]
