"""The exact value of a plan, kept up to date as decisions are added and removed."""

import numpy as np

from candy_engine.jit import Floats, Ints, in_chunks
from candy_engine.planning.problem import capture
from candy_engine.planning.problem.incidence import Incidence
from candy_engine.planning.problem.objective import Objective
from candy_engine.planning.problem.picked import Picked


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
            share_capture=np.zeros(len(links.share_account)),
            captured=np.zeros(accounts),
            shipped=np.zeros(len(links.capacity)),
            effect=np.zeros(len(links.effect_account)),
            gain=np.zeros(outlets),
            stale=np.full(outlets, capture.STALE_EFFECTS, np.uint8),
        )
        self.scratch = np.zeros(accounts)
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
            self.refresh(decision, decision + 1, self.scratch)
        return float(self.state.gain[decision])

    def loss_without(self, decision: int) -> float:
        """What removing one of the plan's decisions would lose."""
        self.toggle(decision)
        loss = self.gain_of(decision)
        self.toggle(decision)
        return loss

    def gains(self) -> Floats:
        """What each decision would add. It means nothing for those that are in the plan."""
        count = self.links.candidates
        in_chunks(count, lambda low, high: self.refresh(low, high, np.zeros(len(self.scratch))))
        return self.state.gain[:count]

    def refresh(self, low: int, high: int, scratch: Floats) -> int:
        """Bring a range of gains up to date, and return the work that took."""
        return capture.refresh(self.links, self.objective, self.state, low, high, scratch)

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
        capture.toggle(self.links, self.objective.calendar, self.state, outlet, self.scratch)
