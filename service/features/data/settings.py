"""Changing a market's settings, for `set_market` and for `candy market set`."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from candy_engine.errors import InputError
from service.core.builds import change_market, current_build
from service.core.operation import Context
from service.features.data.wording import settings_in_words
from warehouse.build.published import Build
from warehouse.market.edits import edited_settings
from warehouse.market.history import Change
from warehouse.market.home import SETTINGS_FILE, MarketFolder
from warehouse.market.inputs import Inputs
from warehouse.market.settings import parse_settings
from warehouse.readers.text import decode

# The only settings whose value the server opens or calls.
_OUTSIDE = {"url": "The address of a router", "file": "The road map's file"}


def change_settings(folder: MarketFolder, values: Mapping[str, object], context: Context) -> Build:
    """Set values by dotted key, or remove them by None, if the market then builds."""

    def changes(inputs: Inputs) -> Change:
        before = inputs.files[SETTINGS_FILE]
        after = edited(before, values)
        if not context.local:
            _check_stays_inside(before, after)
        return Change({SETTINGS_FILE: after}, settings_in_words(values))

    _check_impacts(values, folder, context)
    return change_market(folder, changes)


def edited(content: bytes, values: Mapping[str, object]) -> bytes:
    try:
        return edited_settings(content, values)
    except InputError:
        raise
    except (ValueError, TypeError) as error:
        parse_settings(content)  # says what is wrong, if the file is
        raise InputError(f"The settings cannot hold that: {error}") from None


def as_written(content: bytes) -> dict[str, Any]:
    with suppress(tomllib.TOMLDecodeError, InputError):
        return tomllib.loads(decode(content))
    return {}


def _check_stays_inside(before: bytes, after: bytes) -> None:
    """The outcome is checked and not the keys, as a table given whole can hold any setting."""
    former, travel = as_written(before).get("travel"), parse_settings(after).travel
    for name, label in _OUTSIDE.items():
        kept = former.get(name) if isinstance(former, dict) else None
        if getattr(travel, name) not in (None, kept):
            raise InputError(f"{label} can be set only at the terminal of the server's computer.")


def _check_impacts(values: Mapping[str, object], folder: MarketFolder, context: Context) -> None:
    """A build does not check their ids, so that closing a store never stops a market building."""
    keys = (key.split(".") for key, value in values.items() if value is not None)
    if pairs := [key[1:] for key in keys if key[0] == "impacts" and len(key) == 3]:
        from warehouse.fit.openings import check_impact

        ours = current_build(folder, context.say).tables["stores"]["id"].to_pylist()
        for store, neighbour in pairs:
            check_impact(store, neighbour, ours)
