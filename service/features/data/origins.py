"""Where a table came from."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Literal, NamedTuple

from service.features.data.kinds import TableKind
from warehouse.market.history import Entry, digest
from warehouse.market.home import BUNDLED
from warehouse.market.inputs import CORRECTIONS, Inputs
from warehouse.tables.extracts import catalog_of

Source = Literal["file", "typed", "example", "bundled", "public"]
_IMPORT = re.compile(
    r"(Imported|Added) [^:]*?(?:row|[\d,]+ \w)[^:]*? from (.+?)(, in place of .*)?"
)


class Origin(NamedTuple):
    source: Source
    words: str
    file: str | None = None
    """The name of the user's file."""
    day: date | None = None


def origin_of(
    kind: TableKind, inputs: Inputs, content: bytes | None, entries: Sequence[Entry]
) -> Origin:
    """Of a table that has rows, given its file's content and the changes, the newest first."""
    if kind.name in ("zones", "competitors") and kind.file not in inputs.files:
        found = _of_snapshot(kind, inputs)
    elif _is_example(kind, inputs):
        return Origin("example", "Made up for the example")
    else:
        found = _of_file(kind, _leading_to(digest(content), kind.file, entries))
    is_corrected = kind.name == "competitors" and CORRECTIONS in inputs.files
    if is_corrected and found.source != "typed" and not found.words.endswith("since"):
        return found._replace(words=f"{found.words}, with your corrections")
    return found


def _is_example(kind: TableKind, inputs: Inputs) -> bool:
    lines = inputs.files.get(kind.file, b"")[:100_000].splitlines()
    return any(file.read_bytes().splitlines() == lines for file in BUNDLED.glob(f"*/{kind.file}"))


def _of_snapshot(kind: TableKind, inputs: Inputs) -> Origin:
    entry = catalog_of(inputs).get(f"{kind.name}.parquet")
    if not entry and kind.name == "competitors":
        return Origin("typed", "Entered by hand")
    if not entry:
        return Origin("bundled", "Census tracts that come with Candy Engine")
    if "fetched" not in entry:
        return Origin("bundled", "Public data that comes with the example")
    day = date.fromisoformat(entry["fetched"])
    return Origin("public", f"Fetched from the public sources on {_written(day)}", day=day)


def _leading_to(content: str | None, file: str, entries: Sequence[Entry]) -> list[Entry]:
    """The changes that made the file what it is. Those that were undone lead elsewhere."""
    found = []
    for entry in entries:
        if content and entry.undoes is None and entry.after.get(file) == content:
            found.append(entry)
            content = entry.before[file]
    return found


def _of_file(kind: TableKind, changes: Sequence[Entry]) -> Origin:
    for later, entry in enumerate(changes):
        day, since = entry.time.astimezone().date(), ", and corrected since" * bool(later)
        if imported := _IMPORT.fullmatch(entry.summary):
            verb = "Loaded" if imported[1] == "Imported" else "Last added to"
            words = f"{verb} from {imported[2]} on {_written(day)}{since}"
            return Origin("file", words, imported[2], day)
        if entry.before.get(kind.file) is None:
            return Origin("typed", "Entered by hand", day=day)
    return Origin("file", "Came with the market" + ", and corrected since" * bool(changes))


def _written(day: date) -> str:
    return f"{day:%B} {day.day}, {day.year}"
