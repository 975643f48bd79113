"""The snapshot's extracts that only a live build gives, and what its catalog says they lack."""

import io
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import polars as pl

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.market.inputs import CATALOG, Inputs
from warehouse.readers.input_table import short_list

Caveat = dict[str, str]
LAST_FETCH = "last_fetch"  # the one entry of the catalog that is not a file

_TEXT, _NUMBER, _COUNT = pl.String(), pl.Float64(), pl.Int64()
_POINT = {"lon": _NUMBER, "lat": _NUMBER}
SCHEMAS = {
    "blocks": pl.Schema(
        {"block": _TEXT, "geoid": _TEXT, **_POINT}
        | {"pop": _COUNT, "land_km2": _NUMBER, "jobs": _COUNT}
    ),
    "other_places": pl.Schema({**_POINT, "category": _TEXT}),
    "margins": pl.Schema(
        {"geoid": _TEXT, "measure": _TEXT, "estimate": _NUMBER, "margin": _NUMBER}
    ),
    "corrected": pl.Schema({"id": _TEXT, "name": _TEXT, **_POINT}),
}
SHOPS = pl.Schema(
    {"id": _TEXT, "name": _TEXT, "kind": _TEXT, **_POINT, "brand": _TEXT, "confidence": _NUMBER}
    | {"closed": pl.Boolean(), "categories": pl.List(_TEXT)}
)


class Extract(NamedTuple):
    rows: pl.DataFrame
    sources: list[dict[str, str]]
    caveats: Sequence[Caveat] = ()
    searched: str = ""
    """For competitors, the region in which they were looked for, as WKT."""


def credit(code: str, vintage: str, holder: str) -> list[dict[str, str]]:
    return [{"code": code, "vintage": vintage, "credit": holder}]


def read_extract(inputs: Inputs, name: str) -> pl.DataFrame:
    """The extract's rows, or none where the snapshot lacks it."""
    found = inputs.snapshot(name)
    return pl.read_parquet(io.BytesIO(found[0])) if found else SCHEMAS[name].to_frame()


def catalog_of(inputs: Inputs) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(catalog := json.loads(inputs.files.get(CATALOG, b"{}")), dict):
            return catalog
    raise InputError(
        by_reader(f"{CATALOG} is damaged.", "The record of the fetched public data is damaged.")
        + " Restore it from a copy."
    )


def stored_caveats(inputs: Inputs, name: str) -> list[Caveat]:
    return list(catalog_of(inputs).get(f"{name}.parquet", {}).get("caveats", []))


def not_fetched(inputs: Inputs) -> list[dict[str, str]]:
    """The last live build's gaps: the extract that each is `of`, `what` it is, and its `cause`."""
    return list(catalog_of(inputs).get(LAST_FETCH, {}).get("missing", []))


def searched_region(inputs: Inputs) -> str | None:
    """Where a live build looked for the competitors that are in use, as WKT."""
    entry = {} if "competitors.csv" in inputs.files else catalog_of(inputs)
    region: str | None = entry.get("competitors.parquet", {}).get("searched")
    return region


def caveats_of(inputs: Inputs, name: str) -> list[Caveat]:
    """What the live build could not get for an extract that is in use."""
    if f"{name}.csv" in inputs.files:
        return []
    found = stored_caveats(inputs, name)
    if missed := [gap["what"] for gap in not_fetched(inputs) if gap["of"] == name]:
        parts = short_list(list(dict.fromkeys(missed)), 8)
        message = (
            f"The last live build could not fetch these: {parts}. Earlier or bundled figures stand"
            " where there are any. "
            + by_reader(
                "`candy build --live` tries again.", "Fetch from public sources to try again."
            )
        )
        found.append({"code": "not_fetched", "message": message})
    area = inputs.settings.area
    if (
        name == "zones"
        and area.is_plain
        and inputs.snapshot(name)
        and (named := set(area.counties))
    ):
        held = set(read_extract(inputs, name)["geoid"].str.head(5))
        if differing := ", ".join(sorted(named ^ held)[:6]):
            message = (
                "The zones are not those of "
                + by_reader("area.counties", "the counties in the settings")
                + f" ({differing} differ). "
                + by_reader(
                    "`candy build --live` fetches the right ones.",
                    "Fetch the right ones from public sources.",
                )
            )
            found.append({"code": "counties_not_fetched", "message": message})
    return found
