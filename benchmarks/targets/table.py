"""Measure the rows one process at a time, and print each as it finishes."""

import os
import sys
from dataclasses import asdict, replace
from pathlib import Path

from benchmarks.measure import duration
from benchmarks.targets import cells, commands
from benchmarks.targets.cells import Figures
from benchmarks.targets.rows import CommandRow, PlanRow, Work
from benchmarks.targets.trees import ROOT, Tree, unpacked

_OURS = ["Work", "`substitution`", "Gain", "Gap", "Time", "Peak memory", "Target", "Tenfold"]
_OTHERS = ["Release", "Gain against it", "SCIP"]
_SECONDS_TO_WRITE_A_PROGRAM = 15


class Table:
    def __init__(
        self, homes: Path, release: str | None, release_seconds: float, peer_seconds: float
    ) -> None:
        """Without a `release`, or with no seconds for the peer, that one is left out."""
        self._ours = Tree(ROOT, homes / "ours")
        self._release = Tree(unpacked(release), homes / "release") if release else None
        self._trees = [self._ours, *filter(None, [self._release])]
        self._release_seconds, self._peer_seconds = release_seconds, peer_seconds
        self._columns = _OURS + _OTHERS[:2] * bool(release) + _OTHERS[2:] * bool(peer_seconds)
        self._release_runs: dict[str, Figures] = {}
        self._peer_runs: dict[str, Figures] = {}
        self._faults: list[str] = []

    def print(self, rows: list[PlanRow | CommandRow]) -> None:
        for tree in self._trees:
            commands.candy(tree, "plan")  # which compiles the kernels and builds Atlanta
        rules = ("--:" if column in _OURS[1:6] else "---" for column in self._columns)
        print(f"| {' | '.join(self._columns)} |\n|{'|'.join(rules)}|", flush=True)
        for row in rows:
            found = self._plan_row(row) if isinstance(row, PlanRow) else self._command_row(row)
            found["Work"] = row.title
            print(f"| {' | '.join(found.get(name, '') for name in self._columns)} |", flush=True)
        if self._faults:
            sys.exit("\n".join(self._faults))

    def _command_row(self, row: CommandRow) -> dict[str, str]:
        ours, *theirs = commands.measured(row.name, self._trees)
        against = {"Release": cells.against_release(ours, *theirs)} if theirs else {}
        return _costs(row, ours) | against | {"SCIP": "has no such command"}

    def _plan_row(self, row: PlanRow) -> dict[str, str]:
        work = row.work
        if work.market in ("nation", "fareway") and not _has_samples():
            return {"Gain": "needs the samples; set `CANDY_SHARED`"}
        ours = _plan(self._ours, work)
        changes = f" ({ours['changes']})" if "changes" in ours else ""
        found = _costs(row, ours) | {
            "`substitution`": "its own" if work.substitution is None else f"{work.substitution:g}",
            "Gain": f"{ours['gain']:,.0f}{changes}",
            "Gap": cells.percent(ours["gap"]),
        }
        if size := row.tenth or row.tenfold:
            other = _plan(self._ours, replace(work, size=size))
            found["Tenfold"] = cells.growth(*((other, ours) if row.tenth else (ours, other)))
        if self._release:
            found |= self._against_release(self._release, row, ours)
        if self._peer_seconds:
            found["SCIP"] = self._against_peer(row, ours)
        return found

    def _against_release(self, release: Tree, row: PlanRow, ours: Figures) -> dict[str, str]:
        if lacking := [one for name, one in row.work.needs.items() if name not in release.names]:
            return {"Release": f"has no {lacking[0]}"}
        theirs = self._release_plan(release, row.work)
        self._check(row, ours, theirs, "The release")
        found = {"Release": f"stopped after {duration(self._release_seconds)}"}
        if "seconds" in theirs:
            found["Release"] = cells.against_release(ours, theirs)
        effort = ""
        if "gain" not in theirs and row.work.effort != "normal":
            theirs = self._release_plan(release, replace(row.work, effort="normal"))
            effort = ", against its plan at `normal`"
        found["Gain against it"] = "it had no plan yet"
        if "gain" in theirs:
            found["Gain against it"] = cells.gain_against_release(ours, theirs) + effort
        return found

    def _release_plan(self, release: Tree, work: Work) -> Figures:
        if repr(work) not in self._release_runs:
            self._release_runs[repr(work)] = _plan(release, work, self._release_seconds)
        return self._release_runs[repr(work)]

    def _against_peer(self, row: PlanRow, ours: Figures) -> str:
        if row.work.request is not None:
            return "its program only opens stores"
        if row.work.market == "atlanta":
            return "its program has no caps on supply"
        work = replace(row.work, effort="normal")  # which means nothing to SCIP
        limit = self._peer_seconds + _SECONDS_TO_WRITE_A_PROGRAM
        plain = self._peer_runs.get(repr(replace(work, substitution=0.0)))
        if work.substitution and plain is not None and plain.get("bound") is None:
            return "not run, as it had no bound at 0"
        if repr(work) not in self._peer_runs:
            arguments = asdict(work) | {"seconds": self._peer_seconds}
            self._peer_runs[repr(work)] = self._ours.job("peer", limit, **arguments)
        if not (theirs := self._peer_runs[repr(work)]):
            return f"no answer in {duration(limit)}"
        self._check(row, ours, theirs, "SCIP")
        return cells.against_peer(ours, theirs)

    def _check(self, row: PlanRow, ours: Figures, theirs: Figures, who: str) -> None:
        self._faults += [f"{row.name}: {one}" for one in cells.contradictions(ours, theirs, who)]


def _plan(tree: Tree, work: Work, limit: float | None = None) -> Figures:
    if work.market == "fareway" and not (tree.home / "markets/fareway").exists():
        tree.job("fareway")
    found = tree.job("plan", limit, **asdict(work))
    # Compiling would count in the time and the memory, and a second run is rid of it.
    return tree.job("plan", limit, **asdict(work)) if found.get("compiled") else found


def _costs(row: PlanRow | CommandRow, ours: Figures) -> dict[str, str]:
    return {
        "Time": duration(ours["seconds"]),
        "Peak memory": cells.memory(ours["peak_bytes"]),
        "Target": cells.against_target(ours, row.target),
    }


def _has_samples() -> bool:
    return Path(os.environ.get("CANDY_SHARED", ROOT.parent / "shared"), "samples").is_dir()
