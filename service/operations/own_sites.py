"""Sites of the planner's own: those in a request, or those imported into the market."""

from dataclasses import fields
from typing import Any

from pydantic import Field

from candy_engine.errors import InputError
from candy_engine.planning.brief import Candidate
from service.operations.requests import Dollars, NewStore, Text
from warehouse.published import Build


class OwnSite(NewStore):
    """A candidate site of your own."""

    id: Text = ""
    """By default site-1, site-2, ... in the order given."""
    cost: Dollars | None = None
    """What opening it costs; by default its format's cost."""
    rent: Dollars | None = None
    """Dollars a year, on top of its format's running cost; by default its format's rent."""
    address: Text | None = None
    """Only shown; `lon` and `lat` place the site."""
    floor_area: float | None = Field(None, gt=0)
    """Square feet. Without `size`, it gives the size through the market's `reference_size`."""


def site_rows(sites: list[OwnSite] | None, build: Build) -> list[dict[str, Any]]:
    """These sites, or else the imported ones, as rows of the `candidates` table."""
    if sites is None:
        if not build.tables["candidates"].num_rows:
            raise InputError(
                f"{build.folder.name} has no candidates. Load them with"
                " `candy import candidates FILE`, or list sites, each with lon and lat."
            )
        imported: list[dict[str, Any]] = build.tables["candidates"].to_pylist()
        return imported
    rows = [site.model_dump() for site in sites]
    for number, row in enumerate(rows, 1):
        row["id"] = row["id"] or f"site-{number}"
        if row["floor_area"] and not row["size"]:
            row["size"] = row["floor_area"] / _reference_size(build)
    return rows


def candidate_of(row: dict[str, Any]) -> Candidate:
    given = {field.name: row[field.name] for field in fields(Candidate)}
    return Candidate(**{key: value for key, value in given.items() if value is not None})


def _reference_size(build: Build) -> float:
    if not (usual := build.settings.trade.reference_size):
        raise InputError(
            "A floor_area needs `reference_size`, a usual store's square feet, under [trade] in"
            " market.toml. Or give `size`, where 1 is a usual store."
        )
    return usual
