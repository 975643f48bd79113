"""A setting's value as people type it, and as they read it."""

import tomllib
from contextlib import suppress

from candy_engine.errors import InputError
from service.core.formatting import listed, parse_money
from service.features.data.setting_list import Known, known_setting
from warehouse.national.counties import counties_by_code, resolve_counties
from warehouse.national.states import STATES, resolve_states

_OTHER_LISTS = ("sources.skip_tracts", "competitors.excluded_categories")
_CATEGORIES = "competitors.categories"  # Overture writes pet_store
_PLACES = {"area.counties": resolve_counties, "area.states": resolve_states}


def value_of(key: str, given: object) -> object:
    """What to store for a value that is JSON, or text such as `35%` or `900k`. None removes."""
    known = known_setting(key)
    kind = known.kind if known else "list" if key in _OTHER_LISTS else None
    if isinstance(given, list) and given and key in _PLACES:
        return _PLACES[key]("; ".join(map(str, given)))
    if not isinstance(given, str):
        return given
    value = _typed(text := given.strip())
    if kind == "text" and value is not None:
        return value if isinstance(value, str) else text
    if kind != "list" or value is None or isinstance(value, list):
        return value
    # A list goes by commas, since PowerShell strips the quotes that TOML needs.
    if key in _PLACES:
        return _PLACES[key](text.strip(" []"))
    parts = [part.strip() for part in text.strip(" []").split(",") if part.strip()]
    return ["_".join(part.lower().split()) for part in parts] if key == _CATEGORIES else parts


def _typed(text: str) -> object:
    """As TOML reads it, or else as a percentage, as dollars, or as plain text."""
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        return tomllib.loads(f"value = {text}")["value"]
    with suppress(InputError):
        amount = parse_money(text[:-1]) / 100 if text.endswith("%") else parse_money(text)
        return float(f"{amount:.15g}")  # 1.1M is 1,100,000 and not a hair more
    return text or None


def text_of(known: Known, value: object) -> str:
    """What `value_of` reads back as the same value."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        if known.key == "area.counties":
            return "; ".join(map(_county, value))
        text = ", ".join(map(str, value))
        return text.replace("_", " ") if known.key == _CATEGORIES else text
    if not isinstance(value, int | float):
        return str(value)
    if known.kind == "share":
        return f"{100 * value:.10g}%"
    return f"${value:,.15g}" if known.kind == "money" else f"{value:.15g}"


def in_a_sentence(known: Known, value: object) -> str:
    choices = known.choices or {}
    if isinstance(value, list):
        return listed([text_of(known, [one]) for one in value]) or "none"
    return choices.get(text := text_of(known, value), text)


def _county(code: str) -> str:
    county = counties_by_code().get(code)
    return f"{county.full_name}, {STATES[code[:2]].postal}" if county else code
