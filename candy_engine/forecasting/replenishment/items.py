"""What is ordered: an item is one category at one center, bought on a supplier's terms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from candy_engine import limits
from candy_engine.errors import check_range
from candy_engine.forecasting.need import Need
from candy_engine.jit import Floats, Ints, starts_of
from candy_engine.model.choice import share_of

SERVICE_LEVELS = (0.5, 0.999)
USUAL_SERVICE_LEVEL = 0.95


@dataclass(frozen=True, kw_only=True)
class Terms:
    """How one category is bought.

    `case_value` is what a case sells for, as need is in dollars of sales. `case_cost` is what the
    supplier charges for it. A minimum in dollars is at cost, or at `case_value` if there is no
    cost. The supplier's minimums hold for all that one center orders from it on one day.
    """

    supplier: str
    lead_time_days: float
    case_value: float
    case_cost: float | None = None
    min_cases: float = 0.0
    min_dollars: float = 0.0
    supplier_min_cases: float = 0.0
    supplier_min_dollars: float = 0.0
    service_level: float = USUAL_SERVICE_LEVEL

    def __post_init__(self) -> None:
        check_range("lead_time_days", self.lead_time_days, 0, limits.LEAD_TIME_DAYS)
        check_range("case_value", self.case_value, 0.01, limits.DOLLARS)
        check_range("case_cost", self.price, 0.01, limits.DOLLARS)
        check_range("service_level", self.service_level, *SERVICE_LEVELS)
        for name in ("min_cases", "min_dollars", "supplier_min_cases", "supplier_min_dollars"):
            check_range(name, getattr(self, name), 0, limits.DOLLARS)

    @property
    def price(self) -> float:
        return self.case_value if self.case_cost is None else self.case_cost

    @property
    def lead_weeks(self) -> int:
        """A delivery serves the first week that begins on or after its day."""
        return math.ceil(self.lead_time_days / 7)

    @property
    def fewest_cases(self) -> int:
        return max(math.ceil(max(self.min_cases, self.min_dollars / self.price) - 1e-9), 1)


@dataclass(frozen=True)
class Item:
    """`center` and `category` are positions in a `Need`, and quantities are cases.

    With no `on_hand`, it is taken to hold the need of its lead time and its safety stock.
    `on_order` has pairs of the first week that a delivery serves, counted from 0, and its cases.
    """

    center: int
    category: int
    terms: Terms
    on_hand: float | None = None
    on_order: Sequence[tuple[int, float]] = ()


class Groups(NamedTuple):
    """Items in groups, in CSR form: group `g` is `members[start[g]:start[g + 1]]`."""

    start: Ints
    members: Ints

    @classmethod
    def by(cls, keys: Sequence[object]) -> "Groups":
        group = _numbered(keys)
        return cls(starts_of(np.bincount(group)), np.argsort(group, kind="stable"))

    def most(self, values: Sequence[float]) -> Floats:
        """The largest of each group's values."""
        return np.maximum.reduceat(np.array(values, np.float64)[self.members], self.start[:-1])


class Network(NamedTuple):
    """The items as arrays for the kernels.

    An item's `cap` is its column in `room`, which is the dollars of sales that may arrive, as
    weeks x caps. `mean` is the need in cases, as weeks x items, and `so_far` its running sum from
    0. The `rivals` share a cap and a lead time, and so compete for the same week's room.
    `purchases` share a supplier and a center, and so the minimums `least_cases` and
    `least_dollars`.
    """

    lead: Ints
    value: Floats
    price: Floats
    fewest: Floats
    cap: Ints
    room: Floats
    mean: Floats
    so_far: Floats
    rivals: Groups
    purchases: Groups
    least_cases: Floats
    least_dollars: Floats

    def by_cap(self, dollars: Floats) -> Floats:
        """Sum the last axis, which is by item, by cap."""
        groups = Groups(starts_of(np.bincount(self.cap)), np.argsort(self.cap, kind="stable"))
        return np.add.reduceat(dollars[..., groups.members], groups.start[:-1], axis=-1)

    def room_after(self, due: Floats) -> Floats:
        """What is left of `room` by the cases that are already on order, as weeks x items."""
        return np.maximum(self.room - self.by_cap(due * self.value), 0)


def network_of(items: Sequence[Item], need: Need, capacity: Floats) -> Network:
    """`capacity` is dollars a week, as centers x the trade's categories, or that for each week."""
    capacity = np.broadcast_to(capacity, (len(need.mean), *capacity.shape[-2:]))
    terms = [item.terms for item in items]
    center, category = positions(items)
    value, column = (
        np.array([one.case_value for one in terms], np.float64),
        need.capped_as[category],
    )
    cap = _numbered(list(zip(center.tolist(), column.tolist(), strict=True)))
    first = np.unique(cap, return_index=True)[1]
    mean = np.ascontiguousarray(need.mean[:, center, category] / value)
    purchases = Groups.by([(item.terms.supplier, item.center) for item in items])
    network = Network(
        lead=np.array([one.lead_weeks for one in terms], np.int64),
        value=value,
        price=np.array([one.price for one in terms], np.float64),
        fewest=np.array([one.fewest_cases for one in terms], np.float64),
        cap=cap,
        room=np.ascontiguousarray(capacity[:, center[first], column[first]]),
        mean=mean,
        so_far=np.concatenate([np.zeros((1, len(items))), mean.cumsum(axis=0)]),
        rivals=Groups.by([(at, one.lead_weeks) for at, one in zip(cap, terms, strict=True)]),
        purchases=purchases,
        least_cases=purchases.most([one.supplier_min_cases for one in terms]),
        least_dollars=purchases.most([one.supplier_min_dollars for one in terms]),
    )
    # Categories that nobody supplies here still pass through the center, and take their share.
    whole = (need.mean @ np.eye(capacity.shape[2])[need.capped_as])[:, center[first], column[first]]
    others = np.maximum(whole - network.by_cap(mean * value), 0)
    network.room[:] -= others * np.minimum(share_of(network.room.clip(max=whole), whole), 1)
    return network


def positions(items: Sequence[Item]) -> tuple[Ints, Ints]:
    """Each item's center and category."""
    center, category = np.array([(item.center, item.category) for item in items], np.int64).T
    return center, category


def _numbered(keys: Sequence[object]) -> Ints:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
