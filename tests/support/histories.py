"""Made-up sales by store and week, with a season, a trend and a ramp that tests know."""

from datetime import date, timedelta

import numpy as np
import polars as pl
from dateutil.easter import easter

from candy_engine.forecasting.history import History

MONDAY = date(2019, 1, 7)


def season(day):
    """Of the week that begins on `day`: a summer dip, and peaks before Christmas and Easter."""
    middle = day + timedelta(3)
    wave = 1 + 0.15 * np.cos(2 * np.pi * middle.timetuple().tm_yday / 365)
    christmas = 1 + 0.6 * np.exp(-0.5 * ((middle - date(middle.year, 12, 17)).days / 7) ** 2)
    return wave * christmas * (1.5 if day <= easter(middle.year) < day + timedelta(7) else 1)


def ramp(age):
    """A new store starts at half of its mature sales, and gets there in a year."""
    return np.where(age < 0, 0, np.minimum(0.5 + 0.5 * age / 52, 1))


def weekly_sales(yearly, weeks, *, opened=None, growth=0.0, chain_cv=0.04, store_cv=0.1, seed=0):
    """Stores x weeks from `MONDAY`. `yearly` is each store's, or stores x weeks if it changes."""
    rng, week = np.random.default_rng(seed), np.arange(weeks)
    level = np.reshape(yearly, (len(yearly), -1)) / 52
    age = week - np.reshape(np.full(len(level), -999) if opened is None else opened, (-1, 1))
    index = np.array([season(MONDAY + timedelta(weeks=n)) for n in range(weeks)], float)
    index *= (1 + growth) ** (week / 52.18) * rng.lognormal(-(chain_cv**2) / 2, chain_cv, weeks)
    sales = level * ramp(age) * index * rng.lognormal(-(store_cv**2) / 2, store_cv, age.shape)
    return np.where(age < 0, np.nan, sales.round(2))


def history_of(sales, ids=None, **more):
    count = len(sales)
    known = {
        "first": MONDAY,
        "stores": tuple(ids or map(str, range(count))),
        "stated_opening": np.full(count, np.nan),
        "stated_closed": np.zeros(count, bool),
    }
    return History(sales=sales, **known | more)


def rows_of(sales, ids, first=MONDAY):
    """As a user's file has them: `store_id`, `date` and `sales`."""
    store, week = np.nonzero(np.isfinite(sales))
    days = np.datetime64(first) + 7 * week
    return pl.DataFrame(
        {"store_id": np.array(ids)[store], "date": days, "sales": sales[store, week]}
    )
