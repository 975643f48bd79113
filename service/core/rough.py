"""What results say of the rows that were placed only by their ZIP code or town."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from candy_engine.model.outcome import Outcome
from service.core.formatting import listed
from service.core.results import Note
from warehouse.build.published import Build

_MEANS = "Placed only by ZIP code or town, so figures near them are rough"


def rough_caveats(build: Build, outcome: Outcome | None = None) -> Iterator[Note]:
    """Of the market's shops; with an outcome, of the stores open in it, and of the centers too."""
    named = {
        kind: _names(row[1:] for row in _rows(build.tables[kind]))
        for kind in ("stores", "competitors", *["centers"] * bool(outcome))
    }
    if outcome:
        kept = {store.id for store in outcome.stores[: outcome.first_added]}
        added = _names((store.name or store.id, store.rough_location) for store in outcome.added)
        own = _names(row[1:] for row in _rows(build.tables["stores"]) if row[0] in kept)
        named["stores"] = added + own
    if parts := [f"the {kind} {listed(names)}" for kind, names in named.items() if names]:
        yield Note("rough_locations", f"{_MEANS}: {'; '.join(parts)}.")


def rough_site_caveats(sites: Iterable[tuple[str, str | None]]) -> Iterator[Note]:
    """`sites` are each a name and its `rough_location`."""
    if names := _names(sites):
        yield Note("rough_sites", f"{_MEANS}: the sites {listed(names)}.")


def _rows(table: pa.Table) -> Iterator[tuple[str, str, str]]:
    if table["rough_location"].null_count == len(table):  # as is usual, and filtering is slow
        return
    for row in table.filter(table["rough_location"].is_valid()).to_pylist():
        yield row["id"], row["name"] or row["id"], row["rough_location"]


def _names(places: Iterable[tuple[str, str | None]]) -> list[str]:
    return [f"{name} ({at})" for name, at in places if at]
