"""The constants that turn counts into seconds. `python -m benchmarks.estimates` fits them anew."""

from typing import NamedTuple

# By kind and effort, the seconds for each of `PlanCounts.terms`.
PLAN_RATES: dict[str, dict[str, tuple[float, ...]]] = {
    "openings": {
        "quick": (0.26, 0.0, 0.78),
        "normal": (0.26, 0.0, 2.7),
        "thorough": (0.26, 0.0, 52.0),
    },
    "network": {
        "quick": (0.0, 0.043, 0.72),
        "normal": (0.0, 0.043, 4.7),
        "thorough": (0.0, 0.043, 45.0),
    },
    "whitespace": {"quick": (0.29, 0.0, 0.42)},
}
SECONDS_A_MILLION_DRAWS = {"forecast": 0.014, "learned_forecast": 0.07}
DRAWS_A_WEEK = 8  # what a simulated week costs besides a draw for each center and category
_OVERLAPPING_PICKS = 40  # more lie apart, and each then touches fewer of the links
_USES_ALL_EFFORT = 20  # million links x picks


class PlanCounts(NamedTuple):
    kind: str  # openings, network or whitespace
    effort: str
    links: float
    picks: int  # the most that the plan can open
    stages: int

    @property
    def terms(self) -> tuple[float, float, float]:
        """Passes over all links, passes for each pick, and the work that an effort allows."""
        size = self.links * self.stages / 1e6
        passes = size * min(max(self.picks, 1), _OVERLAPPING_PICKS)
        return size, passes, min(passes / _USES_ALL_EFFORT, 1)


def plan_seconds(plan: PlanCounts) -> float:
    rates = PLAN_RATES[plan.kind][plan.effort]
    return sum(rate * term for rate, term in zip(rates, plan.terms, strict=True))
