"""How well a fit predicts real chains, and whether it finds what simulated ones were given."""

import math
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks import iowa
from candy_engine.model.travel import haversine_km
from service import call
from warehouse.national.nearby import nearest_rows
from warehouse.national.tables import tracts

_TRUE_BETAS = (0.9, 1.8)
_TRUE_EFFECTS = {"drive_through": 0.3, "parking": 0.01}  # on log sales, for each unit
_NOISE_COLUMNS = 10
_RANGE_FOLDS = 4
_KM_A_DEGREE = 111.2


def report(year: int = 2021) -> None:
    work = Path(os.environ["CANDY_HOME"])
    print(f"| Chain, {year} | Stores | Model | Chain average | Population regression", end="")
    print(" | In 80% range | Within 1% of sales | Next-door loss |\n|---" + "|--:" * 7 + "|")
    rows, fits = [], {}
    for chain in iowa.CHAINS:
        stores, competitors = iowa.split(chain, year)
        market = iowa.market(chain, stores, competitors, work)
        if chain == "Fareway":
            moved = _moved_picks(market)
        fits[chain] = fit = call("apply_calibration", market=market)
        rows.append(row := _figures(fit, market, stores))
        print(
            f"| {chain} | {len(fit['stores'])} | {' | '.join(f'{x:.1%}' for x in row)} |",
            flush=True,
        )
    counts = [len(fit["stores"]) for fit in fits.values()]
    means, pooled = np.mean(rows, axis=0), np.average(rows, axis=0, weights=counts)
    whole = " | ".join(f"{x:.1%}" for x in (*means[:3], *pooled[3:5]))
    print(f"| Mean, or share of all stores | {sum(counts)} | {whole} | |\n")
    print("| Check | Result |\n|---|---|")
    call("apply_calibration", market="fareway")
    print(f"| Fareway's $1.5M profit plan | {_crowding('fareway')} |")
    print(f"| Moving the picks of Fareway's unfitted plan by 1 km | {moved} |", flush=True)
    stores, competitors = iowa.split("Fareway", year)
    checks = (
        _customers(stores, competitors, work),
        _attributes(stores, competitors, work, fits["Fareway"]),
        _speed(year, work),
    )
    for check in checks:
        for what, result in check:
            print(f"| {what} | {result} |", flush=True)


def _figures(fit: dict[str, Any], market: str, stores: pl.DataFrame) -> list[float]:
    sold = dict(zip(stores["store_id"].cast(str), stores["sales"], strict=True))
    shown = call("what_if", market=market)["stores"]
    matched = [abs(store["revenue"] / sold[store["id"]] - 1) <= 0.01 for store in shown]
    errors = (
        fit["median_error"],
        fit["baseline_median_error"],
        fit["baselines"]["population_regression"],
    )
    return [
        *errors,
        _share_in_range(market, stores),
        float(np.mean(matched)),
        fit["next_door_loss"],
    ]


def _share_in_range(market: str, stores: pl.DataFrame) -> float:
    """Each store is evaluated as a site, under a saved fit that left it out."""
    inside = 0
    for fold in range(_RANGE_FOLDS):
        hidden = stores.gather_every(_RANGE_FOLDS, fold).with_columns(
            id=pl.col("store_id").cast(str)
        )
        call("apply_calibration", market=market, leave_out=hidden["id"].to_list())
        sold = dict(zip(hidden["id"], hidden["sales"], strict=True))
        sites = hidden.select(pl.col("^(id|name|type|lon|lat)$")).to_dicts()
        usual = call("what_if", market=market)["baseline"]["revenue"] / len(stores)
        for site in call("evaluate_sites", market=market, sites=sites)["sites"]:
            inside += site["index_low"] <= 100 * sold[site["id"]] / usual <= site["index_high"]
    return inside / len(stores)


def _crowding(market: str) -> str:
    picks = call("find_sites", market=market, budget=1.5e6, objective="profit")["picks"]
    lon, lat = (np.array([pick[axis] for pick in picks]) for axis in ("lon", "lat"))
    near = [
        int((haversine_km(lon, lat, x, y) <= 5).sum()) - 1 for x, y in zip(lon, lat, strict=True)
    ]
    return f"{len(picks)} picks; the most others within 5 km of one is {max(near, default=0)}"


def _moved_picks(market: str) -> str:
    def sales(add: list[dict[str, Any]]) -> Any:
        stores = call("what_if", market=market, add=add)["stores"]
        return np.array([store["revenue"] for store in stores if store["id"].startswith("new-")])

    add = call("find_sites", market=market, budget=1.5e6, effort="quick")["add"]
    before, changes = sales(add), []
    for east, north in ((1, 0), (0, 1), (-1, 0), (0, -1)):
        moved = [
            store
            | {
                "lon": store["lon"] + east / _KM_A_DEGREE / math.cos(math.radians(store["lat"])),
                "lat": store["lat"] + north / _KM_A_DEGREE,
            }
            for store in add
        ]
        changes.append(abs(sales(moved) / before - 1))
    return f"sales change by {np.mean(changes):.1%} on average, {np.max(changes):.1%} at most"


