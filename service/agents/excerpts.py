"""Shortens a tool's result for its agent, and an agent's report for the manager."""

import json
import re
from collections.abc import Iterator
from typing import Any

from service.agents.transcript import LEFT_OUT

_RESULT_CHARACTERS = 40_000
_REPORT_CHARACTERS = 6_000
_GEOMETRY = ("outline", "geometry")
_PAIR = r"""\\?["'][\w:-]+\\?["']\s*:"""
_PASTED = re.compile(rf"[\[{{]*\s*{_PAIR}(?:.*?{_PAIR}){{3}}(?:.*{_PAIR})?[^\n]*", re.DOTALL)


def excerpt(result: dict[str, Any]) -> dict[str, Any]:
    """The result without its outlines, and with its longest lists cut until it fits."""
    shown: dict[str, Any] = _without_geometry(result)
    left_out: dict[str, int] = {}
    while _size(shown) > _RESULT_CHARACTERS and (lists := list(_lists(shown, ""))):
        path, rows = max(lists, key=lambda found: _size(found[1]) * len(found[1]))
        kept = len(rows) // 2
        left_out[path] = left_out.get(path, 0) + len(rows) - kept
        del rows[kept:]
    return shown | {LEFT_OUT: left_out} if left_out else shown


def without_raw_data(report: str) -> str:
    """An agent's report, without any JSON that it pasted in."""
    cut = " [cut short]" if len(report) > _REPORT_CHARACTERS else ""
    return _PASTED.sub(" [raw data left out]", report[:_REPORT_CHARACTERS]).strip() + cut


def _without_geometry(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_geometry(one) for key, one in value.items() if key not in _GEOMETRY}
    return [_without_geometry(one) for one in value] if isinstance(value, list) else value


def _lists(value: object, path: str) -> Iterator[tuple[str, list[Any]]]:
    """The lists that may be cut. An SQL row is not one, as that would drop columns."""
    if isinstance(value, dict):
        for key, inner in value.items():
            if key not in ("caveats", "columns", "types"):
                yield from _lists(inner, f"{path}.{key}".lstrip("."))
    elif isinstance(value, list) and value:
        yield path, value
        for number, row in enumerate(value):
            if isinstance(row, dict):
                yield from _lists(row, f"{path}[{number}]")


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
