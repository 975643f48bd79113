"""Small files of sales, and what importing them would store and build."""

import io
from datetime import date, timedelta
from types import SimpleNamespace

import polars as pl

from tests.support.importing import TINY, read
from warehouse.tables.history.tables import read_history
from warehouse.tables.history.weekly import history_of
from warehouse.tables.raw import read_raw

MONDAY = date(2023, 1, 2)
STORES = "id,name,lon,lat\n" + "".join(
    f"{id_},{name},-84.3{n},33.8\n"
    for n, (id_, name) in enumerate([("101", "Elm"), ("102", "Oak"), ("0103", "Total Wine Ash")])
)
CHAIN = TINY.changed({"stores.csv": STORES.encode()})


def days(count, step=7, first=MONDAY):
    return [first + timedelta(step * n) for n in range(count)]


def months(count, year=2023):
    return [date(year + n // 12, n % 12 + 1, 1) for n in range(count)]


def long(rows, header="store_id,date,sales"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows), ""])


def steady(dates, stores=("101", "102", "0103"), sales=1000):
    return [(store, day, sales) for day in dates for store in stores]


def imported(content, inputs=CHAIN, **choices):
    """As `read`, with the rows `stored`, their `period`, and the market's `inputs` afterwards."""
    found = read(content, "history", inputs, **choices)
    found.inputs = inputs.changed({"history.parquet": found.batch.content})
    if found.batch.content:
        found.frame = pl.read_parquet(io.BytesIO(found.batch.content))
        found.period = found.frame["period"][0]
        kept = [one for one in found.frame.drop("period") if one.count()]
        found.stored = pl.DataFrame(kept).rows()
    return found


def learned(content, stores=STORES):
    """The engine's `history`, and by id what it gives the `stores`."""
    found = imported(content, TINY.changed({"stores.csv": stores.encode()}))
    tables = read_history(found.batch.content, read_raw(found.inputs, "stores")).tables
    by_id = {row["id"]: SimpleNamespace(**row) for row in tables["store_history"].to_pylist()}
    return SimpleNamespace(history=history_of(tables), stores=by_id, said=found.said)
