"""`market_settings` and `set_market`"""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field

from candy_engine.errors import InputError
from candy_engine.wording import exact, plain_words
from service.core.operation import Context, Effect, operation
from service.core.requests import Request
from service.core.results import Part, Result
from service.features.data.notes import file_notes
from service.features.data.operations.refresh import RefreshPlan, plan_of
from service.features.data.setting_list import Kind, Known, groups_of, known_setting, label_of
from service.features.data.setting_values import text_of, value_of
from service.features.data.settings import as_written, change_settings, edited
from service.features.data.wording import naming_settings, settings_in_words
from warehouse.market import templates
from warehouse.market.edits import current_content, finish_edit, latest
from warehouse.market.home import BUNDLED, SETTINGS_FILE, MarketFolder
from warehouse.market.inputs import Inputs, read_inputs
from warehouse.market.settings import Settings, parse_settings

Origin = Literal["own", "fitted", "example", "default", "empty"]
_LOW = 5_000
_FIGURES = {
    "money": "an amount of dollars, such as 900k",
    "share": "a share up to 100%, such as 35% or 0.35",
    "number": "a number",
}


class SetRequest(Request):
    settings: dict[Annotated[str, Field(max_length=200)], Any] = Field(min_length=1, max_length=200)
    """Values by dotted key, such as {"trade.margin": "35%", "formats.store.cost": "900k"}. Null
    removes a key, or a whole format."""


class Choice(Part):
    value: str
    label: str


class Setting(Part):
    key: str
    label: str
    meaning: str
    kind: Kind
    value: bool | float | str | list[str] | None
    text: str
    """The value as it would be typed."""
    origin: Origin
    """An `example` is a made-up figure that should be replaced."""
    choices: list[Choice]
    """All that a choice takes, or some that a list might hold."""


class SettingGroup(Part):
    id: str
    """A format's is its key."""
    label: str
    advanced: bool
    removable: bool
    settings: list[Setting]


class MarketSettings(Result):
    market: str
    bundled: bool
    """Whether it is an example that has never been changed, and so cannot be renamed or deleted."""
    groups: list[SettingGroup]
    new_format: str
    """The key to set to a cost to add a format, with NAME for its name."""
    refresh: RefreshPlan


class SettingsSaved(MarketSettings):
    summary: str


@operation(Effect.PRIVATE)
def market_settings(request: Request, context: Context) -> MarketSettings:
    """A market's margin, costs and other usual settings, with the keys that `set_market` takes."""
    folder = context.folder(request.market)
    return MarketSettings(**file_notes(request, context), **_listed(folder))


@operation(Effect.WRITES)
def set_market(request: SetRequest, context: Context) -> SettingsSaved:
    """Change a market's settings. Nothing is saved unless the market then builds."""
    folder = context.folder(request.market)
    values = {key.strip(): _checked(key.strip(), one) for key, one in request.settings.items()}
    _check_readable(folder, values)
    folder = change_settings(folder, values, context).folder
    summary = settings_in_words(values)
    return SettingsSaved(**file_notes(request, context), **_listed(folder), summary=summary)


def _checked(key: str, given: object) -> object:
    try:
        value = value_of(key, given)
    except InputError as error:
        raise InputError(f"{label_of(key)}: {error}") from None
    if key.startswith("formats.") and not re.fullmatch(r"formats\.\w[\w -]{0,59}(\.\w+)?", key):
        raise InputError("A format's name takes up to 60 letters, digits, spaces and hyphens.")
    if value is not None and (known := known_setting(key)) and known.kind in _FIGURES:
        is_figure = isinstance(value, int | float) and not isinstance(value, bool)
        is_percent = isinstance(given, str) and given.strip().endswith("%")
        if (
            not is_figure
            or (known.kind == "share" and abs(value) > 1)  # type: ignore[arg-type]
            or (known.kind == "money" and is_percent)
        ):
            raise InputError(f"{known.label} must be {_FIGURES[known.kind]}, not {given!r:.60}.")
        is_bare = isinstance(given, str) and given.strip().replace(".", "", 1).isdecimal()
        if key.startswith("formats.") and known.kind == "money" and is_bare and 0 < value < _LOW:  # type: ignore[operator]
            typed = str(given).strip()
            raise InputError(
                f"{known.label}: {typed} is very little for a store. Type {typed}k for thousands,"
                f" or ${typed} if you mean dollars."
            )
    return value


def _check_readable(folder: MarketFolder, values: Mapping[str, object]) -> None:
    try:
        with plain_words(False):  # the keys show which setting is meant
            parse_settings(edited(current_content(latest(folder), SETTINGS_FILE) or b"", values))
    except InputError as error:
        raise InputError(naming_settings(exact(error.args[0]), values)) from None


def _listed(folder: MarketFolder) -> dict[str, Any]:
    finish_edit(folder := latest(folder))
    content = current_content(folder, SETTINGS_FILE) or b""
    settings = parse_settings(content)
    whole, stated = settings.model_dump(mode="json"), settings.model_dump(exclude_unset=True)

    def setting(known: Known) -> Setting:
        value = _at(whole, known.key)
        origin = _origin(known, _at(stated, known.key), settings)
        value = known.default if value is None else value
        return Setting.of(
            known,
            value=value,
            text=text_of(known, value),
            origin="empty" if value in (None, "", []) else origin,
            choices=[
                Choice(value=one, label=words) for one, words in (known.choices or {}).items()
            ],
        )

    groups = [
        SettingGroup.of(
            group,
            advanced=group.is_advanced,
            removable=group.id.startswith("formats.") and len(settings.formats) > 1,
            settings=[setting(known) for known in group.settings],
        )
        for group in groups_of(settings)
    ]
    where = {"market": folder.name, "bundled": folder.bundled}
    inputs = Inputs({SETTINGS_FILE: content})
    with suppress(InputError):  # the settings are shown whatever else is wrong
        inputs = read_inputs(folder)
    return where | {"groups": groups, "new_format": "formats.NAME.cost", "refresh": plan_of(inputs)}


def _origin(known: Known, stated: object, settings: Settings) -> Origin:
    name, fit = known.key.rpartition(".")[2], settings.calibration
    if stated is None:
        return "default"
    if fit and fit.values.get(name) == stated and fit.before.get(name, stated) != stated:
        return "fitted"
    if known.key in ("title", "trade.name") or known.key.startswith("area."):
        return "own"
    same_trade = (
        s for s in _starting_settings() if _at(s, "trade.category") == settings.trade.category
    )
    if all(_at(start, known.key) != stated for start in same_trade):
        return "own"
    return "example" if known.kind == "money" or known.key == "trade.margin" else "default"


@cache
def _starting_settings() -> list[dict[str, Any]]:
    files = [*templates.files(), *BUNDLED.glob(f"*/{SETTINGS_FILE}")]
    return [as_written(file.read_bytes()) for file in files]


def _at(values: Any, key: str) -> Any:
    for step in key.split("."):
        values = values.get(step) if isinstance(values, dict) else None
    return values
