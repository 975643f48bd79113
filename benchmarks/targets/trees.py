"""A copy of the source to measure: this checkout, or a commit unpacked from git's history."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

ROOT = Path(__file__).parents[2]
LAST_RELEASE = "637a54e"
PACKAGES = ("candy_engine", "warehouse", "dagster_project", "service", "sql")
# numba's cache then lies beside each tree's own source, as it does for a user.
_NOT_INHERITED = ("PYTHONDONTWRITEBYTECODE", "NUMBA_CACHE_DIR", "CANDY_MARKET")


@dataclass
class Tree:
    source: Path
    home: Path

    @property
    def environment(self) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        # `benchmarks` is a namespace package, so a release's markets.py comes before ours.
        path = os.pathsep.join(map(str, dict.fromkeys([self.source, ROOT])))
        return kept | {"PYTHONPATH": path, "CANDY_HOME": str(self.home)}

    @cached_property
    def names(self) -> list[str]:
        """The assumptions and the fields of a brief that it has."""
        found = self.job("names")
        if not Path(found["source"]).is_relative_to(self.source):
            sys.exit(f"Python loaded {found['source']} in place of {self.source}.")
        return found["names"]

    def job(self, name: str, limit: float | None = None, /, **arguments: Any) -> dict[str, Any]:
        """The figures that a job of job.py told. It has no `seconds` if `limit` cut it short."""
        words = [sys.executable, "-P", "-m", "benchmarks.targets.job", name, json.dumps(arguments)]
        try:
            done = subprocess.run(words, env=self.environment, capture_output=True, timeout=limit)
        except subprocess.TimeoutExpired as late:
            told = late.stdout or b""
        else:
            if done.returncode:
                sys.exit(f"The job {name} {arguments} failed.\n{done.stderr.decode()}")
            told = done.stdout
        lines = (json.loads(line) for line in told.splitlines() if line.startswith(b"{"))
        return {name: value for line in lines for name, value in line.items()}

    def newly_installed(self, folder: Path) -> "Tree":
        """A copy as pip leaves one: with Python's bytecode, and with no kernels or warehouse."""
        source, compiled = folder / "source", shutil.ignore_patterns("__pycache__")
        for package in PACKAGES:
            shutil.copytree(self.source / package, source / package, ignore=compiled)
        subprocess.run([sys.executable, "-m", "compileall", "-q", source], check=True)
        return Tree(source, folder / "home")


def unpacked(commit: str) -> Path:
    """It is kept in the user's cache, so that its kernels compile once."""
    full = _git("rev-parse", "--verify", f"{commit}^{{commit}}").decode().strip()
    folder = user_cache_path("candy-engine") / "releases" / full
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=folder.parent))
        archive = _git("archive", full, *PACKAGES, "benchmarks/markets.py")
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(partial, filter="data")
        partial.rename(folder)
    return folder


def _git(*words: str) -> bytes:
    done = subprocess.run(["git", *words], cwd=ROOT, capture_output=True)
    if done.returncode:
        sys.exit(
            f"git cannot unpack the release: {done.stderr.decode().strip()}\n"
            "Fetch the whole history, or leave the release out with --alone."
        )
    return done.stdout
