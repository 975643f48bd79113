"""What each opening sold, and what its neighbours lost: a difference in differences.

    change[store] = log(its sales after / its sales before) - the same for the controls

Sales are taken over the weeks that are known, against the chain's weekly index and the ramp-up.
The controls are mature stores that are far from this opening, and near no other opening or closing
of the time. Nothing happened to them, so how they scatter is how far a change can be trusted.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from candy_engine.forecasting.learning.ramp import Ramp
from candy_engine.forecasting.learning.same_store import SameStore, ratio, same_store
from candy_engine.forecasting.openings.chain import QUARTER, Opening, PastChain
from candy_engine.jit import Flags, Floats, Ints
from candy_engine.model.trade import WEEKS_A_YEAR

FEWEST_CONTROLS = 3
SHARED = 0.25  # of the variance of a store's change, the part that is common to its town
_ENOUGH_CONTROLS = 6
_FAR_KM = 25.0
_FILL_WEEKS, _FILL = 4, 3.0  # a first week of over three usual ones filled the shelves
_HALF_KM = 3.0  # at which an opening is taken to matter half as much as it does next door
_SLIGHT = 0.03  # of `_exposure`: under about 1% of a store's sales
_LEAST_SCATTER = 0.005
_MAD_TO_SD = 1.4826


class Neighbours(NamedTuple):
    """`change` and its standard error are in logs.

    `young` marks those that were ramping up, and `overlapped` those for which another opening or
    closing of the time may have mattered a third as much as this one, or more.
    """

    rows: Ints
    km: Floats
    change: Floats
    standard_error: Floats
    exposure: Floats
    young: Flags
    overlapped: Flags


class Impact(NamedTuple):
    """One opening, measured.

    `before` and `after` hold each store's sales a year, without the change that the controls had.
    They are 0 where it was not open, and NaN where its sales are unknown. `changing` marks the
    stores that opened, closed or ramped up in those weeks. Without `clean` controls, some that were
    near another such store had to serve.
    """

    opening: Opening
    neighbours: Neighbours
    controls: Ints
    clean: bool
    before: Floats
    after: Floats
    changing: Flags


class FirstYear(NamedTuple):
    """`sales` is for 52 weeks, of which `weeks` are known. It leaves out the `opening_stock`."""

    sales: float
    weeks: int
    opening_stock: float


def first_year_share(ramp: Ramp) -> float:
    """A first year over a mature one, without the order that fills the shelves."""
    return float(_without_fill(ramp, np.arange(WEEKS_A_YEAR)).mean())


def mean_error(errors: Sequence[Floats]) -> float:
    """The standard error of the mean of neighbours, from theirs, with an array for each opening."""
    variance = sum((1 - SHARED) * (own @ own) + SHARED * own.sum() ** 2 for own in errors)
    return math.sqrt(variance) / sum(map(len, errors))


class Impacts:
    """Measures a chain's openings."""

    def __init__(self, chain: PastChain) -> None:
        self.chain, self.history = chain, chain.history

    @cached_property
    def same_store(self) -> SameStore:
        return same_store(self.history)

    def first_year(self, opening: Opening) -> FirstYear | None:
        """None with under a quarter of sales. Other weeks are filled in at the store's own pace."""
        row, age = opening.row, np.arange(WEEKS_A_YEAR)
        weeks = opening.week + age
        past = weeks[weeks < self.history.weeks]
        known = np.flatnonzero(self.history.known[row, past])
        if len(known) < QUARTER:
            return None
        # Weeks to come are taken to be like those of a year before.
        like = np.where(weeks < self.history.weeks, weeks, weeks - WEEKS_A_YEAR)
        index = np.where(like < 0, np.nan, self.same_store.index[like.clip(0)])
        index = np.nan_to_num(index, nan=float(np.nanmean(index)))
        usual = index * _without_fill(self.same_store.ramp, age) * (weeks < self.chain.ended[row])
        sold = float(self._dollars[row, past].sum())
        if min(sold, usual[known].sum()) <= 0:
            return None
        stock = float(self.history.dollars[row, past].sum()) - sold
        return FirstYear(sold * float(usual.sum() / usual[known].sum()), len(known), stock)

    def of(self, opening: Opening) -> Impact | None:
        """None with too few controls. `opening` must be one that `can_be_measured`."""
        chain, (row, week, *_) = self.chain, opening
        before, after = self._window(opening.before), self._window(opening.after)
        lasted = chain.ended >= opening.after.stop
        measured = (before.level > 0) & (after.level > 0) & lasted
        change = np.log(np.where(measured, after.level, 1) / np.where(measured, before.level, 1))
        young = chain.opened > opening.before.start - WEEKS_A_YEAR
        changing = young | ~lasted

        near, km = chain.neighbours(row, week), chain.km_from(row)
        others = self._exposure_to_others(opening, changing)
        usable = measured & ~changing & chain.located
        usable[near] = False
        controls, clean = _controls(usable, km, others)
        if len(controls) < FEWEST_CONTROLS:
            return None

        # A store whose weeks vary more than a usual control's has a wider error.
        noise = before.variance + after.variance
        spread = np.sqrt(0.5 + 0.5 * noise / max(float(np.median(noise[controls])), 1e-12))
        centre, scatter = _centre_and_scatter(change[controls], spread[controls])
        near = near[measured[near]]
        ramped = np.log(after.maturity[near] / before.maturity[near])
        variance = scatter**2 * (spread[near] ** 2 + 1 / len(controls)) + (ramped / 2) ** 2
        exposure = self._exposure(row, near)
        neighbours = Neighbours(
            rows=near,
            km=km[near],
            change=change[near] - centre,
            standard_error=np.sqrt(variance),
            exposure=exposure,
            young=young[near],
            overlapped=others[near] > np.maximum(exposure / 3, _SLIGHT),
        )
        sales = before.sales, after.sales / math.exp(centre)
        return Impact(opening, neighbours, controls, clean, *sales, changing)

    def _window(self, weeks: slice) -> "_Window":
        age = np.arange(weeks.start, weeks.stop) - self.chain.opened[:, None]
        index, is_open = np.nan_to_num(self.same_store.index[weeks]), self.chain.is_open(weeks)
        known, dollars = self.history.known[:, weeks], self._dollars[:, weeks]
        usual = index * _without_fill(self.same_store.ramp, age)
        sold, exposed = dollars.sum(axis=1), (usual * known).sum(axis=1)
        level = ratio(sold, exposed)
        misses = dollars - level[:, None] * usual * known
        sales = WEEKS_A_YEAR * level * ratio(usual * is_open, index.sum()).sum(axis=1)
        unknown = np.where(is_open.mean(axis=1) >= 0.5, np.nan, 0.0)
        return _Window(
            level=np.where(2 * known.sum(axis=1) >= len(index), level, 0.0),
            variance=ratio((misses**2).sum(axis=1), sold**2),
            maturity=ratio(exposed, known @ index),
            sales=np.where(level > 0, sales, unknown),
        )

    def _exposure(self, row: int, near: Ints) -> Floats:
        """A rough measure, with no model, of how much that store matters to each of the others."""
        usual = self.chain.usual_week
        size = ratio(np.full(len(near), usual[row]), usual[near]) if usual[row] > 0 else 1.0
        return np.asarray(np.minimum(size, 2) * _closeness(self.chain.km_from(row)[near]))

    def _exposure_to_others(self, opening: Opening, changing: Flags) -> Floats:
        """By store, its exposure to the other stores that came or went.

        Each counts by how much more of one window than of the other it was open for.
        """
        chain, total = self.chain, np.zeros(len(changing))
        was, then = (chain.is_open(weeks).mean(axis=1) for weeks in (opening.before, opening.after))
        for row in np.flatnonzero(changing & (was != then) & chain.located).tolist():
            if row != opening.row:
                near, exposure = self._reach_of(row, closing=bool(then[row] < was[row]))
                total[near] += exposure * abs(then[row] - was[row])
        return total

    def _reach_of(self, row: int, *, closing: bool) -> tuple[Ints, Floats]:
        if (key := (row, closing)) not in self._reaches:
            near = self.chain.neighbours(
                row, (self.chain.ended if closing else self.chain.opened)[row]
            )
            self._reaches[key] = near, self._exposure(row, near)
        return self._reaches[key]

    @cached_property
    def _reaches(self) -> dict[tuple[int, bool], tuple[Ints, Floats]]:
        return {}

    @cached_property
    def _dollars(self) -> Floats:
        """The history's, but where a first order filled the shelves, the pace that followed it."""
        history, dollars = self.history, self.history.dollars.copy()
        for row in np.flatnonzero(np.isfinite(self.chain.opened) & history.has_sales).tolist():
            first = int(history.first_sale[row])
            # A month's figure is spread over its weeks.
            end = first + _FILL_WEEKS + 2 * (history.period == "month")
            early, later = slice(first, end), slice(end, end + QUARTER)
            if first - self.chain.opened[row] > QUARTER or not history.known[row, later].any():
                continue
            index = np.nan_to_num(self.same_store.index) * history.known[row]
            usual = index[early] * dollars[row, later].sum() / max(index[later].sum(), 1e-300)
            most = _FILL if history.period != "month" else 1 + (_FILL - 1) / _FILL_WEEKS
            if (dollars[row, early] > most * usual).any():
                dollars[row, early] = usual
        return dollars


