"""What an assistant can read: the markets, the method, and a market's manifest and SQL schema."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import mcp.types as types

from candy_engine.errors import unknown
from candy_engine.model.trade import RANGES
from service.core.dispatcher import Dispatcher
from service.core.requests import Request
from warehouse.build.catalog import describe_schema
from warehouse.build.published import Build

_SCHEME = "candy://"
_JSON, _MARKDOWN = "application/json", "text/markdown"


@dataclass(frozen=True)
class _Resource:
    description: str
    media_type: str
    read: Callable[[str | None], str]
    """Takes a market's name."""
    per_market: bool = False


class Resources:
    def __init__(self, dispatcher: Dispatcher) -> None:
        def build(market: str | None) -> Build:
            return dispatcher.context.build(Request.parse({"market": market}))

        self._all = {
            "markets": _Resource(
                "The markets' names, and the default.",
                _JSON,
                lambda _: json.dumps(dispatcher.markets()),
            ),
            "method": _Resource(
                "How demand, capture, supply, plans and forecasts are worked out.",
                _MARKDOWN,
                lambda _: _method(),
            ),
            "manifest": _Resource(
                "What a market's data is: its build, sources, vintages, sizes and settings.",
                _JSON,
                lambda market: _manifest(build(market)),
                per_market=True,
            ),
        }
        if "run_sql" in dispatcher.operations:
            self._all["schema"] = _Resource(
                "The tables, views and columns that run_sql can read.",
                _MARKDOWN,
                lambda market: describe_schema(build(market)),
                per_market=True,
            )

    def listed(self) -> list[types.Resource]:
        return [
            types.Resource(
                uri=_SCHEME + name, name=name, description=one.description, mime_type=one.media_type
            )
            for name, one in self._all.items()
        ]

    def templates(self) -> list[types.ResourceTemplate]:
        return [
            types.ResourceTemplate(
                uri_template=f"{_SCHEME}{name}/{{market}}",
                name=f"{name} of a market",
                description=one.description,
                mime_type=one.media_type,
            )
            for name, one in self._all.items()
            if one.per_market
        ]

    def read(self, uri: str) -> types.ReadResourceResult:
        name, _, market = uri.removeprefix(_SCHEME).partition("/")
        found = self._all.get(name) if uri.startswith(_SCHEME) else None
        if not found or (market and not found.per_market):
            raise unknown("resource", uri, [_SCHEME + name for name in self._all])
        text = found.read(unquote(market) or None)
        content = types.TextResourceContents(uri=uri, mime_type=found.media_type, text=text)
        return types.ReadResourceResult(contents=[content])


def _method() -> str:
    rows = (
        f"| `{name}` | {known.meaning} | {known.usual[0]:g} to {known.usual[1]:g} |\n"
        for name, known in RANGES.items()
    )
    return Path(__file__).with_name("method.md").read_text(encoding="utf-8") + "".join(rows)


def _manifest(build: Build) -> str:
    facts = {
        "market": build.folder.name,
        "build": build.id,
        "sources": build.sources,
        "rows": {name: table.num_rows for name, table in build.tables.items()},
        "settings": build.settings.model_dump(mode="json"),
    }
    return json.dumps(facts, ensure_ascii=False)
