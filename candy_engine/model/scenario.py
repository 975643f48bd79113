"""Stores, and the changes to a chain that a planner can try."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from candy_engine import limits
from candy_engine.attributes import Attributes, attributes_in
from candy_engine.errors import InputError, check_range
from candy_engine.frames import accept_frames


@dataclass(frozen=True, kw_only=True)
class Store:
    """One of our stores, open or proposed. Whatever is left out takes the market's default.

    `cost` is dollars to open it, and `rent` dollars a year. `attributes` are its further columns,
    such as `{"parking": 40, "setting": "mall"}`. `rough_location` is the ZIP code or town at whose
    middle it was placed, if its own point is not known.

    An open store may have an `exit_cost`, which is due if it closes before `lease_end`. A proposed
    one may have the `year` of a plan in which it opens, and the id of a store that it `replaces`.
    """

    lon: float
    lat: float
    type: str | None = None
    size: float | None = None
    segments: Sequence[str] = ()
    dc: str | None = None
    name: str | None = None
    id: str = ""
    cost: float | None = None
    rent: float | None = None
    address: str | None = None
    rough_location: str | None = None
    attributes: Attributes = field(default_factory=dict, hash=False)
    exit_cost: float | None = None
    lease_end: date | None = None
    year: int | None = None
    replaces: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "attributes", attributes_in(self.attributes))
        _check_terms(self.year, "exit_cost", self.exit_cost)


@dataclass(frozen=True, kw_only=True)
class CapacityScale:
    """Multiply a center's weekly capacity. `category` is one name, `specialty:*` or `*`."""

    dc: str
    factor: float
    category: str = "*"

    def __post_init__(self) -> None:
        check_range("A capacity factor", self.factor, 0, 1e6)


@dataclass(frozen=True, kw_only=True)
class AddedCapacity:
    """`weekly` more dollars of one category at a center, which `cost` dollars once."""

    dc: str
    category: str
    weekly: float
    cost: float = 0.0
    name: str | None = None
    year: int | None = None

    def __post_init__(self) -> None:
        check_range("Added weekly capacity", self.weekly, 0, limits.DOLLARS)
        _check_terms(self.year, "The cost of added capacity", self.cost)


@dataclass(frozen=True, kw_only=True)
class Exit:
    """When a store closes and what that costs: by default in year 1, at the store's own cost."""

    id: str
    year: int | None = None
    exit_cost: float | None = None

    def __post_init__(self) -> None:
        _check_terms(self.year, "exit_cost", self.exit_cost)


@dataclass(frozen=True, kw_only=True)
class Competitor:
    """A competitor's shop. `carries` names categories.

    In a scenario, whatever is left out is as at the market's other shops of its `brand`, which its
    `name` may give, or else the market's default.
    """

    lon: float
    lat: float
    size: float | None = None
    name: str | None = None
    brand: str | None = None
    carries: Sequence[str] = ()
    id: str = ""


def _check_terms(year: int | None, name: str, cost: float | None) -> None:
    check_range("A year of the plan", 1 if year is None else year, 1, limits.PLAN_YEARS)
    check_range(name, cost or 0, 0, limits.DOLLARS)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """Stores to open, ids to close, and capacities to scale and then add to.

    `remove` may be a Series, and the others data frames. Added stores that have no id get `new-0`,
    `new-1`, ... A store in `exits` closes too. A run of the market has every change in place,
    whatever its year. `remove_competitors` takes ids, or brands and names for all such shops.
    """

    add: Sequence[Store] = ()
    remove: Sequence[str] = ()
    capacity_scale: Sequence[CapacityScale] = ()
    add_capacity: Sequence[AddedCapacity] = ()
    exits: Sequence[Exit] = ()
    add_competitors: Sequence[Competitor] = ()
    remove_competitors: Sequence[str] = ()

    def __post_init__(self) -> None:
        accept_frames(self, add=Store, remove=str, capacity_scale=CapacityScale)
        accept_frames(self, add_capacity=AddedCapacity, exits=Exit)
        accept_frames(self, add_competitors=Competitor, remove_competitors=str)
        for kind, added in (("stores", self.add), ("competitors", self.add_competitors)):
            if len(added) > limits.SCENARIO_STORES:
                raise InputError(
                    f"A scenario may add at most {limits.SCENARIO_STORES:,} {kind},"
                    f" not {len(added):,}."
                )
        if self.exits:
            closed = dict.fromkeys([*self.remove, *(one.id for one in self.exits)])
            object.__setattr__(self, "remove", list(closed))

    def exit_of(self, store: str) -> Exit:
        """The last that is given for a store that closes."""
        return next((one for one in reversed(self.exits) if one.id == store), Exit(id=store))

    @property
    def last_year(self) -> int:
        timed: list[Store | Exit | AddedCapacity] = [*self.add, *self.exits, *self.add_capacity]
        return max((one.year or 1 for one in timed), default=1)

    def until(self, opened_by: int, changed_by: int) -> "Scenario":
        """With the openings up to one year, and the closures and added capacity up to another."""
        add = [store for store in self.add if (store.year or 1) <= opened_by]
        if len(add) == len(self.add) and self.last_year <= changed_by:
            return self
        later = {one.id for one in self.exits if (self.exit_of(one.id).year or 1) > changed_by}
        return replace(
            self,
            # A store that moves may open in its new place before it closes in the old one.
            add=[replace(s, id="", replaces=s.id) if s.id in later else s for s in add],
            remove=[store for store in self.remove if store not in later],
            exits=[one for one in self.exits if one.id not in later],
            add_capacity=[one for one in self.add_capacity if (one.year or 1) <= changed_by],
        )
