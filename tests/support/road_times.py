"""A market of real tracts, with made-up competitors and road times between them all."""

import numpy as np
import polars as pl

from candy_engine.jit import entry_rows
from service.cli.main import main
from service.core.builds import current_build
from warehouse.market.home import find_market


def market_with_trips(folder, states, reach_km, imported=True):
    """Each trip is 15% to 45% longer than its straight line, and the matrix stops at the reach."""
    market, random = folder.name, np.random.default_rng(0)

    def run(*words):
        assert main(list(map(str, words))) == 0

    run("market", "new", market, "--states", states)
    run("market", "set", f"trade.assumptions.max_km={reach_km}", "--market", market)
    engine = current_build(find_market(market), lambda _: None).market
    zones = pl.DataFrame({"id": engine.zones.ids, "lon": engine.zones.lon, "lat": engine.zones.lat})
    rivals = zones.gather_every(25).with_columns(id="r" + pl.col("id"), lon=pl.col("lon") + 0.004)
    rivals.write_csv(folder / "rivals.csv")
    run("import", "competitors", folder / "rivals.csv", "--market", market)
    if imported:
        ends = pl.concat([zones, rivals])
        start, zone, km = engine.travel.pairs(*np.array(ends["lon", "lat"]).T.copy(), reach_km)
        km = km * random.uniform(1.15, 1.45, len(km))
        trips = {"zone": zones["id"][zone], "to": ends["id"][entry_rows(start)], "km": km}
        pl.DataFrame(trips).filter(km <= reach_km).write_parquet(folder / "trips.parquet")
        run("import", "travel", folder / "trips.parquet", "--market", market)
    return market
