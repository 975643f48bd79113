"""How a constraint states itself, in forms that the search, the enumeration and the bounds read."""

from collections.abc import Callable
from typing import Protocol

from candy_engine.jit import Floats, Ints
from candy_engine.model.scenario import Store
from candy_engine.planning.problem.decisions import Decisions
from candy_engine.planning.problem.evaluation import Evaluation
from candy_engine.planning.problem.rows import Rows
from candy_engine.planning.problem.sites import Sites


class SalesLimit(Protocol):
    """A nonlinear constraint on what stores sell. One more decision can break it or mend it."""

    least_revenue: Floats
    """For the bounds: what each existing store must sell while it is open."""

    def violation(self, plan: Evaluation, decision: int) -> str | None:
        """How the plan, with `decision` unless it is -1, breaks it. Completes "The sites ..."."""

    def best_allowed(self, plan: Evaluation, scores: Floats) -> tuple[int, int]:
        """The allowed decision with the highest score above 0, or -1, and the work that took.

        It sets the scores of the decisions that it refuses to 0. The plan's gains are fresh.
        """

    def never_allowed(self, root: Evaluation) -> Ints:
        """For the bounds: decisions that no allowed plan holds."""

    def most_need(self, root: Evaluation) -> Floats:
        """For the bounds: a yearly need that no allowed plan passes, by supply account."""


class Constraint:
    """A subclass overrides the forms that it needs, most often one.

    It raises `InputError` where the required sites alone break it.
    """

    rule = "extra_constraints"
    """Its name in a message."""

    def required(self, sites: Sites) -> list[int]:
        """The sites that every plan opens."""
        return []

    def forbidden(self, sites: Sites, required: list[int]) -> list[int]:
        """The sites that no plan opens. They do not become decisions."""
        return []

    def after_closing(self, sites: Sites, store: Store) -> list[int]:
        """The sites that `forbidden` would name while this store is open."""
        return []

    def rows(self, decisions: Decisions) -> Rows | None:
        """Linear limits on the decisions."""
        return None

    def conflicts(self, decisions: Decisions) -> Callable[[int], Ints] | None:
        """A function from a decision to those that cannot share a plan with it, and vice versa."""
        return None

    def sales_limit(self, decisions: Decisions) -> SalesLimit | None:
        return None
