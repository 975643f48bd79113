"""How the openings of real chains would have been predicted, and what they show a fit."""

import os
import sys
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks import iowa
from service import call
from service.core.formatting import short_dollars

CHAINS = ("Fareway", "Hy-Vee")
_NEAR_KM = 5


def report(*chains: str) -> None:
    if unknown := set(chains) - {*iowa.CHAINS}:
        sys.exit(f"Unknown chain {unknown.pop()!r}. Known: {', '.join(iowa.CHAINS)}.")
    tested, fits = {}, {}
    for chain in chains or CHAINS:
        market = _market(chain, Path(os.environ["CANDY_HOME"]))
        tested[chain], fits[chain] = (
            call("backtest", market=market),
            call("calibrate", market=market),
        )
    _table(
        "First years | Openings | Scored | Model | Chain average | Median bias | In 80% range",
        [_first_years(chain, found) for chain, found in tested.items() if found["first_years"]],
    )
    _table(
        "Neighbours | Openings | Cases | Predicted loss | Measured loss"
        " | Model's miss | No loss's miss",
        [_losses(chain, band) for chain, found in tested.items() for band in found["losses"]],
    )
    _table(
        "Today's fit | Openings used | `substitution` | 80% range | Basis | Next-door loss",
        [_fit(chain, fit) for chain, fit in fits.items()],
    )
    for chain, found in tested.items():
        _table(
            f"{chain} | Opened | First year | Predicted | 80% range"
            f" | Neighbours within {_NEAR_KM} km: predicted loss; measured",
            [_opening(one, found["neighbours"]) for one in found["openings"] if one["scored"]],
        )


def _market(chain: str, work: Path) -> str:
    """The chain's located outlets are ours. The others that ordered in the last year compete."""
    weekly, outlets = iowa.weekly(), iowa.listed().drop_nulls("lon")
    ours = pl.col("name").str.starts_with(iowa.CHAINS[chain])
    stores = outlets.filter(ours).join(weekly, on="store_id", how="semi").sort("store_id")
    if chain == "Hy-Vee":
        stores = stores.with_columns(type=pl.Series(list(map(iowa.format_of, stores["name"]))))
    last_year = weekly.filter(pl.col("week").dt.year() == pl.col("week").dt.year().max())
    rivals = outlets.filter(~ours).join(last_year, on="store_id", how="semi").sort("store_id")
    name = iowa.market(f"openings {chain}", stores, rivals, work)
    iowa.load(name, "history", weekly.join(stores, on="store_id", how="semi"), work)
    return name


def _first_years(chain: str, found: dict[str, Any]) -> str:
    years, count = found["first_years"], found["first_years"]["openings"]
    return (
        f"{chain} | {len(found['openings'])} | {count} | {years['median_error']:.0%}"
        f" | {years['chain_average_error']:.0%} | {years['bias']:+.0%}"
        f" | {round(years['coverage'] * count)} of {count}"
    )


def _losses(chain: str, band: dict[str, Any]) -> str:
    return (
        f"{chain}, {band['from_km']:g} to {band['to_km']:g} km | {band['openings']}"
        f" | {band['neighbours']} | {band['predicted']:.1%}"
        f" | {band['loss']:.1%} ± {band['standard_error']:.1%} | {band['error']:.1%}"
        f" | {band['no_loss_error']:.1%}"
    )


def _fit(chain: str, fit: dict[str, Any]) -> str:
    found = next(one for one in fit["parameters"] if one["name"] == "substitution")
    return (
        f"{chain} | {fit.get('openings', {}).get('measured', 0)} | {found['value']:.2f}"
        f" | {found['low']:.2f} to {found['high']:.2f} | {found['basis']}"
        f" | {fit['next_door_loss']:.0%}"
    )


def _opening(one: dict[str, Any], neighbours: list[dict[str, Any]]) -> str:
    near = [
        f"{n['km']:.1f} km: {n['predicted']:.0%};"
        f" {n['loss']:z.0%} ± {(1 - n['loss']) * n['standard_error']:.0%}"
        for n in neighbours
        if n["opening"] == one["id"] and n["scored"] and n["km"] <= _NEAR_KM
    ]
    actual, predicted, low, high = (
        short_dollars(one[name]) for name in ("first_year", "predicted", "low", "high")
    )
    name = one["name"].title().replace("|", "/")
    cells = name, one["date"][:7], actual, predicted, f"{low} to {high}", "<br>".join(near)
    return " | ".join(cells)


def _table(header: str, rows: list[str]) -> None:
    rule = "|---" + "|--:" * header.count("|") + "|"
    print(f"| {header} |", rule, *(f"| {row} |" for row in rows), "", sep="\n", flush=True)
