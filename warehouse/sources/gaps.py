"""What a live build could not fetch. Each part of it is tried by itself, so the rest stands."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from warehouse.progress import tell
from warehouse.sources.http import Source, SourceError, without_retries

_DOWN_AFTER = 2  # outages in a row, after which a host's other files get one try each


class Gap(NamedTuple):
    what: str
    cause: str
    transient: bool


class Gaps:
    def __init__(self) -> None:
        self.found: list[Gap] = []
        self._outages: Counter[str] = Counter()

    @contextmanager
    def attempt(self, source: Source, *what: str) -> Iterator[None]:
        """Leave the block at a source's failure, and record `what` as missing."""
        host = source.setting
        try:
            with without_retries() if self._outages[host] >= _DOWN_AFTER else nullcontext():
                yield
            self._outages[host] = 0
        except SourceError as error:
            self._outages[host] += error.transient
            self.found += [Gap(one, str(error), error.transient) for one in what]
            tell(f"{error} Going on without it.")
