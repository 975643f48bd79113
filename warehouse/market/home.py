"""Where markets and their warehouses live, and how a name finds one."""

import hashlib
import os
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from candy_engine.errors import InputError, unknown
from candy_engine.wording import by_reader, labelled
from warehouse.file_system import is_reserved, replace

BUNDLED = Path(__file__).parents[1] / "bundled"
SETTINGS_FILE = "market.toml"
IDS = ".ids.csv"
DEFAULT_MARKET = "atlanta"
_SAVED_DEFAULT = "default-market.txt"
_NAME = re.compile(r"\w[\w.-]{0,63}")


@dataclass(frozen=True)
class MarketFolder:
    """A market's files, and the warehouse built from them."""

    name: str
    path: Path
    warehouse: Path

    @property
    def bundled(self) -> bool:
        return self.path.parent == BUNDLED.resolve()

    @property
    def standby(self) -> Path:
        """Where a new build waits on Windows, while another program holds `warehouse` open."""
        return self.warehouse.with_suffix(".standby")

    @property
    def latest_warehouse(self) -> Path:
        """The file to read the newest build from."""
        return self.standby if self.standby.exists() else self.warehouse


def home() -> Path:
    setting = os.environ.get("CANDY_HOME")
    path = Path(setting) if setting else platformdirs.user_data_path("candy-engine", False)
    return path.expanduser().resolve()


def market_names() -> list[str]:
    files = [file for root in _roots() for file in root.glob(f"*/{SETTINGS_FILE}")]
    return sorted({file.parent.name for file in files if _NAME.fullmatch(file.parent.name)})


def known_markets() -> dict[str, MarketFolder]:
    """The markets by name, with the default market's folder, if it is elsewhere."""
    found = {name: find_market(name) for name in market_names()}
    with suppress(InputError):
        default = find_market()
        found[default.name] = default
    return found


def find_market(market: str | None = None, *, allow_path: bool = True) -> MarketFolder:
    """The market of that name or in that folder; by default the chosen one, or else Atlanta."""
    if not market:
        return _default_market()
    if _NAME.fullmatch(market):
        for root in _roots():
            if os.path.isfile(root / market / SETTINGS_FILE):  # noqa: PTH113 - never raises
                return _named(root, _as_stored(root, market))
    if allow_path and os.path.isdir(path := os.path.expanduser(market)):  # noqa: PTH111, PTH112
        return _in_folder(Path(path).resolve())
    raise unknown("market", market, market_names())


def chosen_market() -> str | None:
    """The default that the user set: `CANDY_MARKET`, or else that of `candy market use`."""
    return os.environ.get("CANDY_MARKET") or saved_choice()


