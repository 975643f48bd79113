"""A scenario's openings and closures in order, and what each does to every store."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from candy_engine.forecasting.learning.ramp import Ramp
from candy_engine.jit import Floats, Ints
from candy_engine.model.outcome import Outcome
from candy_engine.model.trade import WEEKS_A_YEAR
from candy_engine.progress import checkpoint

_CLOSES, _OPENS, _MOVES = range(3)  # their order within a week


class Sellers(NamedTuple):
    """Stores, each with its center and, as stores x categories, its mature sales.

    A key is a store's id, and whether the scenario adds it. A moved store has both keys.
    """

    keys: list[tuple[str, bool]]
    center: Ints
    sales: Floats


def first_week_of(year: int | None) -> int:
    """Year 1 of a scenario begins with the forecast."""
    return WEEKS_A_YEAR * ((year or 1) - 1)


def by_week(
    outcome: Outcome,
    opens: Mapping[str, int],
    weeks: int,
    ramp: Ramp,
    sellers: Callable[[Outcome], Sellers],
    maturity: Mapping[str, Floats],
) -> tuple[Floats, Floats]:
    """Sales as weeks x centers x categories, and the new stores' own as weeks x stores.

    `opens` has the week in which each new store opens, by id, and `maturity` the ramps of young
    stores that already trade. What a new store takes from others grows as it ramps up. A moved
    store trades at its old site until its day, and then at once in full.
    """
    moved = {store.id for store in outcome.added} & set(outcome.scenario.remove)
    week, before = np.arange(weeks), dict[tuple[str, bool], tuple[int, Floats]]()
    own = {id_: ramp.at(week - first) for id_, first in opens.items() if id_ not in moved}
    total, new = np.zeros(0), dict[str, Floats]()
    for first, ids, stage in _stages(outcome, opens, moved, weeks):
        checkpoint()
        found = sellers(stage)
        now = dict(
            zip(found.keys, zip(found.center.tolist(), found.sales, strict=True), strict=True)
        )
        if not total.size:
            total = np.zeros((weeks, len(outcome.capacity), found.sales.shape[1]))
        felt = (week >= first) * 1.0
        if ids - moved:
            felt = np.minimum(ramp.at(week - first), 1)
        steady = np.zeros(total.shape[1:])
        for key in sorted(before.keys() | now.keys()):
            id_, center = key[0], (now.get(key) or before[key])[0]
            change = np.asarray(now.get(key, (0, 0.0))[1] - before.get(key, (0, 0.0))[1])
            if id_ in own:
                grown = own[id_] * (1 if id_ in ids else felt)
                new[id_] = new.get(id_, 0.0) + grown * change.sum()
                total[:, center] += grown[:, None] * change
            elif id_ in maturity:
                total[:, center] += (maturity[id_] * felt)[:, None] * change
            else:
                steady[center] += change
        total += felt[:, None, None] * steady
        before = now
    return total.clip(0), np.array([*new.values()]).reshape(-1, weeks).T


def _stages(
    outcome: Outcome, opens: Mapping[str, int], moved: set[str], weeks: int
) -> Iterator[tuple[int, set[str], Outcome]]:
    """The chain at the start, and then each week's openings with the chain after them.

    A week's closures are a stage of their own, in which nothing opens.
    """
    waiting, closes = set(opens), _closing_weeks(outcome, opens, moved)
    staying = {id_ for id_, week in closes.items() if week > 0}
    yield 0, set(), without(outcome, waiting, staying)
    steps = {id_: (first, _MOVES if id_ in moved else _OPENS) for id_, first in opens.items()}
    for first, kind in sorted({*steps.values(), *((closes[id_], _CLOSES) for id_ in staying)}):
        if first < weeks:
            ids = {id_ for id_ in waiting if steps[id_] == (first, kind)}
            waiting -= ids
            staying = {id_ for id_ in staying if closes[id_] > first}
            yield first, ids, without(outcome, waiting, staying)


def _closing_weeks(outcome: Outcome, opens: Mapping[str, int], moved: set[str]) -> dict[str, int]:
    """By id. A store trades until the one that replaces it in the same year opens."""
    years = {store.id: outcome.scenario.exit_of(store.id).year or 1 for store in outcome.closed}
    closes = {id_: first_week_of(year) for id_, year in years.items()}
    for store in outcome.added:
        if store.replaces and years.get(store.replaces) == (store.year or 1):
            closes[store.replaces] = opens[store.id]
    return {id_: week for id_, week in closes.items() if id_ not in moved}


def without(outcome: Outcome, waiting: Collection[str], staying: Collection[str] = ()) -> Outcome:
    """The scenario while some stores are `waiting` to open or move, and some `staying` open."""
    if not (waiting or staying):
        return outcome
    added = {store.id for store in outcome.added}
    still_open = {*staying, *added.intersection(waiting)}
    remove = [id_ for id_ in outcome.scenario.remove if id_ not in still_open]
    scenario = replace(
        outcome.scenario,
        add=[store for store in outcome.added if store.id not in waiting],
        remove=[*remove, *sorted(set(waiting) - added)],
        exits=(),
    )
    return Outcome(outcome.market, outcome.assumptions, scenario)
