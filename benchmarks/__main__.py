"""`python -m benchmarks [NAME ...]` prints the tables in docs/benchmarks.md.

`python -m benchmarks accuracy [YEAR]` prints those in docs/forecast.md and docs/fit-method.md,
`orders` the first of those alone, `replenishment` that in docs/orders.md, `openings [CHAIN ...]`
those in docs/backtest.md, `certainty [iowa | simulated]` those in docs/certainty.md,
`us` those in docs/areas.md, and `networks` the last in docs/benchmarks.md. They need the Iowa
samples.
"""

import os
import sys
import tempfile
from collections.abc import Callable

from benchmarks import (
    accuracy,
    certainty,
    history,
    kernels,
    national,
    networks,
    openings,
    orders,
    plans,
    replenishment,
    streaming,
    us,
)

_HEADER = "| What | Candy Engine | Against | Ratio |\n|---|--:|---|--:|"
PARTS = {
    "numpy": kernels.against_numpy,
    "huff": kernels.against_huff,
    "threads": kernels.threads,
    "speed": plans.speed,
    "roads": plans.on_travel_times,
    "national": national.scale,
    "history": history.imports,
    "streaming": streaming.summary_file,
}


def _accuracy(*year: str) -> None:
    orders.report()
    accuracy.report(*map(int, year))


def _us() -> None:
    print(_HEADER)
    for row in us.speed():
        print(f"| {' | '.join(row)} |", flush=True)
    print("", *us.edges(), sep="\n")


REPORTS: dict[str, Callable[..., None]] = {
    "accuracy": _accuracy,
    "orders": lambda *year: orders.report(*map(int, year)),
    "replenishment": replenishment.report,
    "openings": openings.report,
    "certainty": certainty.report,
    "networks": networks.report,
    "us": _us,
}


def main(names: list[str]) -> None:
    if names and names[0] in REPORTS:
        REPORTS[names[0]](*names[1:])
        return
    if unknown := set(names) - {*PARTS, "gaps"}:
        known = ", ".join([*PARTS, "gaps", *REPORTS])
        sys.exit(f"Unknown benchmark {unknown.pop()!r}. Known: {known}.")
    print(_HEADER)
    for name, part in PARTS.items():
        for row in part() if name in names or not names else ():
            print(f"| {' | '.join(row)} |", flush=True)
    if "gaps" in names or not names:
        print()
        for line in plans.gaps():
            print(line, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["CANDY_HOME"] = home
        main(sys.argv[1:])
