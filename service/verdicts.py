"""Each site's figures for `evaluate_sites`, in dollars or as an index."""

from datetime import date
from typing import Any, Literal

import numpy as np

from candy_engine import profit
from candy_engine.appraisal import Appraisal, Effect
from candy_engine.jit import Floats
from candy_engine.outcome import Outcome
from candy_engine.surroundings import Match, similar_stores
from service import fits
from service.operations.evaluation_results import Loss, Sensitivity, SimilarStore, SiteVerdict
from service.operations.own_sites import candidate_of
from service.store_sales import why_unusable
from warehouse.published import Build

_SIMILAR_STORES = 5
_CHANGES = (-0.1, 0.0, 0.1)
_CENT = 0.005


class Judge:
    """`sites` are rows as the `candidates` table has them."""

    def __init__(
        self, build: Build, outcome: Outcome, sites: list[dict[str, Any]], capacity: Floats
    ) -> None:
        market, saved = outcome.market, build.settings.calibration
        self._outcome, self._sites, self._margin = outcome, sites, market.trade.margin
        self.in_dollars = saved is None or saved.beats_average
        self._range: tuple[float, float] | None = None
        if saved and not fits.changed_values(build, outcome):
            self._range = saved.range_low, saved.range_high

        stores = [candidate_of(row) for row in sites]
        self._appraisal = Appraisal(outcome, market.place(stores, "candidate"), capacity)
        self.outlets = outlets = self._appraisal.outlets
        self._running_cost = profit.running_costs(market.trade, outlets.format)
        self._rent = profit.rents(market.trade, outlets.format, [row["rent"] for row in sites])
        self._usual_sales = self._appraisal.revenue_before.sum() / max(len(outcome.stores), 1)
        self._stores = outcome.store_table().to_pylist()
        self._actual = {
            row["id"]: row["sales"]
            for row in build.tables["stores"].to_pylist()
            if not why_unusable(row, date.today())
        }
        # A store's likeness tells most when its sales are known.
        existing = range(len(outcome.stores) - len(outcome.scenario.add))
        proven = [row for row in existing if outcome.stores[row].id in self._actual]
        among = np.array(proven if len(proven) >= _SIMILAR_STORES else existing, np.int64)
        self._similar = similar_stores(outcome, outlets, among, _SIMILAR_STORES)

    @property
    def ranked_by(self) -> Literal["profit", "net_new_sales", "net_new_index"]:
        if not self.in_dollars:
            return "net_new_index"
        return "profit" if self._margin else "net_new_sales"

    def ranked(self) -> list[SiteVerdict]:
        rows = [self._verdict(site) for site in range(len(self._sites))]
        # To the cent, so that rounding noise does not settle a tie.
        keys = (self.ranked_by, "sales", "index")
        rows.sort(key=lambda row: [-round(row.get(key) or 0, 2) for key in keys])
        return [SiteVerdict(**row, rank=rank) for rank, row in enumerate(rows, 1)]

    def _verdict(self, site: int) -> dict[str, Any]:
        market, outlets, row = self._outcome.market, self._appraisal.outlets, self._sites[site]
        kind, usual = list(market.trade.formats.items())[outlets.format[site]]
        effect = self._appraisal.effect(site)
        cost = usual.cost if row["cost"] is None else row["cost"]
        whole = effect.captured or np.inf
        low, high = (self._index(effect.sales * end) for end in self._range or (1, 1))
        facts = {
            **{key: row[key] for key in ("id", "address", "lon", "lat", "floor_area")},
            "name": row["name"] or row["address"] or row["id"],
            "type": kind,
            "size": outlets.size[site],
            "segments": market.segments_of(outlets, site),
            "dc": market.centers.ids[outlets.center[site]],
            "cost": cost,
            "running_cost": self._running_cost[site],
            "rent": self._rent[site],
            "break_even_sales": self._yearly_cost(site) / self._margin if self._margin else None,
            "index": self._index(effect.sales),
            "index_low": low if self._range else None,
            "index_high": high if self._range else None,
            "net_new_index": self._index(effect.net_new_sales),
            "share_from_our_stores": effect.from_our_stores / whole,
            "share_from_competitors": effect.from_competitors / whole,
            "share_from_outside": effect.from_outside / whole,
            "takes_from": self._losses(effect.lost),
            "similar_stores": [self._likeness(match) for match in self._similar[site]],
        }
        return facts | self._dollars(site, effect, cost) if self.in_dollars else facts

    def _dollars(self, site: int, effect: Effect, cost: float) -> dict[str, Any]:
        cases = []
        for change in _CHANGES:
            moved = self._appraisal.effect(site, 1 + change) if change else effect
            earned = self._profit(site, moved)
            cases.append(
                Sensitivity(
                    change=change,
                    sales=moved.sales,
                    net_new_sales=moved.net_new_sales,
                    profit=earned,
                    payback_years=profit.payback_years(cost, earned),
                )
            )
        peaks = effect.net_new_sales - effect.calendar_gain
        figures = cases[_CHANGES.index(0)].model_dump(exclude={"change"}) | {
            "captured": effect.captured,
            "taken_from_our_stores": effect.lost.sum(),
            "lost_at_peaks": peaks if abs(peaks) > _CENT else 0.0,
            "sensitivity": cases,
        }
        if self._range:
            for end, factor in zip(("low", "high"), self._range, strict=True):
                moved = self._appraisal.effect(site, factor)
                figures |= {f"sales_{end}": moved.sales, f"profit_{end}": self._profit(site, moved)}
        return figures

    def _yearly_cost(self, site: int) -> float:
        return float(self._running_cost[site] + self._rent[site])

    def _profit(self, site: int, effect: Effect) -> float | None:
        if not self._margin:
            return None
        return self._margin * effect.calendar_gain - self._yearly_cost(site)

    def _index(self, sales: float) -> float | None:
        return float(100 * sales / self._usual_sales) if self._usual_sales else None

    def _shown(self, dollars: float) -> float | None:
        return dollars if self.in_dollars else None

    def _losses(self, lost: Floats) -> list[Loss]:
        before, felt = self._appraisal.revenue_before, np.flatnonzero(abs(lost) > _CENT)
        return [
            Loss(
                id=self._stores[row]["id"],
                name=self._stores[row]["name"],
                before=self._shown(before[row]),
                lost=self._shown(lost[row]),
                share=lost[row] / before[row],
            )
            for row in felt[np.argsort(-lost[felt], kind="stable")]
        ]

    def _likeness(self, match: Match) -> SimilarStore:
        store = self._stores[match.store]
        return SimilarStore(
            **{key: store[key] for key in ("id", "name", "type", "size")},
            sales=self._actual.get(store["id"]),
            modelled_sales=self._shown(self._appraisal.revenue_before[match.store]),
            similarity=match.similarity,
            alike_in=match.alike_in,
        )
