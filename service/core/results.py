"""The parts that results share. Money is dollars a year unless a week is named."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

import pyarrow as pa
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, WrapValidator
from pydantic.json_schema import SkipJsonSchema

from candy_engine.wording import Message
from warehouse.build.published import Build
from warehouse.market import field_docs

Unit = Literal["dollars", "index"]
Said = Annotated[
    str,
    WrapValidator(lambda text, check: text if isinstance(text, Message) else check(text)),
    PlainSerializer(str, return_type=str),
]
"""Text that keeps both its wordings, and is written out in that of whoever reads it then."""


def if_given() -> Any:
    """A field that is left out of the reply when it is null."""
    return Field(None, exclude_if=lambda value: value is None)


def if_any() -> Any:
    """A mapping that is left out of the reply when it is empty."""
    return Field({}, exclude_if=lambda value: not value)


def known(value: float) -> float | None:
    """NaN, which the engine uses for an unknown value, is null in a result."""
    return None if math.isnan(value) else float(value)


class Part(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        from_attributes=True,
        use_attribute_docstrings=field_docs.wanted,
        defer_build=True,
    )

    @classmethod
    def of(cls, source: object, /, **given: Any) -> Self:
        """Take each field that is not `given` from the attribute of `source` that has its name."""
        rest = (name for name in cls.model_fields if name not in given and hasattr(source, name))
        return cls(**given, **{name: getattr(source, name) for name in rest})

    @classmethod
    def rows(cls, table: pa.Table) -> list[Self]:
        return [cls.model_validate(row) for row in table.to_pylist()]


@dataclass(frozen=True)
class Note:
    code: str
    message: Said


class Names(Part):
    """What people call the things that a result gives by id."""

    market: str = ""
    centers: dict[str, str] = Field({})
    categories: dict[str, str] = Field({})

    def center(self, dc: str | None) -> str:
        return "All stores" if dc is None else self.centers.get(dc, dc)

    def category(self, category: str) -> str:
        return self.categories.get(category, category)


def names_of(build: Build) -> Names:
    centers, segments = build.tables["centers"].to_pylist(), build.settings.trade.segments
    uses = Counter(center["name"] for center in centers)
    return Names(
        market=build.settings.title or build.folder.name,
        # A center that shares its name with another goes by its id.
        centers={
            c["id"]: c["name"] if c["name"] and uses[c["name"]] == 1 else c["id"] for c in centers
        },
        categories={f"specialty:{segment}": label for segment, label in segments.items()},
    )


class Unfitted(Part):
    """Our stores that have a full year of sales, in a market whose model is not fitted to them."""

    stores: int
    sold: float
    modelled: float

    @property
    def warning(self) -> str:
        """What to say before any modelled dollars."""
        said = "Modelled dollars are unfitted, and so are no forecast of sales or profit"
        if not self.sold:
            return f"{said}."
        ratio = self.modelled / self.sold
        level = f"{ratio:,.1f} times" if ratio >= 2 else f"{ratio:.{int(ratio < 0.01)}%} of"
        return f"{said}: the model gives our stores {level} what they sold in all."


def worded(label: str, unfitted: Unfitted | None) -> str:
    """The label of a modelled figure: `Revenue`, or `Unfitted revenue`."""
    if not unfitted:
        return label
    return f"Unfitted {label.lower()}" if label[0].isupper() else f"unfitted {label}"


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
    unfitted: SkipJsonSchema[Unfitted | None] = Field(None, exclude=True)
    """For the presenter too. Programs look for the caveat `unfitted_sales`."""

    def worded(self, label: str) -> str:
        return worded(label, self.unfitted)

    def if_unfitted(self) -> list[str]:
        """The sentence that goes before modelled dollars, if they need one."""
        return [self.unfitted.warning] if self.unfitted else []

    def for_people(self) -> dict[str, Any]:
        """The data that an export holds, as JSON values."""
        return self.model_dump(mode="json")


class Prediction(Result):
    """A result whose modelled dollars are only as good as the market's saved fit."""

    modelled_dollars: ClassVar[dict[str, Any]] = {}
    """The fields that exports leave out when `unit` is index, in pydantic's `exclude` form."""
    unit: Unit
    """`index` if the saved fit is too weak for dollars: then show people the index fields."""

    def for_people(self) -> dict[str, Any]:
        hidden = self.modelled_dollars if self.unit == "index" else None
        return self.model_dump(mode="json", exclude=hidden)


class Totals(Part):
    """Dollars a year."""

    market: float
    """All demand in the area, and what we capture from around it."""
    captured: float
    """Our sales before supply caps."""
    revenue: float
    """Our sales after the caps, in an average week."""
    calendar_revenue: float
    """Our sales after the caps, week by week through the season."""
    share: float
    """revenue / market, both within the area."""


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


class AddedStore(Part):
    """A store in the form that `add` takes. A site's details are left out where unknown."""

    id: str | None = if_given()
    cost: float | None = if_given()
    rent: float | None = if_given()
    address: str | None = if_given()
    rough_location: str | None = if_given()
    floor_area: float | None = if_given()
    attributes: dict[str, float | str] = if_any()
    year: int | None = if_given()
    replaces: str | None = if_given()
    type: str | None
    lon: float
    lat: float
    size: float | None
    segments: list[str]
    name: str | None
    dc: str | None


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


class OurStore(StoreSales):
    actual_sales: float | None = if_given()
    """What it really sold. Left out without a full year's sales."""


class RatedStore(OurStore):
    predicted_sales: float | None = if_given()
    """What the saved fit predicts for it in today's chain, without any store's own sales factor."""
    performance_gap: float | None = if_given()
    """actual_sales / predicted_sales - 1"""
    index: float | None = if_given()
    """`revenue`, where our average store sells 100. Given where `unit` is index."""
    reach_missing: float | None = None
    """The part of the households in its reach that no zone holds. Null outside the US."""


class RecapturingStore(Part):
    id: str
    name: str
    captured: float


class Recapture(Part):
    """Where a closed store's sales go, before caps. The four parts add up to `captured`."""

    id: str
    name: str
    captured: float
    to_our_stores: float
    to_new_stores: float
    """To the scenario's added stores, as when this one moves."""
    to_competitors: float
    to_outside: float
    recaptured_by: list[RecapturingStore]
    """Each store of ours, old or new, that gets some; the most first."""


def notes_to_show(result: Result) -> list[Note]:
    """The notes to print under a result's text: how trips were measured, and the caveats."""
    repeated = ("not_fitted",) if result.unfitted else ()
    caveats = (note for note in result.caveats if note.code not in repeated)
    return [*(note for note in result.sources if note.code == "travel"), *caveats]
