"""A build's customers, matched to a run of the model."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from candy_engine.analysis.trade_areas import Observed, TradeArea, trade_areas
from candy_engine.errors import InputError, unknown
from candy_engine.jit import Floats, Ints
from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Store
from candy_engine.wording import by_reader, named
from service.core.formatting import listed
from service.core.results import Note, Part
from warehouse.build.published import Build

Measure = Literal["spend", "visits"]
_FEW_VISITS = 100


class Agreement(Part):
    """Half of the trade lives within the median trip, and 80% within the p80 trip."""

    observed_median_km: float | None
    modelled_median_km: float | None
    observed_p80_km: float | None
    modelled_p80_km: float | None
    overlap: float
    """The share of the trade that both put in the same area, from 0 to 1."""
    beyond_reach: float
    """The observed share from past max_km."""

    @staticmethod
    def within(area: TradeArea) -> "Agreement":
        return Agreement.of(
            area,
            observed_median_km=area.trip_km(area.observed, 0.5),
            modelled_median_km=area.trip_km(area.modelled, 0.5),
            observed_p80_km=area.trip_km(area.observed, 0.8),
            modelled_p80_km=area.trip_km(area.modelled, 0.8),
        )


class Compared(NamedTuple):
    store: Store
    area: TradeArea
    visits: float | None
    spend: float | None

    @property
    def name(self) -> str:
        return self.store.name or self.store.id


class Comparison:
    """The open stores that have customers, in the order of their ids."""

    def __init__(self, build: Build, outcome: Outcome) -> None:
        rows, areas = build.tables["customers"], build.tables["customer_areas"]
        self._ids = [store.id for store in outcome.stores[: outcome.first_added]]
        rows = rows.filter(pc.is_in(rows["store_id"], pa.array(self._ids, pa.string())))
        figures = {name: np.nan_to_num(rows[name].to_numpy()) for name in ("visits", "spend")}
        if not any(values.any() for values in figures.values()):
            raise InputError(
                f"No open store of {build.folder.name!r} has customers. "
                + by_reader(
                    "Load them with `candy import customers FILE`.",
                    "Load where they come from first.",
                )
            )
        # The model's flows are dollars, so spend is the closer match wherever it is as complete.
        complete = rows["spend"].null_count <= rows["visits"].null_count
        by_spend = figures["spend"].any() and (complete or not figures["visits"].any())
        self.measure: Measure = "spend" if by_spend else "visits"
        zone_ids = outcome.market.zones.ids
        labels = areas["area"].take(pc.index_in(pa.array(zone_ids), areas["geoid"]))
        self.labels: list[str] = labels.to_pylist()
        store = _rows(rows["store_id"], self._ids)
        area = np.unique(self.labels, return_inverse=True)[1]
        observed = Observed(store, _rows(rows["geoid"], zone_ids), figures[self.measure], area)
        visits, spend = (np.bincount(store, values).tolist() for values in figures.values())
        self.stores = [
            Compared(outcome.stores[row], found, visits[row] or None, spend[row] or None)
            for row, found in trade_areas(outcome, observed)
        ]

    def chain(self) -> TradeArea:
        """All stores together, each by the size of what was observed of it."""
        weights: Floats = np.array([getattr(one, self.measure) for one in self.stores])
        return TradeArea.pooled([one.area for one in self.stores], weights)

    def store(self, store_id: str) -> Compared:
        if store_id not in self._ids:
            raise unknown("store", store_id, self._ids)
        for one in self.stores:
            if one.store.id == store_id:
                return one
        raise InputError(
            f"{named('customers.csv', first=True)} has no {self.measure} for the store"
            f" {store_id!r}."
        )

    def caveats(self, shown: list[Compared]) -> Iterator[Note]:
        if len(set(self.labels)) < len(self.labels):
            yield Note(
                "customers_by_area",
                "Customers were counted by areas larger than the zones, such as ZIP codes. Both"
                " trade areas are shared within each area by households, so short trips are rough.",
            )
        if few := [one.name for one in shown if one.visits and one.visits < _FEW_VISITS]:
            yield Note(
                "few_customers",
                f"Under {_FEW_VISITS} visits, so chance alone lowers the overlap: {listed(few)}.",
            )


def _rows(cells: pa.ChunkedArray, ids: list[str]) -> Ints:
    rows: Ints = pc.index_in(cells, pa.array(ids, pa.string())).to_numpy().astype(np.int64)
    return rows
