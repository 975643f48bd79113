"""Whole commands, each in a new process, as a user waits for them."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.targets.trees import Tree

Timed = dict[str, float]
_TURNS = 3


def candy(tree: Tree, *words: object) -> Timed:
    command = [sys.executable, "-P", "-m", "service", *map(str, words)]
    with tempfile.TemporaryFile() as said:
        start = time.perf_counter()
        process = subprocess.Popen(command, env=tree.environment, stdout=said, stderr=said)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        if status:
            said.seek(0)
            sys.exit(f"candy {words[0]} failed in {tree.source}.\n{said.read().decode()}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"seconds": seconds, "peak_bytes": peak_bytes}


def measured(name: str, trees: list[Tree]) -> list[Timed]:
    """Each tree's best time. They take turns, so that a busy spell slows them all alike."""
    turns = range(1 if name == "first" else _TURNS)
    times = [[_COMMANDS[name](tree, turn) for tree in trees] for turn in turns]
    return [min(own, key=lambda one: one["seconds"]) for own in zip(*times, strict=True)]


def _first(tree: Tree, _: int) -> Timed:
    with tempfile.TemporaryDirectory() as folder:
        return candy(tree.newly_installed(Path(folder)), "plan")


def _import(tree: Tree, turn: int) -> Timed:
    """Some of our stores, and one more each turn, so that each import is a change."""
    file = tree.home / "stores.csv"
    stores = (tree.source / "warehouse/bundled/atlanta/stores.csv").read_text(encoding="utf-8")
    header, *rows = stores.splitlines()
    file.write_text("\n".join([header, *rows[: 2 + turn]]), encoding="utf-8")
    return _until_the_answer(tree, "import", "stores", file)


def _setting(tree: Tree, turn: int) -> Timed:
    return _until_the_answer(tree, "market", "set", f"trade.assumptions.beta=2.{turn + 1}")


def _until_the_answer(tree: Tree, *change: object) -> Timed:
    market = ("--market", "changed")
    if not (tree.home / "markets/changed").exists():
        candy(tree, "market", "new", "changed", "--from", "atlanta")
        candy(tree, "call", "what_if", *market)
    steps = [candy(tree, *change, *market), candy(tree, "call", "what_if", *market)]
    seconds, peaks = zip(*(step.values() for step in steps), strict=True)
    return {"seconds": sum(seconds), "peak_bytes": max(peaks)}


_COMMANDS: dict[str, Callable[[Tree, int], Timed]] = {
    "command": lambda tree, _: candy(tree, "plan"),
    "first": _first,
    "import": _import,
    "setting": _setting,
}
