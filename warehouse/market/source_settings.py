"""The `[sources]` and `[competitors]` tables of `market.toml`."""

from typing import Annotated, Literal

from pydantic import Field

from warehouse.market.checked import Checked

ACS_YEAR = 2024
RELEASE = r"\d{4}-\d\d-\d\d\.\d+"

# A tag goes into an Overpass query between quotes, which it must not close.
OsmTag = Annotated[str, Field(pattern=r"^[\w:-]+=[\w:;. -]+$")]
TractId = Annotated[str, Field(pattern=r"^\d{11}$")]


class SourceSettings(Checked):
    acs_year: int = Field(ACS_YEAR, ge=2021, le=2099)
    jobs_year: int = Field(2023, ge=2002, le=2099)
    skip_tracts: list[TractId] = Field(default_factory=list)
    birthplaces: dict[str, Annotated[list[str], Field(min_length=1)]] = Field(default_factory=dict)


class CompetitorSettings(Checked):
    source: Literal["overture", "overpass"] = "overture"
    categories: list[str] = Field(default_factory=list)
    osm_tags: list[OsmTag] = Field(default_factory=list)
    release: Annotated[str, Field(pattern=f"^{RELEASE}$")] | None = None
    beyond_km: float | None = Field(None, ge=0, le=200)
    assume_beyond: bool = True
    min_confidence: float = Field(0.5, ge=0, le=1)
    excluded_categories: list[str] = Field(default_factory=list)
    excluded_names: list[str] = Field(default_factory=list)
    chains: list[str] = Field(default_factory=list)
    chain_shops: int = Field(4, ge=2)
