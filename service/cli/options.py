"""The flags that commands share, other than those that derive from a request."""

from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Parameter

from service.core.files import Target

Arguments = dict[str, Any]
"""An operation's arguments. Flags that were not given are absent or null."""

_DEFAULT = "Default: CANDY_MARKET, or that of `candy market use`, or atlanta."
Market = Annotated[str | None, Parameter(help=f"A market's name or folder. {_DEFAULT}")]
Json = Annotated[bool, Parameter(name="--json", help="Print the result as JSON.")]
Overwrite = Annotated[bool, Parameter(help="Replace a file or a scenario that exists.")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Output:
    """Where the result goes."""

    json: Json = False
    export: Annotated[
        str | None, Parameter(help="Also write the result to a .csv, .xlsx or .geojson file.")
    ] = None
    overwrite: Overwrite = False

    def export_target(self) -> Target | None:
        """Where --export writes. Ask before the work, which a name that is taken would waste."""
        if self.export is None:
            return None
        from service.core.exports.formats import FORMATS

        return Target.checked(self.export, FORMATS, overwrite=self.overwrite)


NO_OUTPUT = Output()


def split_commas(values: list[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]
