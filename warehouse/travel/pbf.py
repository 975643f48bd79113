"""An OpenStreetMap file, prepared once and routed in this process."""

import shutil
import subprocess
import sys
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from filelock import FileLock

from candy_engine.model.travel_times import NoRouter, Point
from candy_engine.wording import by_reader
from warehouse.progress import progress
from warehouse.travel.osrm import OsrmError, Router

_TABLE_SIZE = 300


def pbf_router(file: Path, graph: Path) -> Router:
    """`graph` is the folder that holds, or will hold, the roads of `file` in OSRM's form."""
    package = _package()
    import osrm

    graph.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(graph.with_suffix(".lock")):
        if not graph.is_dir():
            _prepare(file, graph, package / "share" / "profiles" / "car.lua")
    engine = _engine(graph)

    def ask(points: list[Point], origins: int) -> Any:
        asked = osrm.TableParameters(
            coordinates=[(round(lon, 7), round(lat, 7)) for lon, lat in points],
            sources=list(range(origins)),
            destinations=list(range(origins, len(points))),
            generate_hints=False,
        )
        try:
            reply = engine.Table(asked)
        except RuntimeError as error:
            code, _, message = str(error).partition(" - ")
            raise OsrmError(code, message) from None
        ends = ("sources", "destinations")
        snaps = {end: [{"distance": point["distance"]} for point in reply[end]] for end in ends}
        return {"durations": reply["durations"], **snaps}

    return Router(f"The router on {file.name}", ask, _TABLE_SIZE)


def _package() -> Path:
    spec = find_spec("osrm")
    # An old HTTP client has the same name.
    if spec and spec.origin and (Path(spec.origin).parent / "bin").is_dir():
        return Path(spec.origin).parent
    advice = "Install Candy Engine with " + by_reader("its `roads` extra", "its option for roads")
    if sys.version_info < (3, 12):
        advice = f"That needs Python 3.12 or later, and this is 3.11. {advice} there"
    raise NoRouter(
        by_reader("An .osm.pbf file", "A map of roads")
        + f" is routed by osrm-bindings. {advice}, or use an OSRM server instead."
    )


def _prepare(file: Path, graph: Path, profile: Path) -> None:
    partial = graph.with_suffix(".draft")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    base = partial / "roads"
    steps: list[list[str | Path]] = [
        ["extract", file, "--profile", profile, "--output", base],
        ["partition", base],
        ["customize", base],
    ]
    try:
        with progress(f"Preparing the roads of {file.name}", len(steps)) as advance:
            for step in steps:
                command = [sys.executable, "-P", "-m", "osrm", *step, "--verbosity", "ERROR"]
                done = subprocess.run(command, capture_output=True, text=True, errors="replace")
                if done.returncode:
                    said = (done.stderr or done.stdout).strip()[-300:]
                    raise NoRouter(
                        f"OSRM could not make a road network of {file.name}. Is it a whole"
                        f" OpenStreetMap extract, and is there memory for it? {said}"
                    )
                advance(1)
        partial.rename(graph)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


@lru_cache(maxsize=4)
def _engine(graph: Path) -> Any:
    import osrm

    try:
        base = str(graph / "roads.osrm")
        return osrm.OSRM(storage_config=base, algorithm="MLD", use_shared_memory=False)
    except RuntimeError as error:
        raise NoRouter(f"OSRM cannot load {graph}: {error}. Delete that folder.") from None
