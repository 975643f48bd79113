"""A blocking check for each file in sql/checks, on the asset of the same name."""

import dagster as dg

from dagster_project.resources import MarketRun
from dagster_project.steps import check, verdict
from warehouse.sql_files import sql_names, sql_summary


def _check(asset: str) -> dg.AssetChecksDefinition:
    def judge(market: MarketRun) -> dg.AssetCheckResult:
        problems = market.staging.problems(asset)
        return verdict(market, problems, passed=not problems)

    return check(asset, "rows_are_valid", sql_summary("checks", asset), judge)


CHECKS = [_check(asset) for asset in sql_names("checks")]
