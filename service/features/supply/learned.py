"""What a forecast learned from the history, beside what the user typed."""

import datetime
from collections.abc import Iterator

import numpy as np

from candy_engine.forecasting.horizon import Horizon
from candy_engine.forecasting.learning.pattern import Pattern
from candy_engine.forecasting.learning.weekly import FEWEST_WEEKS
from candy_engine.model.outcome import Outcome
from candy_engine.model.trade import WEEKS_A_YEAR
from candy_engine.wording import by_reader, named
from service.core.formatting import dollars, listed
from service.core.notes import Notes, notes
from service.core.results import Note, Part
from service.core.saved_fit.notes import REFIT
from warehouse.build.published import Build

_RAMP_MONTHS = 24
_OLD = datetime.timedelta(weeks=8)
_FAR_APART = 0.1
_LATELY = 13  # weeks
# These are about the model's own level of sales, which a history replaces.
_OF_THE_LEVEL = ("unfitted_sales", "not_fitted", "example_spend", "supply_capped", "peaks_capped")
_OF_THE_FILES = ("history_", "example_", "suppliers_", "stock_")


class Setting(Part):
    learned: float | None
    """Null where the history cannot show it."""
    typed: float | None
    """What market.toml or the request gives. It wins."""


class SeasonWeek(Setting):
    """The week's sales, where an average week is 1."""

    week: int


class RampMonth(Setting):
    """A new store's sales in that month, where a mature store's are 1."""

    month: int


class Holiday(Part):
    """The learned season at its next date, where a usual week at that time of year is 1."""

    name: str
    date: datetime.date
    week_before: float
    week: float


class Learned(Part):
    first_day: datetime.date
    last_day: datetime.date
    period: str
    """What a row of the history covers: day, week or month."""
    stores: int
    """Those that still trade."""
    zero_weeks: int
    """Stores' weeks with no sales that count as 0, as orders often skip a week."""
    gap_weeks: int
    """Those that count as not known."""
    openings: int
    """Those that the ramp was learned from."""
    growth: Setting
    """The trend of same-store sales, a year."""
    demand_cv: Setting
    """How far the chain's week strays from its season, as a share."""
    season: list[SeasonWeek]
    holidays: list[Holiday]
    ramp: list[RampMonth]


def learned_of(pattern: Pattern, horizon: Horizon) -> Learned:
    history, ramp = pattern.history, pattern.stores.ramp
    months = max(_RAMP_MONTHS, len(horizon.ramp or ()))
    shown = ramp.by_month(months).tolist() if ramp.openings else [None] * months
    typed = [*horizon.ramp, *[1.0] * months] if horizon.ramp else [None] * months
    weeks = zip(pattern.season.tolist(), pattern.seen, _typed_season(pattern), strict=True)
    return Learned(
        first_day=history.first,
        last_day=history.last_day,
        period=history.period,
        stores=int((history.has_sales & ~history.closed).sum()),
        zero_weeks=int((history.known & (history.dollars == 0)).sum()),
        gap_weeks=int(history.gaps.sum()),
        openings=ramp.openings,
        growth=Setting(learned=pattern.growth, typed=horizon.growth),
        demand_cv=Setting(learned=pattern.demand_cv, typed=horizon.demand_cv),
        season=[
            SeasonWeek(week=week, learned=factor if seen else None, typed=given)
            for week, (factor, seen, given) in enumerate(weeks, 1)
        ],
        holidays=[
            Holiday(name=name, date=day, week_before=before, week=during)
            for name, day, before, during in pattern.holidays()
        ],
        ramp=[RampMonth(month=at + 1, learned=shown[at], typed=typed[at]) for at in range(months)],
    )


