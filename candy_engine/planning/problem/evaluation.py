"""The exact value of a plan, kept up to date as decisions are added and removed."""

import numpy as np

from candy_engine.jit import Flags, Floats, Ints, in_parts
from candy_engine.planning.problem import capture
from candy_engine.planning.problem.incidence import Incidence
from candy_engine.planning.problem.objective import Objective
from candy_engine.planning.problem.picked import Picked

_UNWEIGHTED = np.empty(0)


class Evaluation(Picked):
    """The existing stores, the `required` decisions and `picks`. It checks no constraint."""

    def __init__(self, links: Incidence, objective: Objective, required: list[int]) -> None:
        self.links, self.objective, self.required = links, objective, required
        outlets, accounts = len(links.center), len(links.account_start) - 1
        self.state = capture.State(
            is_open=np.zeros(outlets, np.bool_),
            total_pull=links.other_pull.copy(),
            chain_pull=np.zeros(len(links.demand)),
            per_power=np.full(len(links.demand), np.inf),
            sole_account=np.append(links.share_account, np.int32(0))[links.share_start[:-1]],
            sole_capture=np.zeros(len(links.demand)),
            share_power=np.zeros((len(links.share_account), 3)),
            share_capture=np.zeros(len(links.share_account)),
            captured=np.zeros(accounts),
            shipped=np.zeros(len(links.capacity)),
            effect=np.zeros(len(links.effect_account)),
            gain=np.zeros(outlets),
            stale=np.full(outlets, capture.STALE_EFFECTS | capture.UNKNOWN, np.uint8),
        )
        self.scratch, self.sites = np.zeros(accounts), np.arange(links.candidates)
        self.fractions = np.empty((2, np.diff(links.outlet_start).max(initial=0)))
        self._faint = np.empty(self.fractions.shape[1], np.int64)
        self.picks: list[int] = []
        for store in range(links.candidates, outlets):
            self.toggle(store)
        self._shipped_before = float(self.state.shipped.sum())
        self.required_gains = []
        for decision in required:
            self.required_gains.append(self.gain_of(decision))
            self.toggle(decision)

    @property
    def gain(self) -> float:
        """What the required decisions and the picks add to the objective."""
        shipped = self.state.shipped.sum() - self._shipped_before
        charge = self.objective.charge[self.required + self.picks].sum()
        return float(self.objective.margin * shipped - charge)

    def add(self, decision: int) -> None:
        self.picks.append(decision)
        self.toggle(decision)

    def remove(self, decision: int) -> None:
        self.picks.remove(decision)
        self.toggle(decision)

    def gain_of(self, decision: int) -> float:
        """What one more decision would add."""
        if self.state.stale[decision]:
            self._refresh(self.sites[decision : decision + 1], self.fractions, self.scratch)
        return float(self.state.gain[decision])

    def loss_without(self, decision: int) -> float:
        """What removing one of the plan's decisions would lose."""
        self.toggle(decision)
        loss = self.gain_of(decision)
        self.toggle(decision)
        return loss

    def gains(self) -> Floats:
        """What each decision would add. It means nothing for those that are in the plan."""
        self.refresh(self.sites)
        return self.state.gain[: self.links.candidates]

    def refresh(self, sites: Ints) -> int:
        """Bring these gains up to date, and return the work that took."""

        def part(sites: Ints) -> int:
            return self._refresh(sites, np.empty_like(self.fractions), np.zeros_like(self.scratch))

        stale = sites[self.state.stale[sites] > 0]
        return sum(in_parts(stale, self.links.outlet_start, part))

    def set_capacity(self, account: int, weekly: float) -> None:
        """Change a cap. This writes to `links.capacity`, which must then be its own copy."""
        self.links.capacity[account] = weekly
        capture.ship(self.links, self.objective.calendar, self.state, account)

    def closing_gains(self, outlets: Ints) -> Floats:
        """Nearly what closing each of these open outlets would add, apart from any charge."""
        capture.refresh_closures(self.links, self.objective, self.state, outlets, self.scratch)
        return self.state.gain[outlets]

    def toggle(self, outlet: int) -> None:
        """Open a closed outlet or close an open one, without making it a pick."""
        links, state, calendar = self.links, self.state, self.objective.calendar
        if skipped := capture.toggle(links, calendar, state, outlet, self._faint):
            faint, scale = self._faint[:skipped], np.full(len(links.demand), -1.0)
            scale[faint] = 0
            near = np.flatnonzero(state.is_open & self._overlapping(outlet))
            capture.divide_afresh(links, state, faint, near, scale, 0 * state.share_power)
            accounts = links.effect_account[slice(*links.effect_start[outlet : outlet + 2])]
            for account in accounts[accounts < len(links.capacity)].tolist():
                capture.ship(links, calendar, state, account)

    def _overlapping(self, outlet: int) -> Flags:
        low, high = self.links.box[:2], self.links.box[2:]
        return np.asarray(((low <= high[:, [outlet]]) & (high >= low[:, [outlet]])).all(axis=0))

    def _refresh(self, sites: Ints, fractions: Floats, scratch: Floats) -> int:
        model = self.links, self.objective, self.state
        return capture.refresh(*model, sites, _UNWEIGHTED, 0.0, fractions, scratch)[1]
