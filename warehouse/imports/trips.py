"""A travel matrix: a zone, where the trip goes, and its length in each row."""

import re

import polars as pl

from warehouse.imports.draft import Draft
from warehouse.imports.storing import as_csv
from warehouse.imports.trip_forms import SHORT_FORMS, unfold_grid, written_lengths
from warehouse.market.edits import Changes, edited_settings
from warehouse.market.home import SETTINGS_FILE, MarketFolder
from warehouse.market.inputs import MATRIX, Inputs
from warehouse.readers.columns import Column
from warehouse.readers.sheet import Unsettled, counted
from warehouse.tables.competitors import review
from warehouse.tables.raw import read_raw
from warehouse.tables.row_ids import id_column
from warehouse.travel import matrix
from warehouse.travel.direction import zone_to_outlet
from warehouse.travel.lengths import UNITS, Pace, alike, with_straight_km
from warehouse.travel.positions import with_positions

_TIMES = (
    *("duration value", "travel time p50", "total travel time", "total time", "travel time"),
    *("drive time", "driving time", "total drive time", "total walk time", "duration", "time"),
    "duration text",
)
_DISTANCES = (
    *("distance value", "total distance", "total length", "road distance", "drive distance"),
    *("driving distance", "travel distance", "distance", "dist", "length"),
    "distance text",
)


def _in_unit(name: str) -> Column:
    """Headers such as `Total_Miles`, `DURATION_H` and `Drive time (in minutes)`."""
    words = (name, *SHORT_FORMS[name])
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
NEEDS = (*matrix.NEEDS, *(("zone", "to", name) for name in _BEST_FIRST), ("zone",))


def settle_trips(draft: Draft) -> None:
    points = _points(draft.inputs)
    named = [name for name in _BEST_FIRST if name in draft.source]
    if "to" not in draft.source:
        unfold_grid(draft, points["id"].drop_nulls().to_list(), (named or ["cost"])[0])
    elif not named:
        raise draft.layout.not_found([draft.sheet.headers])
    _read_written(draft)
    given = _column_of_lengths(draft)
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


def _read_written(draft: Draft) -> None:
    """Read the columns whose cells all name their own units."""
    for name, kept_as in (
        ("minutes", "minutes"),
        ("time", "minutes"),
        ("distance", "km"),
        ("km", "km"),
    ):
        if name not in draft.source or draft.rows[name].count():
            continue
        text = draft.sheet.text(draft.source[name])
        lengths = written_lengths(text, kept_as)
        if lengths.count() and (name == kept_as or kept_as not in draft.source):
            draft.source[kept_as] = draft.source.pop(name)
            draft.update(**{kept_as: lengths})
            _forgive(draft, name, set(draft.sheet.lines.filter(lengths.is_not_null())))


def _forgive(draft: Draft, name: str, lines: set[int]) -> None:
    """Forget that these lines hold no number in that column."""
    draft.sheet.problems[:] = [
        one
        for one in draft.sheet.problems
        if not (one.line in lines and one.cause.startswith(f"{name} should be"))
    ]


def _column_of_lengths(draft: Draft) -> str:
    """One is kept: the user's choice, or else a time, which says more than a distance does."""
    found = [name for name in _BEST_FIRST if name in draft.source]
    kept = max(found, key=lambda name: (draft.layout.is_chosen(name), draft.rows[name].count() > 0))
    for spare in (name for name in found if name != kept):
        del draft.source[spare]
        _forgive(draft, spare, {problem.line for problem in draft.sheet.problems})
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
    """The unit that the header or a title names, or the only one that suits the straight lines."""
    header, titles = (
        draft.header(given),
        " ".join([*draft.sheet.titles, *draft.sheet.notes]).lower(),
    )
    titled = [
        name
        for name in _MAY_BE.get(given, ())
        if re.search(rf"(\bin |\()({'|'.join((name, *SHORT_FORMS[name]))})\b", titles)
    ]
    given = titled[0] if len(titled) == 1 else given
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
