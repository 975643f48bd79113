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
from candy_engine.forecasting.levels import Levels, modelled
from candy_engine.forecasting.stages import by_week
from candy_engine.jit import Floats, Ints
from candy_engine.model.choice import share_of
from candy_engine.model.outcome import Outcome
from candy_engine.model.supply import season_of
from candy_engine.model.trade import WEEKS_A_YEAR

USUAL_SITE_ERROR = 0.4  # in logs, of a new store's sales where no fit has measured it
_LEVEL_DOUBT = 0.1  # of a week's variance, for a level that rests on some ten weeks and more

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
    if horizon.ramp or any(opens.values()):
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
    days = {id_: horizon.opening_dates.get(id_, horizon.opening_date) for id_ in ids}
    return {
        id_: (day - weeks.first).days // 7 if day and weeks.first else 0
        for id_, day in days.items()
    }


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

    chain, shares = pattern.outlook(ahead, horizon.growth), pattern.category_outlooks(ahead)
    mean = _in_season(sales, shares) * chain.mean[:, None, None]
    cv = pattern.typed.demand_cv if horizon.demand_cv is None else horizon.demand_cv
    if cv is None:
        of_chain = share_of(new, np.broadcast_to(sales.sum(axis=(1, 2))[:, None], new.shape))
        center_sd = _center_sd(outcome, pattern)
        draw: Draw = _Variation(mean, chain, shares, center_sd, of_chain, site_error).draw
    else:
        draw = _lognormal(mean, cv)
    return Need(weeks, levels.categories, levels.capped_as, mean, draw, varies=True, learned=True)


def _in_season(sales: Floats, shares: list[Outlook]) -> Floats:
    """Move each week's dollars between the history's categories, to that week's shares."""
    if not shares:
        return sales
    own = sales[..., : len(shares)]
    wanted, whole = np.array([share.mean for share in shares]).T, own.sum(axis=2, keepdims=True)
    own = own * share_of(wanted, own.sum(axis=1))[:, None]
    own *= share_of(whole, own.sum(axis=2, keepdims=True))
    return np.concatenate([own, sales[..., len(shares) :]], axis=2)


def _center_sd(outcome: Outcome, pattern: Pattern) -> Floats:
    """How far each center's share of the chain strays in a week, as a part of that share."""
    center = dict(
        zip((s.id for s in outcome.market.stores), outcome.market.chain.center, strict=True)
    )
    rows = [row for row, id_ in enumerate(pattern.history.stores) if id_ in center]
    member = np.eye(len(outcome.capacity))[[center[pattern.history.stores[row]] for row in rows]].T
    errors = member @ pattern.recent_errors[rows]
    usual = member @ np.nanmean(pattern.stores.expected[rows, -errors.shape[1] :], axis=1)
    sd = share_of(np.sqrt((errors**2).mean(axis=1)), usual)
    # The errors of all centers add up to 0, and so understate what is each one's own.
    return np.minimum(share_of(sd, 1 - usual / max(usual.sum(), 1e-300)), 1.5) * (len(sd) > 1)


@dataclass(frozen=True, eq=False)
class _Variation:
    """The chain's week varies as a whole. Its centers and categories then vary in their shares."""

    mean: Floats
    chain: Outlook
    categories: list[Outlook]
    center_sd: Floats
    new_shares: Floats  # weeks x new stores, of the chain
    site_error: float

    def draw(self, rng: np.random.Generator, runs: int) -> Floats:
        weeks, centers, count = self.mean.shape
        sites = _mean_one(self.site_error, rng.standard_normal((runs, self.new_shares.shape[1])))
        whole = self.chain.factors(rng, runs) * (1 + (sites - 1) @ self.new_shares.T)
        noise = rng.standard_normal((runs, weeks, centers)) * math.sqrt(1 - _LEVEL_DOUBT)
        noise += rng.standard_normal((runs, 1, centers)) * math.sqrt(_LEVEL_DOUBT)
        by_category = np.ones((runs, weeks, count))
        for at, share in enumerate(self.categories):
            # A share's errors understate its category's own, as the centers' do.
            rest = 1 - min(float(share.mean.mean()), 0.9)
            by_category[..., at] = share.scaled(rest**-0.5).factors(rng, runs)
        drawn = self.mean * _mean_one(self.center_sd, noise)[..., None] * by_category[:, :, None]
        scale = share_of(whole * self.mean.sum(axis=(1, 2)), drawn.sum(axis=(2, 3)))
        return np.asarray(drawn * scale[..., None, None])


def _mean_one(sd: Floats | float, normal: Floats) -> Floats:
    return np.asarray(np.exp(sd * normal - sd**2 / 2))
