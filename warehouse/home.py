"""Where markets and their warehouses live, and how a name finds one."""

import hashlib
import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from candy_engine.errors import InputError, unknown

BUNDLED = Path(__file__).parent / "bundled"
SETTINGS_FILE = "market.toml"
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


def home() -> Path:
    setting = os.environ.get("CANDY_HOME")
    path = Path(setting) if setting else platformdirs.user_data_path("candy-engine", False)
    return path.expanduser().resolve()


def market_names() -> list[str]:
    files = [file for root in _roots() for file in root.glob(f"*/{SETTINGS_FILE}")]
    return sorted({file.parent.name for file in files if _NAME.fullmatch(file.parent.name)})


def find_market(market: str | None = None, *, allow_path: bool = True) -> MarketFolder:
    """The market of that name or in that folder; by default `CANDY_MARKET`, or else Atlanta."""
    if not market:
        market, allow_path = os.environ.get("CANDY_MARKET") or "atlanta", True
    if _NAME.fullmatch(market):
        for root in _roots():
            if os.path.isfile(root / market / SETTINGS_FILE):  # noqa: PTH113 - never raises
                return _named(root, market)
    elif not allow_path:
        raise unknown("market", market, market_names())
    if allow_path and os.path.isdir(path := os.path.expanduser(market)):  # noqa: PTH111, PTH112
        return _in_folder(Path(path).resolve())
    raise unknown("market", market, market_names())


def copy_market(source: MarketFolder, name: str) -> MarketFolder:
    """Copy a market into `CANDY_HOME`. The copy appears whole or not at all."""
    if not _NAME.fullmatch(name):
        raise InputError(f"A market's name takes up to 64 letters, digits, - and _, not {name!r}.")
    root = home() / "markets"
    if (root / name).exists():
        raise InputError(f"The market {name!r} exists already, in {root / name}.")
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".new-", dir=root) as scratch:
        copy = Path(scratch) / name
        skip = shutil.ignore_patterns(".git")
        shutil.copytree(source.path, copy, ignore=skip, copy_function=shutil.copyfile)
        for folder in (copy, *(path for path in copy.rglob("*") if path.is_dir())):
            folder.chmod(0o755)  # an installed package may be read-only
        copy.rename(root / name)
    return _named(root, name)


def _roots() -> tuple[Path, Path]:
    return home() / "markets", BUNDLED


def _named(root: Path, name: str) -> MarketFolder:
    return MarketFolder(name, (root / name).resolve(), home() / "warehouses" / f"{name}.duckdb")


def _in_folder(path: Path) -> MarketFolder:
    if not (path / SETTINGS_FILE).is_file():
        raise InputError(f"The folder {path} is not a market: it has no {SETTINGS_FILE}.")
    if path.parent == home() / "markets":
        return _named(path.parent, path.name)
    # Two folders may share a name, so their warehouses are told apart by path.
    digest = hashlib.sha256(os.fsencode(path)).hexdigest()[:12]
    return MarketFolder(path.name, path, home() / "warehouses" / f"folder+{digest}.duckdb")
