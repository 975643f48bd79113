"""Every way in to Candy Engine. From Python, `call` is the one public name."""

from typing import Any

__all__ = ["call"]


def call(operation: str, /, **arguments: Any) -> dict[str, Any]:
    """Run an operation as `candy call` does, and return its result as plain data.

    >>> call("what_if", remove=["s2"], max_km=10)["scenario"]["revenue"]  # doctest: +SKIP

    Input that cannot be used raises `candy_engine.InputError`.
    """
    from service.core.operation import Context
    from service.core.registry import find_operation
    from service.core.results import Result

    result: Result = find_operation(operation)(arguments, Context())
    return result.model_dump(mode="json")
