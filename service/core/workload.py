"""How long work should take, as estimated from counts before it begins."""

from typing import NamedTuple

from candy_engine.errors import InputError
from service.core.rates import DRAWS_A_WEEK, SECONDS_A_MILLION_DRAWS

LONG_SECONDS = 30
"""From here on, a caller is told what to expect."""
MAX_MINUTES = 3.0
"""Past this, a server by default refuses work that it cannot show as long."""


class Workload(NamedTuple):
    """`seconds` are those of the benchmarks' two cores, so every machine refuses the same calls."""

    seconds: float
    size: str
    """What makes it long, as in "50 plans over 9 million links"."""
    advice: str
    """What to reduce, as in "fewer budgets or a lower max_km"."""

    @property
    def is_long(self) -> bool:
        return self.seconds >= LONG_SECONDS

    def notice(self) -> str:
        return (
            f"This may take about {duration(self.seconds)}: {self.size}."
            f" To shorten it, ask for {self.advice}."
        )

    def refusal(self, max_minutes: float, otherwise: str) -> InputError:
        return InputError(
            f"This would take about {duration(self.seconds)} ({self.size}), and this server's"
            f" limit is {duration(60 * max_minutes)}. Ask for {self.advice}. {otherwise}"
        )


def duration(seconds: float) -> str:
    """To two digits at most, in the unit that suits it."""
    units = (86_400, "day"), (3_600, "hour"), (60, "minute")
    size, unit = next((one for one in units if seconds >= 1.5 * one[0]), (1, "second"))
    count = max(round(float(f"{seconds / size:.2g}")), 1)
    return f"{count:,} {unit}{'s' * (count != 1)}"


def either(options: list[str]) -> str:
    *others, last = options
    return f"{', '.join(others)} or {last}" if others else last


def millions(count: float) -> str:
    rounded = float(f"{count:.2g}")
    return f"{rounded / 1e6:,g} million" if rounded >= 1e6 else f"{rounded:,.0f}"


def simulation_workload(kind: str, runs: int, weeks: int, cells: int) -> Workload:
    """Each week of a run draws the need of so many `cells`: centers x categories."""
    draws = runs * weeks * (cells + DRAWS_A_WEEK)
    size = f"{runs:,} runs of {weeks:,} weeks"
    return Workload(draws / 1e6 * SECONDS_A_MILLION_DRAWS[kind], size, "fewer runs or fewer weeks")
