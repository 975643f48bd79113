"""One run of a build: what its steps share, and the steps that fetch from the public sources."""

import time
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.build.large_drops import large_drops
from warehouse.build.staging import Staging, staged
from warehouse.market.edits import Changes, latest
from warehouse.market.history import Change
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import CATALOG, Inputs, read_inputs
from warehouse.market.lock import build_lock
from warehouse.progress import tell

if TYPE_CHECKING:
    from warehouse.sources.refresh import Refresh


class BuildRun(ExitStack):
    """Use it in a `with`, which frees the market's lock and deletes the staging file.

    Parameters
    ----------
    changes
        Files that reach the market's folder only if the run publishes.
    live
        Whether to fetch a new snapshot from the public sources.
    accept_drop
        Whether to publish even if people, jobs or competitors fell sharply.
    competitors_only
        Whether to leave the census figures as they are.
    outage_waits
        Seconds to wait before each further try of a source whose outage outlasts the retries of
        one request.
    """

    def __init__(
        self,
        folder: MarketFolder,
        changes: Changes | None = None,
        *,
        live: bool = False,
        accept_drop: bool = False,
        competitors_only: bool = False,
        outage_waits: tuple[float, ...] = (),
    ) -> None:
        super().__init__()
        self.folder, self.live, self.accept_drop = folder, live, accept_drop
        self._changes, self._outage_waits = changes or {}, outage_waits
        self._competitors_only = competitors_only

    @cached_property
    def staging(self) -> Staging:
        """Opened by the first step that needs it, so that a long download holds no lock."""
        self.enter_context(build_lock(self.folder))
        staging = self.enter_context(staged(self.folder))
        staging.change(self._changes)
        return staging

    @cached_property
    def _refresh(self) -> "Refresh":
        from warehouse.sources.refresh import Refresh  # slow to load, and most builds are offline

        return Refresh(read_inputs(latest(self.folder)), competitors_only=self._competitors_only)

    def fetch(self, source: str) -> pa.Table | str:
        """The source's rows, or why there are none."""
        if not self.live:
            return "Nothing was fetched: the snapshot is kept."
        rows = self._refresh.fetch(source)
        for wait in self._outage_waits:
            if not any(gap.transient for gap in self._refresh.gaps[source]):
                break
            tell(f"Trying that source again in {wait:.0f} s.")
            time.sleep(wait)
            rows = self._refresh.fetch(source)
        if rows is not None:
            return rows.to_arrow()
        causes = dict.fromkeys(gap.cause for gap in self._refresh.gaps[source])
        return " ".join(causes) or "The market needs none, or the source has none."

    def take_snapshot(self) -> str:
        """Build from what was fetched. Returns the names of the snapshot's files."""
        if self.live:
            files = self._refresh.files()
            if _what_to_fetch(self.staging.inputs) != _what_to_fetch(self._refresh.inputs):
                raise InputError("The market changed during the download. Run it again.")
            self.staging.change(Change(files, "Fetched from the public sources"))
        held = sorted(name for name in self.staging.inputs.files if name.startswith("snapshot/"))
        return f"Files: {', '.join(held) or 'none'}."

    def check_drops(self) -> tuple[bool, list[str]]:
        """Whether the new snapshot may be published, and what fell sharply in it."""
        drops = large_drops(self._refresh.former, self.staging.inputs) if self.live else []
        if self.accept_drop or not drops:
            return True, drops
        advice = (
            "The source may be at fault, so nothing was changed. If the fall is real, "
            + by_reader(
                f"run: candy build --live --accept-drop --market {self.folder.name}",
                "fetch again and accept it.",
            )
        )
        return False, [*drops, advice]


def _what_to_fetch(inputs: Inputs) -> tuple[object, ...]:
    settings = inputs.settings
    asked = settings.area, settings.sources, settings.competitors, list(settings.trade.segments)
    return *asked, inputs.files.get(CATALOG), inputs.files.get("zones.csv")
