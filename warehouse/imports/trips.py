"""A travel matrix: a zone, where the trip goes, and its length in each row."""

import polars as pl

from warehouse.edits import Changes, edited_settings
from warehouse.files.columns import Column
from warehouse.files.sheet import Unsettled, counted
from warehouse.home import SETTINGS_FILE, MarketFolder
from warehouse.identity import id_column
from warehouse.imports.draft import Draft
from warehouse.imports.storing import as_csv
from warehouse.inputs import MATRIX, Inputs
from warehouse.raw import read_raw
from warehouse.sources.competitors import review
from warehouse.travel import matrix
from warehouse.travel.direction import zone_to_outlet
from warehouse.travel.lengths import UNITS, Pace, alike, with_straight_km
from warehouse.travel.positions import with_positions

_TIMES = (
    *("duration value", "travel time p50", "total travel time", "total time", "travel time"),
    *("drive time", "driving time", "total drive time", "total walk time", "duration", "time"),
)
_DISTANCES = (
    *("distance value", "total distance", "total length", "road distance", "drive distance"),
    *("driving distance", "travel distance", "distance", "dist", "length"),
)
_SHORT_FORMS = {
    "minutes": ("min", "mins"),
    "seconds": ("sec", "secs", "s"),
    "hours": ("hr", "hrs", "h"),
    "km": ("kilometres", "kilometers", "kms"),
    "miles": ("mi",),
    "metres": ("meters", "m"),
    "feet": ("ft",),
}


def _in_unit(name: str) -> Column:
    """Headers such as `Total_Miles`, `DURATION_H` and `Drive time (in minutes)`."""
    words = (name, *_SHORT_FORMS[name])
    whole = tuple(word for word in words if len(word) > 1)
    measures = _TIMES if UNITS[name].kept_as == "minutes" else _DISTANCES
    headers = (
        *(f"{lead} {word}" for lead in ("total", "drive", "travel", "road") for word in whole),
        *(f"{measure} {word}" for measure in measures for word in (*words, f"in {name}")),
    )
    return Column(name, aliases=(*whole[1:], *headers), blanks=matrix.NO_ROUTE)


# Headers that name no unit, and the units that each may be in.
_UNNAMED = {
    Column("time", guesses=_TIMES, blanks=matrix.NO_ROUTE): alike("minutes"),
    Column("distance", guesses=_DISTANCES, blanks=matrix.NO_ROUTE): alike("km"),
    Column("cost", guesses=("total cost", "agg cost"), blanks=matrix.NO_ROUTE): [*UNITS],
}
_MAY_BE = {column.name: units for column, units in _UNNAMED.items()}
_BEST_FIRST = (*alike("minutes"), "time", *alike("km"), "distance", "cost")
_ENOUGH_TO_DOUBT_A_HEADER = 4
COLUMNS = (*matrix.NAMES, *map(_in_unit, UNITS), *_UNNAMED, *matrix.POSITIONS)
NEEDS = (*matrix.NEEDS, *(("zone", "to", name) for name in _BEST_FIRST))


def settle_trips(draft: Draft) -> None:
    points, given = _points(draft.inputs), _column_of_lengths(draft)
    draft.update(minutes=pl.col(given), km=pl.lit(None, pl.Float64))
    _settle_ends(draft, points)
    if (trips := draft.good.filter(~pl.col("spare"))).is_empty():
        return
    name = _unit_of(draft, given, Pace.of(with_straight_km(trips, points), "minutes"))
    unit = UNITS[name]
    length = pl.col("minutes") * unit.factor
    draft.update(**{"minutes": pl.lit(None, pl.Float64), unit.kept_as: length})
    draft.source[name] = draft.source.pop(given)
    draft.update(**({} if name == unit.kept_as else {name: pl.col(given)}))
    if name != unit.kept_as:
        draft.remark("units", f"{draft.header(name)!r} was turned from {name} to {unit.kept_as}.")
    if blank := trips["minutes"].null_count():
        draft.remark("no_route", f"Blank, and so out of reach: {counted(blank, 'pair')}.")


STEPS = (settle_trips,)


