"""One measurement, in a process of its own. It prints its figures as lines of JSON."""

import json
import sys
import tempfile
import time
from dataclasses import fields
from pathlib import Path

from numba.core import event

import candy_engine
from benchmarks.measure import peak_bytes
from benchmarks.targets.rows import Work
from benchmarks.targets.work import Figures, case_of, prepared, warm_up

_REPEAT_FOR_SECONDS = 1.5


def _tell(figures: Figures) -> None:
    print(json.dumps(figures | {"peak_bytes": peak_bytes()}), flush=True)


def names() -> None:
    known = (*fields(candy_engine.Assumptions), *fields(candy_engine.Brief))
    _tell({"names": [one.name for one in known], "source": candy_engine.__file__})


def plan(**work: object) -> None:
    """A short plan is repeated, and its best time is told."""
    warm_up(job := Work(**work))
    times, gains = [], set()
    with event.install_recorder("numba:compile") as compiled:
        while sum(times) < _REPEAT_FOR_SECONDS:
            run, start = prepared(job), time.perf_counter()
            figures = run(_tell)
            times.append(time.perf_counter() - start)
            gains.add((figures["gain"], figures["bound"]))
            del run
    if len(gains) > 1:
        sys.exit(f"The same plan gave different gains and bounds: {gains}.")
    _tell(figures | {"seconds": min(times), "compiled": bool(compiled.buffer)})


def peer(seconds: float, **work: object) -> None:
    from benchmarks.targets.peer import solve

    _tell(solve(*case_of(Work(**work)), seconds)._asdict())


def fareway() -> None:
    from benchmarks import iowa

    with tempfile.TemporaryDirectory() as folder:
        name = iowa.market("fareway", *iowa.split("Fareway"), Path(folder))
    iowa.candy("calibrate", "--apply", "--market", name)


if __name__ == "__main__":
    {job.__name__: job for job in (names, plan, peer, fareway)}[sys.argv[1]](
        **json.loads(sys.argv[2])
    )