def saved_choice() -> str | None:
    try:
        saved = (home() / _SAVED_DEFAULT).read_text(encoding="utf-8-sig", errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return None
    return saved.strip() or None


def choose_market(folder: MarketFolder) -> None:
    """Save the default market. One with a name is saved by it, so a later copy is found too."""
    has_name = folder.name in market_names() and find_market(folder.name).path == folder.path
    with tempfile.TemporaryDirectory(prefix=".new-", dir=_made(home())) as scratch:
        lay_out(Path(scratch), {"new": f"{folder.name if has_name else folder.path}\n".encode()})
        replace(Path(scratch) / "new", home() / _SAVED_DEFAULT)


def forget_choice() -> None:
    (home() / _SAVED_DEFAULT).unlink(missing_ok=True)


def check_still_there(folder: MarketFolder) -> None:
    """For work that waited its turn, and must not make the folder anew."""
    if not folder.path.is_dir():
        raise InputError(f"The market {folder.name} has been renamed or deleted.")


def _default_market() -> MarketFolder:
    try:
        return find_market(chosen_market() or DEFAULT_MARKET)
    except InputError:
        if os.environ.get("CANDY_MARKET"):
            raise
        raise InputError(
            f"The default market, {chosen_market()}, is gone. Choose another"
            + by_reader(" with `candy market use NAME`.", ".")
            + f" Known: {', '.join(market_names())}."
        ) from None


def new_market(name: str, files: Mapping[str, bytes]) -> MarketFolder:
    """Make a market in `CANDY_HOME` from file contents. It appears whole or not at all."""
    with _created_atomically(name) as path:
        lay_out(path, files)
    return _named(home() / "markets", name)


def copy_market(
    source: MarketFolder, name: str, changes: Mapping[str, bytes | None] | None = None
) -> MarketFolder:
    """Copy a market into `CANDY_HOME`, with any changes. It appears whole or not at all."""
    changes = changes or {}
    with _created_atomically(name) as copy:
        skip = shutil.ignore_patterns(".git", ".history", ".draft")
        shutil.copytree(source.path, copy, ignore=skip, copy_function=shutil.copyfile)
        for folder in (copy, *(path for path in copy.rglob("*") if path.is_dir())):
            folder.chmod(0o755)  # an installed package may be read-only
        for file in changes:
            _inside(copy, file).unlink(missing_ok=True)
        lay_out(copy, {file: content for file, content in changes.items() if content is not None})
    return _named(home() / "markets", name)


def lay_out(root: Path, files: Mapping[str, bytes]) -> None:
    """Write files under `root`, and see that they reach the disk."""
    root.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = _inside(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())


def is_market_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def folder_name(typed: str) -> str:
    """A name as a person wrote it, fit for a folder: `Joe's Bakery` is `joes-bakery`."""
    if re.search(r"[/\\]", typed):
        raise InputError("A market's name cannot hold a slash.")
    name = unicodedata.normalize("NFC", typed.strip())
    if not is_market_name(name) or is_reserved(name):
        words = re.findall(r"[^\W_]+", re.sub("['\u2019]", "", name.lower()))
        name = "-".join(words)[:64].rstrip("-")
        name += "-market" * bool(name and is_reserved(name))
    if not name:
        raise InputError("A market's name needs a letter or a digit.")
    return name


def check_new_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(f"A market's name takes up to 64 letters, digits, - and _, not {name!r}.")
    if is_reserved(name):
        raise InputError(f"Windows allows no folder named {name!r}. Choose another name.")
    if (path := home() / "markets" / name).exists():
        raise InputError(
            f"The market {name!r} " + by_reader(f"exists already, in {path}.", "exists already.")
        )


@contextmanager
def _created_atomically(name: str) -> Iterator[Path]:
    check_new_name(name)
    root = _made(home() / "markets")
    with tempfile.TemporaryDirectory(prefix=".new-", dir=root) as scratch:
        yield Path(scratch) / name
        try:
            replace(Path(scratch) / name, root / name)
        except OSError:
            check_new_name(name)  # another caller may have taken it meanwhile
            raise


def _made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _as_stored(root: Path, name: str) -> str:
    """Windows and macOS find `Atlanta` too, which must not pass for a second market."""
    names = [path.name for path in root.iterdir()]
    same = (other for other in names if other.casefold() == name.casefold())
    return name if name in names else next(same, name)


def _inside(root: Path, name: str) -> Path:
    if not (root / name).resolve().is_relative_to(root.resolve()):
        raise InputError(f"{name!r} is not a file within the market's folder.")
    return root / name


def _roots() -> tuple[Path, Path]:
    return home() / "markets", BUNDLED


def _named(root: Path, name: str) -> MarketFolder:
    return MarketFolder(name, (root / name).resolve(), home() / "warehouses" / f"{name}.duckdb")


def _in_folder(path: Path) -> MarketFolder:
    if not (path / SETTINGS_FILE).is_file():
        raise InputError(f"The folder {path} is not a market: it has no {labelled(SETTINGS_FILE)}.")
    if path.parent == home() / "markets":
        return _named(path.parent, path.name)
    # Two folders may share a name, so their warehouses are told apart by path.
    digest = hashlib.sha256(os.fsencode(path)).hexdigest()[:12]
    return MarketFolder(path.name, path, home() / "warehouses" / f"folder+{digest}.duckdb")
