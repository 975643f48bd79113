"""What a scenario does to each owner of a territory."""

from collections import defaultdict
from typing import NamedTuple

from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Store


class OwnerEffect(NamedTuple):
    """`change` is at the `stores` that it had before, and one that closes loses all its revenue."""

    owner: str
    stores: list[str]
    revenue_before: float
    change: float
    new_revenue: float
    encroaching: list[Store]


def owners_of_open(outcome: Outcome) -> list[str | None]:
    """The owner of each of the outcome's stores. One that moves keeps its owner."""
    territories = outcome.market.territories
    owners = territories.owners_of(outcome.market.stores)
    return [owners.get(store.id) for store in outcome.stores[: outcome.first_added]] + [
        territories.stated_owner(store) or owners.get(store.replaces or store.id)
        for store in outcome.added
    ]


def owner_effects(before: Outcome, after: Outcome) -> list[OwnerEffect]:
    """The largest loss by share comes first. `after` adds its changes to those of `before`."""
    if not (territories := after.market.territories):
        return []
    stores: dict[str | None, list[str]] = defaultdict(list)
    had, kept, new = (defaultdict[str | None, float](float) for _ in range(3))
    for store, owner, sold in zip(
        before.stores, owners_of_open(before), before.revenue.tolist(), strict=True
    ):
        stores[owner].append(store.id)
        had[owner] += sold
    owners, first_new = owners_of_open(after), after.first_added + len(before.added)
    for row, (owner, sold) in enumerate(zip(owners, after.revenue.tolist(), strict=True)):
        (kept if row < first_new else new)[owner] += sold
    opened, inside = after.stores[first_new:], defaultdict(list)
    for store, hosts in zip(
        opened, territories.encroached(opened, owners[first_new:]), strict=True
    ):
        for host in hosts:
            inside[host].append(store)
    effects = [
        OwnerEffect(one, stores[one], had[one], kept[one] - had[one], new[one], inside[one])
        for one in territories.owners
    ]
    return sorted(effects, key=lambda one: round(one.change / (one.revenue_before or 1), 9))
