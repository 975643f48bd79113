"""The Census Bureau's batch geocoder, which places many US street addresses at once."""

import csv
import io
import os
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from candy_engine.wording import by_reader
from warehouse.progress import progress
from warehouse.sources.geocoders import CENSUS_URL, Unavailable, request

EXACT = "exact"
BATCH = 1_000  # it takes ten times as many, but then may run for minutes
SECONDS = 300.0
_REPLY_BYTES = 2**22
_QUALITIES = {"Exact": EXACT, "Non_Exact": "inexact", "Tie": "tie", "No_Match": "no match"}


class Address(NamedTuple):
    street: str
    city: str = ""
    state: str = ""
    zip: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.street, self.city, f"{self.state} {self.zip}".strip())))


class Match(NamedTuple):
    quality: str
    address: str | None = None
    lon: float | None = None
    lat: float | None = None


def locate(addresses: Iterable[Address], *, reuse: bool = False) -> dict[Address, Match]:
    """An answer for each address, or else `Unavailable`."""
    setting = os.environ.get("CANDY_CENSUS_GEOCODER_URL") or CENSUS_URL
    if setting == "off":
        raise Unavailable(
            by_reader("CANDY_CENSUS_GEOCODER_URL is off", "it is switched off on this server")
        )
    url = setting.replace("/onelineaddress", "/addressbatch")
    distinct = list(dict.fromkeys(addresses))
    found: dict[Address, Match] = {}
    with progress("Geocoding", len(distinct)) as advance:
        for start in range(0, len(distinct), BATCH):
            batch = dict(enumerate(distinct[start : start + BATCH], 1))
            text = io.StringIO()
            csv.writer(text).writerows((number, *address) for number, address in batch.items())
            matches = (_kept_matches if reuse else _matches)(url, text.getvalue(), len(batch))
            found |= {address: matches[number] for number, address in batch.items()}
            advance(len(batch))
    return found


def _matches(url: str, addresses: str, count: int) -> dict[int, Match]:
    matches = read_reply(_post(url, addresses))
    if set(matches) != set(range(1, count + 1)):
        raise Unavailable("its reply did not answer every address")
    return matches


_kept_matches = lru_cache(maxsize=64)(_matches)


def read_reply(text: str) -> dict[int, Match]:
    """By number. The reply has no header, is in any order, and has short rows for no match."""
    try:
        return {int(row[0]): _match(row) for row in csv.reader(io.StringIO(text)) if row}
    except (ValueError, IndexError, KeyError, csv.Error):
        raise Unavailable("its reply was not a list of matches") from None


def _match(row: list[str]) -> Match:
    if row[2] != "Match":
        return Match(_QUALITIES[row[2]])
    lon, lat = map(float, row[5].split(","))
    if not (abs(lon) <= 180 and abs(lat) <= 90):
        raise ValueError(row[5])
    return Match(_QUALITIES[row[3]], row[4], lon, lat)


def _post(url: str, addresses: str) -> str:
    data = {"benchmark": "Public_AR_Current"}
    files = {"addressFile": ("addresses.csv", addresses.encode(), "text/csv")}
    reply = request("POST", url, SECONDS, _REPLY_BYTES, {}, data=data, files=files)
    return reply.decode(errors="replace")
