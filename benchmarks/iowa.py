"""Markets of Iowa's real chains, made as a user would make them.

Sales are the spirits that each outlet bought from the state wholesaler. The files are not in this
repository: `CANDY_SHARED` names their folder, which is by default `shared`, beside the checkout.
"""

import os
import re
import sys
from contextlib import redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path

import polars as pl

from service.cli.main import main

SHARED = Path(os.environ.get("CANDY_SHARED", Path(__file__).parents[2] / "shared"))
CHAINS = {
    "Fareway": "FAREWAY",
    "Wal-Mart": "WAL-MART",
    "Casey's": "CASEY'S",
    "Hy-Vee": "HY-VEE",
    "Walgreens": "WALGREENS",
    "Kum & Go": "KUM & GO",
    "Target": "TARGET",
}
_HY_VEE_FORMATS = {
    "convenience": "GAS|C-STORE|FAST|EXPRESS|CONVEN",
    "discount": "DOLLAR",
    "liquor": "WINE",
    "drugstore": "VEE DRUG",
}


def _sample(name: str) -> Path:
    if not (SHARED / "samples").is_dir():
        sys.exit(f"Iowa's sales are not in {SHARED / 'samples'}. Set CANDY_SHARED.")
    return SHARED / "samples" / name


@cache
def weekly() -> pl.DataFrame:
    """Each outlet's `sales` by `week`. A week with no order has no row."""
    return pl.read_parquet(_sample("iowa_weekly_2012_2019.parquet"))


def listed() -> pl.DataFrame:
    """The state's list of outlets. Some have no point."""
    return pl.read_csv(_sample("iowa_outlets.csv"), schema_overrides={"store_id": pl.Int32})


@cache
def outlets(year: int = 2021) -> pl.DataFrame:
    """Each located outlet's `sales` in a year, and the `months` in which it ordered."""
    if year == 2021:
        rows = pl.read_csv(_sample("iowa_outlets_2021.csv"))
    else:
        sums = weekly().filter(pl.col("week").dt.year() == year).group_by("store_id")
        rows = sums.agg(pl.col("sales").sum(), months=pl.col("week").dt.month().n_unique())
        rows = rows.join(listed(), on="store_id")
    return rows.drop_nulls("lon").filter(pl.col("sales") > 0).sort("store_id")


def split(chain: str, year: int = 2021) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A chain's full-year stores, and every other outlet without its sales."""
    ours = pl.col("name").str.starts_with(CHAINS[chain]) & (pl.col("months") == 12)
    stores = outlets(year).filter(ours)
    if chain == "Hy-Vee":
        stores = stores.with_columns(type=pl.Series(list(map(format_of, stores["name"]))))
    return stores, outlets(year).filter(~ours).drop("sales", "months")


def market(name: str, stores: pl.DataFrame, competitors: pl.DataFrame, work: Path) -> str:
    """A new, unfitted market with a margin of 25%, $150k to open and $30k a year to run."""
    name = new_market(name)
    formats = ["store", *(_HY_VEE_FORMATS if "type" in stores.columns else [])]
    costs = [
        f"formats.{one}.{cost}" for one in formats for cost in ("cost=150000", "running_cost=30000")
    ]
    candy("market", "set", "trade.margin=0.25", *costs, "--market", name)
    load(name, "stores", stores, work)
    load(name, "competitors", competitors, work)
    return name


def new_market(title: str) -> str:
    name = re.sub("[^a-z0-9]+", "-", title.lower())
    candy("market", "new", name, "--states", "IA")
    return name


def load(name: str, kind: str, rows: pl.DataFrame, work: Path) -> None:
    rows.write_csv(work / f"{kind}.csv")
    candy("import", kind, work / f"{kind}.csv", "--market", name)


def candy(*words: object) -> None:
    with redirect_stdout(StringIO()) as said:
        if main(list(map(str, words))):
            sys.exit(f"candy {words[0]} failed. {said.getvalue()}")


def format_of(name: str) -> str:
    return next((one for one, words in _HY_VEE_FORMATS.items() if re.search(words, name)), "store")
