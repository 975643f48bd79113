"""What the stores will need from each center, week by week, before any cap or outage."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from candy_engine import limits
from candy_engine.errors import InputError, unknown
from candy_engine.forecasting.horizon import Horizon, Weeks
from candy_engine.forecasting.learning.components import YEAR
from candy_engine.forecasting.learning.pattern import Pattern
from candy_engine.forecasting.learning.ramp import Ramp
from candy_engine.forecasting.learning.series import Outlook
from candy_engine.forecasting.learning.shares import group_outlook
from candy_engine.forecasting.levels import Levels, modelled
from candy_engine.forecasting.stages import by_week, first_week_of
from candy_engine.jit import Floats, Ints
from candy_engine.model.choice import share_of
from candy_engine.model.outcome import Outcome
from candy_engine.model.supply import season_of
from candy_engine.model.trade import WEEKS_A_YEAR

USUAL_SITE_ERROR = 0.4  # in logs, of a new store's sales where no fit has measured it
_SWEEPS = 12

Draw = Callable[[np.random.Generator, int], Floats]


@dataclass(frozen=True, eq=False)
class Need:
    """`mean` is dollars, as weeks x centers x categories.

    `capped_as` gives the trade's category of each of the `categories`, and so its column in the
    centers' capacity. `draw(rng, runs)` gives what may happen, as runs x weeks x centers x
    categories. Unless the need `varies`, that is the mean. It is `learned` if a history set it.
    """

    weeks: Weeks
    categories: tuple[str, ...]
    capped_as: Ints
    mean: Floats
    draw: Draw
    varies: bool
    learned: bool = False


def need_of(
    outcome: Outcome,
    horizon: Horizon,
    pattern: Pattern | None = None,
    site_error: float = USUAL_SITE_ERROR,
) -> Need:
    """From the model alone, or at the level and in the `pattern` of a history."""
    weeks = horizon.weeks_after(pattern.history if pattern else None)
    opens = _opening_weeks(outcome, horizon, weeks)
    if pattern:
        return _learned(outcome, horizon, weeks, opens, pattern, site_error)
    trade, count = outcome.market.trade, horizon.weeks
    sales = np.broadcast_to(outcome.need / WEEKS_A_YEAR, (count, *outcome.need.shape))
    if horizon.ramp or any(opens.values()) or outcome.scenario.last_year > 1:
        ramp = Ramp.of_months(horizon.ramp) if horizon.ramp else Ramp()
        sales, _ = by_week(outcome, opens, count, ramp, modelled, {})
    index = season_of(trade)[np.minimum(weeks.numbers, WEEKS_A_YEAR) - 1]
    index = index * (1 + (horizon.growth or 0)) ** (np.arange(count) * 7 / YEAR)
    mean, cv = sales * index[:, None, None], horizon.demand_cv or 0.0
    columns = np.arange(len(trade.categories))
    return Need(weeks, trade.categories, columns, mean, _lognormal(mean, cv), cv > 0)


def _opening_weeks(outcome: Outcome, horizon: Horizon, weeks: Weeks) -> dict[str, int]:
    ids = [store.id for store in outcome.added]
    if missing := [id_ for id_ in horizon.opening_dates if id_ not in ids]:
        raise unknown("added store", missing[0], ids)
    opens = {store.id: first_week_of(store.year) for store in outcome.added}
    for id_ in ids:
        if (day := horizon.opening_dates.get(id_, horizon.opening_date)) and weeks.first:
            opens[id_] = (day - weeks.first).days // 7
    return opens


def _lognormal(mean: Floats, cv: float) -> Draw:
    """One factor for each week, which all centers and categories share."""
    sigma = math.sqrt(math.log1p(cv**2))

    def draw(rng: np.random.Generator, runs: int) -> Floats:
        return rng.lognormal(-(sigma**2) / 2, sigma, (runs, len(mean)))[..., None, None] * mean

    return draw


def _learned(
    outcome: Outcome,
    horizon: Horizon,
    weeks: Weeks,
    opens: dict[str, int],
    pattern: Pattern,
    site_error: float,
) -> Need:
    history, levels = pattern.history, Levels(outcome, pattern)
    assert weeks.first is not None
    ahead = history.week_of(weeks.first) + np.arange(horizon.weeks)
    if (size := len(ahead) * len(outcome.capacity) * len(levels.categories)) > limits.NEED_CELLS:
        raise InputError(
            f"weeks x centers x categories is {size:,}, and the limit is {limits.NEED_CELLS:,}."
        )
    closed = set(outcome.scenario.remove)
    opens |= {id_: at - int(ahead[0]) for id_, at in levels.pending.items() if id_ not in closed}
    grown = zip(history.stores, pattern.maturity(ahead), history.has_sales, strict=True)
    young = {id_: own for id_, own, has_sales in grown if has_sales and (own != 1).any()}
    ramp = Ramp.of_months(horizon.ramp) if horizon.ramp else pattern.ramp
    sales, new = by_week(outcome, opens, horizon.weeks, ramp, levels.sellers, young)

    chain, shares = pattern.outlook(ahead, horizon.growth), pattern.categories.outlooks(ahead)
    mean = _in_season(sales, shares) * chain.mean[:, None, None]
    cv = pattern.typed.demand_cv if horizon.demand_cv is None else horizon.demand_cv
    if cv is None:
        of_chain = share_of(new, np.broadcast_to(sales.sum(axis=(1, 2))[:, None], new.shape))
        centers = _center_outlooks(outcome, pattern, horizon.weeks)
        draw: Draw = _Variation(mean, chain, shares, centers, of_chain, site_error).draw
    else:
        draw = _lognormal(mean, cv)
    return Need(weeks, levels.categories, levels.capped_as, mean, draw, varies=True, learned=True)


def _in_season(sales: Floats, shares: list[Outlook]) -> Floats:
    """Move each week's dollars between the history's categories, to that week's shares."""
    if not shares:
        return sales
    own = sales[..., : len(shares)]
    wanted, whole = np.array([share.mean for share in shares]).T, own.sum(axis=2, keepdims=True)
    for _ in range(_SWEEPS):  # iterative proportional fitting, which keeps each center's total
        own = own * share_of(wanted, own.sum(axis=1))[:, None]
        own *= share_of(whole, own.sum(axis=2, keepdims=True))
    return np.concatenate([own, sales[..., len(shares) :]], axis=2)


