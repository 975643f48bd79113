"""Steps and checks as Dagster definitions, and the running of a selection of them.

The steps share one staging file, which one rename publishes. So a run of only some of them, as
the UI's buttons make, has to do the work of the others as well.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import dagster as dg

from dagster_project.markets import MARKETS, register_markets
from dagster_project.resources import LIVE_TAG, PARTITION_TAG, MarketRun

Make = Callable[[MarketRun], dg.MaterializeResult[None]]
Judge = Callable[[MarketRun], dg.AssetCheckResult]
PUBLISH = "manifest"


class _Step(NamedTuple):
    deps: Sequence[str]
    make: Make


_STEPS: dict[str, _Step] = {}
_CHECKS: dict[str, Judge] = {}


def step(
    name: str,
    deps: Sequence[str],
    make: Make,
    *,
    description: str,
    group_name: str,
    kinds: set[str],
    retry_policy: dg.RetryPolicy | None = None,
) -> dg.AssetsDefinition:
    """An asset with a partition for each market."""
    _STEPS[name] = _Step(deps, make)

    @dg.asset(
        name=name,
        deps=deps,
        partitions_def=MARKETS,
        description=description,
        group_name=group_name,
        kinds=kinds,
        retry_policy=retry_policy,
    )
    def asset(market: dg.ResourceParam[MarketRun | None]) -> dg.MaterializeResult[None]:
        if market is None:
            raise dg.Failure("Choose a market as the run's partition.", allow_retries=False)
        return market.selection.materialize(name, market) if market.selection else make(market)

    return asset


def check(asset: str, name: str, description: str, judge: Judge) -> dg.AssetChecksDefinition:
    """The one check of an asset. It blocks the publish, and has a result for each market."""
    _CHECKS[asset] = judge

    def run(
        context: dg.AssetCheckExecutionContext, market: dg.ResourceParam[MarketRun | None]
    ) -> dg.AssetCheckResult:
        if market is None:
            return _in_every_market(context)
        return market.selection.check(asset, market) if market.selection else judge(market)

    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return dg.asset_check(
            asset=asset, name=name, description=description, blocking=True, partitions_def=MARKETS
        )(run)


def verdict(market: MarketRun, problems: list[str], *, passed: bool) -> dg.AssetCheckResult:
    name, listed = market.folder.name, "\n".join(problems)
    return dg.AssetCheckResult(
        passed=passed,
        description=f"{'Passed' if passed else 'Failed'} in the market {name}.",
        metadata={"market": name, "problems": listed},
    )


def _in_every_market(context: dg.AssetCheckExecutionContext) -> dg.AssetCheckResult:
    """The UI's button that executes a check names no partition, so each gets a run of its own."""

    def passes(market: str) -> bool:
        tags = {PARTITION_TAG: market, LIVE_TAG: "false"}
        return context.job_def.execute_in_process(
            instance=context.instance, tags=tags, raise_on_error=False
        ).success

    markets = register_markets(context.instance)
    failed = [market for market in markets if not passes(market)]
    if failed and markets[-1] not in failed:
        passes(failed[0])  # the UI shows the newest result as the check's state
    description = f"Failed in {', '.join(failed)}." if failed else "Passed in every market."
    return dg.AssetCheckResult(passed=not failed, description=description)


class _Blocked(dg.Failure):
    def __init__(self, asset: str, result: dg.AssetCheckResult) -> None:
        problems = result.metadata["problems"].value
        super().__init__(f"The check of {asset} failed:\n{problems}", allow_retries=False)
        self.asset = asset


@dataclass
class Selection:
    """The assets that a run has yet to make, and those whose checks it reports.

    A run with an asset in it builds and publishes the whole warehouse. One of checks alone makes
    only what they look at, and publishes nothing.
    """

    assets: set[str]
    checked: set[str]
    _made: dict[str, dg.MaterializeResult[None]] = field(default_factory=dict)
    _judged: dict[str, dg.AssetCheckResult] = field(default_factory=dict)

    @classmethod
    def of(cls, run: dg.DagsterRun) -> "Selection":
        assets, checks = run.asset_selection or (), run.asset_check_selection
        names = {key.to_user_string() for key in assets} if assets or checks else set(_STEPS)
        checked = names if checks is None else {key.asset_key.to_user_string() for key in checks}
        return cls(names & set(run.step_keys_to_execute or names), checked)

    def materialize(self, name: str, market: MarketRun) -> dg.MaterializeResult[None]:
        made = self._make(name, market)
        self.assets.discard(name)
        if not self.assets:
            try:
                self._make(PUBLISH, market)
            except _Blocked as blocked:
                # The asset's own check runs next, and should be the one to fail.
                if blocked.asset != name or name not in self.checked:
                    raise
        return made

    def check(self, asset: str, market: MarketRun) -> dg.AssetCheckResult:
        if asset not in self._judged:
            self._make(asset, market)
            self._judged[asset] = _CHECKS[asset](market)
        return self._judged[asset]

    def _make(self, name: str, market: MarketRun) -> dg.MaterializeResult[None]:
        if name not in self._made:
            for needed in _STEPS[name].deps:
                self._make(needed, market)
                if needed in _CHECKS and not (result := self.check(needed, market)).passed:
                    raise _Blocked(needed, result)
            self._made[name] = _STEPS[name].make(market)
        return self._made[name]
