"""What is particular to a file of zones: Census ids, land area, and a measure of demand."""

import polars as pl

from warehouse.files.columns import Column, plain
from warehouse.files.sheet import Unsettled
from warehouse.imports.draft import Draft

_WIDTHS = {"statefp": 2, "countyfp": 3, "tractce": 6, "blkgrpce": 1}
CENSUS_FIELDS = (
    *(Column(name, "text", (f"{name}20",)) for name in _WIDTHS),
    Column("aland", "count", ("aland20",)),
)
_MEASURES = ("demand", "households", "pop")
_TRACT_DIGITS = 11
_ACS_UNKNOWN = [-666_666_666.0, -888_888_888.0, -999_999_999.0]


def settle_zones(draft: Draft) -> None:
    if not any(draft.rows[name].is_not_null().any() for name in _MEASURES):
        raise Unsettled(
            "Zones need figures in one of the columns demand, households or pop.",
            "Name it with --column pop=HEADER.",
            "columns",
            draft.sheet.headers,
        )
    _settle_ids(draft)
    withheld = pl.col("median_income", *_MEASURES).is_in(_ACS_UNKNOWN)
    if len(coded := draft.rows.filter(pl.any_horizontal(withheld))):
        draft.rows = draft.rows.with_columns(
            pl.col("median_income", *_MEASURES).replace(_ACS_UNKNOWN, None)
        )
        message = (
            f"The Census codes for a missing estimate are read as blank: {draft.lines(coded)}."
        )
        draft.remark("census_codes", message)
    draft.update(land_km2=pl.coalesce("land_km2", pl.col("aland") / 1e6))
    if len(empty := draft.good.filter(pl.all_horizontal(pl.col(_MEASURES).is_null()))):
        message = f"No demand, households or pop, and so no demand: {draft.lines(empty)}."
        draft.warn("zones_without_figures", message)


def _settle_ids(draft: Draft) -> None:
    parts = [name for name in _WIDTHS if name in draft.source]
    if "geoid" not in draft.source and parts[:3] == list(_WIDTHS)[:3]:
        draft.update(geoid=pl.concat_str(pl.col(name).str.zfill(_WIDTHS[name]) for name in parts))
        draft.remark("census_ids", f"Each id joins {', '.join(map(draft.header, parts))}.")
        return
    draft.source = {name: at for name, at in draft.source.items() if name not in parts}
    ids = draft.rows["geoid"].drop_nulls()
    if ids.is_empty() or not ids.str.contains(r"^\d+$").all():
        return
    header, lengths = plain(draft.header("geoid")), set(ids.str.len_chars())
    if header in ("zip", "zcta"):
        width = 5
    elif header.startswith(("geoid", "tract")) and lengths <= {_TRACT_DIGITS - 1, _TRACT_DIGITS}:
        width = _TRACT_DIGITS
    else:
        return
    if min(lengths) < width:
        draft.update(geoid=pl.col("geoid").str.zfill(width))
        draft.remark("leading_zeros", f"Ids got back their leading zeros, to {width} digits.")
