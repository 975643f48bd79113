"""A brief turned into items, rules and stages."""

from candy_engine.model.outcome import Outcome
from candy_engine.planning.network.items import Items
from candy_engine.planning.network.rules import Rules
from candy_engine.planning.network.stages import Stages
from candy_engine.planning.problem.brief import Brief
from candy_engine.planning.problem.constraints.min_gain import MinGain


class NetworkProblem:
    def __init__(self, outcome: Outcome, brief: Brief) -> None:
        self.brief = brief
        self.items = Items(outcome, brief)
        self.rules = Rules(self.items)
        self.stages = Stages(self.items)
        self.min_gain = MinGain(brief.min_gain)
