"""What the dashboard adds to a map that it exports, so that the file is what was on screen.

The dashboard sends its lists already worded, since working them out again could give others.
"""

from typing import Annotated, Any

from pydantic import Field

from candy_engine import limits
from service.core.requests import Text
from service.features.maps.requests import MapRequest
from warehouse.market.checked import Checked

_MOST_NOTES = 100


class Pin(Checked):
    """A marker, and its row in the list beside the map."""

    name: Text
    lon: float
    lat: float
    number: int = Field(0, ge=0)
    """0 where the list is in no order."""
    detail: Text = ""
    """The line under its name."""
    figure: Text = ""
    figure_is: Text = ""
    """The line under its figure."""


class DriveTimes(Checked):
    label: Text
    outlines: list[list[tuple[float, float]]]
    """Rings of longitude and latitude."""


class Camera(Checked):
    longitude: float
    latitude: float = Field(ge=-90, le=90)
    zoom: float


class OnScreen(Checked):
    build: Text
    """The build on screen. If the market has another by now, the request is refused."""
    letters: list[Annotated[str, Field(max_length=4)]] = Field(
        [], max_length=limits.SCENARIO_STORES
    )
    """What marks each store of `add`, in place of a number."""
    numbered: list[Pin] = Field([], max_length=limits.CANDIDATES)
    """A plan's picks, which are not open, or the best cells."""
    closing: list[Pin] = Field([], max_length=limits.CANDIDATES)
    """The stores that the plan would close."""
    sites: list[Pin] = Field([], max_length=limits.EVALUATED_SITES)
    """The sites of a broker's list."""
    subtitle: Text | None = None
    figures: list[tuple[Text, Text]] = Field([], max_length=10)
    """Further labels and figures for the head of the page."""
    notes: list[Annotated[str, Field(max_length=10_000)]] = Field([], max_length=_MOST_NOTES)
    competitors: bool = True
    breaks: list[float] | None = Field(None, max_length=10)
    """Where each class of the opening layer starts, after the first."""
    drive_times: DriveTimes | None = None
    camera: Camera | None = None
    """By default the map opens on the whole market."""


class PageRequest(MapRequest):
    on_screen: OnScreen | None = None
    """The dashboard's part."""


def as_on_screen(content: dict[str, Any], shown: OnScreen) -> dict[str, Any]:
    letters = dict(enumerate(shown.letters, 1))
    stores = []
    for store in content["stores"]:
        if "number" not in store:
            stores.append(store)
        elif "standing" in store:  # an open store; numbered cells are replaced by `shown.numbered`
            unnumbered = {key: value for key, value in store.items() if key != "number"}
            stores.append(unnumbered | {"letter": letters.get(store["number"], "")})
    return content | {
        "stores": [*stores, *map(_marker, shown.numbered)],
        "closed": [*content.get("closed", []), *map(_marker, shown.closing)],
        "sites": list(map(_marker, shown.sites)),
        "figures": [*content["figures"], *shown.figures],
        "notes": list(dict.fromkeys([*shown.notes, *content["notes"]])),
        "hidden": [] if shown.competitors else ["competitor"],
        **shown.model_dump(
            include={"subtitle", "breaks", "drive_times", "camera"}, exclude_none=True
        ),
    }


def _marker(pin: Pin) -> dict[str, Any]:
    rows = [[pin.figure_is.capitalize(), pin.figure]] if pin.figure else []
    return pin.model_dump() | {"rows": rows}