def _customers(
    stores: pl.DataFrame, competitors: pl.DataFrame, work: Path
) -> Iterator[tuple[str, str]]:
    """Households choose by Huff's plain rule, in arithmetic that is not the engine's.

    Only inland stores get customers, as the shops that the others compete with are unknown.
    """
    in_iowa, rng = pl.col("geoid").str.starts_with("19"), np.random.default_rng(0)
    zones, beyond = tracts().filter(in_iowa), tracts().filter(~in_iowa).select("lon", "lat")
    inland = nearest_rows(stores.select("lon", "lat").to_numpy(), beyond.to_numpy())[1] > 40
    lon, lat = zones["lon"].to_numpy(), zones["lat"].to_numpy()
    points = pl.concat([each.select("lon", "lat") for each in (stores, competitors)])
    km = np.array([haversine_km(lon, lat, x, y) for x, y in points.rows()])
    for beta in _TRUE_BETAS:
        pull = np.hypot(km, 1) ** -beta * (km <= 40)
        trips = (pull * zones["households"].to_numpy() / (pull.sum(axis=0) + 0.05))[: len(stores)]
        visits = rng.poisson(200 * trips / trips.sum(axis=1, keepdims=True))
        store, zone = np.nonzero(visits * inland[:, None])
        rows = {
            "store_id": stores["store_id"][store],
            "geoid": zones["geoid"][zone],
            "visits": visits[store, zone],
        }
        iowa.load("fareway", "customers", pl.DataFrame(rows), work)
        found = call("calibrate", market="fareway")["params"]["beta"]
        yield f"200 simulated customers a store, with `beta` {beta}", f"`beta` {found:.2f}"


def _attributes(
    stores: pl.DataFrame, competitors: pl.DataFrame, work: Path, plain: dict[str, Any]
) -> Iterator[tuple[str, str]]:
    rng, count = np.random.default_rng(0), len(stores)
    noise = {f"noise_{n}": rng.normal(size=count).round(3) for n in range(_NOISE_COLUMNS)}
    market = iowa.market("attributes", stores.with_columns(**noise), competitors, work)
    error = call("calibrate", market=market, attributes=list(noise))["median_error"]
    yield (
        f"Fareway with {_NOISE_COLUMNS} columns of noise",
        f"{error:.1%} against {plain['median_error']:.1%}",
    )

    traits = {"drive_through": rng.integers(0, 2, count), "parking": rng.integers(20, 81, count)}
    modelled = {store["id"]: store["fitted"] for store in plain["stores"]}
    logs = rng.normal(0, 0.1, count) + sum(
        _TRUE_EFFECTS[name] * (x - x.mean()) for name, x in traits.items()
    )
    sales = np.array([modelled[id_] for id_ in stores["store_id"].cast(str)]) * np.exp(logs)
    iowa.load(market, "stores", stores.with_columns(**traits, sales=sales.round()), work)
    usual = {"drive_through": 0, "parking": 40}
    iowa.load(market, "candidates", pl.DataFrame([{"lon": -93.62, "lat": 41.7} | usual]), work)
    call("apply_calibration", market=market)

    def sold(attributes: dict[str, int]) -> Any:
        """Where our stores stand, as that is where the effects were simulated."""
        some = stores.gather_every(4).select("lon", "lat", id=pl.col("store_id").cast(str))
        sites = [site | {"attributes": attributes} for site in some.to_dicts()]
        found = call("evaluate_sites", market=market, sites=sites)["sites"]
        return np.array([site["sales"] for site in sorted(found, key=lambda site: site["id"])])

    for what, name, more in (
        ("A drive-through", "drive_through", 1),
        ("20 more parking spaces", "parking", 20),
    ):
        ratio = np.median(sold(usual | {name: usual[name] + more}) / sold(usual))
        true = math.expm1(more * _TRUE_EFFECTS[name])
        yield f"{what}, simulated as {true:+.0%} of sales", f"{ratio - 1:+.0%}"


def _speed(year: int, work: Path) -> Iterator[tuple[str, str]]:
    every = iowa.outlets(year)
    ours = every.filter(pl.col("months") == 12).sample(250, seed=0)
    market = iowa.market(
        "speed", ours, every.join(ours, on="store_id", how="anti").drop("sales"), work
    )
    start = time.perf_counter()
    call("calibrate", market=market)
    yield (
        f"250 stores fitted, with their held-out error, on {os.cpu_count()} cores",
        f"{time.perf_counter() - start:.1f} s",
    )
