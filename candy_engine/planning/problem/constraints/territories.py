"""(9) No plan opens a site in another owner's territory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from candy_engine.errors import InputError
from candy_engine.planning.problem.constraints.base import Constraint
from candy_engine.planning.problem.sites import Sites
from candy_engine.wording import by_reader


@dataclass
class RespectTerritories(Constraint):
    rule = "territories"
    open_in: Literal["any"] | Sequence[str] = ()
    """The owners whose territories are open to every site."""

    def forbidden(self, sites: Sites, required: list[int]) -> list[int]:
        territories = sites.outcome.market.territories
        if self.open_in == "any" or not (territories or self.open_in):
            return []
        waived = set(map(territories.owner_named, self.open_in))
        own = np.full(len(sites), None, object)
        if sites.own is not None:
            own[:] = [territories.stated_owner(sites.own[row]) for row in sites.origin.tolist()]
        barred = np.zeros(len(sites), np.bool_)
        for territory, inside in territories.covering(sites.outlets.lon, sites.outlets.lat):
            if territory.owner in waived:
                continue
            barred[inside[own[inside] != territory.owner]] = True
            if clash := [site for site in required if barred[site]]:
                raise InputError(
                    f"Site {sites.quoted(clash[0])} "
                    + by_reader(
                        "is in require, but the rule territories keeps",
                        "is required, but a territory keeps",
                    )
                    + f" that place for {territory.owner!r}. To open there all the same, "
                    + by_reader(
                        "name that owner in open_in_territories.",
                        "allow openings in that owner's territories.",
                    )
                )
        return list(np.flatnonzero(barred).tolist())
