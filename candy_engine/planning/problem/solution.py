"""What a method of planning hands back."""

from typing import Literal, NamedTuple, Protocol

from candy_engine.model.scenario import AddedCapacity, Exit, Store
from candy_engine.planning.problem.sites import Sites

Method = Literal["exhaustive", "branch_and_bound", "lagrangian"]
StopReason = Literal["max_picks", "exhausted", "budget", "min_gain"]
SEARCHING, PROVING = "Searching for the plan", "Proving the plan"  # stages of progress
AT_EACH_BUDGET = "Searching at each budget"


class Proof(NamedTuple):
    """No plan on these candidates gains more than `bound`, whatever `min_gain` is."""

    bound: float
    method: Method


class Taken(NamedTuple):
    """One decision of a plan. A closure's `yearly_cost` is below 0."""

    change: Store | Exit | AddedCapacity
    cost: float
    yearly_cost: float
    gain: float  # what it adds to the decisions before it
    site: int = -1  # of an opening, in `Solution.sites`
    required: bool = False


class Solution(Protocol):
    sites: Sites
    candidates: int
    taken: list[Taken]
    greedy_gain: float | None
    relaxed_rules: list[str]
    """Those that a bound keeps only in part, or not at all. `min_gain` is always one more."""

    def gain_in(self, objective: str) -> float: ...

    def marginal_gains(self, objective: str) -> list[float]:
        """What the plan loses without each of `taken`."""

    def proof(self) -> Proof: ...

    def stop_reason(self) -> StopReason: ...
