"""`hex_profile`"""

import numpy as np
from pydantic import Field

from candy_engine.errors import InputError
from candy_engine.jit import Flags, Floats
from candy_engine.screening.explanations import why_overlay, why_similar
from candy_engine.screening.hot_spots import gi_star
from candy_engine.screening.overlay import criteria_for, screened_out
from candy_engine.screening.ranking import best_first, percentile, places
from candy_engine.screening.screen import Method, Screen
from candy_engine.wording import by_reader
from service.core.operation import Context, operation
from service.core.requests import Request, Text
from service.core.results import Note, Result, known
from service.features.screening.models import Hex, existing_cells, query_cells, screen_of
from service.features.screening.notes import hex_notes
from service.features.screening.requests import Query, Weights


class HexRequest(Request):
    h3: Text | None = None
    """The cell's id. Give this, or `lon` and `lat`."""
    lon: float | None = None
    lat: float | None = None
    weights: Weights = None
    query: Query = Field([])
    exclude_existing: bool = False
    """Rank it only among the cells that remain when existing shops' cells are left out."""


class HexProfile(Result):
    h3: str
    label: str
    """Its place, or `lat, lon` where the market has no place names."""
    lon: float
    lat: float
    geoid: str | None
    """The zone that gives it the most people."""
    county: str | None
    fields: dict[str, float | None]
    """The fields that the market has values for; null where this cell has none."""
    scores: dict[str, float | None]
    """By method. The engines go by `query`; with no query and no shops, they are absent."""
    percentiles: dict[str, float | None]
    """For each field and score, the percentage of cells that are lower. Equal ones count half."""
    ranks: dict[str, int | None]
    """By method; 1 is the best. Null where it has no score, or is left out."""
    numbers: dict[str, int]
    """By method, its place where it has a rank. Cells that tie share the first one's."""
    tied: list[str]
    """The methods by which it ties with another cell."""
    parts: dict[str, dict[str, float]]
    """By method, what each field adds."""
    why: dict[str, str]
    cells: int
    screened_out: bool
    """Whether the overlay scores it 1 for too few residents or too little land."""
    overlay_gi_z: float
    """The overlay's hot-spot statistic here."""
    block: int
    """The block that validation hides it in."""
    neighbours: list[str]


@operation()
def hex_profile(request: HexRequest, context: Context) -> HexProfile:
    """One hexagon's people and shops, its score by each method and why, and its percentiles."""
    build = context.build(request)
    screen = screen_of(build)
    cells, row = screen.cells, _row(request, screen)
    query = query_cells(screen, request.query)
    methods = _methods(screen, query)
    scores = {method: screen.scores(method, request.weights, query) for method in methods}
    fields = {name: values for name, values in cells.values.items() if cells.has(name)}
    parts = {
        method: {name: float(part[row]) for name, part in own.parts.items()}
        for method, own in scores.items()
    }
    out = bool(screened_out(cells, screen.study)[row])
    criteria = criteria_for(cells, screen.study, request.weights)
    why, ranks = {"overlay": why_overlay(parts["overlay"], criteria, out)}, {}
    numbers: dict[str, int] = {}
    tied: list[str] = []
    for engine in screen.engines:
        if engine in methods:
            why[engine] = why_similar(parts[engine], screen.features(engine), row)
    for method, own in scores.items():
        left_out = existing_cells(screen, method, query) & request.exclude_existing
        ranks[method] = _rank(row, own.values, left_out)
        if ranks[method]:
            [numbers[method]], [is_shared] = places(own.values, np.array([row]), ~left_out)
            tied += [method] if is_shared else []
    caveats = []
    if not np.isnan(cells.values["med_hh_income"][row]):
        message = "A cell's income is a mean of its zones' medians, and not itself a median."
        caveats.append(Note("income_not_median", message))
    ranked = fields | {method: own.values for method, own in scores.items()}
    return HexProfile.of(
        Hex.at(cells, np.array([row]))[0],
        **hex_notes(build, screen, methods, request.weights, caveats=caveats),
        geoid=cells.table["geoid"][row].as_py(),
        county=cells.table["county"][row].as_py(),
        fields={name: known(values[row]) for name, values in fields.items()},
        scores={method: known(own.values[row]) for method, own in scores.items()},
        percentiles={name: percentile(values, row) for name, values in ranked.items()},
        ranks=ranks,
        numbers=numbers,
        tied=tied,
        parts={method: own for method, own in parts.items() if own},
        why=why,
        cells=len(cells),
        screened_out=out,
        overlay_gi_z=gi_star(scores["overlay"].values, cells.disk(1)).z[row],
        block=screen.block[row],
        neighbours=sorted(cells.names[at] for at in cells.disk(1)[row] if at not in (row, -1)),
    )


def _methods(screen: Screen, query: Flags | None) -> list[Method]:
    if query is None:
        return screen.methods
    # If the query is every cell, the regression has no negative examples.
    return ["overlay", *(one for one in screen.engines if one != "learned" or not query.all())]


def _rank(row: int, values: Floats, left_out: Flags) -> int | None:
    order = best_first(values)
    found = np.flatnonzero(order[~left_out[order]] == row)
    return int(found[0]) + 1 if len(found) else None


def _row(request: HexRequest, screen: Screen) -> int:
    match request.h3, request.lon, request.lat:
        case str(cell), None, None:
            return screen.cells.row(cell)
        case None, float(lon), float(lat):
            return screen.cells.row_at(lon, lat)
    raise InputError("Give either " + by_reader("h3, or both lon and lat.", "a cell or a point."))
