"""What is sold and how shoppers behave: the settings that make a market candy or coffee."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from candy_engine import limits
from candy_engine.errors import InputError, check_range, position, unknown
from candy_engine.model.learned import Learned
from candy_engine.wording import labelled

WEEKS_A_YEAR = 52
SEGMENTS = "segments"
SPECIALTY = "specialty:"
_FITTED_SETTINGS = ("competitor_weight", "demand_scale", "zone_spread", "worker_weight")


class Range(NamedTuple):
    """What an assumption means, its usual values, and the values the engine takes."""

    meaning: str
    usual: tuple[float, float]
    allowed: tuple[float, float]


RANGES = {
    "base_spend": Range("Dollars a year that a typical household spends.", (10, 1000), (0, 1e7)),
    "income_elasticity": Range("How strongly spending follows income.", (0, 2), (-5, 5)),
    "child_boost": Range("How strongly spending follows the share of children.", (0, 5), (-50, 50)),
    "critical_mass": Range(
        "Share of a zone's people at which a segment makes specialty demand.", (0.01, 0.5), (0, 1)
    ),
    "specialty_affinity": Range(
        "Share of a segment's spending that goes to its own specialty.", (0, 1), (0, 1)
    ),
    "beta": Range("How fast a store's pull fades with distance.", (0.5, 4), (0, 10)),
    "alpha": Range("How strongly a store's pull grows with its size.", (0, 3), (0, 10)),
    "max_km": Range("The farthest that anyone travels to a store, in km.", (1, 30), (0.001, 500)),
    "outside_option": Range(
        "Pull of buying elsewhere, such as supermarkets or online.", (0, 1), (0, 1e6)
    ),
    "substitution": Range("How far our stores stand in for each other.", (0, 0.7), (0, 0.9)),
}


@dataclass(frozen=True, kw_only=True)
class Assumptions:
    """The numbers behind demand and capture; `RANGES` says what each means."""

    base_spend: float = 120.0
    income_elasticity: float = 0.4
    child_boost: float = 0.8
    critical_mass: float = 0.08
    specialty_affinity: float = 0.6
    beta: float = 2.0
    alpha: float = 1.0
    max_km: float = 8.0
    outside_option: float = 0.02
    substitution: float = 0.0

    def __post_init__(self) -> None:
        for name, known in RANGES.items():
            check_range(name, getattr(self, name), *known.allowed)
            # An int would make numba compile a second copy of every kernel.
            object.__setattr__(self, name, float(getattr(self, name)))


@dataclass(frozen=True, kw_only=True)
class Format:
    """A kind of store. `carries` holds categories, and "segments" for the store's own segments.

    `running_cost` and `rent` are dollars a year; `rent` is for a site that states none.
    """

    cost: float
    carries: tuple[str, ...]
    size: float = 1.0
    running_cost: float = 0.0
    rent: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Trade:
    """Categories, segments, store formats and the season of one line of business.

    `other_categories` gives each further category's share of the spending that segments leave;
    the main `category` keeps the rest. `season` holds 52 weekly weights on any scale.
    A household with `reference_income`, in a zone with `reference_child_share`, spends
    `base_spend`; by default they are the median and the mean over the zones of the area.
    `competitor_weight` multiplies every competitor's pull, and `demand_scale` the zones' own
    `demand` column. `margin` is the share of sales that is left before a store's yearly costs.
    `zone_spread` is how far a zone's people live from its point, in km, where its radius is 1 km.
    `worker_weight` is the households that a job counts as. If the trade was fitted, `fitted` holds
    the `values` at which the model gives our stores' real sales, and `learned` the rest of the fit.
    """

    category: str
    formats: Mapping[str, Format]
    other_categories: Mapping[str, float] = field(default_factory=dict)
    segments: tuple[str, ...] = ()
    season: tuple[float, ...] = (1.0,) * WEEKS_A_YEAR
    assumptions: Assumptions = field(default_factory=Assumptions)
    min_km: float = 0.3
    competitor_size: float = 0.8
    reference_income: float | None = None
    reference_child_share: float | None = None
    competitor_weight: float = 1.0
    demand_scale: float = 1.0
    zone_spread: float = 0.0
    worker_weight: float = 0.0
    margin: float | None = None
    fitted: Mapping[str, float] | None = None
    learned: Learned = field(default_factory=Learned)

    def __post_init__(self) -> None:
        # Sorted, so that a tie between segments goes to the lower id.
        object.__setattr__(self, "segments", tuple(sorted(set(self.segments))))
        check_range("min_km", self.min_km, 1e-9, 500)
        check_range("competitor_size", self.competitor_size, *limits.SIZE)
        if self.reference_income is not None:
            check_range("reference_income", self.reference_income, 1, 1e7)
        check_range("reference_child_share", self.reference_child_share or 0, 0, 1)
        check_range("competitor_weight", self.competitor_weight, 0, 1e6)
        check_range("demand_scale", self.demand_scale, 0, 1e9)
        check_range("zone_spread", self.zone_spread, 0, 50)
        check_range("worker_weight", self.worker_weight, 0, 100)
        check_range("margin", self.margin or 0, 0, 1)
        self._check_categories()
        self._check_season()
        if not self.formats:
            raise InputError("A trade needs at least one store format.")
        for name, store_format in self.formats.items():
            check_range(f"The cost of format {name!r}", store_format.cost, 0.01, limits.DOLLARS)
            check_range(f"The running cost of format {name!r}", store_format.running_cost, 0)
            check_range(f"The rent of format {name!r}", store_format.rent, 0)
            check_range(f"The size of format {name!r}", store_format.size, *limits.SIZE)
            if not store_format.carries:
                raise InputError(f"Format {name!r} carries nothing.")
            for carried in store_format.carries:
                if carried != SEGMENTS:
                    self.category_index(carried)
                elif not self.segments:
                    raise InputError(f"Format {name!r} carries segments, but the trade has none.")

    def _check_categories(self) -> None:
        for name, share in self.other_categories.items():
            check_range(f"The share of category {name!r}", share, 0, 1)
        if sum(self.other_categories.values()) > 1 + 1e-9:
            raise InputError("The shares of the other categories add up to more than 1.")
        names = [self.category, *self.other_categories, *self.segments, SEGMENTS]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"The name {repeated[0]!r} is taken; give it another.")

    def _check_season(self) -> None:
        if len(self.season) != WEEKS_A_YEAR:
            raise InputError(f"A season needs 52 weekly values, not {len(self.season)}.")
        for week, weight in enumerate(self.season, 1):
            check_range(f"The season's value for week {week}", weight, 0, 1e9)
        if not any(self.season):
            raise InputError("The season is 0 in every week.")

    @cached_property
    def categories(self) -> tuple[str, ...]:
        """The main category, the other ones, then one specialty category for each segment."""
        specialties = (SPECIALTY + segment for segment in self.segments)
        return (self.category, *sorted(self.other_categories), *specialties)

    @property
    def values(self) -> dict[str, float]:
        """The assumptions, and the other figures that a fit can set."""
        return asdict(self.assumptions) | {name: getattr(self, name) for name in _FITTED_SETTINGS}

    def with_values(self, values: Mapping[str, float]) -> "Trade":
        """The same trade with some or all of its `values` changed."""
        assumptions = replace(self.assumptions, **{n: values[n] for n in RANGES if n in values})
        settings: dict[str, Any] = {n: values[n] for n in _FITTED_SETTINGS if n in values}
        return replace(self, assumptions=assumptions, **settings)

    @property
    def first_specialty(self) -> int:
        return 1 + len(self.other_categories)

    def category_index(self, name: str) -> int:
        """Where a category stands in `categories`; a segment's id names its specialty."""
        for spelling in (name, SPECIALTY + name):
            if spelling in self.categories:
                return self.categories.index(spelling)
        raise unknown("category", name, self.categories, labelled)

    def segment_index(self, name: str) -> int:
        """Where a segment's specialty stands in `categories`."""
        segment = name.removeprefix(SPECIALTY)
        return self.first_specialty + position("segment", segment, self.segments)

    def format_index(self, name: str | None) -> int:
        return 0 if name is None else position("store type", name, list(self.formats))
