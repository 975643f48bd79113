"""How well weekly orders are forecast for real chains, from each quarter of four years."""

import os
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import iowa
from candy_engine.forecasting.backtests.orders import RULES
from service import call

CHAINS = ("Fareway", "Hy-Vee", "Wal-Mart", "Casey's")
_YEARS = 4


def report(last_year: int | None = None) -> None:
    """By default the years are the last four of the data."""
    weekly = iowa.weekly()
    last_year = last_year or weekly["week"].max().year
    years = range(last_year - _YEARS + 1, last_year + 1)
    origins = [date(year, month, 1).isoformat() for year in years for month in (1, 4, 7, 10)]
    print(f"| Weekly orders, {years[0]}-{years[-1]} | Error | In 80% band | Bias", end="")
    print(" | Last 52 weeks' mean | Same week last year | Level times season |")
    print("|---" + "|--:" * 6 + "|")
    rows = []
    for chain in CHAINS:
        market = market_of(chain, weekly, Path(os.environ["CANDY_HOME"]))
        found = call("backtest", market=market, origins=origins, openings=False)["orders"]
        rows.append([found["error"], found["coverage"], found["bias"]])
        rows[-1] += [found["rules"][rule] for rule in RULES]
        _print(chain, rows[-1])
    _print("Mean", np.mean(rows, axis=0))
    print()


def market_of(chain: str, weekly: pl.DataFrame, work: Path) -> str:
    """Orders do not depend on where a store is, so one with no point is put among the others."""
    ordered = pl.col("store_id").is_in(weekly["store_id"].unique().to_list())
    stores = iowa.listed().filter(pl.col("name").str.starts_with(iowa.CHAINS[chain]) & ordered)
    middle = (pl.col(axis).fill_null(pl.col(axis).median()) for axis in ("lon", "lat"))
    name = iowa.new_market(f"orders {chain}")
    iowa.load(name, "stores", stores.with_columns(middle), work)
    iowa.load(name, "history", weekly.join(stores, on="store_id", how="semi"), work)
    return name


def _print(label: str, row: list[float]) -> None:
    cells = [f"{value:{'+' * (at == 2)}.1%}" for at, value in enumerate(row)]
    print(f"| {label} | {' | '.join(cells)} |", flush=True)
