"""The list of operations. Every way in derives what it offers from `OPERATIONS`.

A function marked `@operation` in a module of a feature's `operations/` is on that list.
All of those load for every command, so they import what is slow inside their functions.
"""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from candy_engine.errors import unknown
from service.core.operation import Operation
from service.core.presenters import features


def _discover() -> dict[str, Operation[Any, Any]]:
    modules = [
        import_module(f"{package.__name__}.{module.name}")
        for package in (import_module(f"{feature.__name__}.operations") for feature in features())
        for module in iter_modules(package.__path__)
    ]
    values = (value for module in modules for value in vars(module).values())
    found = {value.name: value for value in values if isinstance(value, Operation)}
    return dict(sorted(found.items()))


OPERATIONS = _discover()


def find_operation(name: str) -> Operation[Any, Any]:
    if (spelled := name.replace("-", "_")) not in OPERATIONS:
        raise unknown("operation", name, OPERATIONS)
    return OPERATIONS[spelled]
