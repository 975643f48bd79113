"""Each owner's part of a scenario or a plan."""

from collections.abc import Iterator, Sequence

from candy_engine.analysis.owners import owner_effects
from candy_engine.model.outcome import Outcome
from service.core.formatting import listed
from service.core.results import Note, Part
from service.core.saved_fit.reliability import SalesIndex

OWNERS_DOLLARS = {"owners": {"__all__": {"revenue_before", "change", "new_revenue"}}}
"""For a result's `modelled_dollars`."""


class Encroacher(Part):
    id: str
    name: str


class OwnerChange(Part):
    """An owner of territories."""

    owner: str
    stores: list[str]
    revenue_before: float
    change: float
    """At `stores`. One that closes loses all its revenue."""
    share: float | None
    """change / revenue_before"""
    change_index: float | None
    new_revenue: float
    """That of the added stores that are its own."""
    encroaching: list[Encroacher]
    """Others' added stores in its territories."""


def owners_of(before: Outcome, after: Outcome, index: SalesIndex) -> list[OwnerChange]:
    """The largest loss by share first."""
    if not (effects := owner_effects(before, after)):
        return []
    added = after.store_table().slice(after.first_added).to_pylist()
    names = {row["id"]: row["name"] for row in added}
    return [
        OwnerChange.of(
            one,
            share=one.change / one.revenue_before if one.revenue_before else None,
            change_index=index.of(one.change),
            encroaching=[Encroacher(id=s.id, name=names[s.id]) for s in one.encroaching],
        )
        for one in effects
    ]


def encroachment_caveats(owners: Sequence[OwnerChange]) -> Iterator[Note]:
    yield from territory_caveats([(s.name, [o.owner]) for o in owners for s in o.encroaching])


def territory_caveats(sites: Sequence[tuple[str, Sequence[str]]]) -> Iterator[Note]:
    """From each site's name, and the owners on whom it encroaches."""
    if found := [f"{name} ({', '.join(owners)})" for name, owners in sites if owners]:
        yield Note("in_territory", f"In another owner's territory: {listed(found)}.")
