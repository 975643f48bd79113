"""A command's flags, derived from the fields of its operation's request."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from cyclopts import Parameter
from pydantic import BaseModel, BeforeValidator
from pydantic.fields import FieldInfo

from candy_engine.errors import InputError
from candy_engine.model.trade import RANGES
from service.cli.file_flags import NO_FILE_FLAGS, FileFlags, candidates_in
from service.cli.options import split_commas
from service.cli.running import terminal
from service.core.formatting import listed
from service.core.requests import (
    CapacityChange,
    CapacityOption,
    FlagAlias,
    NewCapacity,
    NewCompetitor,
    NewStore,
    Request,
    ScenarioRequest,
    StoreExit,
)
from service.core.results import names_of
from service.core.shorthand import (
    parse_added_capacity,
    parse_capacity,
    parse_competitor,
    parse_exit,
    parse_store,
    split_terms,
)
from service.features.sites.own_sites import OwnSite, imported_site
from warehouse.build.published import Build

Given = Mapping[str, Any]
"""All that was typed, by parameter. Some flags need `market` or `reading` to be understood."""

_BY_PLACE, _BY_NAME = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY
_STORE = (
    "As TYPE@LAT,LON[@SIZE[@SEG+SEG[@NAME]]], or an imported candidate's id, then"
    " [,year=N][,replaces=ID][,cost=DOLLARS][,rent=DOLLARS]. Repeatable."
)


@dataclass(frozen=True)
class Flag:
    """How a field is typed in a terminal, and how the text becomes the field's value."""

    kind: Any
    hint: str = ""
    read: Callable[[Any, Given], object] = lambda value, _: value


def flags_of(request: type[Request]) -> dict[str, Flag]:
    """The flag of each field that can be typed. `--market` and `--overwrite` are the command's."""
    # An operation's own fields come first, and those that it inherits after them.
    bases = [base for base in request.__mro__ if issubclass(base, Request)]
    names = sorted(request.model_fields, key=lambda n: sum(n in b.model_fields for b in bases))
    found = {name: _flag(name, request.model_fields[name]) for name in names}
    return {
        name: flag for name, flag in found.items() if flag and name not in ("market", "overwrite")
    }


def parameters_of(
    request: type[Request], flags: Mapping[str, Flag], positional: tuple[str, ...]
) -> Iterator[inspect.Parameter]:
    """The flags as cyclopts reads them from a signature. One that is left out gives `None`."""
    for name, flag in flags.items():
        field = request.model_fields[name]
        words = (" ".join((field.description or "").split()), flag.hint, _default(field))
        options = Parameter(
            help=" ".join(filter(None, words)),
            group=_group(name),
            alias=[mark.flag for mark in field.metadata if isinstance(mark, FlagAlias)],
            negative=None if field.default is True else (),
        )
        yield inspect.Parameter(
            name,
            _BY_PLACE if name in positional else _BY_NAME,
            default=inspect.Parameter.empty if field.is_required() else None,
            annotation=Annotated[flag.kind if field.is_required() else flag.kind | None, options],
        )
    if any(flag.kind is Path for flag in flags.values()):
        yield inspect.Parameter("reading", _BY_NAME, default=NO_FILE_FLAGS, annotation=FileFlags)


def _flag(name: str, field: FieldInfo) -> Flag | None:
    kind, from_text = _bare(field.rebuild_annotation())
    if get_origin(kind) is dict:
        hint = "As NAME=VALUE, separated by commas. Repeatable."
        return Flag(list[str], hint, lambda texts, _: _pairs(name, texts))
    if name in ("remove", "keep_open"):
        return Flag(list[str], "Names will do too. Separate them by commas.", _store_ids)
    if name == "open_in_territories":  # an owner's name may hold a comma
        return Flag(list[str], "Repeatable.", lambda texts, _: "any" if "any" in texts else texts)
    if name == "may_close":
        return Flag(list[str], "Names will do too. Separate them by commas.", _any_or_store_ids)
    if get_origin(kind) is list:
        return _list_flag(*_bare(get_args(kind)[0]))
    if get_origin(kind) is Literal or (kind in (bool, int, float) and not from_text):
        return Flag(kind)
    return None if _is_model(kind) else Flag(str)


