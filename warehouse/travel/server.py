"""An OSRM server, over HTTP."""

import os
from importlib.metadata import version
from typing import Any

import httpx
import stamina

from candy_engine.model.travel_times import NoRouter, Point
from candy_engine.wording import by_reader
from warehouse.market.travel_settings import TravelSettings
from warehouse.sources.http import keep_logs_quiet
from warehouse.sources.tls import UNTRUSTED, is_untrusted, tls_context
from warehouse.travel.osrm import OsrmError, Router

ATTEMPTS = 4
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_TOO_LONG = (413, 414, 431)  # from a proxy, which has limits of its own


class _Busy(Exception):
    """A failure that may pass. `wait` is the seconds that the server asked for."""

    def __init__(self, reason: str, wait: str = "") -> None:
        super().__init__(reason)
        self.wait = min(float(wait), 30) if wait.isdecimal() else 0


def server_router(settings: TravelSettings, seconds: float) -> Router:
    """`seconds` is how long to wait for one table."""
    url = _address(settings)
    keep_logs_quiet()
    title = f"The OSRM server at {url.netloc.decode()}"  # the rest may hold a key
    client = httpx.Client(
        headers={"User-Agent": f"candy-engine/{version('candy-engine')}"},
        timeout=httpx.Timeout(seconds, connect=5),
        verify=tls_context(),
        trust_env=url.host not in _LOOPBACK,
        # osrm-routed drops idle connections, and a client that keeps none needs no closing.
        limits=httpx.Limits(max_keepalive_connections=0),
    )
    root = url.path.rstrip("/")
    if "/table/v1/" not in root:
        root = f"{root.removesuffix('/table/v1')}/table/v1/driving"

    def ask(points: list[Point], origins: int) -> Any:
        path = ";".join(f"{lon:.7f},{lat:.7f}" for lon, lat in points)
        at = [str(number) for number in range(len(points))]
        query = f"sources={';'.join(at[:origins])}&destinations={';'.join(at[origins:])}"
        query = "&".join(filter(None, [url.query.decode(), query]))
        try:
            whole = url.copy_with(path=f"{root}/{path}", query=query.encode())
            retry = stamina.retry(
                on=_worth_retrying, attempts=ATTEMPTS, timeout=seconds, wait_jitter=0.1
            )
            return retry(_get)(client, whole, title)
        except _Busy as error:
            raise NoRouter(str(error)) from None

    return Router(title, ask, settings.table_size)


def _address(settings: TravelSettings) -> httpx.URL:
    given = os.environ.get("CANDY_OSRM_URL")
    if given == "off":
        raise NoRouter(
            by_reader("CANDY_OSRM_URL is off", "Routing is switched off here")
            + ", so no OSRM server is asked."
        )
    if not (text := settings.url or given):
        raise NoRouter(
            "No OSRM server is named. "
            + by_reader(
                "Set travel.url in market.toml, or CANDY_OSRM_URL.",
                "Give its address in the settings.",
            )
        )
    try:
        if (url := httpx.URL(text)).scheme in ("http", "https") and url.host:
            return url
    except httpx.InvalidURL:
        pass
    where = by_reader(
        "travel.url in market.toml" if settings.url else "CANDY_OSRM_URL",
        "The routing server's setting",
    )
    raise NoRouter(where + " should be an address such as http://localhost:5000.")


def _worth_retrying(error: BaseException) -> bool | float:
    return isinstance(error, _Busy) and (error.wait or True)


def _get(client: httpx.Client, url: httpx.URL, title: str) -> Any:
    try:
        reply = client.get(url)
    except httpx.TimeoutException:
        raise _Busy(f"{title} did not answer in time.") from None
    except httpx.HTTPError as error:
        if is_untrusted(error):
            raise NoRouter(f"{title} was reached, but {UNTRUSTED}.") from None
        raise _Busy(f"{title} could not be reached.") from None
    if (status := reply.status_code) == 429 or status >= 500:
        raise _Busy(f"{title} answered with status {status}.", reply.headers.get("Retry-After", ""))
    if status in _TOO_LONG:
        raise OsrmError("TooBig")
    try:
        body = reply.json()
        code = str(body["code"])
    except (ValueError, KeyError, TypeError, RecursionError):
        raise OsrmError(f"status {status}", "the reply is not OSRM's") from None
    if code != "Ok":
        raise OsrmError(code, str(body.get("message", "")))
    return body
