"""The likelihood of `substitution`, from what our stores lost to past openings.

    a neighbour's measured change = the model's + the drift + its town's change + its own

Its own follows Student's t, so that one odd store does not decide. Its town's is normal, and is the
same for all the neighbours of one opening, so six of them count for less than six openings. The
drift is common to all openings: they share their controls, and a chain opens where it is growing.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from candy_engine.fitting.openings.response import Response
from candy_engine.fitting.priors import PRIORS
from candy_engine.forecasting.openings.chain import PastChain
from candy_engine.forecasting.openings.impacts import SHARED, Impact, Impacts, Neighbours
from candy_engine.jit import Floats
from candy_engine.model.market import Market
from candy_engine.model.trade import WEEKS_A_YEAR
from candy_engine.progress import checkpoint

MOST_OPENINGS = 24
_MOST_MEASURED = 400  # the latest, from which those are chosen
_DEGREES_OF_FREEDOM = 4
# Of a predicted change, as no model knows one street corner. The openings show which is likeliest.
_MODEL_ERRORS = (0.1, 0.25, 0.5)
_STATED_ERROR = 0.01
_DRIFT = 0.25  # its standard deviation, over a usual neighbour's
# A larger share of the market explains a loss as well as `substitution` does, and sales fix that
# share only roughly. So no number of openings measures `substitution` more closely than this.
_LEAST_SD = 0.09
_TRIED, _STEP = 6, 0.005
_ROUNDS, _SETTLED, _LONGEST = 5, 0.0175, 3.0
_NODES = np.linspace(-3, 3, 13)  # in standard deviations, to integrate a normal over


class KnownImpact(NamedTuple):
    """When `store` opened, it took the share `loss` of the sales of `neighbour`."""

    store: str
    neighbour: str
    loss: float


class Case(NamedTuple):
    """One neighbour of one opening. `changes` are the model's, in logs, at each of `values`.

    `week` is None for an impact that was stated. A store that is the neighbour of two openings in
    one year is seen twice, so each sighting has a `weight` under 1.
    """

    store: str
    neighbour: str
    week: int | None
    change: float
    standard_error: float
    weight: float
    values: Floats
    changes: Floats

    def loss_at(self, substitution: float) -> float:
        return -math.expm1(np.interp(substitution, self.values, self.changes))

    @property
    def possible(self) -> tuple[float, float]:
        """The least and the greatest loss that any `substitution` gives."""
        return -math.expm1(self.changes.max()), -math.expm1(self.changes.min())

    @property
    def is_possible(self) -> bool:
        low, high = self.changes.min() - _STATED_ERROR, self.changes.max() + _STATED_ERROR
        return bool(low <= self.change <= high)


class Evidence(NamedTuple):
    """What was believed of `substitution` before the `cases`, and after: a value and its sd."""

    cases: list[Case]
    before: tuple[float, float]
    after: tuple[float, float]
    passed_over: int  # openings that were measured, but were not among the most telling
    weight: float = 0.0  # of the cases in `after`, against what was believed before


@dataclass(frozen=True, eq=False)
class Openings:
    """The openings that a fit can learn from: those in the history, and those that were stated.

    No store in `leave_out` is learned from, as an opening or as a neighbour.
    """

    chain: PastChain | None = None
    known: Sequence[KnownImpact] = ()
    leave_out: Collection[str] = ()

    def __bool__(self) -> bool:
        return bool(self.known or self._measured)

    def settle(
        self,
        fitted_at: Callable[[float], Market],
        sales: Mapping[str, float],
        before: tuple[float, float],
    ) -> Evidence:
        """The evidence under a fit that was made at the very `substitution` that it points to.

        A fit at too low a value makes up for it with a larger share and a steeper decay, and so
        hides part of what the openings show. The secant method finds where the two agree.
        """
        value, last = before[0], None
        for _ in range(_ROUNDS):
            evidence = self.weigh(fitted_at(value), sales, before)
            if abs(miss := evidence.after[0] - value) < _SETTLED:
                break
            slope = (last[1] - miss) / (value - last[0]) if last else 1.0
            last = value, miss
            value = float(np.clip(value + miss / max(slope, 1 / _LONGEST), 0, _highest(before)))
            if value == last[0]:
                break
        return evidence

    def weigh(
        self, market: Market, sales: Mapping[str, float], before: tuple[float, float]
    ) -> Evidence:
        """`market` is fitted to today's `sales`. If the sd `before` is 0, the value is held."""
        response = Response(market, self.chain)
        highest = _highest(before)
        values = np.linspace(0, highest, round(highest / _STEP) + 1)
        groups = [*self._of_history(response, values), *self._stated(response, sales, values)]
        passed_over = max(len(self._measured) - MOST_OPENINGS, 0)
        cases = [case for group in groups for case in group]
        if not (before[1] and cases):
            return Evidence(cases, before, before, passed_over)
        prior, at = -0.5 * ((values - before[0]) / before[1]) ** 2, market.trade.assumptions
        each = [_log_likelihood(groups, at.substitution, error) for error in _MODEL_ERRORS]
        posterior = prior + np.logaddexp.reduce(each)
        likeliest = round(float(values[posterior.argmax()]), 3)
        left = (_width(values, posterior) / _width(values, prior)) ** 2
        variance = left * before[1] ** 2 + max(1 - left, 0) * min(_LEAST_SD, before[1]) ** 2
        return Evidence(cases, before, (likeliest, math.sqrt(variance)), passed_over, 1 - left)

    @cached_property
    def _measured(self) -> list[Impact]:
        """Those with a mature neighbour, the most telling first. What it lost plays no part."""
        if not (chain := self.chain):
            return []
        impacts, found = Impacts(chain), []
        # The middle of a town or of a ZIP code says nothing of how near two stores are.
        ignored = np.array(
            [
                not one or bool(one.rough_location) or one.id in self.leave_out
                for one in chain.stores
            ]
        )
        for opening in chain.with_neighbours[-_MOST_MEASURED:]:
            checkpoint()
            if not ignored[opening.row] and (impact := impacts.of(opening)):
                near = impact.neighbours
                if (kept := ~near.young & ~ignored[near.rows]).any():
                    found.append(
                        impact._replace(neighbours=Neighbours._make(c[kept] for c in near))
                    )

        def signal(impact: Impact) -> float:
            near = impact.neighbours
            return float(((near.exposure / near.standard_error) ** 2).sum())

        return sorted(found, key=signal, reverse=True)

    def _of_history(self, response: Response, values: Floats) -> list[list[Case]]:
        ids = self.chain.history.stores if self.chain else ()
        stated, groups = {one[:2] for one in self.known}, []
        for impact in sorted(self._measured[:MOST_OPENINGS], key=lambda one: one.opening.week):
            checkpoint()
            if (tried := response.to_opening(impact, _tried(values))) is None:
                continue
            near, (row, week, *_) = impact.neighbours, impact.opening
            columns = near.rows, near.change, near.standard_error, _between(tried, values)
            groups.append(
                [
                    Case(ids[row], ids[other], week, change, error, 1.0, values, changes)
                    for other, change, error, changes in zip(*columns, strict=True)
                    if (ids[row], ids[other]) not in stated
                ]
            )
        sightings = [(case.neighbour, case.week or 0) for group in groups for case in group]

        def weighted(case: Case) -> Case:
            apart = (
                abs(week - (case.week or 0)) for id_, week in sightings if id_ == case.neighbour
            )
            return case._replace(weight=1 / sum(max(1 - n / WEEKS_A_YEAR, 0) for n in apart))

        return [list(map(weighted, group)) for group in groups if group]

    def _stated(
        self, response: Response, sales: Mapping[str, float], values: Floats
    ) -> list[list[Case]]:
        groups = []
        for store in dict.fromkeys(one.store for one in self.known):
            checkpoint()
            own = [one for one in self.known if one.store == store]
            rows = [response.row_of[one.neighbour] for one in own]
            tried = response.to_closing(store, sales, _tried(values))[:, rows]
            groups.append(
                [
                    Case(*one[:2], None, math.log1p(-one.loss), _STATED_ERROR, 1.0, values, changes)
                    for one, changes in zip(own, _between(tried, values), strict=True)
                ]
            )
        return groups


