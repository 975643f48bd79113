"""What the model makes of an opening, under each value of `substitution`.

Under every value the stores are first anchored to what they sold at the time. So the values differ
only in where the new store's sales came from.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from candy_engine.forecasting.openings.chain import PastChain
from candy_engine.forecasting.openings.impacts import Impact
from candy_engine.jit import Flags, Floats
from candy_engine.model.anchoring import Choice, Links, choice_arguments, log_factors
from candy_engine.model.market import Market
from candy_engine.model.travel import haversine_km
from candy_engine.progress import checkpoint

_ANCHORED = 30  # the stores nearest to an opening. The rest compete at their predictions
_TOLERANCE, _MATCHED = 2e-3, 0.02


class _Choices(NamedTuple):
    """The arguments of `Choice`, but for `substitution`."""

    links: Links
    log_pull: Floats
    demand: Floats
    others: Floats

    def of(self, stores: Flags) -> "_Choices":
        """With only those stores open."""
        return self._with(stores[self.links.store])

    def around(self, stores: Flags) -> "_Choices":
        """With only the demand that those stores reach."""
        links = self.links
        return self._with((links.by_point(stores[links.store].astype(np.float64)) > 0)[links.point])

    def times(self, factors: Floats) -> "_Choices":
        return self._replace(log_pull=self.log_pull + factors[self.links.store])

    def _with(self, kept: Flags) -> "_Choices":
        points, point = np.unique(self.links.point[kept], return_inverse=True)
        links = Links(self.links.store[kept], point, self.links.stores, len(points))
        return _Choices(links, self.log_pull[kept], self.demand[points], self.others[points])


class Response:
    """A fitted market, with the stores that have closed beside those that are open."""

    def __init__(self, market: Market, chain: PastChain | None) -> None:
        ours = {store.id for store in market.stores}
        past = [store for store in (chain.stores if chain else ()) if store]
        stores = [*market.stores, *(store for store in past if store.id not in ours)]
        self.market = market.with_stores(stores)
        self.row_of = {store.id: row for row, store in enumerate(stores)}
        self._open = np.arange(len(stores)) < len(market.stores)
        self._choices = _Choices(*choice_arguments(self.market))
        in_history = {id_: row for row, id_ in enumerate(chain.history.stores)} if chain else {}
        self._history_row = np.array([in_history.get(store.id, -1) for store in stores], np.int64)

    def to_opening(self, impact: Impact, values: Floats) -> Floats | None:
        """Values x neighbours: each one's change in logs, against that of the controls.

        Every store that opened, closed or ramped up is given what it really sold afterwards, so
        openings that overlap are told apart. None if the model cannot give the new store its sales.
        """
        rows = self._history_row
        row_of = np.full(len(impact.before), -1)
        row_of[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
        new = row_of[impact.opening.row]
        before, after = (np.append(each, np.nan)[rows] for each in (impact.before, impact.after))
        changing = np.append(impact.changing, False)[rows]
        # The market has grown since, so sales are brought to the scale of the fit.
        substitution = self.market.trade.assumptions.substitution
        blind = Choice(*self._choices.of(before != 0), substitution).captured
        if not (both := (before > 0) & (blind > 0)).any():
            return None
        scale, local = np.median(blind[both] / before[both]), self._nearest(new)
        around = self._choices.around(local)
        earlier, later = around.of(before != 0), around.of(after != 0)
        before = np.where(local & (before > 0), before * scale, np.nan)
        after = np.where(local & changing & (after > 0), after * scale, np.nan)
        found = []
        for value in values.tolist():
            checkpoint()
            factors, then = log_factors(*earlier, value, before, _TOLERANCE)
            _, now = log_factors(*later.times(factors), value, after, _TOLERANCE)
            if not now.captured[new] > 0 or abs(now.captured[new] / after[new] - 1) > _MATCHED:
                return None
            change = _log_ratio(now.captured, then.captured) * local
            found.append(
                change[row_of[impact.neighbours.rows]] - change[row_of[impact.controls]].mean()
            )
        return np.array(found)

    def to_closing(self, store: str, sales: Mapping[str, float], values: Floats) -> Floats:
        """Values x stores: the log of each one's sales today, over its sales without that store."""
        row = self.row_of[store]
        stated = np.array([sales.get(one.id, np.nan) for one in self.market.stores])
        local = self._nearest(row)
        today = self._choices.of(self._open).around(local)
        without, found = today.of(np.arange(len(stated)) != row), []
        for value in values.tolist():
            factors, now = log_factors(*today, value, np.where(local, stated, np.nan), 1e-6)
            then = Choice(*without.times(factors), value)
            found.append(_log_ratio(now.captured, then.captured) * local)
        return np.array(found)

    def _nearest(self, row: int) -> Flags:
        ours = self.market.chain
        km = haversine_km(ours.lon, ours.lat, ours.lon[row], ours.lat[row])
        return np.asarray(km <= np.sort(km)[:_ANCHORED][-1])


def _log_ratio(top: Floats, bottom: Floats) -> Floats:
    return np.log(np.divide(top, bottom, out=np.ones(len(top)), where=(top > 0) & (bottom > 0)))
