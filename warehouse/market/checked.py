"""Pydantic models that refuse what they do not know, in words that a planner can act on."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from candy_engine.errors import InputError, unknown
from candy_engine.wording import is_plain, labelled, named
from warehouse.market import field_docs

_MOST_REPORTED = 5
_LIMITS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "under"}


class Checked(BaseModel):
    """Takes snake_case or camelCase keys. A null is the same as leaving a key out."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=field_docs.wanted,
        defer_build=True,
    )

    @classmethod
    def parse(cls, values: object) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = [_explain(problem) for problem in error.errors()[:_MOST_REPORTED]]
            raise InputError("\n".join(problems)) from None

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: object) -> object:
        if not isinstance(values, Mapping):
            return values
        known: dict[str, object] = {}
        for key, value in values.items():
            name = re.sub(r"(?<=[a-z0-9])[A-Z]", lambda m: "_" + m[0].lower(), str(key))
            if name not in cls.model_fields:
                raise unknown("key", str(key), cls.model_fields, labelled)
            if name in known:
                raise InputError(f"{named(name, first=True)} is given twice.")
            kind = cls.model_fields[name].annotation
            if isinstance(value, bool) and bool not in (kind, *get_args(kind)):
                raise InputError(f"{named(name, first=True)} cannot be {str(value).lower()}.")
            if value is not None:
                known[name] = value
        return known


def _explain(problem: Mapping[str, Any]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
    where = _plain_place(problem["loc"]) if is_plain() else "".join(steps).lstrip(".")
    if problem["type"] == "missing":
        return f"{where} is needed."
    if problem["type"] == "value_error":
        return f"{where}: {problem['ctx']['error']}" if where else str(problem["ctx"]["error"])
    given = problem["input"]
    shown = f", not {given!r:.60}" if isinstance(given, str | int | float) else ""
    if is_plain() and (must := _plain_rule(problem)):
        return f"{where} must be {must}{shown}."
    if problem["type"] == "model_type":
        return f"{where or 'The arguments'} should be an object of names and values{shown}."
    if problem["type"].startswith("date_"):
        return f"{where} should be a date such as 2027-03-01{shown}."
    if problem["msg"].startswith("Input "):
        return f"{where} {problem['msg'].removeprefix('Input ')}{shown}."
    return f"{where}: {problem['msg']}{shown}."


def _plain_rule(problem: Mapping[str, Any]) -> str | None:
    if problem["type"].startswith(("greater_than", "less_than")):
        ((kind, limit),) = problem["ctx"].items()
        return f"{_LIMITS[kind]} {f'{limit:,.15g}' if isinstance(limit, int | float) else limit}"
    kinds = {"int": "a whole number", "float": "a number", "finite": "a number"}
    return kinds.get(problem["type"].partition("_")[0])


def _plain_place(steps: Sequence[str | int]) -> str:
    """`add[0].size` as "The size of number 1 in the list of new stores"."""
    models, fields = [Checked], set[str]()
    for model in models:
        models += model.__subclasses__()
        fields |= model.model_fields.keys()
    said, field = "", ""
    for step in steps:
        if isinstance(step, int):
            said = f"number {step + 1} in {said}"
        elif step in fields:
            said = f"{named(step)} of {said}" if said and said != named(field) else named(step)
            field = step
        elif not re.search(r"\[|^(constrained-)?(str|int|float|bool)$", step):  # a union's branch
            said = f"{step!r} in {said}"
    return said[:1].upper() + said[1:]
