"""The shapes of the replies that are not built from a model, for the OpenAPI document.

Geometry is too large to pass through pydantic, so a test holds these to the real replies.
"""

from typing import Any, Literal

from service.core.results import Part, if_given


class Geometry(Part):
    """A GeoJSON geometry."""

    type: str
    coordinates: list[Any]


class AreaProperties(Part):
    geoid: str
    """A zone's id, or a cell's H3 id."""
    place: str | None
    county: str | None
    land_km2: float | None = if_given()
    """Given for zones, where the market has every zone's area."""
    in_area: bool | None = if_given()
    """False for a zone of the buffer, and otherwise absent."""


class AreaFeature(Part):
    type: Literal["Feature"]
    properties: AreaProperties
    geometry: Geometry


class AreaCollection(Part):
    type: Literal["FeatureCollection"]
    features: list[AreaFeature]


class PlaceLabel(Part):
    name: str
    lon: float
    lat: float
    population: int


class CompetitorPoint(Part):
    id: str
    name: str | None
    lon: float
    lat: float


class Landmarks(Part):
    counties: dict[str, Any]
    """The outlines of the area's counties, or of its states if it has over 400, as GeoJSON."""
    places: list[PlaceLabel]
    """The largest first."""
    competitors: list[CompetitorPoint]
    border: Geometry | None
    """The lines between the area and its buffer, if it has one."""
    frame: list[float] | None
    """West, south, east and north of the area, where a map should not open on all the zones."""


class ListedMarket(Part):
    name: str


class MarketList(Part):
    default: str
    markets: list[ListedMarket]
    """Those that a request can name."""
    operations: list[str]
    """Those that this server offers."""
    chosen: bool
    """Whether the server was started for its default market, which the dashboard then opens."""
    titles: dict[str, str]
    """What people call each market."""
    examples: list[str]
    """The markets that come with the program."""
    trades: list[str]
    """The settings that `create_market` can start from."""
    kinds: dict[str, str]
    """What people call each kind of table that `import_table` takes."""
    upload_bytes: int
    """The largest file that this server takes."""
