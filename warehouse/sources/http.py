"""Requests to a public source: retried with backoff, and failing with its name and the cause."""

import logging
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import httpx
import stamina

from candy_engine.errors import InputError
from warehouse.progress import progress, tell

T = TypeVar("T")

_attempts = ContextVar("attempts", default=4)
_SECONDS = 240  # an Overpass query may think for 180
_MOST_BYTES = 4 * 2**30
_MOST_IN_MEMORY = 256 * 2**20
_LONGEST_WAIT = 300


class SourceError(InputError):
    """A source gave no usable answer."""

    def __init__(
        self, message: str, *, transient: bool = False, status: int = 0, wait: float = 0
    ) -> None:
        super().__init__(message)
        self.transient, self.status, self.wait = transient, status, wait


@dataclass(frozen=True)
class Source:
    title: str
    setting: str
    default_url: str

    def url(self, path: str = "") -> str:
        base = os.environ.get(self.setting) or self.default_url
        if base == "off":
            raise self.error(f"{self.setting} is off.")
        return f"{base.rstrip('/')}/{path}" if path else base

    def error(self, cause: str, *, transient: bool = False) -> SourceError:
        return SourceError(_without_key(f"{self.title}: {cause}"), transient=transient)

    def cut_short(self, what: str, sign: str) -> SourceError:
        return self.error(f"{what} was cut short or is damaged ({sign}).", transient=True)

    def fetch(
        self,
        path: str,
        read: Callable[[httpx.Response], T],
        *,
        query: Mapping[str, str] | None = None,
        form: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> T:
        """What `read` makes of the reply. It is called anew after a failure that may pass."""

        def once() -> T:
            try:
                whole = httpx.URL(self.url(path)).copy_merge_params(dict(query or {}))
                with _client().stream(
                    "POST" if form else "GET",
                    whole,
                    data=form,
                    headers=headers,
                    follow_redirects="key" not in (query or {}),
                ) as reply:
                    self._check(reply, name_of(path))
                    return read(reply)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                failure = self._unreachable(error, name_of(path))
            raise failure  # out here, so that no traceback holds the URL and its key

        return with_retries(once)

    def chunks(self, reply: httpx.Response, label: str) -> Iterator[bytes]:
        """The body, with a progress bar."""
        length, done, size = reply.headers.get("content-length", ""), 0, 0
        with progress(label, int(length) if length.isdigit() else None) as advance:
            for chunk in reply.iter_bytes():
                if (size := size + len(chunk)) > _MOST_BYTES:
                    raise self.error(f"{label} is over the limit of {_MOST_BYTES // 2**30} GB.")
                advance(reply.num_bytes_downloaded - done)
                done = reply.num_bytes_downloaded
                yield chunk

    def body(self, reply: httpx.Response) -> bytes:
        content = bytearray()
        for chunk in reply.iter_bytes():
            content += chunk
            if len(content) > _MOST_IN_MEMORY:
                raise self.error(f"a reply is over the limit of {_MOST_IN_MEMORY // 2**20} MB.")
        self.refuse_page(bytes(content[:4096]), name_of(reply.url.path))
        return bytes(content)

    def download(self, path: str, read: Callable[[Path], T]) -> T:
        """What `read` makes of a file that may be too large for memory."""

        def save(reply: httpx.Response) -> T:
            with tempfile.TemporaryDirectory(prefix="candy-") as folder:
                file = Path(folder) / name_of(path)
                with file.open("w+b") as sink:
                    sink.writelines(self.chunks(reply, file.name))
                    sink.seek(0)
                    self.refuse_page(sink.read(4096), file.name)
                return read(file)

        return self.fetch(path, save)

    def refuse_page(self, start: bytes, what: str) -> None:
        """Servers send their refusals as web pages, often with status 200."""
        if not re.match(rb"\s*<(!doctype html|html|head|body)", start, re.IGNORECASE):
            return
        text = start.decode(errors="replace")
        if found := re.search(r"(missing|invalid) key", text, re.IGNORECASE):
            raise self._key_refused(found[0].title())
        title = re.search(r"<title>([^<]{1,80})", text, re.IGNORECASE)
        headed = f" headed {title[1].strip()!r}" if title else ""
        raise self.error(f"it sent a web page{headed} in place of {what}.")

    def _key_refused(self, page: str) -> SourceError:
        return self.error(
            f"it refused the key ({page}). Check CENSUS_API_KEY, which must be activated within"
            " 48 hours of its issue, or unset it to use the Summary File."
        )

    def _check(self, reply: httpx.Response, what: str) -> None:
        status, moved = reply.status_code, reply.headers.get("location", "")
        if "x-datawebapi-keyerror" in reply.headers or "_key.html" in moved:
            raise self._key_refused("Missing Key" if "missing" in moved else "Invalid Key")
        if status in (200, 206):
            return
        cause = f"it answered {status} ({httpx.codes.get_reason_phrase(status)}) for {what}."
        if status == 400:
            said = next(reply.iter_bytes(), b"")[:2000].decode(errors="replace")
            cause += f" It said: {' '.join(_without_key(said).split())[:200]!r}"
        error = self.error(cause, transient=status in (408, 429) or status >= 500)
        error.status = status
        if status == 429:  # Overpass asks for 30 s
            asked = reply.headers.get("retry-after", "")
            error.wait = min(int(asked), _LONGEST_WAIT) if asked.isdigit() else 0
            error.wait = max(error.wait, 15 * first_wait())
        raise error

    def _unreachable(self, error: Exception, what: str) -> SourceError:
        if isinstance(error, httpx.InvalidURL | httpx.UnsupportedProtocol):
            return self.error(f"{self.setting} is not an http or https URL.")
        if isinstance(error, httpx.RemoteProtocolError | httpx.ReadError | httpx.DecodingError):
            return self.cut_short(what, "the connection closed early")
        if isinstance(error, httpx.TimeoutException):
            return self.error(f"it did not answer in time for {what}.", transient=True)
        host = httpx.URL(self.url()).host
        return self.error(f"{host} could not be reached ({error}).", transient=True)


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
        raise InputError(f"CANDY_RETRY_SECONDS is {text!r}; it must be a number from 0 to 999.")
    return float(text)


def census_key() -> str:
    return os.environ.get("CENSUS_API_KEY", "").strip()


def name_of(path: str) -> str:
    return path.rpartition("/")[2] or "the request"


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
def _client() -> httpx.Client:
    keep_logs_quiet()
    # Overpass refuses a library's own User-Agent.
    agent = f"candy-engine/{version('candy-engine')} (open retail expansion planner)"
    return httpx.Client(headers={"User-Agent": agent}, timeout=httpx.Timeout(_SECONDS, connect=20))
