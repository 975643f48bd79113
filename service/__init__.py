"""Every way in to Candy Engine. From Python, `call` is the one public name."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from service.core.frames import CallResult

__all__ = ["call"]


def call(operation: str, /, **arguments: Any) -> "CallResult":
    """Run an operation as `candy call` does, and return its result as a dict of plain data.

    A pandas or Polars frame may stand for a list of records, and a Series or an array for a list.
    The result's `to_pandas` and `to_polars` give its tables as frames.

    >>> call("what_if", remove=["s2"], max_km=10).to_pandas("stores")  # doctest: +SKIP

    Input that cannot be used raises `candy_engine.InputError`.
    """
    from candy_engine.frames import to_python
    from service.core.frames import CallResult
    from service.core.operation import Context
    from service.core.registry import find_operation

    found = find_operation(operation)
    plain = {name: to_python(value, f"table for {name}") for name, value in arguments.items()}
    result = CallResult(found(plain, Context()).model_dump(mode="json"))
    result.operation = found.name
    return result
