"""The terms on which years of sales and costs become one net present value.

A decision takes effect at the start of its year, when its capital or exit cost is paid. A year's
sales, costs and tax count at its end. Nothing counts after the horizon.

Closures and capacity act at once, while a new store ramps up. So a year's sales are a weighted mean
over *stages* of the network: a store at 70% of its mature sales is open in stages that weigh 0.7.
Each stage is an ordinary run of the model, which keeps gains exact and the planner's bounds valid.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from candy_engine import limits
from candy_engine.errors import InputError, check_range
from candy_engine.jit import Floats
from candy_engine.wording import named


class Stage(NamedTuple):
    """The network with the openings up to one year, and the other changes up to another."""

    opened_by: int
    changed_by: int
    weights: Floats  # by year of the horizon


@dataclass(frozen=True, kw_only=True)
class CashTerms:
    """Rates are shares a year. `growth` is that of demand, and `cost_growth` of yearly costs.

    `ramp_up` is a new store's share of its mature sales in its first years. Year 1 is the twelve
    months from `start_date`, which matters only to leases. `learned` names those from a history.
    """

    discount_rate: float = 0.1
    horizon_years: int = 10
    tax_rate: float = 0.0
    growth: float = 0.0
    cost_growth: float = 0.0
    ramp_up: Sequence[float] = ()
    learned: Sequence[str] = ()
    start_date: date = field(default_factory=date.today)

    def __post_init__(self) -> None:
        check_range(
            f"{named('discount_rate', first=True)}, a share such as 0.1 for 10%,",
            self.discount_rate,
            0,
            0.99,
        )
        check_range("horizon_years", self.horizon_years, 1, limits.HORIZON_YEARS)
        check_range(
            f"{named('tax_rate', first=True)}, a share such as 0.25 for 25%,",
            self.tax_rate,
            0,
            0.99,
        )
        check_range("growth, a share such as 0.03 for 3%,", self.growth, -0.9, 0.99)
        check_range(
            f"{named('cost_growth', first=True)}, a share such as 0.03 for 3%,",
            self.cost_growth,
            -0.9,
            0.99,
        )
        if not all(one <= other for one, other in pairwise([0, *self.ramp_up, 1])):
            raise InputError(
                f"{named('ramp_up', first=True)} is a new store's share of its mature sales in"
                " each of its first years, such as 0.6,0.85. The shares may not fall, nor pass 1."
            )

    @property
    def years(self) -> Floats:
        return np.arange(1.0, self.horizon_years + 1)

    @property
    def discount(self) -> Floats:
        """What a dollar is worth today, by its date: today, then the end of each year."""
        return (1 + self.discount_rate) ** -np.arange(self.horizon_years + 1.0)

    @property
    def demand_factors(self) -> Floats:
        """By year. Year 1 has today's demand."""
        return np.power(1 + self.growth, self.years - 1)

    @property
    def cost_factors(self) -> Floats:
        return np.power(1 + self.cost_growth, self.years - 1)

    def maturity(self, opened: int) -> Floats:
        """By year, the share of its mature sales that a store which opens in that year makes."""
        shares = np.array([0, *self.ramp_up, 1.0])
        return np.asarray(np.interp(self.years - opened + 1, np.arange(len(shares)), shares))

    def stages(self, last_year: int) -> list[Stage]:
        """Those that have any weight, where no decision comes after `last_year`."""
        mature = [np.ones(self.horizon_years), *map(self.maturity, range(1, last_year + 1))]
        shares = -np.diff(mature, axis=0, append=0)
        stages = (
            Stage(opened, changed, shares[opened] * (self.years.clip(max=last_year) == changed))
            for changed in range(1, last_year + 1)
            for opened in range(changed + 1)
        )
        return [stage for stage in stages if stage.weights.any()]

    def check_year(self, year: int, what: str) -> None:
        if year > self.horizon_years:
            raise InputError(
                f"{what} year {year}, but {named('horizon_years')} is {self.horizon_years}."
                " Lengthen it."
            )

    def exit_cost(self, stated: float | None, lease_end: date | None, year: int) -> float:
        """Leaving is free from the year in which the lease ends."""
        start = self.start_date
        if lease_end and lease_end.timetuple()[:3] < (start.year + year, start.month, start.day):
            return 0.0
        return stated or 0.0
