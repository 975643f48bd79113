"""The `[area]` table of `market.toml`: where we may open."""

from typing import Annotated

from pydantic import Field

from warehouse.market.checked import Checked

MOST_KM = 1000


class Circle(Checked):
    lon: float = Field(ge=-180, le=180)
    lat: float = Field(ge=-90, le=90)
    km: float = Field(gt=0, le=MOST_KM)


class AreaSettings(Checked):
    """The area is all that these name together."""

    counties: list[Annotated[str, Field(pattern=r"^\d{5}$")]] = Field(default_factory=list)
    states: list[str] = Field(default_factory=list)
    around: Circle | None = None
    us: bool = False
    buffer: bool | None = None
    """Whether to load the national tracts within reach. Folders made before it have none."""

    @property
    def is_named(self) -> bool:
        return bool(self.counties or self.states or self.around or self.us)

    @property
    def is_plain(self) -> bool:
        """Whether it is only a list of counties, as every folder from before the bundle has."""
        return not (self.buffer or self.states or self.around or self.us)
