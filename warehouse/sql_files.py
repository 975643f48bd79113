"""The project's SQL, which lies inside this package in a wheel and beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
SQL = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"
OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
"""DuckDB's settings for running it, so that no extension is ever downloaded."""


def sql_text(folder: str, name: str) -> str:
    return (SQL / folder / f"{name}.sql").read_text(encoding="utf-8")


def sql_names(folder: str) -> list[str]:
    return sorted(file.stem for file in (SQL / folder).glob("*.sql"))


def sql_summary(folder: str, name: str) -> str:
    """The comment on a file's first line."""
    return sql_text(folder, name).partition("\n")[0].removeprefix("-- ")
