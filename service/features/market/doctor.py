"""Whether this install works and, if asked, whether the public sources are as we expect."""

import platform
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from typing import Literal, NamedTuple

from candy_engine.errors import InputError
from warehouse.market.home import MarketFolder, home, known_markets
from warehouse.market.inputs import HISTORY, read_inputs

_NEEDED = ("dagster", "duckdb", "highspy", "litestar", "mcp", "numba", "pyogrio", "shapely")
_EXTRAS = {"agents": "pydantic-ai-slim", "roads": "osrm-bindings", "cluster": "distributed"}


class Finding(NamedTuple):
    check: str
    state: Literal["ok", "skipped", "failed"]
    detail: str


def check_install() -> Iterator[Finding]:
    versions = f"{version('candy-engine')}, Python {platform.python_version()}"
    yield Finding("Candy Engine", "ok", versions)
    yield _tried("Libraries", _libraries)
    yield _tried("Kernels", _kernels)
    yield _tried("Home", _home)
    yield _tried("Downloads", _downloads)
    for extra, package in _EXTRAS.items():
        absent = f"not installed: pip install 'candy-engine[{extra}]'"
        yield _tried(f"Extra {extra}", partial(_installed, package), absent)
    for name, folder in known_markets().items():
        yield _tried(f"Market {name}", partial(_market, folder))


def check_sources(folder: MarketFolder) -> Iterator[Finding]:
    """Try each public source, for the years that the market's settings ask for."""
    from warehouse.sources.cache import empty_cache
    from warehouse.sources.http import without_retries
    from warehouse.sources.probes import probes

    for name, probe in probes(read_inputs(folder).settings.sources).items():
        with without_retries(), empty_cache():
            finding = _tried(name, probe, "no key is set, or it is off")
        yield finding


def _tried(name: str, check: Callable[[], str | None], skipped: str = "") -> Finding:
    try:
        found = check()
    except InputError as error:
        return Finding(name, "failed", str(error))
    except Exception as error:  # a broken install can raise anything, and the rest should still run
        return Finding(name, "failed", f"{type(error).__name__}: {error}")
    return Finding(name, "ok", found) if found else Finding(name, "skipped", skipped)


def _libraries() -> str:
    for name in _NEEDED:
        import_module(name)
    return ", ".join(f"{name} {version(name)}" for name in _NEEDED)


def _kernels() -> str:
    import numpy as np

    from candy_engine.model.travel import StraightLines, haversine_km

    lon, lat = np.array([-84.4, -84.3]), np.array([33.7, 33.8])
    compiled = np.sort(StraightLines(lon, lat).pairs(lon[:1], lat[:1], 50).km)
    if not np.allclose(compiled, haversine_km(lon, lat, lon[0], lat[0])):
        raise InputError("A compiled kernel disagrees with NumPy. Reinstall numba.")
    return "they compile, and agree with NumPy"


def _home() -> str:
    try:
        home().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home()).close()
    except OSError as error:
        raise InputError(f"Cannot write to {home()}: {error.strerror}. Set CANDY_HOME.") from None
    return f"{home()} can be written"


def _downloads() -> str:
    from warehouse.sources.cache import cache_bytes, cache_folder

    return f"{cache_bytes() / 1e6:,.0f} MB in {cache_folder()}, which is safe to delete"


def _installed(package: str) -> str | None:
    try:
        return f"{package} {version(package)}"
    except PackageNotFoundError:
        return None


def _market(folder: MarketFolder) -> str:
    from warehouse.build.published import read_build

    inputs = read_inputs(folder)
    title = inputs.settings.title or folder.name
    for name in inputs.files:
        if name.startswith("snapshot/") and name.endswith(".parquet"):
            inputs.snapshot(name.removeprefix("snapshot/").removesuffix(".parquet"))
    build = read_build(folder, inputs.fingerprint)
    past = _sales_history(inputs.files[HISTORY]) if HISTORY in inputs.files else ""
    return f"{title}: {f'build {build.id} is current' if build else 'yet to be built'}{past}"


def _sales_history(content: bytes) -> str:
    from warehouse.tables.history.rows import day_of
    from warehouse.tables.history.stored import NotAHistory, stored_rows

    try:
        rows = stored_rows(content)
    except NotAHistory as error:
        return f"; {HISTORY} is not used, as {error}"
    return f"; its sales history runs to {day_of(rows.span[1])}" if len(rows) else ""
