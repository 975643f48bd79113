"""The flags that commands share, and their translation into an operation's arguments."""

import re
from dataclasses import asdict, dataclass, field
from typing import Annotated

from cyclopts import Parameter

from candy_engine.errors import InputError
from candy_engine.model.trade import RANGES
from service.core.files import Target
from service.core.shorthand import parse_capacity, parse_store

_OUTPUT_FLAGS = ("json", "export", "overwrite")

Market = Annotated[
    str | None, Parameter(help="A market's name or folder. Default: CANDY_MARKET, or atlanta.")
]
Json = Annotated[bool, Parameter(name="--json", help="Print the result as JSON.")]
Overwrite = Annotated[bool, Parameter(help="Replace a file that exists.")]
Weights = Annotated[
    list[str] | None,
    Parameter(
        name=["--weights", "--weight"],
        help="The overlay's weights, as FIELD=WEIGHT,FIELD=WEIGHT. A field left out weighs 0.",
    ),
]


def _assumption(name: str) -> Parameter:
    return Parameter(help=RANGES[name].meaning, group="Assumptions")


def _scenario(text: str) -> Parameter:
    return Parameter(help=text, group="Scenario")


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Output:
    """Which market, and where the result goes."""

    market: Market = None
    json: Json = False
    export: Annotated[
        str | None, Parameter(help="Also write the result to a .csv, .xlsx or .geojson file.")
    ] = None
    overwrite: Overwrite = False

    def arguments(self) -> dict[str, object]:
        """Flags that were not given are null, so the operation's own defaults apply."""
        return {key: value for key, value in asdict(self).items() if key not in _OUTPUT_FLAGS}

    def export_target(self) -> Target | None:
        """Where --export writes. Ask before the work, which a name that is taken would waste."""
        if self.export is None:
            return None
        from service.core.exports.formats import FORMATS

        return Target.checked(self.export, FORMATS, overwrite=self.overwrite)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Common(Output):
    """Those of a command that runs the market."""

    scenario: Annotated[
        str | None, _scenario("Start from a saved scenario. The other flags apply on top of it.")
    ] = None
    add: Annotated[
        list[str],
        _scenario(
            "Open a store: TYPE@LAT,LON[@SIZE[@SEG+SEG[@NAME]]],"
            " or an imported candidate's id. Repeatable."
        ),
    ] = field(default_factory=list)
    remove: Annotated[list[str], _scenario("Close stores, by id.")] = field(default_factory=list)
    capacity_scale: Annotated[
        list[str], _scenario("Scale a center's capacity: CENTER[:CATEGORY]=FACTOR. Repeatable.")
    ] = field(default_factory=list)
    base_spend: Annotated[float | None, _assumption("base_spend")] = None
    income_elasticity: Annotated[float | None, _assumption("income_elasticity")] = None
    child_boost: Annotated[float | None, _assumption("child_boost")] = None
    critical_mass: Annotated[float | None, _assumption("critical_mass")] = None
    specialty_affinity: Annotated[float | None, _assumption("specialty_affinity")] = None
    beta: Annotated[float | None, _assumption("beta")] = None
    alpha: Annotated[float | None, _assumption("alpha")] = None
    max_km: Annotated[float | None, _assumption("max_km")] = None
    outside_option: Annotated[float | None, _assumption("outside_option")] = None

    def arguments(self) -> dict[str, object]:
        return super().arguments() | {
            "add": [self._store(text) for text in self.add],
            "remove": split_commas(self.remove),
            "capacity_scale": [parse_capacity(text) for text in self.capacity_scale],
        }

    def _store(self, text: str) -> dict[str, object]:
        try:
            return parse_store(text)
        except InputError as error:
            from service.cli.call import terminal
            from service.core.requests import Request
            from service.features.sites.own_sites import imported_site

            if site := imported_site(text, terminal().build(Request(market=self.market))):
                return site
            raise InputError(f"{error} Or give the id of an imported candidate.") from None


NO_OUTPUT, NO_FLAGS = Output(), Common()


def split_commas(values: list[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def parse_weights(given: list[str] | None) -> dict[str, str] | None:
    weights: dict[str, str] = {}
    for text in split_commas(given or []):
        if not (pair := re.fullmatch(r"([^=]+?)\s*=\s*(.+)", text)):
            raise InputError(f"Write a weight as FIELD=WEIGHT, such as pop=0.5, not {text!r}.")
        if pair[1] in weights:
            raise InputError(f"The weight of {pair[1]} is given twice.")
        weights[pair[1]] = pair[2]
    return weights or None
