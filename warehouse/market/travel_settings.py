"""The `[travel]` table of `market.toml`."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.market.checked import Checked

Source = Literal["straight", "matrix", "osrm", "pbf"]


class TravelSettings(Checked):
    source: Source | None = None
    url: str | None = None
    file: str | None = None
    reference_speed: float = Field(40.0, ge=1, le=200)
    reach_km: float | None = Field(None, gt=0, le=500)
    table_size: int = Field(100, ge=1, le=1000)
    vintage: str = Field("", max_length=60)

    @model_validator(mode="after")
    def _names_one_source(self) -> Self:
        if self.source == "pbf" and not self.file:
            raise InputError(
                by_reader(
                    'source = "pbf" needs file, the path of an .osm.pbf.',
                    "Routing on a map of roads needs that map's file.",
                )
            )
        if self.source is None and self.url and self.file:
            raise InputError(
                by_reader(
                    'With both url and file, set source to "osrm" or "pbf".',
                    "Choose either a routing server or a map of roads.",
                )
            )
        if self.url and ("@" in self.url or "?" in self.url):
            raise InputError(
                "Anyone who can query the market "
                + by_reader("can read url, so", "can read the routing server's address, so")
                + " it cannot hold a password or a key. "
                + by_reader(
                    "Leave it out, and put the whole address in CANDY_OSRM_URL.",
                    "Ask whoever runs this server to set it there.",
                )
            )
        return self

    def chosen(self, has_matrix: bool) -> Source:
        """The source that is named, or else the one that the other settings imply."""
        if self.source:
            return self.source
        return (
            "osrm" if self.url else "pbf" if self.file else "matrix" if has_matrix else "straight"
        )

    def map_in(self, folder: Path) -> Path:
        return folder / Path(self.file or "").expanduser()


def map_identity(file: Path) -> tuple[int, bytes]:
    """A map's size and first megabyte. With its path or date, a copy would be routed again."""
    with file.open("rb") as content:
        return file.stat().st_size, content.read(2**20)
