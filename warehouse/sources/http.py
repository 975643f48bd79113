"""Requests to a public source: cached, retried, and failing with its name and the cause."""

import logging
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from ssl import SSLContext
from typing import TypeVar

import httpx
import stamina

from candy_engine.errors import InputError
from candy_engine.progress import checkpoint
from candy_engine.wording import by_reader
from warehouse.progress import tell
from warehouse.sources.cache import FOREVER, entry, is_fresh
from warehouse.sources.tls import UNTRUSTED, is_untrusted, tls_context

T = TypeVar("T")

CONNECT_SECONDS, READ_SECONDS = 20, 240  # an Overpass query may think for 180
_attempts = ContextVar("attempts", default=4)
_MOST_IN_MEMORY = 256 * 2**20
_LONGEST_WAIT = 300


class SourceError(InputError):
    """A source gave no usable answer."""

    def __init__(
        self, message: str, *, transient: bool = False, status: int = 0, wait: float = 0
    ) -> None:
        super().__init__(message)
        self.transient, self.status, self.wait = transient, status, wait


class Rejected(SourceError):
    """The Census firewall answered, as it does when it throttles, and always for some files."""


@dataclass(frozen=True)
class Source:
    title: str
    setting: str
    default_url: str

    def url(self, path: str = "") -> str:
        base = os.environ.get(self.setting) or self.default_url
        if base == "off":
            raise self.error(f"{by_reader(self.setting, 'on this server, it')} is off.")
        return f"{base.rstrip('/')}/{path}" if path else base

    def error(self, cause: str, *, transient: bool = False) -> SourceError:
        return SourceError(_without_key(f"{self.title}: {cause}"), transient=transient)

    def cut_short(self, what: str, sign: str) -> SourceError:
        return self.error(f"{what} was cut short or is damaged ({sign}).", transient=True)

    def fetch(
        self,
        path: str,
        read: Callable[[bytes], T],
        *,
        query: Mapping[str, str] | None = None,
        form: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        keep: float = FOREVER,
    ) -> T:
        """What `read` makes of a small reply. One that it accepts is kept for `keep` seconds."""
        public = {name: value for name, value in (query or {}).items() if name != "key"}
        with entry(repr((self.url(path), public, form, headers)), "reply") as file:
            if is_fresh(file, keep):
                with suppress(SourceError):
                    return read(file.read_bytes())

            def once() -> T:
                with self.request(path, query=query, form=form, headers=headers) as reply:
                    content = self._body(reply, name_of(path))
                found = read(content)
                if not (census_key() and census_key().encode() in content):
                    _write_whole(file, content)
                return found

            return with_retries(once)

    @contextmanager
    def request(
        self,
        path: str,
        *,
        query: Mapping[str, str] | None = None,
        form: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Iterator[httpx.Response]:
        """One try, for a reply whose status is good and whose body is yet to be read."""
        checkpoint()
        try:
            with _client(tls_context()).stream(
                "POST" if form else "GET",
                httpx.URL(self.url(path)).copy_merge_params(dict(query or {})),
                data=form,
                headers=headers,
                follow_redirects="key" not in (query or {}),
            ) as reply:
                said = next(reply.iter_bytes(), b"") if reply.status_code == 400 else b""
                self.check(reply.status_code, reply.headers, name_of(path), said)
                yield reply
            return
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            failure = self.bad_address()
        except (httpx.RemoteProtocolError, httpx.ReadError, httpx.DecodingError):
            failure = self.cut_short(name_of(path), "the connection closed early")
        except httpx.HTTPError as error:
            failure = self.unreachable(error, late=isinstance(error, httpx.TimeoutException))
        raise failure from None  # so that no traceback holds the URL and its key

    def refuse_page(self, start: bytes, what: str) -> None:
        """Servers send their refusals as web pages, often with status 200."""
        if not re.match(rb"\s*<(!doctype html|html|head|body)", start, re.IGNORECASE):
            return
        text = start.decode(errors="replace")
        if found := re.search(r"(missing|invalid) key", text, re.IGNORECASE):
            raise self._key_refused(found[0].title())
        if "request rejected" in text.lower():
            cause = f"{self.title}: its firewall answered 'Request Rejected' for {what}."
            raise Rejected(cause, transient=True, wait=_throttled_wait())
        title = re.search(r"<title>([^<]{1,80})", text, re.IGNORECASE)
        headed = f" headed {title[1].strip()!r}" if title else ""
        raise self.error(f"it sent a web page{headed} in place of {what}.", transient=True)

    def check(self, status: int, headers: Mapping[str, str], what: str, said: bytes = b"") -> None:
        moved = headers.get("location", "")
        if "x-datawebapi-keyerror" in headers or "_key.html" in moved:
            raise self._key_refused("Missing Key" if "missing" in moved else "Invalid Key")
        if status in (200, 206):
            return
        cause = f"it answered {status} ({httpx.codes.get_reason_phrase(status)}) for {what}."
        if text := " ".join(_without_key(said[:2000].decode(errors="replace")).split()):
            cause += f" It said: {text[:200]!r}"
        error = self.error(cause, transient=status in (408, 429) or status >= 500)
        error.status = status
        if status == 429:
            asked = headers.get("retry-after", "")
            error.wait = min(int(asked), _LONGEST_WAIT) if asked.isdigit() else 0
            error.wait = max(error.wait, _throttled_wait())
        raise error

    def bad_address(self) -> SourceError:
        return self.error(f"{self.setting} is not an http or https URL.")

    def unreachable(self, error: Exception, *, late: bool) -> SourceError:
        host = httpx.URL(self.url()).host
        if is_untrusted(error):
            return self.error(f"{host} was reached, but {UNTRUSTED}.")
        cause = "did not answer in time" if late else "could not be reached"
        return self.error(f"{host} {cause}.", transient=True)

    def _body(self, reply: httpx.Response, what: str) -> bytes:
        content = bytearray()
        for chunk in reply.iter_bytes():
            content += chunk
            if len(content) > _MOST_IN_MEMORY:
                raise self.error(f"a reply is over the limit of {_MOST_IN_MEMORY // 2**20} MB.")
        self.refuse_page(bytes(content[:4096]), what)
        if "range" in reply.request.headers and reply.status_code != 206:
            raise self.error("the server does not give parts of a file (HTTP Range).")
        return bytes(content)

    def _key_refused(self, page: str) -> SourceError:
        return self.error(
            f"it refused the key ({page}). "
            + by_reader("Check CENSUS_API_KEY, which", "Check this server's Census key, which")
            + " must be activated within 48 hours of its issue, or unset it to use the Summary"
            " File."
        )


@contextmanager
def without_retries() -> Iterator[None]:
    token = _attempts.set(1)
    try:
        yield
    finally:
        _attempts.reset(token)


def with_retries(call: Callable[[], T]) -> T:
    def wait_after(error: BaseException) -> bool | float:
        return isinstance(error, SourceError) and error.transient and (error.wait or True)

    keep_logs_quiet()
    wait, attempts = first_wait(), _attempts.get()
    backoff = {"wait_initial": wait, "wait_jitter": wait / 2, "wait_max": 8 * wait}
    try:
        return stamina.retry(on=wait_after, attempts=attempts, timeout=None, **backoff)(call)()
    except SourceError as error:
        if error.transient and attempts > 1:
            error.args = (f"{error} Gave up after {attempts} attempts.",)
        raise


def first_wait() -> float:
    """Seconds before the first retry. Every longer wait is a multiple of it."""
    text = os.environ.get("CANDY_RETRY_SECONDS") or "2"
    if not re.fullmatch(r"\d{1,3}(\.\d*)?", text):
        raise InputError(
            by_reader("CANDY_RETRY_SECONDS is", "This server's wait between tries is")
            + f" {text!r}; it must be a number from 0 to 999."
        )
    return float(text)


def user_agent() -> str:
    """Overpass refuses a library's own."""
    return f"candy-engine/{version('candy-engine')} (open retail expansion planner)"


def census_key() -> str:
    return os.environ.get("CENSUS_API_KEY", "").strip()


def name_of(path: str) -> str:
    return path.rpartition("/")[2] or "the request"


def _throttled_wait() -> float:
    return 15 * first_wait()  # Overpass asks for 30 s


def _write_whole(file: Path, content: bytes) -> None:
    (part := file.with_suffix(".part")).write_bytes(content)
    part.replace(file)


def _without_key(text: str) -> str:
    text = re.sub(r"\bkey=[^&\s\"']+", "key=...", text)
    return text.replace(key, "...") if (key := census_key()) else text


def _hide_key(record: logging.LogRecord) -> bool:
    record.msg, record.args = _without_key(record.getMessage()), ()
    return True


def _tell_of_retry(details: stamina.instrumentation.RetryDetails) -> None:
    tell(f"{details.caused_by} Trying again in {details.wait_for:.0f} s.")


def keep_logs_quiet() -> None:
    """httpx logs each URL with its key, and stamina each retry with its arguments."""
    logging.getLogger("httpx").addFilter(_hide_key)
    stamina.instrumentation.set_on_retry_hooks([_tell_of_retry])


@cache
def _client(tls: SSLContext) -> httpx.Client:
    timeout = httpx.Timeout(READ_SECONDS, connect=CONNECT_SECONDS)
    return httpx.Client(headers={"User-Agent": user_agent()}, timeout=timeout, verify=tls)
