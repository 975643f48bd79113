"""Taking back a change to a market. An undo is a change too, so it loses nothing."""

from candy_engine.errors import InputError
from candy_engine.plain_names import plain_name
from candy_engine.wording import by_reader
from warehouse.market import history
from warehouse.market.edits import current_content, finish_edit, latest, write_files
from warehouse.market.history import Change, Entry
from warehouse.market.home import MarketFolder
from warehouse.market.lock import build_lock, edit_lock


def changes_of(folder: MarketFolder) -> list[tuple[Entry, bool]]:
    """Each change, the newest first, and whether it has been undone."""
    with edit_lock(folder):
        finish_edit(folder := latest(folder))
        found = list(history.entries(folder.path))
    undone: set[int] = set()
    by_number = {entry.number: entry for entry in found}
    for entry in found:
        if entry.number not in undone and entry.undoes is not None:
            undone.add(entry.undoes)
            # An undo that was forced took the later changes to the same files with it.
            if (target := by_number.get(entry.undoes)) and target.undoes is None:
                undone |= {
                    later.number
                    for later in found
                    if target.number < later.number < entry.number
                    and later.undoes is None
                    and later.after.keys() <= target.after.keys()
                }
    return [(entry, entry.number in undone) for entry in found]


def undo(folder: MarketFolder, number: int | None, *, force: bool) -> tuple[Entry, int]:
    """Revert that change, or the last that still stands. Returns it, and the undo's own number.

    The market need not build, before or after: this is the way out of one that does not.
    """
    with build_lock(folder), edit_lock(folder):
        folder = latest(folder)
        entry = _chosen(folder, number)
        edited = [
            name
            for name, digest in entry.after.items()
            if history.digest(current_content(folder, name)) != digest
        ]
        if edited and not force:
            raise InputError(
                by_reader(
                    f"{' and '.join(edited)} changed",
                    f"The {' and the '.join(map(plain_name, edited))} changed",
                )
                + f" again after change {entry.number}, and undoing it would"
                " take that back too. "
                + by_reader(
                    "To do so, pass --force (in an operation, force: true).",
                    "You can undo it all the same.",
                )
                + " The history keeps what is replaced."
            )
        files = {name: _as_it_was(folder, entry, name) for name in entry.before}
        write_files(folder, Change(files, f"Undid change {entry.number}", entry.number))
        return entry, next(history.entries(folder.path)).number


def _chosen(folder: MarketFolder, number: int | None) -> Entry:
    for entry, undone in changes_of(folder):
        if number == entry.number and undone:
            raise InputError(f"Change {number} has been undone already.")
        if number == entry.number or (number is None and not undone and entry.undoes is None):
            return entry
    if number is None:
        raise InputError(f"The history of {folder.name} holds no change to undo.")
    raise InputError(
        f"The history of {folder.name} has no change {number}."
        + by_reader(" `candy market history` lists them.")
    )


def _as_it_was(folder: MarketFolder, entry: Entry, name: str) -> bytes | None:
    content = current_content(folder, entry.saved_copy(name))
    if history.digest(content) != entry.before[name]:
        raise InputError(
            f"{entry.saved_copy(name)} is missing or damaged, so change {entry.number} cannot be"
            " undone. Nothing was changed."
        )
    return content
