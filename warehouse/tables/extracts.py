"""The snapshot's extracts that only a live build gives, and what its catalog says they lack."""

import io
import json
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from warehouse.market.inputs import CATALOG, Inputs

Caveat = dict[str, str]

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


def credit(code: str, vintage: str, holder: str) -> list[dict[str, str]]:
    return [{"code": code, "vintage": vintage, "credit": holder}]


def read_extract(inputs: Inputs, name: str) -> pl.DataFrame:
    """The extract's rows, or none where the snapshot lacks it."""
    found = inputs.snapshot(name)
    return pl.read_parquet(io.BytesIO(found[0])) if found else SCHEMAS[name].to_frame()


def caveats_of(inputs: Inputs, name: str) -> list[Caveat]:
    """What the live build could not get for an extract that is in use."""
    if f"{name}.csv" in inputs.files or not inputs.snapshot(name):
        return []
    found = list(json.loads(inputs.files[CATALOG])[f"{name}.parquet"].get("caveats", []))
    area = inputs.settings.area
    if name == "zones" and not area.buffer and (named := set(area.counties)):
        held = set(read_extract(inputs, name)["geoid"].str.head(5))
        if differing := ", ".join(sorted(named ^ held)[:6]):
            message = (
                f"The zones are not those of area.counties ({differing} differ)."
                " `candy build --live` fetches the right ones."
            )
            found.append({"code": "counties_not_fetched", "message": message})
    return found
