"""The constants that turn counts into seconds. `python -m benchmarks.estimates` fits them anew."""

from typing import NamedTuple


class PlanCounts(NamedTuple):
    kind: str  # openings, network or whitespace
    effort: str
    links: float
    picks: int  # the most that the plan can open
    stages: int


def plan_seconds(plan: PlanCounts) -> float:
    return plan.links * 1e-6 * plan.stages * {"quick": 3, "normal": 6, "thorough": 30}[plan.effort]


SECONDS_A_MILLION_DRAWS = {"forecast": 0.1, "learned_forecast": 0.5, "order_plan": 1.0}
