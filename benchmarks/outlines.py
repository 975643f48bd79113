"""How near drawn outlines come to the truth: `python -m benchmarks.outlines`.

The figures are those of docs/maps.md.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import shapely

from candy_engine import Format, Trade
from candy_engine.analysis.rings import ZoneGeometry
from candy_engine.jit import Floats
from candy_engine.model.travel import KM_A_MILE
from candy_engine.model.zones import Zones
from warehouse.market.home import BUNDLED
from warehouse.national import tables
from warehouse.national.voronoi import KM_A_DEGREE
from warehouse.tables.zones.drawing import with_outlines

TRADE = Trade(category="any", formats={"shop": Format(cost=1, carries=("any",))})
MILES = (1, 3, 5)


def drawn(zones: pl.DataFrame) -> pl.DataFrame:
    blank = {"wkt": pl.lit(None, pl.String), "land_km2": pl.lit(None, pl.Float64)}
    return with_outlines(zones.with_columns(**blank))


def residents(zones: pl.DataFrame, sites: Floats, **columns: Any) -> Floats:
    """The people within each of `MILES` of each site."""
    table = zones.select("geoid", "lon", "lat", "pop").to_arrow()
    for name, values in columns.items():
        table = table.append_column(name, pa.array(list(values)))
    land = ZoneGeometry(Zones(table, None, TRADE))
    rings = [[land.ring(*at, miles * KM_A_MILE) for miles in MILES] for at in sites.tolist()]
    return np.array([[ring.share @ land.zones.pop for ring in row] for row in rings])


def ring_errors(zones: pl.DataFrame, sites: Floats, true: Floats) -> Iterator[str]:
    outlines = zones["drawn_wkb"]
    for name, columns in {
        "by points": {},
        "evenly": {"geometry": outlines},
        "with cores": {"geometry": outlines, "outline_drawn": [True] * len(zones)},
    }.items():
        error = residents(zones, sites, **columns) - true
        off, bias = (np.sum(part, axis=0) / true.sum(axis=0) for part in (abs(error), error))
        yield f"  rings {name}: " + ", ".join(map("{:.0%} (bias {:+.0%})".format, off, bias))


def atlanta() -> Iterator[str]:
    true = pl.read_parquet(BUNDLED / "atlanta/snapshot/zones.parquet").sort("geoid")
    tracts = tables.tracts().filter(pl.col("geoid").is_in(true["geoid"].implode()))
    for name, geoid in {"as tracts": "{}", "as other zones": "zone {}"}.items():
        ratio = (
            drawn(tracts.with_columns(geoid=pl.format(geoid, "geoid")))["land_km2"]
            / true["land_km2"]
        )
        median, worst = np.quantile(abs(ratio.to_numpy() - 1), [0.5, 0.9])
        near = ratio.is_between(0.5, 2).to_numpy().mean()
        yield f"  land {name}: median {median:.0%}, 90% under {worst:.0%}, within 2x {near:.0%}"
    random = np.random.default_rng(0)
    sites = random.choice(tracts.select("lon", "lat").to_numpy(), 150)
    sites += random.normal(0, 0.01, sites.shape)
    outlines = shapely.to_wkb(shapely.from_wkt(true["wkt"].to_numpy()))
    yield from ring_errors(drawn(tracts), sites, residents(tracts, sites, geometry=outlines))


def iowa() -> Iterator[str]:
    """No blocks are bundled, so the stand-in for the truth is towns as discs in even counties."""
    tracts = drawn(tables.tracts().filter(pl.col("geoid").str.starts_with("19")))
    towns = tables.places().filter(pl.col("geoid").str.starts_with("19")).drop_nulls("pop")
    counties = tracts.group_by(pl.col("geoid").str.head(5), maintain_order=True).agg(
        pl.col("lon", "lat").mean(), pl.col("pop").sum(), "drawn_wkb"
    )
    land = [shapely.union_all(shapely.from_wkb(parts)) for parts in counties["drawn_wkb"].to_list()]
    points, people = towns.select("lon", "lat").to_numpy(), towns["pop"].to_numpy()
    home = shapely.STRtree(land).nearest(shapely.points(points))
    rest = (counties["pop"].to_numpy() - np.bincount(home, people, len(counties))).clip(0)
    turn = np.exp(2j * np.pi * np.arange(24) / 24) / KM_A_DEGREE
    rims = np.sqrt(towns["land_km2"].to_numpy() / np.pi)[:, None] * turn
    east = rims.real / np.cos(np.radians(points[:, 1:]))
    discs = shapely.polygons(points[:, None] + np.stack([east, rims.imag], axis=-1))
    both = pl.concat([towns, counties.with_columns(pop=rest)], how="diagonal_relaxed")
    sites = points[(people > 1000) & (counties["pop"].to_numpy()[home] < 50_000)]
    yield f"  {len(sites)} towns of over 1,000 people, in counties of under 50,000"
    true = residents(both, sites, geometry=shapely.to_wkb([*discs, *land]))
    yield from ring_errors(tracts, sites, true)


if __name__ == "__main__":
    for study in (atlanta, iowa):
        print(study.__name__.title(), *study(), sep="\n")
