"""The list of presenters: for each operation, the one function that words its result.

A feature keeps its presenters in `presenter.py`. `candy --help` loads those modules to list the
commands, so they import results only under `TYPE_CHECKING`, and nothing else that is slow.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

from candy_engine.wording import plain_words
from service.core.presentation import Blocks

if TYPE_CHECKING:
    from service.core.exports.sheets import Sheet
    from service.core.results import Result

_Wording = TypeVar("_Wording", bound=Callable[..., Blocks])
_REGISTERED: dict[str, Presenter] = {}


@dataclass(frozen=True)
class Presenter:
    blocks: Callable[..., Blocks]
    command: str | None
    positional: tuple[str, ...]
    sheets: Callable[[Any], list[Sheet]] | None

    @property
    def help(self) -> str:
        return inspect.getdoc(self.blocks) or ""

    @plain_words()
    def workbook(self, result: Result, further: Sequence[Sheet] = ()) -> list[Sheet]:
        """The result's data, the main table first, and last of all the answer in words."""
        from service.core.exports.sheets import sheet_in_words, sheets_of

        return [*(self.sheets or sheets_of)(result), *further, sheet_in_words(self.blocks(result))]


def presents(
    *operations: str,
    command: str | None = None,
    positional: tuple[str, ...] = (),
    sheets: Callable[[Any], list[Sheet]] | None = None,
) -> Callable[[_Wording], _Wording]:
    """Mark the function that words the result of these operations.

    Parameters
    ----------
    command
        Gives the operation a readable command, such as `"scenario save"`. Its help is the
        function's docstring, and its flags derive from the fields of the request.
    positional
        The fields that the command takes without a flag.
    sheets
        The tables of an export, where those that follow from the result's type will not do.
    """

    def register(blocks: _Wording) -> _Wording:
        _REGISTERED.update(
            dict.fromkeys(operations, Presenter(blocks, command, positional, sheets))
        )
        return blocks

    return register


def features() -> list[ModuleType]:
    """The package of each feature. They are found at run time, since they depend on the core."""
    root = import_module("service.features")
    return [import_module(f"{root.__name__}.{one.name}") for one in iter_modules(root.__path__)]


@cache
def presenters() -> dict[str, Presenter]:
    """Every presenter, by the name of its operation."""
    for feature in features():
        import_module(f"{feature.__name__}.presenter")
    return _REGISTERED
