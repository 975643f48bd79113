"""The arguments that the screening operations share."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from candy_engine import limits
from candy_engine.screening.screen import Method
from service.core.requests import FlagAlias, Text


def _listed(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Weights = Annotated[
    dict[Text, Annotated[float, Field(ge=0, le=1e9)]] | None,
    Field(
        max_length=100,
        description="The overlay's weight for each field; one left out weighs 0. They are scaled"
        " to add up to 1. By default the market's, which describe_market lists.",
    ),
    FlagAlias("--weight"),
]
Query = Annotated[
    list[Text],
    BeforeValidator(_listed),
    Field(
        max_length=limits.HEXES,
        description="The H3 cells to find look-alikes of. By default every cell with one of the"
        " market's target shops, which are usually the independents.",
    ),
]
TopN = Annotated[int, Field(ge=1, description="The most cells to list."), FlagAlias("--top")]
Methods = Annotated[list[Method], BeforeValidator(_listed), Field(max_length=20)]
