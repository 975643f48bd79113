"""Outside geocoders: the Census Bureau's, and Nominatim for a user who names one."""

import json
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from typing import Any, NamedTuple

from warehouse.market.home import home

CENSUS_URL = "https://geocoding.geo.census.gov/geocoder/locations/onelineaddress"
SECONDS = 8.0
_REPLY_BYTES = 2**20
_NOMINATIM_PAUSE = 1.0  # its usage policy allows one request a second

Box = tuple[float, float, float, float]


class Unavailable(Exception):
    """A geocoder gave no answer, which is not the same as finding nothing."""


class Located(NamedTuple):
    name: str
    lon: float
    lat: float


@dataclass(frozen=True)
class Geocoder:
    code: str
    title: str
    credit: str
    url: str
    ask: Callable[[str, str, Box], Iterable[Located]]

    def find(self, query: str, box: Box) -> tuple[Located, ...]:
        """Matches for `query`, within `box` (west, south, east, north) if the geocoder can."""
        return _remembered(self, query, box)


def geocoders() -> list[Geocoder]:
    """Those that the settings allow, in the order to ask them."""
    census = os.environ.get("CANDY_CENSUS_GEOCODER_URL") or CENSUS_URL
    nominatim = os.environ.get("CANDY_NOMINATIM_URL") or "off"
    osm = "Nominatim. Data © OpenStreetMap contributors, ODbL"
    known = [
        Geocoder("census", "The Census geocoder", "U.S. Census Bureau geocoder", census, _census),
        Geocoder("nominatim", "Nominatim", osm, nominatim, _nominatim),
    ]
    return [geocoder for geocoder in known if geocoder.url != "off"]


@lru_cache(maxsize=1024)  # a failure raises, and so is never remembered
def _remembered(geocoder: Geocoder, query: str, box: Box) -> tuple[Located, ...]:
    try:
        found = tuple(geocoder.ask(geocoder.url, query, box))
    except (KeyError, TypeError, ValueError, RecursionError):
        raise Unavailable("its reply was not a list of matches") from None
    if not all(abs(one.lon) <= 180 and abs(one.lat) <= 90 for one in found):
        raise Unavailable("its reply held a point that is not on Earth")
    return found


def _census(url: str, query: str, _: Box) -> Iterable[Located]:
    reply = _get(url, {"address": query, "benchmark": "Public_AR_Current", "format": "json"})
    for match in reply["result"]["addressMatches"]:
        point = match["coordinates"]
        yield Located(str(match["matchedAddress"]), float(point["x"]), float(point["y"]))


def _nominatim(url: str, query: str, box: Box) -> Iterable[Located]:
    west, south, east, north = box
    viewbox = f"{west:.4f},{north:.4f},{east:.4f},{south:.4f}"
    _wait_for_turn()
    asked = {"q": query, "format": "jsonv2", "limit": "10", "viewbox": viewbox, "bounded": "1"}
    for match in _get(url, asked):
        yield Located(str(match["display_name"]), float(match["lon"]), float(match["lat"]))


def _wait_for_turn() -> None:
    """Space requests across every thread and process that shares this `CANDY_HOME`."""
    from filelock import FileLock

    stamp = home() / "nominatim.last"
    stamp.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(stamp.with_suffix(".lock")):
        since = time.time() - stamp.stat().st_mtime if stamp.exists() else _NOMINATIM_PAUSE
        time.sleep(min(max(_NOMINATIM_PAUSE - since, 0), _NOMINATIM_PAUSE))
        stamp.touch()


def _get(url: str, query: dict[str, str]) -> Any:
    return json.loads(request("GET", url, SECONDS, _REPLY_BYTES, query))


def request(
    method: str, url: str, seconds: float, most_bytes: int, query: dict[str, str], **form: Any
) -> bytes:
    """A geocoder's reply, or else `Unavailable`, which never quotes the URL: it may hold a key."""
    import httpx

    from warehouse.sources.tls import UNTRUSTED, is_untrusted, tls_context

    headers = {"User-Agent": f"candy-engine/{version('candy-engine')}"}
    timeout = httpx.Timeout(seconds, connect=min(seconds, 10))
    deadline, body = time.monotonic() + seconds, bytearray()
    try:
        whole = httpx.URL(url).copy_merge_params(query)
        with httpx.stream(
            method, whole, headers=headers, timeout=timeout, verify=tls_context(), **form
        ) as reply:
            if reply.status_code != 200:
                raise Unavailable(f"it answered with status {reply.status_code}")
            for chunk in reply.iter_bytes():
                body += chunk
                if len(body) > most_bytes or time.monotonic() > deadline:
                    raise Unavailable("its reply was too long")
    except httpx.TimeoutException:
        raise Unavailable(f"it did not answer within {seconds:g} s") from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise Unavailable("its setting is not an http or https URL") from None
    except httpx.HTTPError as error:
        raise Unavailable(UNTRUSTED if is_untrusted(error) else "it could not be reached") from None
    return bytes(body)
