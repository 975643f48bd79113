"""The parts that results share. Money is dollars a year unless a week is named."""

from typing import Any, Literal, Self

import pyarrow as pa
from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from warehouse.build.published import Build

Unit = Literal["dollars", "index"]


def if_given() -> Any:
    return Field(None, exclude_if=lambda value: value is None)


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, defer_build=True)

    @classmethod
    def rows(cls, table: pa.Table) -> list[Self]:
        return [cls.model_validate(row) for row in table.to_pylist()]


class Note(Part):
    code: str
    message: str


class Names(Part):
    """What people call the things that a result gives by id."""

    market: str = ""
    centers: dict[str, str] = Field({})
    categories: dict[str, str] = Field({})

    def center(self, dc: str | None) -> str:
        return "All stores" if dc is None else self.centers.get(dc) or dc

    def category(self, category: str) -> str:
        return self.categories.get(category, category)


def names_of(build: Build) -> Names:
    centers, segments = build.tables["centers"].to_pylist(), build.settings.trade.segments
    return Names(
        market=build.settings.title or build.folder.name,
        centers={center["id"]: center["name"] or center["id"] for center in centers},
        categories={f"specialty:{segment}": label for segment, label in segments.items()},
    )


class Result(Part):
    build: str
    """The id of the data that this result used."""
    sources: list[Note]
    checks: list[Note]
    """Identities that were tested on this result, and hold."""
    caveats: list[Note]
    """Reasons for care that apply to this result."""
    names: SkipJsonSchema[Names] = Field(default_factory=Names, exclude=True)
    """For the presenter alone, so it is in no reply."""

    def for_people(self) -> dict[str, Any]:
        """What an export holds, as JSON has it."""
        return self.model_dump(mode="json")


class Totals(Part):
    """Dollars a year."""

    market: float
    """All demand."""
    captured: float
    """Ours before supply caps."""
    revenue: float
    """Ours after the caps, in an average week."""
    calendar_revenue: float
    """Ours after the caps, week by week through the season."""
    share: float
    """revenue / market"""


class Breakdown(Part):
    """Where all demand goes, in dollars a year."""

    revenue: float
    lost_to_caps: float
    competitors: float
    outside: float
    """Spent elsewhere, although a store is in reach."""
    out_of_reach: float


class CenterLoad(Part):
    dc: str | None
    category: str
    weekly_need: float
    capacity: float | None
    """Dollars a week; null is unlimited."""
    fill: float
    """Share of the need that is shipped in an average week."""
    peak_fill: float
    """The same in the busiest week of the season."""


class SiteTerms(Part):
    """What an added store keeps of the site that it was. Each is left out where unknown."""

    id: str | None = if_given()
    cost: float | None = if_given()
    rent: float | None = if_given()
    address: str | None = if_given()
    floor_area: float | None = if_given()


class StoreSales(Part):
    id: str
    name: str
    type: str
    lon: float
    lat: float
    size: float
    segments: list[str]
    dc: str | None
    captured: float
    revenue: float


def worth_saying(result: Result) -> list[Note]:
    """What a reader of the text should not miss: how trips were measured, and the caveats."""
    return [*(note for note in result.sources if note.code == "travel"), *result.caveats]
