"""The rent of a new store, where neither its site nor its format states one.

Our stores' rents are what a closure saves. Were a new store free of rent, closing a store and
opening it again on the same spot would look like a gain.
"""

from dataclasses import replace
from statistics import median

import pyarrow as pa

from candy_engine.model.trade import Trade
from warehouse.market.settings import Settings


def usual_rents(settings: Settings, stores: pa.Table) -> dict[str, float]:
    """For each format that states no rent, the median of its stores' rents, or else of all."""
    first = next(iter(settings.formats))
    rows = stores.select(["type", "rent"]).to_pylist()
    paid = [(row["type"] or first, row["rent"]) for row in rows if row["rent"]]
    return {
        name: median([rent for kind, rent in paid if kind == name] or [rent for _, rent in paid])
        for name, own in settings.formats.items()
        if paid and own.rent is None
    }


def with_usual_rents(trade: Trade, settings: Settings, stores: pa.Table) -> tuple[Trade, pa.Table]:
    """An open store with no rent on file may be owned, so it keeps none."""
    if not (usual := usual_rents(settings, stores)):
        return trade, stores
    formats = {n: replace(own, rent=usual.get(n, own.rent)) for n, own in trade.formats.items()}
    rents = [
        0.0
        if row["rent"] is None and (row["type"] or next(iter(formats))) in usual
        else row["rent"]
        for row in stores.select(["type", "rent"]).to_pylist()
    ]
    column = stores.column_names.index("rent")
    stores = stores.set_column(column, "rent", pa.array(rents, pa.float64()))
    return replace(trade, formats=formats), stores
