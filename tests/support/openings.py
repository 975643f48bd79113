"""A chain in several towns that opens stores, with weekly sales from a known `substitution`."""

from dataclasses import dataclass

import numpy as np

from candy_engine.forecasting.openings.chain import PastChain
from tests.support.chains import NESTED, SETTINGS, huff, town_market, write_rows
from tests.support.histories import history_of, ramp, rows_of, weekly_sales


@dataclass
class GrowingChain:
    """Points are as in `chains.flows`. `expected` is stores x weeks, in dollars a year."""

    zones: np.ndarray
    stores: np.ndarray
    rivals: np.ndarray
    opened: np.ndarray
    expected: np.ndarray
    sales: np.ndarray

    @property
    def ids(self):
        return [f"{n:03}" for n in range(len(self.stores))]

    @property
    def last_year(self):
        """Of the stores that traded through it."""
        sums = self.sales[:, -52:].sum(axis=1)
        return {id_: sold for id_, sold in zip(self.ids, sums.tolist(), strict=True) if sold > 0}

    def market(self):
        return town_market(self.zones, self.stores, self.rivals)

    def past(self, sales=None, **more):
        history = history_of(self.sales if sales is None else sales, self.ids, **more)
        return PastChain(history, tuple(self.market().stores))

    def write(self, folder, sales=None):
        """As a market folder, with the history as an import stores it."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "market.toml").write_text(SETTINGS + "\n[trade.assumptions]\nmax_km = 12\n")
        zones = [{"lon": x, "lat": y, "households": n, "pop": n * 2.5} for x, y, n in self.zones]
        write_rows(folder / "zones.csv", zones)
        write_rows(folder / "competitors.csv", [{"lon": x, "lat": y} for x, y, _ in self.rivals])
        stores = [
            {"id": id_, "name": f"Store {id_}", "lon": x, "lat": y, "size": size}
            for id_, (x, y, size) in zip(self.ids, self.stores, strict=True)
        ]
        write_rows(folder / "stores.csv", stores)
        rows = rows_of(self.sales if sales is None else sales, self.ids)
        rows.write_parquet(folder / "history.parquet")
        return folder


def growing_chain(
    substitution=0.4, *, towns=12, openings=8, weeks=208, drift=0.03, seed=0, truth=NESTED
):
    """Three old stores a town. Each new one is a km or two from one, in the next town in turn.

    A store has an appeal that no model knows, and drifts by `drift` a year. What a new one takes
    from the others grows as it ramps up.
    """
    rng = np.random.default_rng(seed)
    centres = np.array([(-95 + 0.6 * (n % 4), 41 + 0.45 * (n // 4)) for n in range(towns)])

    def around(points, degrees, third):
        return np.column_stack([points + rng.normal(0, degrees, points.shape), third]).round(5)

    def in_towns(each, third):
        return around(np.tile(centres, (each, 1)), 0.035, third(each * towns))

    zones = in_towns(20, lambda count: rng.integers(200, 4000, count))
    rivals = in_towns(8, np.ones)
    old = in_towns(3, lambda count: rng.lognormal(0, 0.25, count))
    new = around(old[:openings, :2], 0.012, rng.lognormal(0, 0.25, openings))
    stores, appeal = np.vstack([old, new]), rng.lognormal(0, 0.12, len(old) + openings)
    opened = np.append(np.full(len(old), -999), np.linspace(56, weeks - 56, openings).round())

    def with_first(count):
        at = truth | {"substitution": substitution}
        sold = huff(zones, zones[:, 2] * 300, stores[:count], rivals, at, appeal[:count])
        return np.pad(sold, (0, len(stores) - count))

    steps = np.diff([with_first(count) for count in range(len(old), len(stores) + 1)], axis=0)
    age = np.arange(weeks) - opened[:, None]
    expected = with_first(len(old))[:, None] + steps.T @ ramp(age[len(old) :])
    wander = np.exp(rng.normal(0, drift / 52**0.5, age.shape).cumsum(axis=1))
    sales = weekly_sales(expected * wander, weeks, growth=0.03, seed=seed)
    return GrowingChain(zones, stores, rivals, opened, expected, np.where(age < 0, np.nan, sales))


def two_openings(folder):
    """The market of a small chain, whose stores 015 and 016 opened in its second and third year."""
    return small().write(folder)


def small():
    return growing_chain(0.6, towns=5, openings=2, weeks=182, seed=2)