def forecast_notes(
    build: Build, outcome: Outcome, horizon: Horizon, checks: list[Note], caveats: list[Note]
) -> Notes:
    """With a history, the notes on the model apply only to what a scenario changes."""
    if not (pattern := build.pattern):
        if build.history:
            message = (
                f"The history has under {FEWEST_WEEKS} weeks with sales, so these are the model's"
                " figures, and nothing was learned."
            )
            caveats = [Note("nothing_learned", message), *caveats]
        return notes(build, outcome, checks=checks, caveats=caveats)
    own = outcome.assumptions == build.market.trade.assumptions
    changed = not own or outcome.competitor_moves.any or bool(outcome.added or outcome.closed)
    caveats = [*_of_history(pattern, horizon), *caveats]
    if outcome.added and not (horizon.ramp or pattern.stores.ramp.openings):
        message = (
            "The history shows no opening, so new stores sell in full from their first week. "
            + by_reader(
                "Type a ramp-up as trade.ramp in market.toml.", "Set a ramp-up in the settings."
            )
        )
        caveats.append(Note("no_ramp", message))
    if changed and not build.settings.calibration:
        message = (
            "The history sets the level, but what the scenario changes comes from a model that is"
            " not fitted. Fit it" + REFIT
        )
        caveats.append(Note("change_unfitted", message))
    found = notes(build, outcome if changed else None, checks=checks, caveats=caveats)
    kept = [note for note in found["caveats"] if note.code not in _OF_THE_LEVEL]
    if not changed:
        kept = [note for note in kept if note in caveats or note.code.startswith(_OF_THE_FILES)]
    return found | {"caveats": kept, "unfitted": None}


def _typed_season(pattern: Pattern) -> list[float] | list[None]:
    if not pattern.typed.season:
        return [None] * WEEKS_A_YEAR
    return [float(weight / np.mean(pattern.typed.season)) for weight in pattern.typed.season]


def _of_history(pattern: Pattern, horizon: Horizon) -> Iterator[Note]:
    history, seen = pattern.history, int(pattern.seen.sum())
    if seen < WEEKS_A_YEAR - 4:
        instead = (
            "The season in " + named("market.toml") + " stands in"
            if pattern.typed.season
            else "Those are forecast as usual weeks, with a wider range. If they hold a peak, "
            + by_reader("type it as trade.season in market.toml", "set the season in the settings")
        )
        message = (
            f"The history covers only {seen} weeks of the year, so it shows no trend, and no season"
            f" in the other {WEEKS_A_YEAR - seen}. " + instead + "."
        )
        yield Note("season_unsure", message)
    elif history.weeks < 2 * WEEKS_A_YEAR:
        message = (
            "The history covers under two years, so a week's season cannot well be told from"
            " chance, nor a holiday from its week of the year."
        )
        yield Note("season_unsure", message)
    elif pattern.typed.season:
        apart = float(abs(pattern.season - np.array(_typed_season(pattern))).mean())
        if apart > _FAR_APART:
            message = (
                "The season in "
                + named("market.toml")
                + f" is used, and differs from the history's by {apart:.0%} in a usual"
                " week. Delete it to"
                " use the learned one."
            )
            yield Note("season_differs", message)
    yield from _of_odd_weeks(pattern)
    if history.period == "month" and horizon.demand_cv is None:
        message = (
            "The history is by month, so it shows no peak within a month, and the range of a week"
            " is estimated from how the months vary."
        )
        yield Note("monthly_history", message)
    if datetime.date.today() - history.last_day > _OLD:
        message = f"The history ends on {history.last_day}. Add the weeks since" + by_reader(
            " with `candy import history FILE --append`.", " then to it."
        )
        yield Note("old_history", message)


def _of_odd_weeks(pattern: Pattern) -> Iterator[Note]:
    """Only the latest, which the user may still correct."""
    history, since = pattern.history, pattern.history.weeks - _LATELY
    named = [
        f"{history.stores[row]} in the week of {history.day(week)}"
        f" ({dollars(history.dollars[row, week])})"
        for week, row in np.argwhere(pattern.stores.spikes.T)[::-1].tolist()
        if week >= since
    ]
    weeks = pattern.odd_weeks[pattern.odd_weeks >= since][::-1]
    named += [f"the whole chain in the week of {history.day(week)}" for week in weeks]
    if named:
        message = (
            f"These lie far from the usual, and do not set the level: {listed(named)}. Check them"
            " for a slip. A new level counts once it has lasted three weeks."
        )
        yield Note("odd_weeks", message)
