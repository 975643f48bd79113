"""Placing the rows that have an address and no coordinates."""

import re
from collections import Counter

import polars as pl

from candy_engine.wording import by_reader
from warehouse.imports.batch import ImportBatch, Row
from warehouse.imports.rough import place_roughly
from warehouse.market.consent import may_geocode
from warehouse.readers.input_table import NeedsChoice, counted
from warehouse.sources.batch_geocoder import EXACT, Address, Match, locate
from warehouse.sources.geocoders import Unavailable, geocoders

MOST_ADDRESSES = 50_000
_ONE_LINE = re.compile(r"(.+), *([^,]+?),? +([A-Za-z]{2})(?:,? +(\d{5})(?:-\d{4})?)?(?:, *USA?)?")


def geocode(batch: ImportBatch) -> None:
    place_roughly(batch, _by_geocoder(batch) if "address" in batch.mapping else {})


def _by_geocoder(batch: ImportBatch) -> dict[int, str]:
    """Place what it can, and say by line why it placed no more."""
    rows = batch.rows.select("address", *Address._fields[1:]).iter_rows(named=True)
    addresses = [_address(row) for row in rows]
    batch.update(address=pl.Series([one and str(one) for one in addresses], dtype=pl.String))
    unplaced = batch.valid & batch.rows["lon"].is_null() & batch.rows["lat"].is_null()
    asked = {at: one for at in unplaced.arg_true() if (one := addresses[at])}
    if not asked:
        return {}
    waiting = batch.rows.filter(unplaced, pl.col("address").is_not_null())
    try:
        if len(asked) > MOST_ADDRESSES:
            raise Unavailable(f"an import sends it at most {MOST_ADDRESSES:,} addresses")
        _check_consent(batch, len(asked))
        found = locate(asked.values(), reuse=batch.choices.reuse_matches)
    except Unavailable as error:
        cause = (
            by_reader("it has no lon and lat", "it has no coordinates")
            + f", and the Census geocoder gave none: {error}."
        )
        return dict.fromkeys(waiting["line"], cause)
    matches = {at: found[address] for at, address in asked.items()}
    for name in ("lon", "lat"):
        values = pl.Series([getattr(match, name) for match in matches.values()], dtype=pl.Float64)
        batch.update(**{name: batch.rows[name].clone().scatter(list(matches), values)})
    by_line = {batch.rows["line"][at]: match for at, match in matches.items()}
    batch.geocoded = tuple(
        {"line": line, "address": str(address), "quality": match.quality, "matched": match.address}
        for address, (line, match) in zip(asked.values(), by_line.items(), strict=True)
    )
    _tell(batch, by_line)
    unmatched = (row for row in waiting.to_dicts() if by_line[row["line"]].lon is None)
    return {row["line"]: _unmatched(row, by_line) for row in unmatched}


def _check_consent(batch: ImportBatch, count: int) -> None:
    if not any(geocoder.code == "census" for geocoder in geocoders()):
        return  # nothing would be sent
    allowed = may_geocode(batch.inputs.settings, batch.choices.geocode)
    if allowed is None:
        raise NeedsChoice(
            f"To place {counted(count, 'row')} with an address and no coordinates, the addresses"
            " must be sent to the U.S. Census Bureau's geocoder. Nothing else is sent.",
            by_reader(
                "Allow that with --geocode, or for good with `candy market set"
                " privacy.geocode=true`. With --no-geocode, those rows are bad, unless --rough"
                " places them roughly.",
                "Say whether to allow that. Otherwise those rows are left out, unless they are"
                " placed roughly.",
            ),
            "geocode",
            ("yes", "no"),
        )
    if not allowed:
        raise Unavailable(
            "you chose not to send it addresses" + by_reader(", which --geocode allows")
        )


def _address(row: Row) -> Address | None:
    if not row["address"]:
        return None
    street, city, state, code = (value or "" for value in row.values())
    whole = _ONE_LINE.fullmatch(street[:300])
    if whole and city.casefold() in ("", whole[2].casefold()):
        street, city, state, code = whole[1], whole[2], whole[3], whole[4] or code
    # A spreadsheet drops the zeros that New England's codes begin with.
    if digits := re.fullmatch(r"(\d{3,5})(?:\.0|-?\d{4})?", code):
        code = digits[1].zfill(5)
    return Address(street, city, state, code)


def _unmatched(row: Row, matches: dict[int, Match]) -> str:
    found = "several matches" if matches[row["line"]].quality == "tie" else "no match"
    return (
        f"the Census geocoder found {found} for {row['address'][:120]!r}. Correct the address, or "
        + by_reader("give lon and lat.", "give its coordinates.")
    )


def _tell(batch: ImportBatch, matches: dict[int, Match]) -> None:
    tally = Counter(match.quality for match in matches.values())
    shown = ", ".join(f"{count:,} {quality}" for quality, count in tally.most_common())
    batch.remark("geocoded", f"The Census geocoder placed rows by their address: {shown}.")
    rough = [n for n, match in matches.items() if match.lon is not None and match.quality != EXACT]
    if rough:
        batch.warn(
            "inexact_addresses",
            f"{counted(len(rough), 'row')} matched an address that differs from the one given:"
            f" {batch.table.name_lines(rough)}.",
        )
