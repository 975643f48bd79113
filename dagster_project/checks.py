"""A blocking check for each file in sql/checks, on the asset of the same name."""

import dagster as dg

from dagster_project.resources import MarketRun
from warehouse.sql_files import sql_names, sql_summary


def _check(asset: str) -> dg.AssetChecksDefinition:
    summary = sql_summary("checks", asset)

    @dg.asset_check(asset=asset, name="rows_are_valid", description=summary, blocking=True)
    def check(market: dg.ResourceParam[MarketRun]) -> dg.AssetCheckResult:
        problems = market.staging.problems(asset)
        return dg.AssetCheckResult(passed=not problems, metadata={"problems": "\n".join(problems)})

    return check


CHECKS = [_check(asset) for asset in sql_names("checks")]
