"""(1) The decisions cost at most the budget."""

from dataclasses import dataclass

from candy_engine.planning.problem.constraints.base import Constraint
from candy_engine.planning.problem.decisions import Decisions
from candy_engine.planning.problem.objective import CENT
from candy_engine.planning.problem.rows import Rows


@dataclass
class Budget(Constraint):
    dollars: float

    def rows(self, decisions: Decisions) -> Rows:
        def refusal(_: int, cost: float) -> str:
            return (
                f"The required sites cost ${cost:,.0f},"
                f" which is more than the budget of ${self.dollars:,.0f}."
            )

        return Rows([self.dollars], refusal, use=decisions.cost, tolerance=CENT)
