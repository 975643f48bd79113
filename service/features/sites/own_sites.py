"""The user's own candidate sites: those in a request, or those imported into the market."""

from collections.abc import Iterator
from typing import NamedTuple

from candy_engine.errors import InputError
from candy_engine.model.scenario import Store
from candy_engine.wording import by_reader
from service.core.formatting import listed
from service.core.requests import NewStore, Text
from service.core.results import Note
from service.core.saved_fit.site_terms import Row, with_rents
from warehouse.build.published import Build


class OwnSite(NewStore):
    """A candidate site of your own."""

    id: Text | None = None
    """By default site-1, site-2, ... in the order given."""


class Site(NamedTuple):
    """A site to evaluate."""

    row: Row
    store: Store
    open_as: str | None
    """If it is open already, the id of that store."""


def site_rows(sites: list[OwnSite] | None, build: Build) -> list[Row]:
    """These sites, or else the imported ones, as rows of the `candidates` table."""
    if sites is not None:
        return with_rents([site.model_dump() for site in sites], build)
    if not build.tables["candidates"].num_rows:
        raise InputError(
            f"{build.folder.name} has no candidates. "
            + by_reader(
                "Load them with `candy import candidates FILE`, or list sites, each with lon and"
                " lat.",
                "Load a list of sites first.",
            )
        )
    return with_rents(build.tables["candidates"].to_pylist(), build)


def imported_site(site_id: str, build: Build) -> dict[str, object] | None:
    """The imported candidate with this id, in the form that `add` takes."""
    for row in with_rents(build.tables["candidates"].to_pylist(), build):
        if row["id"] == site_id:
            return {key: row[key] for key in NewStore.model_fields if key in row}
    return None


def rent_caveats(estimated: list[str]) -> Iterator[Note]:
    if estimated:
        message = f"These state no rent, and are charged the list's median: {listed(estimated)}."
        yield Note("rent_missing", message)


def outside_caveats(outside: list[str]) -> Iterator[Note]:
    if outside:
        message = f"Candidates that lie outside the market: {listed(outside)}."
        yield Note("candidates_outside_market", message)
