"""From the rows of a file or snapshot to the competitors that count: cleaned, then corrected."""

from typing import NamedTuple

import polars as pl

from candy_engine.wording import named
from warehouse.market.inputs import CORRECTIONS, Inputs
from warehouse.national.names import normalize_name
from warehouse.readers.column_parser import conform
from warehouse.readers.columns import COMPETITORS
from warehouse.tables.brands import NO_BRAND, mark_brands
from warehouse.tables.cleaning import clean, drop_excluded_names, mark_chains
from warehouse.tables.corrections import correct, former_shops, read_corrections
from warehouse.tables.extracts import SCHEMAS, Caveat, read_extract
from warehouse.tables.own_stores import drop_own_stores
from warehouse.tables.raw import read_raw
from warehouse.tables.shops import Shop

_FROM_SOURCE = ("brand", "confidence", "closed", "categories", "beyond_edge")
_SCHEMA = pl.Schema(
    dict.fromkeys(
        ("file", "id", "name", "kind", "carries", "brand", "dropped", "detail"), pl.String()
    )
    | dict.fromkeys(("lon", "lat", "size", "sales", "confidence"), pl.Float64())
    | {"rough_location": pl.String()}
    | {"line": pl.Int64(), "chain": pl.Boolean(), "beyond_edge": pl.Boolean()}
)


class Reviewed(NamedTuple):
    shops: list[Shop]
    caveats: list[Caveat]

    @property
    def rows(self) -> pl.DataFrame:
        """Every shop, with the reason in `dropped` for those that do not count."""
        columns = {name: [getattr(shop, name) for shop in self.shops] for name in _SCHEMA}
        return pl.DataFrame(columns, _SCHEMA)


def review(rows: pl.DataFrame, inputs: Inputs) -> Reviewed:
    """The user's own competitors.csv loses only our stores and the names that are excluded."""
    settings = inputs.settings.competitors
    rows = rows.select(pl.col(name) for name in _SCHEMA if name in rows.columns)
    own = "competitors.csv" in inputs.files
    extra = pl.DataFrame()
    if not own and inputs.snapshot("competitors"):
        extract = read_extract(inputs, "competitors")
        extra = extract.select(name for name in _FROM_SOURCE if name in extract.columns)
    flags = _chain_flags(rows)
    listed = rows.with_columns(flags, *extra)
    if own:
        listed = listed.with_columns(
            brand=pl.coalesce("brand", rows["chain"]), independent=flags.eq_missing(False)
        )
    shops = [Shop(**row) for row in listed.iter_rows(named=True)]
    if own:
        drop_excluded_names(shops, settings)
    else:
        clean(shops, settings, scored="confidence" in extra.columns)
    ours = read_raw(inputs, "stores").rows.select("file", "line", "id", "name", "lon", "lat")
    drop_own_stores(shops, [Shop(**row) for row in ours.iter_rows(named=True)])
    corrections, ignored = read_corrections(inputs)
    unmatched = correct(shops, corrections, former_shops(inputs))
    if "brand" in extra.columns:  # a transcribed snapshot has none, and its chains are unknown
        mark_chains(shops, settings)
    mark_brands(shops)

    caveats = []
    if unmatched:
        lines = ", ".join(map(str, unmatched[:4])) + (" and more" if unmatched[4:] else "")
        message = (
            "These rows of " + named(CORRECTIONS) + f" match no shop, and change nothing: {lines}."
        )
        caveats.append({"code": "corrections_unmatched", "message": message})
    if ignored:
        message = f"Columns not used: {', '.join(ignored[:8])} in " + named(CORRECTIONS) + "."
        caveats.append({"code": "ignored_columns", "message": message})
    return Reviewed(shops, caveats)


def shops_to_remember(inputs: Inputs) -> pl.DataFrame:
    """Where each shop that a correction names by id was last seen, as a source's ids can change."""
    named = [one.id for one in read_corrections(inputs)[0] if one.id and one.action != "add"]
    known = [read_extract(inputs, "corrected")]
    if inputs.snapshot("competitors"):
        listed = conform(read_extract(inputs, "competitors"), COMPETITORS)
        known.append(listed.select(SCHEMAS["corrected"].names()))
    return pl.concat(known).filter(pl.col("id").is_in(named)).unique("id", keep="last").sort("id")


def _chain_flags(rows: pl.DataFrame) -> pl.Series:
    """Yes or no. People also write the chain's name there, which is a yes."""
    flags = [
        None if text is None else normalize_name(text) not in NO_BRAND for text in rows["chain"]
    ]
    return pl.Series("chain", flags, pl.Boolean)
