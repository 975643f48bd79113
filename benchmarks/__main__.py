"""`python -m benchmarks [NAME ...]` prints the tables in docs/benchmarks.md.

`python -m benchmarks accuracy [YEAR]` prints those in docs/forecast.md and docs/fit-method.md,
`orders` the first of those alone, `replenishment` that in docs/orders.md, `openings [CHAIN ...]`
those in docs/backtest.md, `certainty [iowa | simulated]` those in docs/certainty.md,
and `us` those in docs/areas.md. They need the Iowa samples.
"""

import os
import sys
import tempfile

from benchmarks import (
    accuracy,
    certainty,
    history,
    kernels,
    national,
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


def main(names: list[str]) -> None:
    if names[:1] == ["accuracy"]:
        orders.report()
        accuracy.report(*map(int, names[1:2]))
        return
    if names[:1] == ["orders"]:
        orders.report(*map(int, names[1:2]))
        return
    if names == ["replenishment"]:
        replenishment.report()
        return
    if names[:1] == ["openings"]:
        openings.report(*names[1:])
        return
    if names[:1] == ["certainty"]:
        certainty.report(*names[1:])
        return
    if names == ["us"]:
        print(_HEADER)
        for row in us.speed():
            print(f"| {' | '.join(row)} |", flush=True)
        print("", *us.edges(), sep="\n")
        return
    if unknown := set(names) - {*PARTS, "gaps"}:
        known = ", ".join(
            [*PARTS, "gaps", "accuracy", "orders", "openings", "replenishment", "us", "certainty"]
        )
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
