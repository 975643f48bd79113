"""A travel matrix: a zone, where the trip goes, and its length in each row."""

import re

import polars as pl

from candy_engine.wording import by_reader, labelled, named
from warehouse.imports.batch import ImportBatch
from warehouse.imports.matrix_formats import SHORT_FORMS, unfold_grid, written_lengths
from warehouse.imports.storing import as_csv
from warehouse.market.edits import Changes, edited_settings
from warehouse.market.home import SETTINGS_FILE, MarketFolder
from warehouse.market.inputs import MATRIX, Inputs
from warehouse.market.templates import STARTING_MAX_KM
from warehouse.national.tables import tracts
from warehouse.readers.columns import Column
from warehouse.readers.input_table import NeedsChoice, counted
from warehouse.tables.competitors import review
from warehouse.tables.raw import read_raw
from warehouse.tables.row_ids import id_column
from warehouse.tables.zones.buffer import zones_of
from warehouse.travel import matrix
from warehouse.travel.direction import zone_to_outlet
from warehouse.travel.matrix_trips import cut_off_km
from warehouse.travel.positions import with_positions
from warehouse.travel.units import UNITS, Pace, units_of, with_straight_km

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
    Column("time", guesses=_TIMES, blanks=matrix.NO_ROUTE): units_of("minutes"),
    Column("distance", guesses=_DISTANCES, blanks=matrix.NO_ROUTE): units_of("km"),
    Column("cost", guesses=("total cost", "agg cost"), blanks=matrix.NO_ROUTE): [*UNITS],
}
_MAY_BE = {column.name: units for column, units in _UNNAMED.items()}
_BEST_FIRST = (*units_of("minutes"), "time", *units_of("km"), "distance", "cost")
_ENOUGH_TO_DOUBT_A_HEADER = 4
_SHORTEST_REACH_KM = 5  # a matrix that stops sooner is more likely a mistake than a trade area
COLUMNS = (*matrix.NAMES, *map(_in_unit, UNITS), *_UNNAMED, *matrix.POSITIONS)
NEEDS = (*matrix.NEEDS, *(("zone", "to", name) for name in _BEST_FIRST), ("zone",))


def resolve_trips(batch: ImportBatch) -> None:
    points = _points(batch.inputs, tracts()["geoid"])
    named = [name for name in _BEST_FIRST if name in batch.mapping]
    if "to" not in batch.mapping:
        unfold_grid(batch, points["id"].drop_nulls().to_list(), (named or ["cost"])[0])
    elif not named:
        raise batch.schema.not_found([batch.table.headers])
    _read_cells_with_units(batch)
    given = _column_of_lengths(batch)
    batch.update(minutes=pl.col(given), km=pl.lit(None, pl.Float64))
    _resolve_ends(batch, points)
    if (trips := batch.good.filter(~pl.col("spare"))).is_empty():
        return
    name = _unit_of(batch, given, Pace.of(with_straight_km(trips, points), "minutes"))
    unit = UNITS[name]
    length = pl.col("minutes") * unit.factor
    batch.update(**{"minutes": pl.lit(None, pl.Float64), unit.kept_as: length})
    batch.mapping[name] = batch.mapping.pop(given)
    if name != unit.kept_as:
        batch.update(**{name: pl.col(given)})
        batch.remark("units", f"{batch.header(name)!r} was turned from {name} to {unit.kept_as}.")
    if blank := trips["minutes"].null_count():
        batch.remark("no_route", f"Blank, and so out of reach: {counted(blank, 'pair')}.")


def matrix_files(batch: ImportBatch, _: MarketFolder) -> Changes:
    rows = batch.good.filter(~pl.col("spare")).unique(["zone", "to", "kind"], maintain_order=True)
    chosen: dict[str, object] = {"travel.source": "matrix"}
    if batch.inputs.settings.travel.chosen(MATRIX in batch.inputs.files) != "straight":
        chosen["travel.reach_km"] = None  # it was set for the last source, and not for this one
    points, settings = (
        _points(batch.inputs, rows["zone"].unique()),
        batch.inputs.files[SETTINGS_FILE],
    )
    files = {
        MATRIX: as_csv(with_positions(rows, points), matrix.COLUMNS),
        SETTINGS_FILE: edited_settings(settings, chosen),
    }
    if km := _shorter_reach(batch, batch.inputs.changed(files), points):
        chosen["trade.assumptions.max_km"] = km
        files[SETTINGS_FILE] = edited_settings(settings, chosen)
    return files


def _shorter_reach(batch: ImportBatch, after: Inputs, points: pl.DataFrame) -> float | None:
    """Few matrices run as far as a new market reaches, so that reach gives way to the matrix's."""
    travel = after.settings.travel
    if after.settings.to_trade().assumptions.max_km != STARTING_MAX_KM or travel.reach_km:
        return None
    km = cut_off_km(after, points.sort(pl.col("kind") != "zone", maintain_order=True))
    if not _SHORTEST_REACH_KM <= km < STARTING_MAX_KM:
        return None
    pace = 60 / travel.reference_speed
    batch.warn(
        "reach_lowered",
        f"The matrix stops at {km * pace:.3g} minutes, so {named('max_km')} goes from"
        f" {STARTING_MAX_KM} to {km:g}. If customers come from farther, import one that runs to"
        f" {STARTING_MAX_KM * pace:.3g} minutes and "
        + by_reader("set trade.assumptions.max_km again.", "set the reach again."),
    )
    return km


