"""The flags that say what to plan."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from cyclopts import Parameter

from candy_engine.errors import InputError
from service.cli.file_flags import NO_FILE_FLAGS, FileFlags, candidates_in
from service.cli.options import split_commas


@Parameter(name="*", group="Plan")
@dataclass(frozen=True, kw_only=True)
class BriefFlags:
    method: Literal["best", "greedy"] | None = None
    """best (the default) searches whole plans; greedy is the published baseline."""
    objective: Literal["calendar_revenue", "revenue", "profit"] | None = None
    """Revenue with supply caps met week by week (the default) or in an average week, or profit."""
    effort: Literal["quick", "normal", "thorough"] | None = None
    """How hard the search and the proof work."""
    types: list[str] = field(default_factory=list)
    """Store formats to choose from, separated by commas."""
    cost: list[str] = field(default_factory=list)
    """A format's cost, such as general=1.2M. Repeatable."""
    min_gain: str | None = None
    """The least that a pick must add a year. Default: 10k."""
    max_picks: int | None = None
    """The most stores to open. Default: 40."""
    candidates: Path | None = None
    """A file of your own sites, as `candy import candidates` takes it."""
    imported_candidates: bool = False
    """Choose from the candidates that were imported into the market."""
    require: list[str] = field(default_factory=list)
    """Sites that must open: TYPE@GEOID, or a candidate's id."""
    exclude: list[str] = field(default_factory=list)
    """Sites that must not open: TYPE@GEOID, a GEOID, or a candidate's id."""
    min_spacing_km: float | None = None
    """The least distance from a pick to any other store of ours."""
    max_stores: list[str] = field(default_factory=list)
    """The most new stores of a format, such as general=3. Repeatable."""
    max_store_loss: float | None = None
    """The largest share of its revenue that an open store may lose, such as 0.05."""
    reading: FileFlags = NO_FILE_FLAGS

    def arguments(self, market: str | None) -> dict[str, object]:
        own = candidates_in(self.candidates, market, self.reading) if self.candidates else None
        return {k: v for k, v in asdict(self).items() if k not in ("cost", "reading")} | {
            "types": split_commas(self.types) or None,
            "costs": _pairs("--cost", self.cost),
            "candidates": own,
            "require": split_commas(self.require),
            "exclude": split_commas(self.exclude),
            "max_stores": _pairs("--max-stores", split_commas(self.max_stores)),
        }


NO_BRIEF_FLAGS = BriefFlags()


def _pairs(flag: str, values: list[str]) -> dict[str, str]:
    for value in values:
        if "=" not in value:
            raise InputError(f"{flag} takes FORMAT=VALUE, not {value!r}.")
    return dict(value.split("=", 1) for value in values)
