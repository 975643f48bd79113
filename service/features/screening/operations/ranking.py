"""`overlay_suitability` and `find_similar`"""

from collections.abc import Callable, Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from candy_engine.errors import InputError
from candy_engine.jit import Flags
from candy_engine.screening.cells import Cells
from candy_engine.screening.explanations import why_overlay, why_similar
from candy_engine.screening.overlay import criteria_for, screened_out
from candy_engine.screening.ranking import Scores, best_first
from candy_engine.screening.screen import Engine, Screen
from candy_engine.wording import by_reader
from service.core.operation import Context, operation
from service.core.requests import FlagAlias, Request
from service.core.results import Note, Result
from service.features.screening.models import (
    ListedHex,
    WeightedCriterion,
    existing_cells,
    query_cells,
    screen_of,
    weighted_criteria,
)
from service.features.screening.notes import hex_notes, unscored
from service.features.screening.requests import Query, TopN, Weights

_ENOUGH_TO_LEARN = 10
_Why = Callable[[dict[str, float], int], str]


class OverlayRequest(Request):
    weights: Weights = None
    top_n: TopN = 10
    exclude_existing_independents: Annotated[bool, FlagAlias("--exclude-existing")] = False
    """Leave out the cells that have an independent shop already."""


class SimilarRequest(Request):
    query: Query = Field([])
    top_n: TopN = 10
    exclude_existing: bool = False
    """Leave out the query's own cells, and those that have one of the target shops already."""
    engine: Engine = "open"
    """`open` is the cosine on public features, `learned` a logistic regression on them, and
    `embeddings` the cosine on imported vectors."""


class ScoredHex(ListedHex):
    score: float
    rank: int
    """Among all cells, whether or not some are left out; 1 is the best. Ties go by id."""
    parts: dict[str, float]
    """What each field adds: to the score, or for `learned` to its log-odds. Not for embeddings."""
    why: str


class Suitability(Result):
    hexes: list[ScoredHex]
    """The best first, scored from 1 to 10."""
    criteria: list[WeightedCriterion]
    cells: int
    screened_out: int
    """Cells that score 1 for having under `min_pop` residents or `min_land_km2` of land."""
    min_pop: float
    min_land_km2: float


class LookAlikes(Result):
    hexes: list[ScoredHex]
    """The most alike first. A score is a cosine, or for `learned` a probability."""
    engine: Engine
    cells: int
    query_cells: int
    features: list[str]
    """The fields compared, each in the cell and within one and two rings of it."""
    intercept: float | None
    """For `learned`: a cell's log-odds are this plus its parts."""


@operation()
def overlay_suitability(request: OverlayRequest, context: Context) -> Suitability:
    """Rank the market's hexagons by a weighted sum of criteria: the areas to scout first.

    It needs no stores or sales. Its caveats say whether it finds hidden shops any better than
    population alone does.
    """
    build = context.build(request)
    screen = screen_of(build)
    cells, study = screen.cells, screen.study
    scores, out = screen.scores("overlay", request.weights), screened_out(cells, study)
    criteria = criteria_for(cells, study, request.weights)
    skip = existing_cells(screen, "overlay", None) & request.exclude_existing_independents
    min_pop, min_land = study.floors(cells.resolution)
    caveats = []
    if out.all():
        message = "Every cell is screened out. " + by_reader(
            "Lower min_pop or min_land_km2 under [screening].",
            "Lower a cell's least population or land area in the settings.",
        )
        caveats.append(Note("all_screened_out", message))

    def why(parts: dict[str, float], row: int) -> str:
        return why_overlay(parts, criteria, out[row])

    return Suitability(
        **hex_notes(build, screen, ["overlay"], request.weights, caveats=caveats),
        hexes=_ranked(cells, scores, skip, request.top_n, why),
        criteria=weighted_criteria(screen, request.weights),
        cells=len(cells),
        screened_out=int(out.sum()),
        min_pop=min_pop,
        min_land_km2=min_land,
    )


@operation()
def find_similar(request: SimilarRequest, context: Context) -> LookAlikes:
    """Find the hexagons most like some others; by default, like those that have a shop.

    Its caveats say whether the engine finds hidden shops any better than population alone does.
    """
    build = context.build(request)
    screen, engine = screen_of(build), request.engine
    own = query_cells(screen, request.query)
    query = screen.positive if own is None else own
    scores = screen.scores(engine, query=query)
    if np.isnan(scores.values).all():
        raise InputError("None of the query's cells has an embedding.")
    if engine == "learned" and own is not None and own.all():
        raise InputError("The query is every cell, which leaves no others to compare with.")
    skip = existing_cells(screen, engine, own) & request.exclude_existing

    def why(parts: dict[str, float], row: int) -> str:
        return why_similar(parts, screen.features(engine), row)

    return LookAlikes(
        **hex_notes(build, screen, [engine], caveats=_of_query(screen, engine, own, scores)),
        hexes=_ranked(screen.cells, scores, skip, request.top_n, why),
        engine=engine,
        cells=len(screen.cells),
        query_cells=int(query.sum()),
        features=list(scores.parts),
        intercept=screen.model(query).intercept if engine == "learned" else None,
    )


def _ranked(cells: Cells, scores: Scores, skip: Flags, most: int, why: _Why) -> list[ScoredHex]:
    order = best_first(scores.values)
    places = np.flatnonzero(~skip[order])[: min(most, len(order))]
    rows, score = order[places], scores.values[order[places]]
    parts = [{name: float(part[row]) for name, part in scores.parts.items()} for row in rows]
    whys = list(map(why, parts, rows))
    return ScoredHex.listed(
        cells, rows, scores.values, ~skip, score=score, rank=places + 1, parts=parts, why=whys
    )


def _of_query(screen: Screen, engine: Engine, own: Flags | None, scores: Scores) -> Iterator[Note]:
    if own is not None:
        message = "Validation tests look-alikes of the market's shops, and not of these cells."
        yield Note("query_not_validated", message)
    count = int((screen.positive if own is None else own).sum())
    if engine == "learned" and count < _ENOUGH_TO_LEARN:
        message = f"Cells to learn from: {count}. With so few, look-alikes are steadier."
        yield Note("few_examples", message)
    if not screen.positive.any():
        yield from unscored(scores.values)
