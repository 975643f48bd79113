"""Whole files, which gdown fetches into the cache and resumes after a cut."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

from warehouse.progress import Advance, progress
from warehouse.sources.cache import DAY, entry, is_fresh
from warehouse.sources.http import (
    CONNECT_SECONDS,
    READ_SECONDS,
    Source,
    SourceError,
    name_of,
    user_agent,
    with_retries,
)
from warehouse.sources.tls import roots_file, system_roots, tls_context

T = TypeVar("T")

_MOST_BYTES = 4 * 2**30
_RESUMABLE = 7 * DAY  # after which the file may have been published anew


def download(source: Source, path: str, read: Callable[[Path], T]) -> T:
    """What `read` makes of a file. It is kept only for as long as `read` accepts it.

    So a file that was cut where only another market would notice is fetched again for that one.
    """
    with entry(source.url(path), name_of(path)) as file:

        def parsed() -> T:
            try:
                with file.open("rb") as start:
                    source.refuse_page(start.read(4096), file.name)
                return read(file)
            except SourceError:
                file.unlink()
                raise

        def once() -> T:
            _transfer(source, path, file)
            return parsed()

        if file.exists():
            with suppress(SourceError):
                return parsed()
        for part in _parts(file):
            if not is_fresh(part, _RESUMABLE):
                part.unlink()
        return with_retries(once)


def is_cached(source: Source, path: str) -> bool:
    with entry(source.url(path), name_of(path)) as file:
        return file.exists()


def _transfer(source: Source, path: str, file: Path) -> None:
    """A connection that keeps dropping uses up no attempt, so long as each one gets further."""
    with _Bar(source, file.name) as bar:
        while True:
            before = _received(file)
            try:
                return _gdown(source, path, file, bar)
            except SourceError as error:
                if not error.transient:
                    _start_over(file)
                if error.wait or _received(file) <= before:
                    raise


def _gdown(source: Source, path: str, file: Path, bar: "_Bar") -> None:
    import gdown  # slow to load
    from requests import exceptions

    tls_context()  # refuses a bad SSL_CERT_FILE by name
    try:
        with system_roots():
            gdown.download(
                source.url(path),
                str(file),
                resume=True,
                quiet=True,
                progress=bar.show,
                use_cookies=False,
                user_agent=user_agent(),
                verify=roots_file(),
                timeout=(CONNECT_SECONDS, READ_SECONDS),
            )
    except gdown.exceptions.DownloadError as error:
        if not error.__cause__ and not _can_resume(source, path, _received(file)):
            _start_over(file)
        raise source.cut_short(file.name, "the connection closed early") from None
    except exceptions.RequestException as error:
        if isinstance(error, exceptions.HTTPError) and error.response is not None:
            source.check(error.response.status_code, error.response.headers, file.name)
        if isinstance(error, ValueError):
            raise source.bad_address() from None
        raise source.unreachable(error, late=isinstance(error, exceptions.Timeout)) from None


def _can_resume(source: Source, path: str, offset: int) -> bool:
    """gdown refuses alike a server that gives no ranges, and a firewall that answers for it."""
    try:
        with source.request(path, headers={"Range": f"bytes={offset}-{offset}"}) as reply:
            source.refuse_page(next(reply.iter_bytes(4096), b""), name_of(path))
            return bool(reply.headers.get("content-range", "").startswith(f"bytes {offset}-"))
    except SourceError as error:
        if error.transient:
            raise
        return False


def _parts(file: Path) -> list[Path]:
    return list(file.parent.glob("*.part"))


def _received(file: Path) -> int:
    return sum(part.stat().st_size for part in _parts(file))


def _start_over(file: Path) -> None:
    for part in _parts(file):
        part.unlink()


class _Bar(ExitStack):
    """A progress bar that opens with the first bytes, when the file's size is known."""

    def __init__(self, source: Source, name: str) -> None:
        super().__init__()
        self._source, self._name, self._done = source, name, 0
        self._advance: Advance | None = None

    def show(self, done: int, total: int | None) -> None:
        if max(done, total or 0) > _MOST_BYTES:
            limit = f"{_MOST_BYTES // 2**30} GB"
            raise self._source.error(f"{self._name} is over the limit of {limit}.")
        self._advance = self._advance or self.enter_context(progress(self._name, total))
        self._advance(done - self._done)
        self._done = done
