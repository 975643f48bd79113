"""Python's settings for a process whose quick calls run beside long ones."""

import functools
import gc
import os
import sys
from contextlib import nullcontext, suppress

_NICENESS = 10


def share_the_interpreter() -> None:
    # A quick call releases the GIL at every kernel. By default it would then wait 5 ms behind
    # a busy thread to get it back.
    sys.setswitchinterval(0.0005)
    gc.freeze()  # a full collection would otherwise walk every loaded module, and stall all calls
    if sys.version_info < (3, 12):
        # Until Python 3.12 dropped it, a cached property had one lock for all objects. A call would
        # wait at it for another caller's whole proof, and could not be stopped there.
        no_lock = property(lambda _: nullcontext(), lambda *_: None)
        functools.cached_property.lock = no_lock  # type: ignore[attr-defined]


def lower_priority() -> None:
    """Of this thread and those that it starts. Only Linux can do so for less than a process."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(_NICENESS)
