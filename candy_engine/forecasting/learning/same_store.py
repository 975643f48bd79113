"""Split a history into a weekly index of same-store sales, each store's level, and the ramp-up.

    sales[store, week] = level[store] * ramp(the store's age) * index[week] * noise

So a new or a closed store's own sales move no season and no trend.
"""

from dataclasses import dataclass

import numpy as np

from candy_engine.forecasting.history import History
from candy_engine.forecasting.learning.ramp import Ramp, learn_ramp
from candy_engine.forecasting.learning.spikes import spikes
from candy_engine.jit import Flags, Floats
from candy_engine.progress import checkpoint

_MOST_ROUNDS, _SWEEPS, _SETTLED = 40, 4, 0.001
_HALF_LIVES = (
    4,
    8,
    16,
    32,
)  # in weeks, of the weights that a store's level today may be taken with
_RECENT = 104
_YOUNG_WEIGHT = 0.02


@dataclass(frozen=True, eq=False)
class SameStore:
    """`index` is NaN in a week with nothing known. `level` is today's, as of a mature store.

    `expected` is stores x weeks: what the level of the time gives, wherever a store traded.
    Nothing was learned from the weeks that `spikes` marks.
    """

    index: Floats
    level: Floats
    ramp: Ramp
    expected: Floats
    spikes: Flags


def same_store(history: History, typed: Ramp | None = None) -> SameStore:
    """Given a `typed` ramp, the levels of young stores follow that. `ramp` is the learned one."""
    left_out = spikes(history)
    dollars, known = history.dollars * ~left_out, history.known & ~left_out
    age = np.arange(history.weeks) - history.opened[:, None]
    # Young stores set the index only where no others can, or their ramp would pass for a trend.
    weight = np.where(age < 52, _YOUNG_WEIGHT, 1.0) * known
    index, ramp = np.ones(history.weeks), Ramp()
    for done in range(_MOST_ROUNDS):
        checkpoint()
        grown = ramp.at(age)
        sold, exposed = dollars * weight, grown * weight
        for _ in range(_SWEEPS):  # iterative proportional fitting
            level = ratio(sold.sum(axis=1), exposed @ index).clip(0)
            index = ratio(sold.sum(axis=0), level @ exposed).clip(0)
        usual = level[:, None] * grown * index
        last, cv = ramp.first_year, _weekly_cv(dollars, usual * known)
        ramp = learn_ramp(dollars, known, history.opened, index, cv)
        if done and abs(ramp.first_year - last) < _SETTLED:
            break
    exposure = (typed or ramp).at(age) * index
    level, drifting = _levels(dollars, exposure * known)
    return SameStore(
        index=np.where(known.any(axis=0), index, np.nan),
        level=level,
        ramp=ramp,
        expected=drifting * np.where(known.any(axis=0), exposure, np.nan) * history.trading,
        spikes=left_out,
    )


def _levels(dollars: Floats, exposure: Floats) -> tuple[Floats, Floats]:
    """Each store's level at the end, and in every week, as exponentially weighted ratios.

    The half-life is the one that has best foretold the stores' next quarter of late.
    """
    weeks, best, least = dollars.shape[1], _HALF_LIVES[-1], np.inf
    ahead = [np.cumsum(each[:, -_RECENT:], axis=1) for each in (dollars, exposure)]
    sold, exposed = (sums[:, 13:] - sums[:, :-13] for sums in ahead)
    for half_life in _HALF_LIVES if sold.size else ():
        then = ratio(
            *(_decayed(each[:, -2 * _RECENT :], half_life) for each in (dollars, exposure))
        )
        then = then[:, -min(weeks, _RECENT) : -13]
        if (miss := float(abs(sold - then * exposed)[then > 0].sum())) < least:
            best, least = half_life, miss
    before = [_decayed(each, best) for each in (dollars, exposure)]
    after = [_decayed(each[:, ::-1], best)[:, ::-1] - each for each in (dollars, exposure)]
    around = ratio(before[0] + after[0], before[1] + after[1])
    return ratio(before[0][:, -1], before[1][:, -1]).clip(0), around.clip(0)


def _decayed(values: Floats, half_life: float) -> Floats:
    """Running sums along each row, in which earlier weeks count for less."""
    sums, keep = values.T.copy(), 0.5 ** (1 / half_life)
    for week in range(1, len(sums)):
        sums[week] += keep * sums[week - 1]
    return sums.T


def _weekly_cv(dollars: Floats, usual: Floats) -> float:
    """How much one store's week varies. Changes from week to week leave its drift out."""
    pairs = (usual[:, 1:] > 0) & (usual[:, :-1] > 0)
    changes = np.diff(ratio(dollars, usual), axis=1)[pairs].clip(-5, 5)
    return max(float(np.sqrt(np.mean(changes**2) / 2)), 0.01) if len(changes) else 1.0


def ratio(top: Floats, bottom: Floats) -> Floats:
    """0 where `bottom` is, or where weights have decayed to all but nothing."""
    return np.divide(top, bottom, out=np.zeros(top.shape), where=bottom > 1e-280)
