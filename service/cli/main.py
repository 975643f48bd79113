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
from service.cli.derived import add_presenters_commands
from service.cli.optional_imports import skip_optional_imports
from service.cli.output import complain, drop_output, prepare_streams, reader_has_gone
from service.cli.status import showing_status
from service.core.files import guarding_inputs


@cache
def _add_commands() -> None:
    for module in iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    add_presenters_commands()


def main(words: list[str] | None = None) -> int:
    """Run a command. Input that cannot be used exits 2, with a message and no traceback."""
    prepare_streams()
    # At Python's default, a seventh of a short command goes to searching new objects for cycles.
    gc.set_threshold(50_000)
    if words is None:  # the process is ours
        words = sys.argv[1:]
        skip_optional_imports()
        atexit.register(gc.freeze)  # or Python would search every object once more as it exits
    _add_commands()
    if words[:1] == ["--market"]:  # it reads naturally before the command too
        words = words[2:] + words[:2]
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
