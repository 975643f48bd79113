"""An asset for each public source, the snapshot that they make, and the check on it."""

import dagster as dg

from candy_engine.errors import InputError
from dagster_project.metadata import PREVIEW_ROWS, described
from dagster_project.resources import MarketRun
from dagster_project.steps import check, step, verdict
from warehouse.market.history import Change
from warehouse.market.inputs import CATALOG, Inputs
from warehouse.sources.drops import large_drops
from warehouse.sources.http import SourceError, first_wait
from warehouse.sources.refresh import STEPS, Step

# For an outage that outlasts the retries of one request. Only a scheduled run waits so long.
_RETRIES = dg.RetryPolicy(max_retries=2, delay=150 * first_wait(), backoff=dg.Backoff.EXPONENTIAL)


def _source(name: str, source: Step) -> dg.AssetsDefinition:
    def fetch(market: MarketRun) -> dg.MaterializeResult[None]:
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

    return step(
        name,
        source.needs,
        fetch,
        description=source.description,
        group_name="sources",
        kinds={"python"},
        retry_policy=_RETRIES,
    )


def _take_snapshot(market: MarketRun) -> dg.MaterializeResult[None]:
    if market.live:
        files = market.refresh.files()
        if _what_was_asked(market.staging.inputs) != _what_was_asked(market.refresh.inputs):
            raise InputError("The market changed during the download. Run it again.")
        market.staging.change(Change(files, "Fetched from the public sources"))
    held = sorted(name for name in market.staging.inputs.files if name.startswith("snapshot/"))
    return dg.MaterializeResult(metadata={"files": ", ".join(held) or "none"})


def _judge_drops(market: MarketRun) -> dg.AssetCheckResult:
    drops = large_drops(market.refresh.inputs, market.staging.inputs) if market.live else []
    if drops and not market.accept_drop:
        drops.append(
            "The source may be at fault, so nothing was changed. If the fall is real, run:"
            f" candy build --live --accept-drop --market {market.folder.name}"
        )
    return verdict(market, drops, passed=market.accept_drop or not drops)


def _what_was_asked(inputs: Inputs) -> tuple[object, ...]:
    settings = inputs.settings
    asked = settings.area, settings.sources, settings.competitors, list(settings.trade.segments)
    return *asked, inputs.files.get(CATALOG), inputs.files.get("zones.csv")


SOURCES = [_source(name, source) for name, source in STEPS.items()]
snapshot = step(
    "snapshot",
    list(STEPS),
    _take_snapshot,
    description="The extracts in the market's snapshot/. New ones are written on publishing.",
    group_name="sources",
    kinds={"parquet"},
)
no_large_drop = check(
    "snapshot",
    "no_large_drop",
    "Each county keeps 90% of its people and 70% of its jobs, and 70% of competitors remain.",
    _judge_drops,
)
