"""`candy market set`"""

import tomllib
from contextlib import suppress

from candy_engine.errors import InputError
from service.cli.app import app
from service.cli.options import Market
from service.cli.output import say, show
from service.core.formatting import parse_money
from warehouse.market.home import SETTINGS_FILE, MarketFolder, find_market

_LISTS = {
    *("area.counties", "area.states", "sources.skip_tracts", "competitors.categories"),
    *("competitors.osm_tags", "competitors.excluded_categories", "competitors.excluded_names"),
    "competitors.chains",
}


@app["market"].command(name="set")
def set_values(*settings: str, market: Market = None) -> None:
    """Change settings in a market's market.toml. Nothing is written unless the market then builds.

    Parameters
    ----------
    settings
        Each as KEY=VALUE, such as trade.margin=40% or formats.store.cost=1.2M. KEY= removes it.
    """
    from service.core.builds import change_market
    from warehouse.market.edits import edited_settings
    from warehouse.market.history import Change
    from warehouse.market.inputs import Inputs

    if bare := [pair for pair in settings or [""] if not pair.partition("=")[0] or "=" not in pair]:
        raise InputError(f"Give KEY=VALUE, such as trade.margin=0.4, not {bare[0]!r}.")
    values = {key.strip(): _value(text) for key, text in (pair.split("=", 1) for pair in settings)}

    for key in values.keys() & _LISTS:
        text = next(pair.partition("=")[2] for pair in settings if pair.strip().startswith(key))
        if text.strip() and not isinstance(values[key], list):
            values[key] = _listed(key, text)

    def changes(inputs: Inputs) -> Change:
        edited = edited_settings(inputs.files[SETTINGS_FILE], values)
        return Change({SETTINGS_FILE: edited}, f"Set {' '.join(settings)}")

    folder = find_market(market)
    _check_impacts(values, folder)
    build = change_market(folder, changes)
    for key, value in values.items():
        show(f"Removed {key}" if value is None else f"{key} = {value!r}")
    show(f"Saved in {build.folder.path / SETTINGS_FILE}", wrap=False)


def _check_impacts(values: dict[str, object], folder: MarketFolder) -> None:
    """A build does not check their ids, so that closing a store never stops a market building."""
    keys = (key.split(".") for key, value in values.items() if value is not None)
    if pairs := [key[1:] for key in keys if key[0] == "impacts" and len(key) == 3]:
        from service.core.builds import current_build
        from warehouse.fit.openings import check_impact

        ours = current_build(folder, say).tables["stores"]["id"].to_pylist()
        for store, neighbour in pairs:
            check_impact(store, neighbour, ours)


def _listed(key: str, text: str) -> list[str]:
    """A list as `market new` takes it, since PowerShell strips the quotes that TOML needs."""
    from warehouse.national.counties import resolve_counties
    from warehouse.national.states import resolve_states

    if key in ("area.counties", "area.states"):
        return (resolve_counties if key == "area.counties" else resolve_states)(text.strip(" []"))
    return [part.strip() for part in text.strip(" []").split(",") if part.strip()]


def _value(text: str) -> object:
    """As TOML reads it, or else as a percentage, as dollars, or as plain text."""
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(f"value = {text}")["value"]
    with suppress(InputError):
        return parse_money(text[:-1]) / 100 if text.endswith("%") else parse_money(text)
    return text or None
