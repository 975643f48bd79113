"""The openings that a fit learns from: those in a market's history, and those in market.toml."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import fields

import pyarrow as pa

from candy_engine.errors import InputError, unknown
from candy_engine.fitting.openings.evidence import KnownImpact
from candy_engine.forecasting.history import History
from candy_engine.forecasting.openings.chain import PastChain
from candy_engine.frames import record_of, records_in
from candy_engine.model.market import Market
from candy_engine.model.scenario import Store
from candy_engine.wording import by_reader, named

Impacts = Mapping[str, Mapping[str, float]]


def past_chain(history: History, market: Market, tables: dict[str, pa.Table]) -> PastChain:
    """The history with its stores. One that has closed counts if it has a point in the market."""
    stores, listed = {store.id: store for store in market.stores}, tables["store_history"]
    columns = [one.name for one in fields(Store) if one.name in listed.column_names]
    for row in records_in(listed.select(columns)):
        if row["id"] not in stores:
            # No build checks the row of a closed store, which may be far away or have no point.
            with suppress(InputError):
                market.outlets_of([store := record_of(Store, row, "stores")])
                stores[store.id] = store
    return PastChain(history, tuple(map(stores.get, history.stores)))


def known_impacts(impacts: Impacts, tables: dict[str, pa.Table]) -> list[KnownImpact]:
    """Those between open stores. A store that has since closed does not stop a fit."""
    ours = tables["stores"]["id"].to_pylist()
    closed = set(tables["store_history"]["id"].to_pylist()).difference(ours)
    found = [
        KnownImpact(store, neighbour, loss)
        for store, losses in sorted(impacts.items())
        for neighbour, loss in sorted(losses.items())
        if closed.isdisjoint((store, neighbour))
    ]
    for store, neighbour, _ in found:
        try:
            check_impact(store, neighbour, ours)
        except InputError as error:
            remove = by_reader(
                f"`candy market set impacts.{store}.{neighbour}=` removes it.",
                "Remove that impact from the settings.",
            )
            raise InputError(f"{named('market.toml', first=True)}: {error} {remove}") from None
    return found


def check_impact(store: str, neighbour: str, ours: Collection[str]) -> None:
    if missing := [id_ for id_ in (store, neighbour) if id_ not in ours]:
        raise InputError(
            f"impacts.{store}.{neighbour} must have the ids of two open stores: the one that"
            f" opened, and then the one that lost sales. {unknown('store', missing[0], ours)}"
        )