def _list_flag(item: Any, from_text: bool) -> Flag | None:
    if item is NewStore:
        return _each(_STORE, _store)
    if item is CapacityChange:
        hint = "As CENTER[:CATEGORY]=FACTOR. Repeatable."
        return _each(hint, lambda text, given: _at_center(parse_capacity(text), given))
    if item is NewCapacity:
        hint = "As CENTER:CATEGORY=WEEKLY[,cost=DOLLARS][,year=N]. Repeatable."
        return _each(hint, lambda text, given: _at_center(parse_added_capacity(text), given))
    if item is CapacityOption:
        hint = "As CENTER:CATEGORY=WEEKLY,cost=DOLLARS. Repeatable."
        return _each(hint, lambda text, given: _at_center(parse_added_capacity(text), given))
    if item is StoreExit:
        return _each("As STORE[,year=N][,cost=DOLLARS]. Repeatable.", _exit)
    if item is NewCompetitor:
        hint = "As [BRAND@]LAT,LON[,size=N][,name=NAME][,carries=CAT+CAT]. Repeatable."
        return _each(hint, lambda text, _: parse_competitor(text))
    if item is OwnSite:
        hint = "Give a file, as `candy import candidates` takes it."
        return Flag(
            Path, hint, lambda file, given: candidates_in(file, given["market"], given["reading"])
        )
    if _is_model(item):
        return None
    split = _amounts if item is float and from_text else split_commas
    return Flag(list[str], "Separate them by commas.", lambda texts, _: split(texts) or None)


def _each(hint: str, read: Callable[[str, Given], object]) -> Flag:
    return Flag(list[str], hint, lambda texts, given: [read(text, given) for text in texts])


def _bare(kind: Any) -> tuple[Any, bool]:
    """A type without its null and its marks, and whether it reads text itself, as dollars do."""
    if get_origin(kind) is Annotated:
        inner, from_text = _bare(get_args(kind)[0])
        return inner, from_text or any(isinstance(m, BeforeValidator) for m in get_args(kind))
    if get_origin(kind) in (Union, UnionType):
        options = [option for option in get_args(kind) if option is not NoneType]
        return _bare(options[0]) if len(options) == 1 else (str, True)
    return kind, False


def _is_model(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def _group(name: str) -> str:
    if name in RANGES:
        return "Assumptions"
    return "Scenario" if name in ScenarioRequest.model_fields else "Parameters"


def _default(field: FieldInfo) -> str:
    if isinstance(field.default, bool) or not isinstance(field.default, str | int | float):
        return ""
    return f"Default: {field.default:{'' if isinstance(field.default, str) else ',.12g'}}."


def _store(text: str, given: Given) -> dict[str, object]:
    text, terms = split_terms(text, "year", "replaces", "cost", "rent", "id")
    if "replaces" in terms:
        terms["replaces"] = _store_id(str(terms["replaces"]), given)
    try:
        return parse_store(text) | terms
    except InputError as error:
        if site := imported_site(text, _build(given)):
            return site | terms
        raise InputError(f"{error} Or give the id of an imported candidate.") from None


def _exit(text: str, given: Given) -> dict[str, object]:
    closure = parse_exit(text)
    return closure | {"id": _store_id(str(closure["id"]), given)}


def _at_center(change: dict[str, object], given: Given) -> dict[str, object]:
    names = names_of(_build(given))
    change["dc"] = _id_of(str(change["dc"]), names.centers)
    own = dict.fromkeys(_build(given).market.trade.categories)
    return change | {"category": _id_of(str(change["category"]), own | names.categories)}


def _store_ids(texts: list[str], given: Given) -> list[str]:
    return [_store_id(text, given) for text in split_commas(texts)]


def _store_id(text: str, given: Given) -> str:
    stores = _build(given).tables["stores"]
    return _id_of(
        text, dict(zip(stores["id"].to_pylist(), stores["name"].to_pylist(), strict=True))
    )


def _any_or_store_ids(texts: list[str], given: Given) -> str | list[str]:
    return "any" if [text.lower() for text in texts] == ["any"] else _store_ids(texts, given)


def _id_of(text: str, names: Mapping[str, str | None]) -> str:
    """People are shown names, so they may type one wherever an id is wanted."""
    found = [id_ for id_, name in names.items() if (name or "").casefold() == text.casefold()]
    if text in names or not found:
        return text
    if len(found) > 1:
        raise InputError(
            f"Several are called {text!r}. Give one of their ids: {listed(found, 12)}."
        )
    return found[0]


def _build(given: Given) -> Build:
    return terminal().build(Request(market=given["market"]))


def _amounts(texts: list[str]) -> list[str]:
    if any(re.search(r"(^|[^\d.])\d{1,3},\d{3}(,|$)", text) for text in texts):
        raise InputError("Commas separate the amounts, so write 3M or 3000000 and not 3,000,000.")
    return split_commas(texts)


def _pairs(name: str, texts: list[str]) -> dict[str, str] | None:
    """A comma starts a new pair only before a name, so `general=1,200,000` stays whole."""
    flag, pairs = "--" + name.replace("_", "-"), dict[str, str]()
    for text in (
        part.strip(" ,") for one in texts for part in re.split(r",(?!\s*\d+(?:[,.]|$))", one)
    ):
        if not text:
            continue
        if not (pair := re.fullmatch(r"([^=]+?)\s*=\s*(.+)", text)):
            raise InputError(f"{flag} takes NAME=VALUE, not {text!r}.")
        if pair[1] in pairs:
            raise InputError(f"{flag} gives {pair[1]} twice.")
        pairs[pair[1]] = pair[2]
    return pairs or None
