"""The national tables. warehouse/bundled/us/CREDITS.md gives their columns and sources."""

from functools import cache

import polars as pl

from warehouse.market.home import BUNDLED

TRACTS_FILE = "us/tracts.parquet"
TRACTS_CREDIT = {
    "code": "us_tracts",
    "vintage": "Bundled tracts: 2020 Census people, ACS 2020-2024 households and incomes",
    "credit": "US Census Bureau (public domain).",
}


@cache
def tracts() -> pl.DataFrame:
    """Every tract of the 50 states and DC, in order of `geoid`."""
    return _read("tracts").sort("geoid")


@cache
def places() -> pl.DataFrame:
    return _read("places")


@cache
def zctas() -> pl.DataFrame:
    return _read("zctas")


@cache
def counties() -> pl.DataFrame:
    return _read("counties")


def _read(name: str) -> pl.DataFrame:
    # As bytes, since Polars would take brackets in the folder's name for a pattern.
    return pl.read_parquet((BUNDLED / "us" / f"{name}.parquet").read_bytes())
