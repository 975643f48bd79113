"""`create_market`"""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from candy_engine.errors import InputError
from candy_engine.progress import Progress, report
from candy_engine.wording import by_reader
from service.core.operation import Context, Effect, operation
from service.core.requests import Text
from service.core.results import Result
from service.core.uploads.reading import Reading, check_rows, notes_on, reading_of, unread
from service.core.uploads.requests import FileRequest
from warehouse.market.area_settings import MOST_KM
from warehouse.market.edits import edited_settings
from warehouse.market.home import SETTINGS_FILE, copy_market
from warehouse.market.inputs import Inputs, read_inputs

if TYPE_CHECKING:
    from service.features.market.creation import Area

Listed = Annotated[list[Text], Field(max_length=4000)] | Annotated[str, Field(max_length=30_000)]
"""A list, or one string with commas."""


class CreateRequest(FileRequest):
    market: Text | None = None
    """Not used."""
    name: Text | None = None
    """As people would write it. Only a dry run needs none."""
    title: Text | None = None
    """What pages call it. By default its name."""
    counties: Listed | None = None
    """By FIPS code or name: ["08031", "Adams, CO"]."""
    states: Listed | None = None
    """By name or postal code."""
    around: Text | None = None
    """A town, a ZIP code or "lat, lon"."""
    km: float | None = Field(None, ge=0.1, le=MOST_KM)
    """How far the area runs from `around` (50), or past the stores (20)."""
    us: bool = False
    """The whole country."""
    trade: Text | None = None
    """The settings to start from: blank, candy or coffee."""
    copy_of: Text | None = None
    """The market to copy, in place of an area or stores."""
    file_name: Text = "The store list"
    """What messages call the file."""
    skip_bad: bool = False
    """Leave out the stores that cannot be used. Otherwise one of them stops it."""
    dry_run: bool = False
    """Say what it would hold, and make nothing."""


class CreatedMarket(Result):
    created: bool
    """False after a dry run or a question."""
    market: str | None
    """The name that other operations take."""
    title: str | None
    """A dry run with no name suggests the one that the stores share."""
    counties: list[str] = Field([])
    """The FIPS codes of the area's counties."""
    reading: Reading | None = None


@operation(Effect.WRITES | Effect.CALLS_OUT)
def create_market(request: CreateRequest, context: Context) -> CreatedMarket:
    """Make a market: of a US area, around a list of our stores in `text` or `base64`, or both."""
    from service.features.market import creation
    from warehouse.imports.identifying.chains import shared_name
    from warehouse.imports.kinds import read_batch
    from warehouse.national.area import area_counties
    from warehouse.readers.input_table import NeedsChoice

    area = _area(request)
    if request.name is None and not request.dry_run:
        raise InputError("The new market needs a name.")
    name = None if request.name is None else creation.free_name(request.name)
    title = " ".join((request.title or request.name or "").split()) or None
    made = partial(CreatedMarket, created=False, market=name, title=title)
    if request.copy_of is not None:
        source = context.folder(request.copy_of)
        if request.dry_run or not name:
            return made(**notes_on(None))
        settings = edited_settings(read_inputs(source).files[SETTINGS_FILE], {"title": title})
        copy_market(source, name, {SETTINGS_FILE: settings})
        return made(**notes_on(None), created=True)

    blank, reading = creation.starting_files(title or "", request.trade or "blank"), None
    if request.has_file:
        file, choices = request.file(request.file_name), request.choices(reuse_matches=True)
        report(lambda: Progress("Reading the file", 0))
        try:
            batch = creation.read_stores(
                lambda inputs: read_batch("stores", file, inputs, choices), blank, area
            )
        except NeedsChoice as doubt:
            reading = unread(doubt, "stores", file, blank, request)
            return made(**notes_on(reading), reading=reading)
        reading = reading_of(batch, file, with_points=request.dry_run)
        made = partial(made, title=title or shared_name(batch.good["name"]), reading=reading)
        if not request.dry_run:
            check_rows(batch, skip_bad=request.skip_bad)
        if not reading.good_rows:
            return made(**notes_on(reading))
        files = creation.files_of_stores(batch)
    else:
        files = creation.in_area(blank, area).files
    if request.dry_run or not name:
        return made(**notes_on(reading), counties=area_counties(Inputs(files).settings.area))
    new = creation.make_market(name, files)
    found = notes_on(reading, new.build.id if new.build else "")
    return made(**found, created=True, counties=new.counties)


def _area(request: CreateRequest) -> "Area":
    from service.features.market.creation import Area

    counties, states = (
        given if isinstance(given, str | None) else ";".join(given) or None
        for given in (request.counties, request.states)
    )
    area = Area(
        counties=counties, states=states, around=request.around, km=request.km, us=request.us
    )
    if (request.has_file or area.is_named) == (request.copy_of is not None):
        raise InputError(
            by_reader(
                "Give an area (counties, states, around or us), a store list (text or base64) or"
                " both; or else copy_of.",
                "Give an area, a store list or both; or else a market to copy.",
            )
        )
    if area.km is not None and area.around is None and (area.is_named or not request.has_file):
        raise InputError("km goes with around, or with a store list where no area is named.")
    if request.copy_of is not None and request.trade:
        raise InputError(
            by_reader("copy_of copies a market whole", "A copy is of a whole market")
            + ", so it takes no trade."
        )
    return area
