"""The check that a new snapshot has not lost so many people, jobs or shops that it is suspect."""

import polars as pl

from warehouse.market.inputs import Inputs
from warehouse.tables.competitors import review
from warehouse.tables.extracts import read_extract
from warehouse.tables.raw import read_raw

# The share that may go, and the count under which any loss is ordinary.
_PEOPLE = 0.10, 500
_JOBS = 0.30, 500
_SHOPS = 0.30, 3


def large_drops(before: Inputs, after: Inputs) -> list[str]:
    """Only what both snapshots cover is compared, so a market may shrink on purpose."""
    if not (before.snapshot("zones") or "zones.csv" in before.files):
        return []
    found = _of_competitors(before, after)
    if before.snapshot("zones"):
        old, new = (_by_county(read_extract(one, "zones")) for one in (before, after))
        for row in old.join(new, "fips", suffix="_now").sort("fips").iter_rows(named=True):
            where = f"county {row['fips']}"
            found += _drop(f"The population of {where}", row["pop"], row["pop_now"], _PEOPLE)
            found += _drop(f"The count of jobs in {where}", row["jobs"], row["jobs_now"], _JOBS)
    return found


def _by_county(zones: pl.DataFrame) -> pl.DataFrame:
    jobs = pl.col("jobs").sum() if "jobs" in zones.columns else pl.lit(0)
    return zones.group_by(fips=pl.col("geoid").str.head(5)).agg(pl.col("pop").sum(), jobs=jobs)


def _of_competitors(before: Inputs, after: Inputs) -> list[str]:
    zones = read_raw(after, "zones").rows

    def count(inputs: Inputs) -> int:
        shops = review(read_raw(inputs, "competitors").rows, inputs).rows
        within = (
            pl.col(axis).is_between(zones[axis].min(), zones[axis].max()) for axis in ("lon", "lat")
        )
        return shops.filter(pl.col("dropped").is_null(), *within).height

    return _drop("The count of competitors", count(before), count(after), _SHOPS)


def _drop(what: str, was: float, now: float, allowed: tuple[float, int]) -> list[str]:
    share, count = allowed
    if was - now < count or was - now <= share * was:
        return []
    return [f"{what} fell by {1 - now / was:.0%}, from {was:,.0f} to {now:,.0f}."]
