"""(2) A plan holds at most `max_picks` decisions, the required ones included."""

from dataclasses import dataclass

from candy_engine.planning.problem.constraints.base import Constraint
from candy_engine.planning.problem.decisions import Decisions
from candy_engine.planning.problem.rows import Rows
from candy_engine.wording import named


@dataclass
class MaxPicks(Constraint):
    rule = "max_picks"
    most: int

    def rows(self, decisions: Decisions) -> Rows:
        def refusal(_: int, count: float) -> str:
            return f"{count:.0f} sites are required, but {named('max_picks')} is {self.most}."

        return Rows([self.most], refusal)
