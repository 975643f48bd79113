"""Where the checkout is, and the files in a market's folder."""

from pathlib import Path

ROOT = Path(__file__).parents[2]


def saved(folder, name, content):
    """A user's file, beside the market's folder."""
    (file := folder.parent / name).write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    return file


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def users_files(folder):
    """Without the market's own records, such as its history."""
    return {name: content for name, content in contents(folder).items() if name[0] != "."}
