"""Stores, and the changes to a chain that a planner can try."""

from collections.abc import Sequence
from dataclasses import dataclass, field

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

    def __post_init__(self) -> None:
        object.__setattr__(self, "attributes", attributes_in(self.attributes))


@dataclass(frozen=True, kw_only=True)
class CapacityScale:
    """Multiply a center's weekly capacity. `category` is one name, `specialty:*` or `*`."""

    dc: str
    factor: float
    category: str = "*"

    def __post_init__(self) -> None:
        check_range("A capacity factor", self.factor, 0, 1e6)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """Stores to open, ids to close, and capacities to scale.

    `add` and `capacity_scale` may be data frames, and `remove` a Series. Added stores that have
    no id get `new-0`, `new-1`, ...
    """

    add: Sequence[Store] = ()
    remove: Sequence[str] = ()
    capacity_scale: Sequence[CapacityScale] = ()

    def __post_init__(self) -> None:
        accept_frames(self, add=Store, remove=str, capacity_scale=CapacityScale)
        if len(self.add) > limits.SCENARIO_STORES:
            raise InputError(
                f"A scenario may add at most {limits.SCENARIO_STORES:,} stores,"
                f" not {len(self.add):,}."
            )
