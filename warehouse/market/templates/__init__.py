"""The settings that a new market starts from, one file for each trade."""

import tomllib
from functools import cache
from pathlib import Path

from candy_engine.errors import unknown
from warehouse.market.edits import edited_settings

_FOLDER = Path(__file__).parent
STARTING_MAX_KM = 30
"""Every template's `max_km`. It is long enough for the country, and is no choice of the user's."""


def files() -> list[Path]:
    return sorted(_FOLDER.glob("*.toml"))


def trades() -> list[str]:
    return [file.stem for file in files()]


def settings_for(trade: str, title: str) -> bytes:
    """The market.toml of a new market in that trade."""
    if trade.lower() not in (known := trades()):
        raise unknown("trade", trade, known)
    return edited_settings((_FOLDER / f"{trade.lower()}.toml").read_bytes(), {"title": title})


@cache
def example_seasons() -> list[dict[str, float]]:
    """The seasons that a market may have been given, and that its user never typed."""
    trades = (tomllib.loads(file.read_text("utf-8"))["trade"] for file in files())
    return [trade["season"] for trade in trades if "season" in trade]
