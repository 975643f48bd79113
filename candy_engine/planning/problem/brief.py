"""The request: the objective, the candidates and the constraints that a plan must keep."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from candy_engine import limits
from candy_engine.errors import InputError, check_range, unknown
from candy_engine.frames import accept_frames
from candy_engine.model.scenario import Store
from candy_engine.planning.problem.constraints.base import Constraint
from candy_engine.planning.problem.constraints.budget import Budget
from candy_engine.planning.problem.constraints.exclude import Exclude
from candy_engine.planning.problem.constraints.max_picks import MaxPicks
from candy_engine.planning.problem.constraints.max_store_loss import MaxStoreLoss
from candy_engine.planning.problem.constraints.max_stores import MaxStores
from candy_engine.planning.problem.constraints.min_spacing_km import MinSpacing
from candy_engine.planning.problem.constraints.require import Require

METHODS = ("best", "greedy")
EFFORTS = ("quick", "normal", "thorough")


@dataclass(frozen=True, kw_only=True)
class Candidate(Store):
    """A site that the user proposes. Without a `cost` or a yearly `rent` it has its format's."""


@dataclass(frozen=True, kw_only=True)
class Brief:
    """The question put to `find_sites`. docs/planning.md describes each field.

    `require` and `exclude` name sites as `type@geoid`, a bare geoid, or a candidate's id.
    `max_store_loss` is a share of a store's revenue, from 0 to 1.
    `extra_constraints` takes any constraint that has no field here.
    """

    budget: float = 10_000_000.0
    method: str = "best"
    objective: str = "calendar_revenue"
    effort: str = "normal"
    types: Sequence[str] | None = None
    costs: Mapping[str, float] = field(default_factory=dict)
    min_gain: float = 10_000.0
    max_picks: int = 40
    candidates: Sequence[Candidate] | None = None
    require: Sequence[str] = ()
    exclude: Sequence[str] = ()
    min_spacing_km: float = 0.0
    max_stores: Mapping[str, int] = field(default_factory=dict)
    max_store_loss: float | None = None
    extra_constraints: Sequence[Constraint] = ()

    def __post_init__(self) -> None:
        accept_frames(self, candidates=Candidate, types=str, require=str, exclude=str)
        if self.method not in METHODS:
            raise unknown("method", self.method, METHODS)
        if self.effort not in EFFORTS:
            raise unknown("effort", self.effort, EFFORTS)
        check_range("budget", self.budget, 0, limits.DOLLARS)
        check_range("min_gain", self.min_gain, 0, limits.DOLLARS)
        check_range("max_picks", self.max_picks, 0, limits.PICKS)
        check_range("min_spacing_km", self.min_spacing_km, 0, 20_000)
        if self.max_store_loss is not None:
            check_range("max_store_loss, a share of a store's revenue,", self.max_store_loss, 0, 1)
        for name, cost in self.costs.items():
            check_range(f"The cost of a {name!r} store", cost, 0.01, limits.DOLLARS)
        for name, most in self.max_stores.items():
            check_range(f"max_stores for {name!r}", most, 0)
        if self.types is not None and not self.types:
            raise InputError("types is empty; name at least one store type, or leave it out.")
        if self.candidates is not None and len(self.candidates) > limits.CANDIDATES:
            raise InputError(f"A plan takes at most {limits.CANDIDATES:,} candidates of your own.")

    def constraints(self) -> list[Constraint]:
        """Those in force. The first two give the rows `BUDGET` and `PICKS`."""
        return [
            Budget(self.budget),
            MaxPicks(self.max_picks),
            MaxStores(self.max_stores, unlimited=self.max_picks + 1),
            Require(self.require),
            Exclude(self.exclude),
            *([MinSpacing(self.min_spacing_km)] if self.min_spacing_km else []),
            *([] if self.max_store_loss is None else [MaxStoreLoss(self.max_store_loss)]),
            *self.extra_constraints,
        ]