class _Window(NamedTuple):
    """By store. `level` is of a mature store at an index of 1, and 0 if too little is known."""

    level: Floats
    variance: Floats  # of the log of that, from how the store's weeks vary
    maturity: Floats
    sales: Floats


def _controls(usable: Flags, km: Floats, exposure: Floats) -> tuple[Ints, bool]:
    """The far-off stores that nothing disturbed, or if those are few, the least disturbed."""
    rows = np.flatnonzero(usable)
    if not len(rows):
        return rows, False
    far = km[rows] >= min(_FAR_KM, float(np.median(km[rows])))
    clean = far & (exposure[rows] < _SLIGHT)
    if clean.sum() >= _ENOUGH_CONTROLS:
        return rows[clean], True
    disturbed = exposure[rows] + _closeness(km[rows])
    least = np.lexsort((disturbed, ~clean))[:_ENOUGH_CONTROLS]
    return np.sort(rows[least]), bool((disturbed[least] < _SLIGHT).all())


def _centre_and_scatter(changes: Floats, spread: Floats) -> tuple[float, float]:
    """The mean and the standard deviation, after pulling in any that is far from the rest."""
    median = float(np.median(changes))
    off = (changes - median) / spread
    limit = 3 * _MAD_TO_SD * float(np.median(abs(off)))
    off = off.clip(-limit, limit) if len(off) > _ENOUGH_CONTROLS else off
    centre = median + float(np.average(off * spread, weights=spread**-2))
    return centre, max(float(off.std(ddof=1)), _LEAST_SCATTER)


def _closeness(km: Floats) -> Floats:
    return 1 / (1 + (km / _HALF_KM) ** 2)


def _without_fill(ramp: Ramp, age: Floats | Ints) -> Floats:
    shares, settled = ramp.at(age), ramp.at(np.array(_FILL_WEEKS + 2))
    return np.where(age < _FILL_WEEKS + 2, np.minimum(shares, settled), shares)
