"""The snapshot's extracts that only a live build gives, and what its catalog says they lack."""

import io
import json

import polars as pl

from warehouse.inputs import CATALOG, Inputs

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


def read_extract(inputs: Inputs, name: str) -> pl.DataFrame:
    """The extract's rows, or none where the snapshot lacks it."""
    found = inputs.snapshot(name)
    return pl.read_parquet(io.BytesIO(found[0])) if found else SCHEMAS[name].to_frame()


def caveats_of(inputs: Inputs, name: str) -> list[Caveat]:
    """What the live build could not get for an extract that is in use."""
    if f"{name}.csv" in inputs.files or not inputs.snapshot(name):
        return []
    return list(json.loads(inputs.files[CATALOG])[f"{name}.parquet"].get("caveats", []))
