"""What is left of a bundled example in a market that was copied from it."""

from functools import cache

import polars as pl

from warehouse.market.home import BUNDLED
from warehouse.market.inputs import CAPACITY_OPTIONS, SUPPLIERS, Inputs

CENTERS = "centers.csv"


def has_example_centers(inputs: Inputs) -> bool:
    return inputs.files.get(CENTERS, b"").splitlines() in _bundled(CENTERS)


def has_example_suppliers(inputs: Inputs) -> bool:
    return inputs.files.get(SUPPLIERS, b"").splitlines() in _bundled(SUPPLIERS)


def has_example_options(inputs: Inputs) -> bool:
    return inputs.files.get(CAPACITY_OPTIONS, b"").splitlines() in _bundled(CAPACITY_OPTIONS)


def is_real_chain(inputs: Inputs, stores: pl.DataFrame) -> bool:
    return "chain" not in inputs.settings.examples or stores["sales"].is_not_null().any()


def outgrew_example_centers(inputs: Inputs, stores: pl.DataFrame, sites: pl.DataFrame) -> bool:
    """Whether the stores are a real chain's, which made-up capacities must not cap.

    A row that names one of the centers shows that its owner means to use them.
    """
    is_real = is_real_chain(inputs, stores)
    return is_real and not any(rows["dc"].is_not_null().any() for rows in (stores, sites))


@cache
def _bundled(name: str) -> list[list[bytes]]:
    return [file.read_bytes().splitlines() for file in BUNDLED.glob(f"*/{name}")]
