"""How the program starts and fails."""

import atexit
import gc
import sys
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from cyclopts import CycloptsError

from candy_engine.errors import InputError
from service.cli import commands
from service.cli.app import app
from service.cli.derived import add_presenters_commands, is_derived
from service.cli.optional_imports import skip_optional_imports
from service.cli.output import complain, drop_output, prepare_streams, reader_has_gone
from service.cli.status import showing_status
from service.core.files import guarding_inputs
from warehouse.market import field_docs

_NEW_OBJECTS, _OBJECTS_AT_START = 50_000, 600_000


@cache
def _add_commands() -> None:
    for module in iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    add_presenters_commands()


def _shorten_start(words: list[str]) -> None:
    """What would be wrong in a process that goes on to do something else."""
    skip_optional_imports()
    if words and (is_derived(words[0]) or words[0] in ("call", "import", "market")):
        field_docs.wanted = bool({*app.help_flags} & {*words})
    # Imports leave no garbage, so the first search waits until they are over, and none is at exit.
    gc.set_threshold(_OBJECTS_AT_START)
    gc.callbacks.append(lambda *_: gc.set_threshold(_NEW_OBJECTS))
    atexit.register(gc.freeze)


def main(words: list[str] | None = None) -> int:
    """Run a command. Input that cannot be used exits 2, with a message and no traceback."""
    prepare_streams()
    # At Python's default, a seventh of a short command goes to searching new objects for cycles.
    gc.set_threshold(_NEW_OBJECTS)
    _add_commands()
    owns_process, words = words is None, sys.argv[1:] if words is None else words
    if words[:1] == ["--market"]:  # it reads naturally before the command too
        words = words[2:] + words[:2]
    if owns_process:
        _shorten_start(words)
    try:
        with guarding_inputs(), showing_status():
            app(words, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (InputError, CycloptsError) as error:
        complain(str(error))
        return 2
    except OSError as error:
        if not reader_has_gone(error):
            complain(f"{error.strerror}: {error.filename}" if error.filename else str(error))
            return 1
        drop_output()
    except KeyboardInterrupt:
        return 130
    return 0
