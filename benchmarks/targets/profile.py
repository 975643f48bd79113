"""Where a row's time goes: by step, by function, and whether its kernels' loops are vectorised.

It knows the planner only by `find_sites`, by the stages that it reports, and through numba.
"""

import cProfile
import gc
import os
import pstats
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from unittest import mock

import numba
from numba.core.registry import CPUDispatcher

from benchmarks.measure import duration, peak_bytes
from benchmarks.targets import job
from benchmarks.targets.cells import memory, percent
from benchmarks.targets.rows import Work
from benchmarks.targets.trees import ROOT
from benchmarks.targets.work import prepared, warm_up
from candy_engine.progress import Watcher, watched

_FUNCTIONS, _KERNELS = 20, 6
_ARITHMETIC = re.compile(r"= f(?:add|sub|mul|div|cmp) [a-z ]*(<\d+ x )?(?:double|float)")

_Function = tuple[str, int, str]  # file, line and name


def report(work: Work, vectors: bool) -> None:
    if work.market == "fareway":
        job.fareway()
    warm_up(work)
    print(*_by_step(work), sep="\n", flush=True)
    # cProfile sees one thread, and would count the others' work as waiting.
    with mock.patch.dict(os.environ, CANDY_THREADS="1"):
        run = prepared(work)
        with cProfile.Profile() as profile:
            run(lambda _: None)
    stats = pstats.Stats(profile).stats
    busiest = sorted(stats, key=lambda function: -stats[function][2])
    print("\n| Function, on one thread | Calls | Own time | With its calls |\n|---|--:|--:|--:|")
    for function in busiest[:_FUNCTIONS]:
        _, calls, own, whole, _ = stats[function]
        print(f"| {_label(function)} | {calls:,} | {duration(own)} | {duration(whole)} |")
    if vectors:
        print("\n| Kernel | Vector operations | Scalar |\n|---|--:|--:|", flush=True)
        kernels = _kernels()
        for function in [one for one in busiest if one in kernels][:_KERNELS]:
            wide, scalar = operations(kernels[function])
            print(f"| {_label(function)} | {wide} | {scalar} |", flush=True)


def _by_step(work: Work) -> Iterator[str]:
    """A stage runs from its first report to the next stage's."""
    marks: list[tuple[str, float, float]] = []

    def begin(step: str) -> None:
        marks.append((step, time.perf_counter(), time.process_time()))

    begin("Making and running the market")
    run, half = prepared(work), "`find_sites`"

    def found(_: object) -> None:
        nonlocal half
        begin(half := "The proof")

    with watched(Watcher(lambda progress: begin(f"{half}: {progress.stage}"))):
        begin(f"{half}, before any report")
        figures = run(found)
    begin("")
    seconds, cpu = defaultdict(float), defaultdict(float)
    for (step, *start), (_, *end) in pairwise(marks):
        seconds[step] += end[0] - start[0]
        cpu[step] += end[1] - start[1]
    yield "| Step | Time | Cores at work |\n|---|--:|--:|"
    yield from (f"| {s} | {duration(took)} | {cpu[s] / took:.1f} |" for s, took in seconds.items())
    gain, gap = figures["gain"], percent(figures["gap"])
    yield f"\nGain {gain:,.0f}, gap {gap}, peak memory {memory(peak_bytes())}."


def _label(function: _Function) -> str:
    file, _, name = function
    if file == "~":  # built in
        return f"`{name}`"
    path = Path(file)
    return f"`{name}` in {path.relative_to(ROOT) if path.is_relative_to(ROOT) else path.name}"


def _kernels() -> dict[_Function, CPUDispatcher]:
    """Those that Python has called. The copies that are inlined in others have no profile."""
    found = [one for one in gc.get_objects() if type(one) is CPUDispatcher and one.signatures]
    called = (one for one in found if not one.targetoptions.get("no_cpython_wrapper"))
    codes = ((one.py_func.__code__, one) for one in called)
    return {(code.co_filename, code.co_firstlineno, code.co_name): one for code, one in codes}


def operations(kernel: CPUDispatcher) -> tuple[int, int]:
    """Floating-point instructions. It compiles afresh, as numba cannot inspect cached code."""
    fresh = numba.jit(**kernel.targetoptions)(kernel.py_func)
    fresh.compile(signature := kernel.signatures[0])
    # The first function is the kernel itself, and the wrappers after it may hold copies.
    body = fresh.inspect_llvm(signature).partition("\ndefine ")[2].partition("\n}")[0]
    lanes = _ARITHMETIC.findall(body)
    return len(lanes) - lanes.count(""), lanes.count("")
