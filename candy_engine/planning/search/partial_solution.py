"""A plan under construction."""

from collections.abc import Iterable

import numpy as np

from candy_engine.analysis.profit import margin_of
from candy_engine.jit import Flags, Floats, in_chunks
from candy_engine.model.supply import calendar_of
from candy_engine.planning.problem import capture as moves
from candy_engine.planning.problem.problem import CENT, Problem


class Draft:
    """The required sites plus `picks`, with what is left to spend and what is ruled out."""

    def __init__(self, problem: Problem, objective: str | None = None) -> None:
        board = self.board = problem.board
        self.problem = problem
        sites, accounts = len(board.center), len(board.watcher_start) - 1
        trade, objective = problem.outcome.market.trade, objective or problem.brief.objective
        calendar, margin, upkeep = calendar_of(trade, objective), 1.0, np.zeros(sites)
        if objective == "profit":
            margin, upkeep[: board.candidates] = float(margin_of(trade)), problem.sites.yearly_cost
        self.state = moves.State(
            is_open=np.zeros(sites, np.bool_),
            whole=board.rivals.copy(),
            holder=np.append(board.slot_account, np.int32(0))[board.slot_start[:-1]],
            sole_take=np.zeros(len(board.demand)),
            take=np.zeros(len(board.slot_account)),
            held=np.zeros(accounts),
            shipped=np.zeros(len(board.capacity)),
            effect=np.zeros(len(board.effect_account)),
            gain=np.zeros(sites),
            stale=np.full(sites, moves.STALE_EFFECTS, np.uint8),
            floor=problem.floor,
            share=calendar.share,
            weeks=calendar.weeks,
            margin=margin,
            upkeep=upkeep,
        )
        self._scratch = np.zeros(accounts)
        self.blocked = np.zeros(board.candidates, np.int32)  # how many reasons rule each site out
        self.picks: list[int] = []
        self.left = problem.budget + CENT
        self.room: list[int] = problem.room.tolist()
        self.work = 0
        for kind in np.flatnonzero(problem.room == 0):
            self.blocked += problem.format == kind
        for store in range(board.candidates, sites):
            moves.toggle(board, self.state, store, self._scratch)
        self._before = float(self.state.shipped.sum())
        self.required_gains = []
        for site in problem.required:
            self.required_gains.append(self.gain_of(site))
            moves.toggle(board, self.state, site, self._scratch)
            self.blocked[problem.too_close(site)] += 1

    @property
    def gain(self) -> float:
        """What the required sites and the picks add to the objective."""
        state = self.state
        upkeep = state.upkeep[self.problem.required + self.picks].sum()
        return float(state.margin * (state.shipped.sum() - self._before) - upkeep)

    @property
    def full(self) -> bool:
        return len(self.picks) >= self.problem.picks

    def open(self, site: int) -> None:
        self.picks.append(site)
        self._move(site, 1)

    def close(self, site: int) -> None:
        self.picks.remove(site)
        self._move(site, -1)

    def become(self, picks: Iterable[int]) -> None:
        """Change to these picks, touching only those that differ."""
        wanted = list(picks)
        for site in sorted(set(self.picks).difference(wanted)):
            self.close(site)
        for site in sorted(set(wanted).difference(self.picks)):
            self.open(site)
        self.picks = wanted

    def gain_of(self, site: int) -> float:
        """What opening one more site would add."""
        moves.refresh(self.board, self.state, site, site + 1, self._scratch)
        return float(self.state.gain[site])

    def loss_without(self, site: int) -> float:
        """What closing one open site would lose."""
        moves.toggle(self.board, self.state, site, self._scratch)
        loss = self.gain_of(site)
        moves.toggle(self.board, self.state, site, self._scratch)
        return loss

    def gains(self) -> Floats:
        """What each candidate would add; meaningless for those that are open."""

        def refresh(low: int, high: int) -> None:
            moves.refresh(self.board, self.state, low, high, np.zeros(len(self._scratch)))

        in_chunks(self.board.candidates, refresh)
        return self.state.gain[: self.board.candidates]

    def available(self) -> Flags:
        """The sites that budget, spacing and limits per type still allow."""
        return (self.blocked <= 0) & (self.problem.cost <= self.left)

    def breach(self, site: int = -1) -> int | None:
        """An existing store that loses more than is allowed, now or once `site` opens too."""
        if not len(self.state.floor):
            return None
        if site >= 0:
            self.gain_of(site)
        store = moves.first_breach(self.board, self.state, site, self._scratch)
        return store if store >= 0 else None

    def best_site(self, weight: Floats, noise: float = 0.0, salt: int = 0) -> int | None:
        """The allowed site with the most gain x weight that adds at least `min_gain`."""
        if self.full:
            return None
        least = max(self.problem.brief.min_gain, CENT)
        rules = (self.problem.cost, weight, self.blocked, self.left, least)
        site, work = moves.choose(self.board, self.state, *rules, noise, salt, self._scratch)
        self.work += work
        return site if site >= 0 else None

    def _move(self, site: int, sign: int) -> None:
        problem = self.problem
        moves.toggle(self.board, self.state, site, self._scratch)
        self.left -= sign * float(problem.cost[site])
        self.blocked[problem.too_close(site)] += sign
        kind = int(problem.format[site])
        self.room[kind] -= sign
        if self.room[kind] == (0 if sign > 0 else 1):  # the type just filled up, or freed up
            self.blocked[problem.format == kind] += sign
