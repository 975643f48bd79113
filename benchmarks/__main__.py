"""`python -m benchmarks [NAME ...]` prints the tables in docs/benchmarks.md, or the named parts.

`profile NAME` says where one plan's time goes, and `dashboard` how soon the page opens a market.

`accuracy [YEAR]` prints the tables in docs/forecast.md and docs/fit-method.md, `orders` the first
of those alone, `replenishment` that in docs/orders.md, `openings [CHAIN ...]` those in
docs/backtest.md, `certainty [iowa | simulated]` those in docs/certainty.md, and `us` those in
docs/areas.md. They need the Iowa samples.
"""

import argparse
import os
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from benchmarks.measure import Row
from benchmarks.targets import rows
from benchmarks.targets.table import Table
from benchmarks.targets.trees import LAST_RELEASE

# These load on use, because a command's peak memory is never less than its parent's.
PARTS = {
    "numpy": "kernels:against_numpy",
    "huff": "kernels:against_huff",
    "threads": "kernels:threads",
    "speed": "plans:speed",
    "roads": "plans:on_travel_times",
    "capacity": "networks:capacity_first",
    "history": "history:imports",
    "streaming": "streaming:summary_file",
}


def _loaded(name: str) -> Callable[..., Any]:
    return resolve_name(f"benchmarks.{name}")


def _print(found: Iterable[Row]) -> None:
    print("| What | Candy Engine | Against | Ratio |\n|---|--:|---|--:|")
    for row in found:
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def _accuracy(*year: str) -> None:
    _loaded("orders:report")()
    _loaded("accuracy:report")(*map(int, year))


def _us() -> None:
    _print(_loaded("us:speed")())
    print(*_loaded("us:edges")(), sep="\n")


REPORTS: dict[str, Callable[..., None]] = {
    "accuracy": _accuracy,
    "orders": lambda *year: _loaded("orders:report")(*map(int, year)),
    "replenishment": lambda: _loaded("replenishment:report")(),
    "openings": lambda *chains: _loaded("openings:report")(*chains),
    "certainty": lambda *parts: _loaded("certainty:report")(*parts),
    "us": _us,
    "dashboard": lambda: _loaded("dashboard:report")(),
}
NAMES = [*rows.NAMES, *PARTS, "gaps"]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    add("--alone", action="store_true", help="leave out the release and SCIP")
    add("--release", default=LAST_RELEASE, metavar="COMMIT", help="default: %(default)s")
    add("--release-seconds", type=float, default=45, help="for each plan; default: %(default)s")
    add("--peer-seconds", type=float, default=20, help="0 leaves SCIP out; default: %(default)s")
    add("--substitution", type=float, choices=rows.SUBSTITUTIONS, help="only the plans at this")
    add("--vectors", action="store_true", help="with profile: compile and inspect its kernels")
    return parser


def main(home: Path) -> None:
    parser = _parser()
    given = parser.parse_intermixed_args()
    first, *rest = names = given.names or ["targets", *PARTS, "gaps"]
    if first in REPORTS:
        REPORTS[first](*rest)
        return
    if first == "profile":
        plans = {row.name: row.work for row in rows.ROWS if isinstance(row, rows.PlanRow)}
        if len(rest) != 1 or rest[0] not in plans:
            parser.error(f"profile takes one of {', '.join(plans)}.")
        work = replace(plans[rest[0]], substitution=given.substitution)
        _loaded("targets.profile:report")(work, given.vectors)
        return
    if unknown := [name for name in names if name not in NAMES]:
        known = ", ".join([*NAMES, "profile", *REPORTS])
        parser.error(f"Unknown benchmark {unknown[0]!r}. Known: {known}.")
    if chosen := rows.named(names, given.substitution):
        release, peer_seconds = (None, 0) if given.alone else (given.release, given.peer_seconds)
        Table(home, release, given.release_seconds, peer_seconds).print(chosen)
        print()
    if parts := [part for name, part in PARTS.items() if name in names]:
        _print(row for part in parts for row in _loaded(part)())
    for line in _loaded("plans:gaps")() if "gaps" in names else ():
        print(line, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CANDY_HOME"] = folder
        main(Path(folder))
