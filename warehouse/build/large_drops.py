"""The check that a new snapshot has not lost so many people, jobs or shops that it is suspect."""

import polars as pl

from warehouse.market.inputs import Inputs
from warehouse.national.area import COUNTY
from warehouse.national.tables import tracts
from warehouse.tables.competitors import review
from warehouse.tables.extracts import read_extract
from warehouse.tables.raw import read_raw

# The share that may go, and the count under which any loss is ordinary.
_PEOPLE = 0.10, 500
_SINCE_2020 = 0.25, 500  # a survey against a census, which count a prison or a college differently
_JOBS = 0.30, 500
_SHOPS = 0.30, 3


def large_drops(before: Inputs, after: Inputs) -> list[str]:
    """Only what both cover is compared, so a market may shrink on purpose.

    A county that is fetched for the first time is compared with its bundled tracts.
    """
    found = []
    if before.snapshot("competitors"):
        found += _of_competitors(before, after)
    if "zones.csv" in after.files or not after.snapshot("zones"):
        return found
    skipped = pl.col("geoid").is_in(after.settings.sources.skip_tracts)
    was = {fips: (pop, 0.0, _SINCE_2020) for fips, pop, _ in _by_county(tracts().filter(~skipped))}
    if before.snapshot("zones"):
        former = _by_county(read_extract(before, "zones"))
        was |= {fips: (pop, jobs, _PEOPLE) for fips, pop, jobs in former}
    for fips, pop, jobs in _by_county(read_extract(after, "zones")):
        if fips in was:
            former_pop, former_jobs, allowed = was[fips]
            found += _drop(f"The population of county {fips}", former_pop, pop, allowed)
            found += _drop(f"The count of jobs in county {fips}", former_jobs, jobs, _JOBS)
    return found


def _by_county(zones: pl.DataFrame) -> list[tuple[str, float, float]]:
    jobs = pl.col("jobs").sum() if "jobs" in zones.columns else pl.lit(0)
    return zones.group_by(fips=COUNTY).agg(pl.col("pop").sum(), jobs=jobs).sort("fips").rows()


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
