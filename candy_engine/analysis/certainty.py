"""How sure a scenario's gain is, by simulation from a fit's own errors.

In each draw, what a store adds to the centers' need is scaled:

    an opening   by its error, as `Appraisal.effect` scales a single site
    a closure    whose own sales are known, by its error on the odds that we recapture them
    both         by one draw of `substitution`, which says how much of their trade is ours anyway

Caps, years, ramp-up, growth and tax then apply to the drawn need exactly. Costs are certain.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from candy_engine.analysis import profit
from candy_engine.analysis.cash_flow import CashFlow, Outlay, gain_in, opening_of, outlays_of
from candy_engine.analysis.cash_terms import CashTerms
from candy_engine.analysis.contributions import Changes, Contribution, only_in
from candy_engine.analysis.site_errors import DRAWS, TAILS, SiteErrors, normal_scores
from candy_engine.jit import Flags, Floats
from candy_engine.model.outcome import MOVE_KM, Outcome
from candy_engine.model.supply import Calendar, calendar_of
from candy_engine.model.travel import haversine_km
from candy_engine.progress import checkpoint


class GainRange(NamedTuple):
    """The model's own gain, and the ends of the 80% range of the real one."""

    gain: float
    low: float
    high: float


class _Stage(NamedTuple):
    """A state of the network, and the years that it counts for."""

    opened: Flags  # by changed store
    closed: Flags
    capacity: Floats  # by supply account
    calendar: Calendar  # the weeks of all those years, each times what a dollar is worth in it


