"""Each store's sales in a scenario, at the level that the history sets.

The model gives only the change: a store that it says would lose a tenth sells a tenth less than
its history shows. A store with no history sells what the model gives it, times the ratio of real
to modelled sales over the stores that have one.
"""

from dataclasses import replace

import numpy as np

from candy_engine.forecasting.learning.pattern import Pattern
from candy_engine.forecasting.stages import Sellers, without
from candy_engine.jit import Floats
from candy_engine.model.choice import share_of
from candy_engine.model.outcome import Outcome, run_market
from candy_engine.model.trade import WEEKS_A_YEAR, Trade


def modelled(outcome: Outcome) -> Sellers:
    """Dollars in an average week, by the trade's categories."""
    keys = [(store.id, row >= outcome.first_added) for row, store in enumerate(outcome.stores)]
    return Sellers(keys, outcome.outlets.center, outcome.captured / WEEKS_A_YEAR)


class Levels:
    """Its `categories` are the history's, and then any of the trade's that those do not cover.

    `capped_as` gives the trade's category of each. One that the trade does not name is part of the
    main category. `pending` has, by id, the week in which a listed store has yet to open.
    """

    def __init__(self, outcome: Outcome, pattern: Pattern) -> None:
        history, trade = pattern.history, outcome.market.trade
        own = [_trade_category(name, trade) for name in history.categories]
        others = [at for at in range(len(trade.categories)) if at not in own]
        self.categories = (*history.categories, *(trade.categories[at] for at in others))
        self.capped_as = np.array([*own, *others], np.int64)
        self._pattern, self._rows = pattern, {id_: row for row, id_ in enumerate(history.stores)}
        chain = np.nan_to_num(history.by_category[:, -WEEKS_A_YEAR:]).sum(axis=1).clip(1e-9)
        self._chain_mix = np.append(chain, np.ones(len(others)))
        self._within = (
            self._chain_mix / np.bincount(self.capped_as, self._chain_mix)[self.capped_as]
        )

        listed = {store.id for store in outcome.market.stores}
        unseen = ~history.has_sales & (history.stated_opening >= history.weeks)
        self.pending = {
            id_: int(history.stated_opening[row])
            for id_, row in self._rows.items()
            if unseen[row] and id_ in listed
        }
        today = without(run_market(outcome.market), self.pending)
        self._today = {store.id: row for row, store in enumerate(today.stores)}
        self._captured, self._carries = today.captured, today.outlets.carries
        seen = [(row, self._level(id_)) for id_, row in self._today.items()]
        pairs = np.array([(level, today.captured[row].sum()) for row, level in seen if level])
        real, captured = pairs[pairs[:, 1] > 0].sum(axis=0) if len(pairs) else (0.0, 0.0)
        self._scale = real / captured if captured else 1 / self._last_years_index
        self._standing = today
        if outcome.assumptions != today.assumptions or outcome.competitor_moves.any:
            rivals = replace(outcome.scenario, add=(), exits=(), remove=today.scenario.remove)
            self._standing = Outcome(outcome.market, outcome.assumptions, rivals)
        self._settled: dict[frozenset[str], tuple[Outcome, Floats]] = {}

    def sellers(self, outcome: Outcome) -> Sellers:
        """Dollars in a week whose index is 1. `outcome` has the closings made by then."""
        sales = self._changed(*self._before_openings(outcome), outcome, self._scale)
        return modelled(outcome)._replace(sales=sales)

    def _before_openings(self, outcome: Outcome) -> tuple[Outcome, Floats]:
        """The chain with the outcome's closings and none of its openings, and its sales."""
        waiting, standing = {*self.pending, *(store.id for store in outcome.added)}, self._standing
        if (closed := frozenset(outcome.scenario.remove) - waiting) not in self._settled:
            settled = without(outcome, waiting)
            sold, worth = self._in_proportion(standing), self._worth(standing, settled)
            self._settled[closed] = settled, self._changed(standing, sold, settled, worth)
        return self._settled[closed]

    def _changed(self, before: Outcome, sold: Floats, after: Outcome, worth: float) -> Floats:
        """Sales `after` some stores opened or closed, whose modelled dollar has that `worth`.

        The stores that stay never gain or lose more, in all, than the model's share of what those
        stores really sell. Otherwise closing a weak store beside a strong one could add orders.
        """
        rows = {key: row for row, key in enumerate(modelled(before).keys)}
        stay = [(row, rows[key]) for row, key in enumerate(modelled(after).keys) if key in rows]
        now, then = np.array(stay, np.int64).reshape(-1, 2).T
        sales = self._in_proportion(after)
        change = sales[now] - self._in_proportion(before)[then]
        most = worth * (after.captured[now].sum() - before.captured[then].sum())
        share = min(most / change.sum(), 1.0) if most * change.sum() > 0 else 1.0
        sales[now] = np.maximum(sold[then] + share * change, 0)
        return sales

    def _worth(self, standing: Outcome, settled: Outcome) -> float:
        """What the stores that close sell today, for each dollar that the model gives them."""
        staying, history = {store.id for store in settled.stores}, self._pattern.history
        grown = np.minimum(self._pattern.maturity(np.array([history.weeks]))[:, 0], 1)
        today = dict(zip(history.stores, np.where(history.has_sales, grown, 1), strict=True))
        sold = self._in_proportion(standing).sum(axis=1)
        sold *= [today.get(store.id, 1.0) for store in standing.stores]
        gone = np.array([store.id not in staying for store in standing.stores], np.bool_)
        return float(sold[gone].sum() / max(standing.captured[gone].sum(), 1e-300))

    def _in_proportion(self, outcome: Outcome) -> Floats:
        sales = outcome.captured[:, self.capped_as] * self._within * self._scale
        for at, store in enumerate(outcome.stores):
            row = self._today.get(store.id)
            if row is not None and (level := self._level(store.id)) is not None:
                sales[at] = level * self._mix(store.id, row, outcome.captured[at])
        return sales

    def _level(self, id_: str) -> float | None:
        """From the store's history, or else from the year's sales that its file gives."""
        history, row = self._pattern.history, self._rows.get(id_)
        if row is None:
            return None
        if history.has_sales[row]:
            return float(self._pattern.level[row])
        stated = float(history.stated_sales[row]) if len(history.stated_sales) else 0.0
        return stated / self._last_years_index if stated > 0 else None

    def _mix(self, id_: str, row: int, captured: Floats) -> Floats:
        """The store's shares by category, each times the scenario's change in it."""
        history, before = self._pattern.history, self._captured[row]
        if not before.any():  # it has no demand in reach, so the model has no view of it
            before = captured = self._carries[row] * 1.0
        if not history.categories:
            return np.asarray(captured / before.sum())
        mix = history.mix[self._rows[id_]].clip(0) if len(history.mix) else np.zeros(0)
        if not mix.any():
            mix = self._chain_mix[: len(history.categories)]
        change = np.where(before > 0, share_of(captured, before), captured.sum() / before.sum())
        shares = np.zeros(len(self.categories))
        shares[: len(mix)] = mix / mix.sum()
        return np.asarray(shares * change[self.capped_as])

    @property
    def _last_years_index(self) -> float:
        index = self._pattern.stores.index
        return max(float(index[np.isfinite(index)][-WEEKS_A_YEAR:].mean()), 1e-9) * WEEKS_A_YEAR


def _trade_category(name: str, trade: Trade) -> int:
    known = [category.casefold() for category in trade.categories]
    spellings = (name.casefold(), f"specialty:{name.casefold()}")
    return next((known.index(one) for one in spellings if one in known), 0)
