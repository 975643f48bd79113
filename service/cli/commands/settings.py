"""`candy market set`"""

from candy_engine.errors import InputError
from service.cli.app import app
from service.cli.options import Market
from service.cli.output import say, show
from warehouse.market.home import SETTINGS_FILE, find_market


@app["market"].command(name="set")
def set_values(*settings: str, market: Market = None) -> None:
    """Change settings in a market's market.toml. Nothing is written unless the market then builds.

    Parameters
    ----------
    settings
        Each as KEY=VALUE, such as trade.margin=40% or formats.store.cost=1.2M. KEY= removes it.
    """
    from service.core.operation import Context
    from service.features.data.setting_values import value_of
    from service.features.data.settings import change_settings

    if bare := [pair for pair in settings or [""] if not pair.partition("=")[0] or "=" not in pair]:
        raise InputError(f"Give KEY=VALUE, such as trade.margin=0.4, not {bare[0]!r}.")
    pairs = (pair.split("=", 1) for pair in settings)
    values = {key.strip(): value_of(key.strip(), text) for key, text in pairs}
    build = change_settings(find_market(market), values, Context(say=say))
    for key, value in values.items():
        show(f"Removed {key}" if value is None else f"{key} = {value!r}")
    show(f"Saved in {build.folder.path / SETTINGS_FILE}", wrap=False)