class Certainty:
    """The draws for the change from `before` to `after`. They are the same on every run.

    `ends` gives the 80% range of each store that opens, as stores x 2 factors on its prediction,
    where that is not the fit's usual one. `substitution_range` is empty if the value is known.
    """

    def __init__(
        self,
        before: Outcome,
        after: Outcome,
        errors: SiteErrors,
        substitution_range: Sequence[float] = (),
        ends: Floats | None = None,
    ) -> None:
        self._before, self._after = before, after
        self._changes = changes = Changes(before, after)
        self._at_ends = [
            Changes(_at_substitution(before, end), _at_substitution(after, end))
            for end in (substitution_range if changes.stores else ())
        ]
        rng = np.random.default_rng(0)
        # -1 and 1 are the ends of the range of `substitution`.
        self._substitution = normal_scores(rng)[:, None] / ndtri(TAILS[1])
        self._factor = np.ones((DRAWS, 0))
        if changes.stores:
            own = np.tile(errors.ends, (len(changes.stores), 1))
            if ends is not None:
                own[changes.opens] = np.log(ends.clip(1e-9))
            drawn = errors.draw(changes.outlets.lon, changes.outlets.lat, own, rng)
            if len(new := only_in(after, before)):
                predicted, formats = after.captured[new].sum(axis=1), after.outlets.format[new]
                # One store keeps the range that it has as a site, which is wide beside this bias.
                # The more stores there are, the more their own errors cancel and leave it bare.
                weight = 1 - 1 / len(new)
                drawn[:, changes.opens] += weight * errors.overrating.draw(predicted, formats, rng)
            self._factor = np.exp(drawn * self._unknown_part())

    def range(self, objective: str, terms: CashTerms | None = None) -> GainRange:
        """In dollars a year, or in today's dollars under `npv`, which needs `terms`."""
        stages, without, rest = self._valuation(objective, terms)
        gains = np.full(DRAWS + 1, rest - without)
        for stage in stages:
            checkpoint()
            total, capped = self._need(stage)
            gains += _shipped(stage.calendar, total, capped, stage.capacity[self._capped])
        before, after = self._before, self._after
        # The stages leave out when `before`'s own changes come, and what competitors' moves take.
        timed = objective == "npv" and (before.scenario.add or before.scenario.last_year > 1)
        if timed or not np.array_equal(before.competitor_pull, after.competitor_pull):
            gains += gain_in(objective, before, after, terms or CashTerms()) - gains[0]
        low, high = np.quantile(gains[1:], TAILS)
        return GainRange(float(gains[0]), float(low), float(high))

    def chances(self, terms: CashTerms) -> Floats:
        """For each store that opens, the chance that its NPV is above 0 with all else in place."""
        changes, trade = self._changes, self._after.market.trade
        count = int(changes.opens.sum())
        npv = np.zeros((DRAWS, count))
        for at, store in enumerate(changes.stores[:count]):
            checkpoint()
            npv[:, at] = _present_value(terms, [opening_of(trade, store)])
        doubt = self._doubt(lambda one: one.each(one.opens, np.zeros_like(one.opens)).new_share)
        for stage in self._valuation("npv", terms)[0]:
            if not stage.opened.any():
                continue
            each = changes.each(stage.opened, ~changes.opens & ~stage.closed)
            factor, need = self._scaled(each, doubt)[:, :count], each.need[:count]
            npv += factor * need[:, ~self._capped].sum(axis=1) * stage.calendar.share.sum()
            drawn = self._need(stage)[1][1:].T if self._capped.any() else np.empty(0)
            accounts = zip(drawn, need.T[self._capped], stage.capacity[self._capped], strict=True)
            for with_it, added, capacity in accounts:
                checkpoint()
                if len(felt := np.flatnonzero(added)):
                    curve = _curve(stage.calendar, capacity)
                    without = with_it[:, None] - factor[:, felt] * added[felt]
                    npv[:, felt] += np.interp(with_it, *curve)[:, None] - np.interp(without, *curve)
        return np.asarray((npv > 0).mean(axis=0))

    def _valuation(
        self, objective: str, terms: CashTerms | None
    ) -> tuple[list[_Stage], float, float]:
        """The stages, what is shipped without the change, and the worth of all but sales."""
        before, after, opens = self._before, self._after, self._changes.opens
        if objective == "npv":
            assert terms is not None
            stages = list(self._stages(terms))
            whole = self._calendar(terms, np.ones(terms.horizon_years))
            with_it, without = (
                _present_value(terms, outlays_of(o, terms)) for o in (after, before)
            )
        else:
            share, weeks = calendar_of(after.market.trade, objective)
            margin, with_it, without = 1.0, 0.0, 0.0
            if objective == "profit":
                margin = profit.margin_of(after.market.trade)
                with_it, without = (-profit.added_yearly_cost(one) for one in (after, before))
            whole = Calendar(margin * share, margin * weeks)
            stages = [_Stage(opens, ~opens, after.capacity.ravel(), whole)]
        return stages, float(whole.shipped(before.need, before.capacity).sum()), with_it - without

    def _stages(self, terms: CashTerms) -> Iterator[_Stage]:
        after, stores, opens = self._after, self._changes.stores, self._changes.opens
        terms.check_year(after.scenario.last_year, "The scenario has a change in")
        timed = [
            s if new else after.scenario.exit_of(s.id) for s, new in zip(stores, opens, strict=True)
        ]
        year = np.array([one.year or 1 for one in timed], np.int64)
        bought = Counter(after.scenario.add_capacity) - Counter(self._before.scenario.add_capacity)
        for opened_by, changed_by, weights in terms.stages(after.scenario.last_year):
            checkpoint()
            capacity = after.capacity.copy()
            for more in bought.elements():
                if (more.year or 1) > changed_by:
                    center = after.market.centers.index(more.dc)
                    capacity[center, after.market.trade.category_index(more.category)] -= (
                        more.weekly
                    )
            flags = opens & (year <= opened_by), ~opens & (year <= changed_by)
            yield _Stage(*flags, capacity.ravel().clip(0), self._calendar(terms, weights))

    def _calendar(self, terms: CashTerms, weights: Floats) -> Calendar:
        trade = self._after.market.trade
        share, weeks = calendar_of(trade, "calendar_revenue")
        worth = weights * terms.discount[1:] * profit.margin_of(trade) * (1 - terms.tax_rate)
        worth, grown = worth[worth > 0], terms.demand_factors[worth > 0]
        return Calendar(np.outer(worth * grown, share).ravel(), np.outer(worth, weeks).ravel())

    @cached_property
    def _capped(self) -> Flags:
        """By supply account."""
        return np.isfinite(self._after.capacity.ravel())

    def _need(self, stage: _Stage) -> tuple[Floats, Floats]:
        """By draw, the need that has no cap, and that of each account which has one.

        The model's own comes before the draws. Closures act first, and then the openings.
        """
        staying = ~self._changes.opens & ~stage.closed
        need = np.tile(self._by_cap(self._before.need.ravel()), (DRAWS + 1, 1))
        for group, sign in ((stage.closed, -1), (stage.opened, 1)):
            if group.any():
                part = self._changes.together(group, staying)
                factor = np.vstack([np.ones(len(group)), self._scaled(part, self._joint_doubt)])
                need += sign * factor @ self._by_cap(part.need)
        return need[:, 0], need[:, 1:]

    def _by_cap(self, need: Floats) -> Floats:
        free = need[..., ~self._capped].sum(axis=-1, keepdims=True)
        return np.concatenate([free, need[..., self._capped]], axis=-1)

    def _doubt(self, new_shares: Callable[[Changes], Floats]) -> Floats:
        """Draws x changed stores: the factor that `substitution` puts on each one's new share."""
        if not self._at_ends:
            return np.ones(self._factor.shape)
        own, low, high = (np.log(new_shares(one)) for one in (self._changes, *self._at_ends))
        moved = np.where(self._substitution < 0, low - own, high - own)
        return np.asarray(np.exp(abs(self._substitution) * moved))

    @cached_property
    def _joint_doubt(self) -> Floats:
        def new_shares(changes: Changes) -> Floats:
            shares, nobody = np.ones(len(changes.opens)), np.zeros_like(changes.opens)
            for group in filter(np.any, (changes.opens, ~changes.opens)):
                checkpoint()
                shares[group] = changes.together(group, nobody).new_share[group]
            return shares

        return self._doubt(new_shares)

    def _scaled(self, part: Contribution, doubt: Floats) -> Floats:
        """Draws x changed stores: the factor on what each one's being open adds."""
        drawn = np.minimum(part.new_share * doubt, 1)
        factor, closes = self._factor * drawn, ~self._changes.opens
        lost, error = drawn[:, closes], self._factor[:, closes]
        # Its error multiplies the odds that a shopper goes elsewhere, which keeps that a share.
        known = np.where(self._sales_known, 1 / (1 - lost + lost * error), 1)
        factor[:, closes] *= known
        return np.asarray(factor / part.new_share)

    @cached_property
    def _sales_known(self) -> Flags:
        """By store that closes."""
        market, changes = self._before.market, self._changes
        sales = market.anchors.sales if market.anchors else np.zeros(len(market.stores))
        known = {store.id for store, sold in zip(market.stores, sales, strict=True) if sold > 0}
        closing = changes.stores[int(changes.opens.sum()) :]
        return np.array([store.id in known for store in closing], np.bool_)

    def _unknown_part(self) -> Floats:
        """By store, the factor on its log error. One that moves keeps part of what it has shown."""
        market, changes = self._after.market, self._changes
        part, rows = np.ones(len(changes.stores)), {s.id: r for r, s in enumerate(market.stores)}
        count = int(changes.opens.sum())
        closing = {store.id: at for at, store in enumerate(changes.stores[count:], count)}
        for at, store in enumerate(changes.stores[:count]):
            row = rows.get(store.replaces or store.id)
            if row is not None and market.anchors and market.anchors.sales[row] > 0:
                old = market.chain.lon[[row]], market.chain.lat[[row]]
                kept = np.exp(-haversine_km(*old, store.lon, store.lat)[0] / MOVE_KM)
                part[[at, closing.get(market.stores[row].id, at)]] = np.sqrt(1 - kept**2)
        return part


def _at_substitution(outcome: Outcome, value: float) -> Outcome:
    return Outcome(
        outcome.market, replace(outcome.assumptions, substitution=value), outcome.scenario
    )


def _present_value(terms: CashTerms, outlays: Iterable[Outlay]) -> float:
    return CashFlow.of(terms, 0.0, np.zeros(terms.horizon_years), outlays).npv


def _shipped(calendar: Calendar, free: Floats, capped: Floats, capacity: Floats) -> Floats:
    """`Calendar.shipped` for many draws, summed over the accounts."""
    shipped: Floats = free * calendar.share.sum()
    for need, weekly in zip(capped.T, capacity, strict=True):
        checkpoint()
        shipped += np.interp(need, *_curve(calendar, weekly))
    return shipped


def _curve(calendar: Calendar, capacity: float) -> tuple[Floats, Floats]:
    """What one account ships by its need, which is a line that bends where each week fills."""
    order = np.argsort(calendar.weeks / calendar.share, kind="stable")
    share, most = calendar.share[order], capacity * calendar.weeks[order]
    bends = most / share
    shipped = most.cumsum() + bends * (share.sum() - share.cumsum())
    return np.append(0.0, bends), np.append(0.0, shipped)
