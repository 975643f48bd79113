"""Installs what a task needs into .venv, once, and then runs it.

  ./run serve [FLAGS]     candy serve
  ./run plan [FLAGS]      candy plan
  ./run test [FLAGS]      the tests
  ./run install [EXTRA]   only install, with an extra such as agents or dev

The variable VENV names another folder than .venv.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / os.environ.get("VENV", ".venv")
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
PYTEST = ["pytest", "--numprocesses", "2", "--dist", "loadfile", "--no-loadscope-reorder"]
NO_EXTRA = "run"


def main(words: list[str]) -> int:
    match words:
        case ["plan" | "serve", *_]:
            install(NO_EXTRA)
            return subprocess.call([PYTHON, "-P", "-m", "service", *words])
        case ["test", *flags]:
            install("test")
            return subprocess.call([PYTHON, "-m", *PYTEST, *flags], cwd=ROOT)
        case ["install", *extras]:
            for extra in extras or [NO_EXTRA]:
                install(extra)
            return 0
    print(__doc__, file=sys.stderr)
    return 2


def install(extra: str) -> None:
    """Do nothing if this extra was installed since the requirements last changed."""
    stamp = VENV / f".{extra}"
    changed = max((ROOT / name).stat().st_mtime for name in ("pyproject.toml", "constraints.txt"))
    if PYTHON.exists() and stamp.exists() and stamp.stat().st_mtime >= changed:
        return
    print(f"Installing Candy Engine into {VENV}. This takes a few minutes, once.", file=sys.stderr)
    if not PYTHON.exists() and subprocess.call([sys.executable, "-m", "venv", VENV]):
        PYTHON.unlink(missing_ok=True)  # or the next run would take this one for whole
        sys.exit("Python could not make a virtual environment. See docs/install.md.")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    package = "." if extra == NO_EXTRA else f".[{extra}]"
    if subprocess.call([*pip, "--constraint", "constraints.txt", "--editable", package], cwd=ROOT):
        sys.exit("The installation failed. docs/install.md lists the systems that have wheels.")
    stamp.touch()
    (VENV / f".{NO_EXTRA}").touch()


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