def _highest(before: tuple[float, float]) -> float:
    return max(PRIORS["substitution"].high, before[0])


def _tried(values: Floats) -> Floats:
    return np.linspace(values[0], values[-1], _TRIED)


def _between(tried: Floats, values: Floats) -> Floats:
    """Neighbours x values, from the few values that were tried. The changes are smooth in them."""
    from scipy.interpolate import CubicSpline  # slow to load

    return np.asarray(CubicSpline(_tried(values), tried)(values).T)


def _log_likelihood(
    groups: Sequence[Sequence[Case]], substitution: float, model_error: float
) -> Floats:
    """By value, of each opening's neighbours. The drift and the towns are integrated out."""
    errors = [case.standard_error for group in groups for case in group if case.week is not None]
    drift = _DRIFT * float(np.median(errors or [0])) * _NODES
    together = -0.5 * _NODES**2
    for cases in groups:
        # A user who states an impact wants the model to give it, so it has only its own error.
        measured, error = cases[0].week is not None, np.array([c.standard_error for c in cases])
        modelled = np.array([case.loss_at(substitution) for case in cases]) * measured
        own = np.sqrt((1 - SHARED * measured) * error**2 + (model_error * modelled) ** 2)
        shared = (drift[:, None] + math.sqrt(SHARED) * error.min() * _NODES) * measured
        misses = np.array([case.change - case.changes for case in cases])[:, :, None, None] - shared
        squares = (misses / own[:, None, None, None]) ** 2  # cases x values x drifts x towns
        each = -(_DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(squares / _DEGREES_OF_FREEDOM)
        each -= np.log(own)[:, None, None, None]
        town = np.tensordot([case.weight for case in cases], each, 1) - 0.5 * _NODES**2
        together = together + np.logaddexp.reduce(town, axis=-1)
    return np.asarray(np.logaddexp.reduce(together, axis=-1))


def _width(values: Floats, log_density: Floats) -> float:
    """Of the central 80% of a distribution."""
    cumulative = np.cumsum(np.exp(log_density - log_density.max()))
    low, high = np.interp([0.1, 0.9], cumulative / cumulative[-1], values)
    return float(high - low)
