"""Reading the dashboard's links. A part that cannot be used is dropped, and the rest loads."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, get_args
from urllib.parse import parse_qsl

from candy_engine import limits
from candy_engine.errors import InputError, check_range, unknown
from candy_engine.model.trade import RANGES
from candy_engine.screening.study import field_name
from candy_engine.wording import by_reader, named
from service.core.cash.requests import CashRequest
from service.core.formatting import parse_money
from service.core.requests import CASH_TERMS, ScenarioRequest
from service.core.shorthand import parse_capacity, parse_store
from service.features.maps.hex_layers import offered_layers
from service.features.maps.requests import CellOptions, ZoneLayerName
from service.features.planning.requests import Objective
from service.features.scenarios.link_rules import GivenRoom, GivenRules, rules_of
from service.features.screening.models import screen_of, tested_values, weighted_criteria
from warehouse.build.published import Build

VERSION = "1"
_WITHOUT_SUBSTITUTION = 9  # how many numbers `p` holds in a link that was made before it existed
_T = TypeVar("_T")


class LinkReader:
    def __init__(self, link: str) -> None:
        self._dropped: list[tuple[str, str]] = []
        self._values: dict[str, str] = {}
        for key, value in parse_qsl(self._hash_of(link.strip()), keep_blank_values=True):
            if key in self._values:
                self.drop(key, value, f"{key[:40]} is given twice; the first is used.")
            else:
                self._values[key] = value
        if (version := self.take("v")) not in ("", VERSION):
            self.drop("v", version, f"This release knows version {VERSION}, and read it as that.")

    def take(self, key: str) -> str:
        return self._values.pop(key, "")

    def drop(self, key: str, value: object, reason: object) -> None:
        text = value if isinstance(value, str) else json.dumps(value)
        self._dropped.append((f"{key}={text}"[:120], str(reason)))

    def finish(self) -> list[tuple[str, str]]:
        """Each dropped part with its reason. Keys that were never read are dropped too."""
        for key in list(self._values):
            self.drop(key, self.take(key), "This is not a key of view links.")
        return self._dropped

    def scenario(self, build: Build) -> CashRequest:
        """The assumptions, changes and cash terms, without any part that fails on this build."""

        def run(arguments: dict[str, Any]) -> ScenarioRequest:
            request = ScenarioRequest.parse(arguments)
            request.outcome(build)
            return request

        def run_with(name: str, values: list[object]) -> ScenarioRequest:
            return run(kept | {name: values})

        numbers = self.take("p")
        kept: dict[str, Any] = self._assumptions(numbers)
        if kept and not self._attempt("p", numbers, lambda: run(kept)):
            kept = {}
        lists = {
            "remove": self._items("shut", "closed", ",", str.strip),
            "exits": self._items("exits"),
            "capacity_scale": self._items("scales", "cap", "|", parse_capacity),
            "add": self._items("stores", "scn", "|", parse_store),
            "add_capacity": self._items("add_capacity"),
            "remove_competitors": self._items("remove_competitors"),
            "add_competitors": self._items("add_competitors"),
        }
        for name, items in lists.items():
            kept[name] = self._usable(items, partial(run_with, name)) if items else []
        return CashRequest.parse(kept | (self.read("terms", partial(_terms, build)) or {}))

    def view(self, build: Build) -> dict[str, object]:
        stores = tuple(build.tables["stores"]["id"].to_pylist())

        def segment(text: str) -> str:
            build.market.trade.segment_index(text)
            return text

        read = self.read
        return {
            "mode": read("mode", partial(_one_of, "mode", get_args(ZoneLayerName))),
            "segment": read("seg", segment),
            "selected": read("sel", lambda geoid: build.zones.ids[build.zones.row(geoid)]),
            "competitors": read("comp", partial(_one_of, "value", ("0", "1"))) != "0",
            "budget": read("budget", _budget),
            "objective": read("objective", partial(_one_of, "objective", get_args(Objective))),
            "store": read("store", partial(_one_of, "store", stores)),
            "room": read("room", lambda text: GivenRoom.parse(_json_object(text))),
        }

    def rules(self, build: Build) -> GivenRules | None:
        drop = partial(self.drop, "rules")
        return self.read("rules", lambda text: rules_of(_json_object(text), build, drop))

    def read(self, key: str, parse: Callable[[str], _T]) -> _T | None:
        text = self.take(key).strip()
        return self._attempt(key, text, lambda: parse(text)) if text else None

    def screening(self, build: Build) -> dict[str, object]:
        """The screening view's settings, without any that fail on this build."""

        def cell(text: str) -> str:
            cells = screen_of(build).cells
            return cells.names[cells.row(text)]

        def layer(text: str) -> str:
            offered = offered_layers(screen_of(build), CellOptions())
            return _one_of("layer", ("open", *offered), text)

        def weights(text: str) -> dict[str, float]:
            pairs = dict(pair.partition(":")[::2] for pair in text.replace(" ", "+").split(","))
            given = CellOptions.parse({"weights": pairs}).weights or {}
            weighted_criteria(screen_of(build), given)
            return {field_name(name): weight for name, weight in given.items()}

        texts = self._within_limit("like", self.take("like").replace(",", " ").split())
        like = [self._attempt("like", text, partial(cell, text)) for text in texts]
        hot = self.read("hot", lambda text: tested_values(screen_of(build), text, None)[0])
        return {
            "screen": self.read("screen", layer),
            "weights": self.read("w", weights),
            "like": list(dict.fromkeys(filter(None, like))) or None,
            "cell": self.read("cell", cell),
            "hot": None if hot == "overlay" else hot,
            "unserved": self.read("free", partial(_one_of, "value", ("0", "1"))),
        }

    def _hash_of(self, link: str) -> str:
        if re.match(r"\w+=", link):  # a bare hash, in which a name may hold a `#`
            return link
        if "#" not in link and re.match(r"https?://", link):
            self.drop("link", link, "This link holds no view" + by_reader(": it has no `#`.", "."))
            return ""
        return link.split("#", 1)[-1]

    def _attempt(self, key: str, value: object, read: Callable[[], _T]) -> _T | None:
        try:
            return read()
        except InputError as error:
            self.drop(key, value, error)
            return None

    def _assumptions(self, text: str) -> dict[str, float]:
        numbers = text.split(",")
        if text and len(numbers) not in (_WITHOUT_SUBSTITUTION, len(RANGES)):
            self.drop("p", text, f"p holds {len(RANGES)} numbers, not {len(numbers):,}.")
            return {}
        found = {
            name: self._attempt("p", f"{name}:{number}", partial(_assumption, name, number))
            for name, number in zip(RANGES, numbers, strict=False)
            if number.strip()
        }
        return {name: value for name, value in found.items() if value is not None}

    def _items(
        self,
        json_key: str,
        short_key: str = "",
        separator: str = ",",
        parse: Callable[[str], object] = str,
    ) -> list[tuple[str, object, object]]:
        """A list's items, each with the key and the text that it came from. The JSON form wins."""
        whole, short = self.take(json_key), short_key and self.take(short_key)
        listed = self._attempt(json_key, whole, lambda: _json_list(whole)) if whole else None
        if listed is not None:
            return [(json_key, item, item) for item in self._within_limit(json_key, listed)]
        texts = self._within_limit(short_key, [t for t in short.split(separator) if t.strip()])
        read = ((text, self._attempt(short_key, text, partial(parse, text))) for text in texts)
        return [(short_key, text, item) for text, item in read if item is not None]

    def _within_limit(self, key: str, items: list[_T]) -> list[_T]:
        if (extra := len(items) - limits.SCENARIO_STORES) > 0:
            reason = f"A list in a link holds at most {limits.SCENARIO_STORES:,} items."
            self.drop(key, f"... ({extra:,} more)", reason)
        return items[: limits.SCENARIO_STORES]

    def _usable(
        self, items: list[tuple[str, object, object]], run: Callable[[list[object]], object]
    ) -> list[object]:
        """The items that run. All are tried at once first, since most links have no fault."""
        try:
            run(values := [item for _, _, item in items])
        except InputError:
            values = [
                item for key, text, item in items if self._attempt(key, text, partial(run, [item]))
            ]
            if values and not self._attempt(items[0][0], "... (all)", partial(run, values)):
                return []
        return values


def _assumption(name: str, text: str) -> float:
    try:
        value = float(text.strip().replace(" ", "+"))  # 1e+06 arrives as "1e 06"
    except ValueError:
        raise InputError(
            f"{named(name, first=True)} must be a number, not {text[:40]!r}."
        ) from None
    check_range(name, value, *RANGES[name].allowed)
    return value


def _budget(text: str) -> float:
    check_range("budget", amount := parse_money(text.replace(" ", "+")), 0, limits.DOLLARS)
    return amount


def _one_of(kind: str, known: tuple[str, ...], text: str) -> str:
    if text not in known:
        raise unknown(kind, text, known)
    return text


def _terms(build: Build, text: str) -> dict[str, object]:
    found = _json_object(text)
    for name in found:
        _one_of("term", CASH_TERMS, name)
    CashRequest.parse(found).terms(build)
    return found


def _json_object(text: str) -> dict[str, Any]:
    if not isinstance(found := _json(text), dict):
        raise InputError("This should be a JSON object.")
    return found


def _json_list(text: str) -> list[object]:
    if not isinstance(found := _json(text), list):
        raise InputError("This should be a JSON list.")
    return found


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
