"""Timing, and the rows of the table."""

import resource
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    what: str
    ours: str
    against: str = ""
    ratio: str = ""


def fastest(*calls: Callable[[], object], seconds: float = 1.0, least: int = 3) -> list[float]:
    """Each call's best time. They take turns, so that a busy spell slows them all alike."""
    best = [float("inf")] * len(calls)
    end, rounds = time.perf_counter() + seconds, 0
    while rounds < least or time.perf_counter() < end:
        for at, call in enumerate(calls):
            turn_ends = time.perf_counter() + 0.02
            while (start := time.perf_counter()) < turn_ends:
                call()
                best[at] = min(best[at], time.perf_counter() - start)
        rounds += 1
    return best


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def compared(what: str, ours: float, peer: str, theirs: float) -> Row:
    ratio = theirs / ours
    shown = f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.1f}"
    return Row(what, duration(ours), f"{peer}: {duration(theirs)}", f"{shown}x")


def peak_bytes() -> int:
    # On Linux getrusage carries the parent's peak over into a new process; VmHWM does not.
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
