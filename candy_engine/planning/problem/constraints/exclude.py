"""(5) No plan opens an excluded site."""

from collections.abc import Sequence
from dataclasses import dataclass

from candy_engine.errors import InputError
from candy_engine.planning.problem.constraints.base import Constraint
from candy_engine.planning.problem.sites import Sites


@dataclass
class Exclude(Constraint):
    labels: Sequence[str]

    def forbidden(self, sites: Sites, required: list[int]) -> list[int]:
        excluded = [site for label in self.labels for site in sites.named(label).tolist()]
        if both := set(required).intersection(excluded):
            raise InputError(f"Site {sites.quoted(min(both))} is both required and excluded.")
        return excluded
