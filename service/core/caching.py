"""Keeping what is derived from a build for as long as the build is in use."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from warehouse.build.published import Build

_T = TypeVar("_T")


def cached_per_build(compute: Callable[[Build], _T]) -> Callable[[Build], _T]:
    """Like `functools.cache`, but it does not keep a replaced build in memory."""
    cache: WeakKeyDictionary[Build, _T] = WeakKeyDictionary()

    @wraps(compute)
    def cached(build: Build) -> _T:
        if build not in cache:
            cache[build] = compute(build)
        return cache[build]

    return cached
