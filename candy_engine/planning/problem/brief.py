"""The request: the objective, the candidates and the constraints that a plan must keep."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from candy_engine import limits
from candy_engine.analysis.cash_terms import CashTerms
from candy_engine.errors import InputError, check_range, unknown
from candy_engine.frames import accept_frames
from candy_engine.model.scenario import AddedCapacity, Store
from candy_engine.planning.problem.constraints.base import Constraint
from candy_engine.planning.problem.constraints.budget import Budget
from candy_engine.planning.problem.constraints.exclude import Exclude
from candy_engine.planning.problem.constraints.max_picks import MaxPicks
from candy_engine.planning.problem.constraints.max_store_loss import MaxStoreLoss
from candy_engine.planning.problem.constraints.max_stores import MaxStores
from candy_engine.planning.problem.constraints.min_spacing_km import MinSpacing
from candy_engine.planning.problem.constraints.require import Require
from candy_engine.planning.problem.constraints.territories import RespectTerritories
from candy_engine.wording import by_reader, labelled, named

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
    `yearly_budgets` replace `budget`, and `terms` are those of the objective `npv`.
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
    may_close: Literal["any"] | Sequence[str] = ()
    min_closures: int = 0
    max_closures: int | None = None
    capacity_options: Sequence[AddedCapacity] = ()
    open_in_territories: Literal["any"] | Sequence[str] = ()
    yearly_budgets: Sequence[float] = ()
    terms: CashTerms = field(default_factory=CashTerms)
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
            check_range(
                by_reader(
                    "max_store_loss, a share of a store's revenue,",
                    "The limit on a store's loss, a share of its revenue,",
                ),
                self.max_store_loss,
                0,
                1,
            )
        for name, cost in self.costs.items():
            check_range(f"The cost of a {name!r} store", cost, 0.01, limits.DOLLARS)
        for name, most in self.max_stores.items():
            check_range(
                by_reader(f"max_stores for {name!r}", f"The limit on {name!r} stores"), most, 0
            )
        if self.types is not None and not self.types:
            raise InputError("types is empty; name at least one store type, or leave it out.")
        if self.candidates is not None and len(self.candidates) > limits.CANDIDATES:
            raise InputError(f"A plan takes at most {limits.CANDIDATES:,} candidates of your own.")
        if not isinstance(self.open_in_territories, str):
            accept_frames(self, open_in_territories=str)
        elif self.open_in_territories != "any":
            raise InputError(
                by_reader(
                    'open_in_territories is "any", or a list of owners.',
                    "Open in any territory, or list the owners.",
                )
            )
        self._check_closures()
        self._check_years()
        accept_frames(self, capacity_options=AddedCapacity)
        check_range(
            f"The number of {labelled('capacity_options')}",
            len(self.capacity_options),
            0,
            limits.CAPACITY_OPTIONS,
        )
        if self.method == "greedy" and not self.only_opens:
            raise InputError(
                "The method greedy only opens stores, in one year. "
                + by_reader(
                    "It cannot take may_close, capacity_options or several yearly_budgets.",
                    "It cannot close stores, add capacity or plan several years.",
                )
            )

    def _check_closures(self) -> None:
        if not isinstance(self.may_close, str):
            accept_frames(self, may_close=str)
        elif self.may_close != "any":
            raise InputError(
                by_reader(
                    'may_close is "any", or a list of the ids of stores.',
                    "Let any store close, or list those that may.",
                )
            )
        check_range("min_closures", self.min_closures, 0)
        check_range("max_closures", self.max_closures or 0, 0)
        if self.max_closures is not None and self.min_closures > self.max_closures:
            raise InputError(
                f"{named('min_closures', first=True)} is {self.min_closures}, but"
                f" {named('max_closures')} is {self.max_closures}."
            )
        for name in ("min_closures", "max_closures"):
            if getattr(self, name) and not self.may_close:
                raise InputError(
                    f"{named(name, first=True)} is {getattr(self, name)}, but "
                    + by_reader(
                        'may_close names no store. Set may_close to "any", or to the ids of the'
                        " stores that may close.",
                        "no store may close. Choose the stores that may.",
                    )
                )

    def _check_years(self) -> None:
        if not len(self.yearly_budgets):
            return
        check_range(
            f"The number of {labelled('yearly_budgets')}",
            len(self.yearly_budgets),
            1,
            limits.PLAN_YEARS,
        )
        for year, budget in enumerate(self.yearly_budgets, 1):
            check_range(f"The budget of year {year}", budget, 0, limits.DOLLARS)
        if self.objective != "npv":
            raise InputError(
                by_reader(
                    f"yearly_budgets need the objective npv, since {self.objective}",
                    f"Budgets by year need a plan for the most NPV, since {self.objective}",
                )
                + " does not depend on the year of a decision."
            )
        self.terms.check_year(
            len(self.yearly_budgets), named("yearly_budgets", first=True) + " go on to"
        )
        object.__setattr__(self, "budget", float(sum(self.yearly_budgets)))

    @property
    def budgets(self) -> list[float]:
        """By year."""
        return list(self.yearly_budgets) or [self.budget]

    @property
    def only_opens(self) -> bool:
        """Whether its only decisions are openings, all in year 1."""
        return not (self.may_close or self.capacity_options or len(self.budgets) > 1)

    def nonlinear_rules(self) -> list[str]:
        """Those in force that the bounds keep only in part."""
        spacing, loss = bool(self.min_spacing_km), self.max_store_loss is not None
        return ["min_spacing_km"] * spacing + ["max_store_loss"] * loss

    def constraints(self) -> list[Constraint]:
        """Those in force. The first two give the rows `BUDGET` and `PICKS`."""
        return [
            Budget(self.budget),
            MaxPicks(self.max_picks),
            MaxStores(self.max_stores, unlimited=self.max_picks + 1),
            Require(self.require),
            Exclude(self.exclude),
            RespectTerritories(self.open_in_territories),
            *([MinSpacing(self.min_spacing_km)] if self.min_spacing_km else []),
            *([] if self.max_store_loss is None else [MaxStoreLoss(self.max_store_loss)]),
            *self.extra_constraints,
        ]