def _center_outlooks(outcome: Outcome, pattern: Pattern, weeks: int) -> list[Outlook]:
    market, count = outcome.market, len(outcome.capacity)
    center = dict(zip((s.id for s in market.stores), market.chain.center.tolist(), strict=True))
    of_row = np.array([center.get(id_, -1) for id_ in pattern.history.stores])
    rows = (np.flatnonzero(of_row == dc) for dc in range(count if count > 1 else 0))
    return [group_outlook(pattern.history, pattern.stores, own, weeks) for own in rows]


@dataclass(frozen=True, eq=False)
class _Variation:
    """The chain's week varies as a whole, and its centers and categories vary in their shares.

    All take their errors from the same past week, which keeps how they move together.
    """

    mean: Floats
    chain: Outlook
    categories: list[Outlook]
    centers: list[Outlook]
    new_shares: Floats  # weeks x new stores, of the chain
    site_error: float

    def draw(self, rng: np.random.Generator, runs: int) -> Floats:
        like, sd = self.chain.past_days(rng, runs), self.site_error
        drawn = np.repeat(self.mean[None], runs, axis=0)
        for at, center in enumerate(self.centers):
            drawn[:, :, at] *= center.factors(rng, runs, like)[..., None]
        for at, category in enumerate(self.categories):
            drawn[..., at] *= category.factors(rng, runs, like)[..., None]
        whole = self.chain.factors(rng, runs, like)
        sites = rng.lognormal(-(sd**2) / 2, sd, (runs, self.new_shares.shape[1]))
        whole *= (1 + (sites - 1) @ self.new_shares.T) * self.mean.sum(axis=(1, 2))
        return np.asarray(drawn * share_of(whole, drawn.sum(axis=(2, 3)))[..., None, None])
