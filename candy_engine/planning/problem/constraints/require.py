"""(4) Every plan opens the required sites. One that is open already counts as opened."""

from collections.abc import Sequence
from dataclasses import dataclass

from candy_engine.errors import InputError
from candy_engine.planning.problem.constraints.base import Constraint
from candy_engine.planning.problem.sites import Sites
from candy_engine.wording import by_reader


@dataclass
class Require(Constraint):
    labels: Sequence[str]

    def required(self, sites: Sites) -> list[int]:
        return [_one_site(sites, label) for label in self.labels if label not in sites.opened]


def _one_site(sites: Sites, label: str) -> int:
    found = sites.named(label)
    if not len(found):
        which = by_reader(repr(label), f"in zone {label.rpartition('@')[2]}")
        raise InputError(
            f"The required site {which} is not a candidate: "
            + by_reader("its type is not among `types`", "its format is not among those planned")
            + ", its zone has no residents or lies outside the area, or it has no specialty"
            " demand in reach."
        )
    if len(found) > 1:
        choices = " or ".join(repr(sites.label(site)) for site in found)
        raise InputError(f"Say which type of store is required at {label!r}: {choices}.")
    return int(found[0])
