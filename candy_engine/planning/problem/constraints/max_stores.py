"""(3) A plan opens at most so many stores of each format."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from candy_engine.planning.problem.constraints.base import Constraint
from candy_engine.planning.problem.decisions import Decisions
from candy_engine.planning.problem.rows import Rows
from candy_engine.wording import named


@dataclass
class MaxStores(Constraint):
    rule = "max_stores"
    by_format: Mapping[str, int]
    unlimited: int  # a count that no plan reaches, for the formats that are not named

    def rows(self, decisions: Decisions) -> Rows:
        trade = decisions.sites.outcome.market.trade
        most = np.full(len(trade.formats), self.unlimited)
        for name, count in self.by_format.items():
            most[trade.format_index(name)] = min(count, self.unlimited)

        def refusal(row: int, count: float) -> str:
            return (
                f"The required sites include {count:.0f} of type {list(trade.formats)[row]!r}, but"
                f" {named('max_stores')} allows {most[row]}."
            )

        return Rows(most, refusal, row=decisions.format)
