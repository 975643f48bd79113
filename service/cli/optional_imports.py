"""Keeping libraries from loading optional packages that no command needs.

pyarrow and DuckDB import pandas to ask whether a value is a data frame, and numba imports SciPy's
BLAS and cffi to see whether they exist. That is a quarter of a short command. Each library does
without, as it must where the package is not installed.
"""

import sys
from traceback import walk_stack

# Compiled code has no frames, so the importer that shows is whoever called it.
_NEED_NO_PANDAS = ("candy_engine", "warehouse", "service", "pyarrow", "duckdb")
_PROBED_BY_NUMBA = ("scipy.linalg", "cffi")


class _Refusal:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if (name == "pandas" and _importer() in _NEED_NO_PANDAS) or (
            name in _PROBED_BY_NUMBA and _numba_is_loading()
        ):
            raise ModuleNotFoundError(f"No command needs {name} here.", name=name)


def skip_optional_imports() -> None:
    """Only for a process of our own. A caller from Python may well pass pandas frames."""
    sys.meta_path.insert(0, _Refusal())


def _callers() -> list[tuple[str, str]]:
    """The package and the function of each frame that led to this import, the nearest first."""
    frames = (frame for frame, _ in walk_stack(sys._getframe()))
    named = ((frame.f_globals.get("__name__", ""), frame.f_code.co_name) for frame in frames)
    return [
        (module.partition(".")[0], function)
        for module, function in named
        if module != __name__ and "importlib" not in module
    ]


def _importer() -> str:
    return _callers()[0][0]


def _numba_is_loading() -> bool:
    return _importer() == "numba" and ("numba", "<module>") in _callers()
