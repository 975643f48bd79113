"""A scenario's openings in the order of their dates, and what each does to every store."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from candy_engine.forecasting.learning.ramp import Ramp
from candy_engine.jit import Floats, Ints
from candy_engine.model.outcome import Outcome


class Sellers(NamedTuple):
    """Stores, each with its center and, as stores x categories, its mature sales.

    A key is a store's id, and whether the scenario adds it. A moved store has both keys.
    """

    keys: list[tuple[str, bool]]
    center: Ints
    sales: Floats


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
    """The chain before any opening, and then each week's openings with the chain after them."""
    waiting = set(opens)
    yield 0, set(), without(outcome, waiting)
    for first, is_move in sorted({(first, id_ in moved) for id_, first in opens.items()}):
        if first < weeks:
            ids = {id_ for id_ in waiting if (opens[id_], id_ in moved) == (first, is_move)}
            waiting -= ids
            yield first, ids, without(outcome, waiting)


def without(outcome: Outcome, waiting: Collection[str]) -> Outcome:
    """The scenario while those stores have yet to open, or to move."""
    if not waiting:
        return outcome
    added = {store.id for store in outcome.added}
    remove = [id_ for id_ in outcome.scenario.remove if id_ not in added or id_ not in waiting]
    scenario = replace(
        outcome.scenario,
        add=[store for store in outcome.added if store.id not in waiting],
        remove=[*remove, *sorted(set(waiting) - added)],
    )
    return Outcome(outcome.market, outcome.assumptions, scenario)