def _read_cells_with_units(batch: ImportBatch) -> None:
    """Read the columns whose cells all name their own units."""
    for name in ("minutes", "time", "distance", "km"):
        kept_as = "minutes" if name in ("minutes", "time") else "km"
        if name not in batch.mapping or batch.rows[name].count():
            continue
        text = batch.table.text(batch.mapping[name])
        lengths = written_lengths(text, kept_as)
        if lengths.count() and (name == kept_as or kept_as not in batch.mapping):
            batch.mapping[kept_as] = batch.mapping.pop(name)
            batch.update(**{kept_as: lengths})
            _clear_parse_errors(batch, name, set(batch.table.lines.filter(lengths.is_not_null())))


def _clear_parse_errors(batch: ImportBatch, name: str, lines: set[int]) -> None:
    """Remove the errors that say that these lines hold no number in that column."""
    batch.table.problems[:] = [
        one
        for one in batch.table.problems
        if not (one.line in lines and one.cause.startswith(f"{labelled(name)} should be"))
    ]


def _column_of_lengths(batch: ImportBatch) -> str:
    """The one column that is kept: the user's choice, or else a time, before a distance."""
    found = [name for name in _BEST_FIRST if name in batch.mapping]
    kept = max(found, key=lambda name: (batch.schema.is_chosen(name), batch.rows[name].count() > 0))
    for spare in (name for name in found if name != kept):
        del batch.mapping[spare]
        _clear_parse_errors(batch, spare, {problem.line for problem in batch.table.problems})
    return kept


def _resolve_ends(batch: ImportBatch, points: pl.DataFrame) -> None:
    batch.rows = zone_to_outlet(batch.rows, points)
    batch.reject(pl.col("problem").is_not_null(), lambda row: str(row["problem"]))
    trips = batch.good.filter(~pl.col("spare"))
    if turned := trips["turned"].sum():
        message = f"Trips from an outlet to a zone, which stand for the way there: {turned:,}."
        batch.remark("trips_turned", message)
    if spare := batch.good.height - trips.height:
        message = f"Trips between outlets, and trips back from one, are not needed: {spare:,}."
        batch.remark("trips_spare", message)
    ends = trips.group_by("kind").agg(pl.col("to").n_unique()).sort("kind")
    if ends.height:
        listed = ", ".join(counted(count, kind) for kind, count in ends.iter_rows())
        origins = counted(trips["zone"].n_unique(), "zone")
        batch.remark("trips", f"Trips run from {origins} to {listed}.")
    if ends.height and "zone" not in ends["kind"]:
        message = (
            "With no trips between zones, only the outlets in this file can be run or planned."
        )
        batch.warn("no_zone_trips", message)


def _unit_of(batch: ImportBatch, given: str, pace: Pace | None) -> str:
    """The unit that the header or a title names, or the only one that suits the straight lines."""
    header = batch.header(given)
    titles = " ".join([*batch.table.titles, *batch.table.notes]).lower()
    titled = [
        name
        for name in _MAY_BE.get(given, ())
        if re.search(rf"(\bin |\()({'|'.join((name, *SHORT_FORMS[name]))})\b", titles)
    ]
    given = titled[0] if len(titled) == 1 else given
    if given in UNITS:
        doubted = pace and pace.trips >= _ENOUGH_TO_DOUBT_A_HEADER and pace.rules_out(given)
        if not pace or not doubted or batch.schema.is_chosen(given):
            return given
        cause = f"{header!r} does not look like {given}. {pace.worded(given)}"
        raise _question(batch, header, cause, [*pace.fits(units_of(UNITS[given].kept_as)), given])
    likely = pace.fits(_MAY_BE[given]) if pace else []
    # Minutes look like hours too, if they were measured to places that stood nearer.
    if pace and len(likely) == 1 and likely != ["hours"]:
        batch.remark("unit_found", f"{header!r} names no unit. {pace.worded(likely[0])}")
        return likely[0]
    parsed = (pace.worded(name) for name in likely) if pace else ()
    cause = " ".join([f"{header!r} does not say what unit it is in.", *parsed])
    raise _question(batch, header, cause, likely or _MAY_BE[given])


def _question(batch: ImportBatch, header: str, cause: str, units: list[str]) -> NeedsChoice:
    options = " or ".join(by_reader(f'--column "{name}={header}"') for name in units)
    return batch.ask_column(
        cause,
        by_reader(
            f"Say what it is with {options}.",
            f"Choose it as the column of {' or of '.join(units)}.",
        ),
        *(f"{n}={header}" for n in units),
    )


def _points(inputs: Inputs, origins: pl.Series) -> pl.DataFrame:
    """The kind, id and position of every place that a trip can join.

    A market with a buffer takes trips from any tract among the `origins`, in its area or not.
    """
    parts = []
    for kind in matrix.ENDS:
        rows = zones_of(inputs, origins) if kind == "zone" else read_raw(inputs, f"{kind}s").rows
        if kind == "competitor":
            rows = review(rows, inputs).rows.filter(pl.col("dropped").is_null())
        own = id_column(f"{kind}s")
        parts.append(rows.select("lon", "lat", id=own).with_columns(kind=pl.lit(kind)))
    return pl.concat(parts)
