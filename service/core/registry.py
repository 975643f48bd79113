"""The list of operations. Every way in derives what it offers from `OPERATIONS`.

A function marked `@operation` in a module of a feature's `operations/` is on that list.
To load all of those takes most of a second, so `find_operation` loads only the one.
"""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from candy_engine.errors import unknown
from service.core.operation import Operation
from service.core.presenters import features

OPERATIONS: dict[str, Operation[Any, Any]]


def __getattr__(name: str) -> dict[str, Operation[Any, Any]]:
    if name != "OPERATIONS":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _all()


def find_operation(name: str) -> Operation[Any, Any]:
    spelled = name.replace("-", "_")
    likely = (module for module, source in _sources().items() if f"\ndef {spelled}(" in source)
    if found := _defined_in(likely).get(spelled) or _all().get(spelled):
        return found
    raise unknown("operation", name, _all())


@cache
def _all() -> dict[str, Operation[Any, Any]]:
    return dict(sorted(_defined_in(_sources()).items()))


def _defined_in(modules: Iterable[str]) -> dict[str, Operation[Any, Any]]:
    values = (value for module in modules for value in vars(import_module(module)).values())
    return {value.name: value for value in values if isinstance(value, Operation)}


@cache
def _sources() -> dict[str, str]:
    """The text of each module of operations, by its name."""
    packages = (import_module(f"{feature.__name__}.operations") for feature in features())
    return {
        f"{package.__name__}.{file.stem}": file.read_text("utf-8")
        for package in packages
        for file in sorted(Path(package.__path__[0]).glob("[!_.]*.py"))
    }