def matrix_files(draft: Draft, _: MarketFolder) -> Changes:
    rows = draft.good.filter(~pl.col("spare")).unique(["zone", "to", "kind"], maintain_order=True)
    chosen: dict[str, object] = {"travel.source": "matrix"}
    if draft.inputs.settings.travel.chosen(MATRIX in draft.inputs.files) != "straight":
        chosen["travel.reach_km"] = None  # it was set for the last source, and not for this one
    return {
        MATRIX: as_csv(with_positions(rows, _points(draft.inputs)), matrix.COLUMNS),
        SETTINGS_FILE: edited_settings(draft.inputs.files[SETTINGS_FILE], chosen),
    }


def _column_of_lengths(draft: Draft) -> str:
    """One is kept: the user's choice, or else a time, which says more than a distance does."""
    found = [name for name in _BEST_FIRST if name in draft.source]
    kept = max(found, key=lambda name: (draft.layout.is_chosen(name), draft.rows[name].count() > 0))
    for spare in (name for name in found if name != kept):
        del draft.source[spare]
        problems = draft.sheet.problems
        problems[:] = [one for one in problems if not one.cause.startswith(f"{spare} should be")]
    return kept


def _settle_ends(draft: Draft, points: pl.DataFrame) -> None:
    draft.rows = zone_to_outlet(draft.rows, points)
    draft.reject(pl.col("problem").is_not_null(), lambda row: str(row["problem"]))
    trips = draft.good.filter(~pl.col("spare"))
    if turned := trips["turned"].sum():
        message = f"Trips from an outlet to a zone, which stand for the way there: {turned:,}."
        draft.remark("trips_turned", message)
    if spare := draft.good.height - trips.height:
        message = f"Trips between outlets, and trips back from one, are not needed: {spare:,}."
        draft.remark("trips_spare", message)
    ends = trips.group_by("kind").agg(pl.col("to").n_unique()).sort("kind")
    if ends.height:
        listed = ", ".join(counted(count, kind) for kind, count in ends.iter_rows())
        origins = counted(trips["zone"].n_unique(), "zone")
        draft.remark("trips", f"Trips run from {origins} to {listed}.")
    if ends.height and "zone" not in ends["kind"]:
        message = (
            "With no trips between zones, only the outlets in this file can be run or planned."
        )
        draft.warn("no_zone_trips", message)


def _unit_of(draft: Draft, given: str, pace: Pace | None) -> str:
    """The unit that the header names, or else the only one that suits the straight lines."""
    header = draft.header(given)
    if given in UNITS:
        doubted = pace and pace.trips >= _ENOUGH_TO_DOUBT_A_HEADER and pace.rules_out(given)
        if not pace or not doubted or draft.layout.is_chosen(given):
            return given
        cause = f"{header!r} does not look like {given}. {pace.worded(given)}"
        raise _question(draft, header, cause, [*pace.fits(alike(UNITS[given].kept_as)), given])
    likely = pace.fits(_MAY_BE[given]) if pace else []
    # Minutes look like hours too, if they were measured to places that stood nearer.
    if pace and len(likely) == 1 and likely != ["hours"]:
        draft.remark("unit_found", f"{header!r} names no unit. {pace.worded(likely[0])}")
        return likely[0]
    readings = (pace.worded(name) for name in likely) if pace else ()
    cause = " ".join([f"{header!r} does not say what unit it is in.", *readings])
    raise _question(draft, header, cause, likely or _MAY_BE[given])


def _question(draft: Draft, header: str, cause: str, units: list[str]) -> Unsettled:
    options = " or ".join(f'--column "{name}={header}"' for name in units)
    return Unsettled(cause, f"Say what it is with {options}.", "columns", draft.sheet.headers)


def _points(inputs: Inputs) -> pl.DataFrame:
    """The kind, id and position of every place that a trip can join."""
    parts = []
    for kind in matrix.ENDS:
        rows = read_raw(inputs, f"{kind}s").rows
        if kind == "competitor":
            rows = review(rows, inputs).rows.filter(pl.col("dropped").is_null())
        own = id_column(f"{kind}s")
        parts.append(rows.select("lon", "lat", id=own).with_columns(kind=pl.lit(kind)))
    return pl.concat(parts)
