"""`validate`"""

from typing import Literal

import numpy as np
from pydantic import Field

from candy_engine.screening.screen import Method, Screen
from candy_engine.screening.study import FIELDS
from service.core.operation import Context, Effect, operation
from service.core.requests import Request
from service.core.results import Note, Part, Result
from service.features.screening.models import screen_of
from service.features.screening.notes import comparison_sentence, hex_notes
from service.features.screening.requests import Weights


class ValidateRequest(Request):
    method: Method | Literal["all"] = "all"
    """One method; by default all that the market offers."""
    weights: Weights = None
    list_cells: bool = False
    """Also list each block's cells."""


class BlockResult(Part):
    block: int
    auc: float
    precision_at_k: float
    precision_at_10: float
    population_auc: float


class MethodResult(Part):
    """Means over the blocks that could be tested; null if none could."""

    method: Method
    auc: float | None
    """The chance that a cell with a hidden shop outranks one without."""
    precision_at_k: float | None
    """The share with a shop among the top k cells, k being how many have one."""
    precision_at_10: float | None
    difference: float | None
    """Its AUC less that of population alone."""
    standard_error: float | None
    """Of that difference, across the blocks."""
    verdict: Literal["baseline", "better", "no_better", "worse", "too_few_shops"]
    """`better` and `worse` need a difference beyond its standard error, and enough shops."""
    beats_population: bool
    summary: str
    ranges: dict[str, list[float]]
    """The lowest and highest of each measure over the blocks."""
    blocks: list[BlockResult]


class Block(Part):
    block: int
    lon: float
    lat: float
    cells: int
    positives: int
    """Its cells that hold a target shop."""
    tested: bool
    """A block is tested if it has cells of both kinds, and another block has a shop."""
    hexes: list[str] = Field([])
    """Empty without `list_cells`."""


class Validation(Result):
    methods: list[MethodResult]
    blocks: list[Block]
    blocks_tested: int
    target: str
    """The field that counts the shops to be found."""
    target_label: str
    shops: int
    positives: int
    """How many cells have one."""
    cells: int
    population_auc: float | None


@operation(Effect.SLOW)
def validate(request: ValidateRequest, context: Context) -> Validation:
    """How far to trust each screening method: how well it finds shops that were hidden from it.

    A method is better than population alone only if its lead is beyond the standard error.
    """
    build = context.build(request)
    screen = screen_of(build)
    if not screen.positive.any():
        raise screen.no_shops("there is nothing to validate against")
    methods: list[Method] = ["random", "population", *screen.methods]
    methods = methods if request.method == "all" else [request.method]
    for method in methods:  # what cannot be scored is refused, even with no block to test
        screen.scores(method, request.weights)
    results = [_result(screen, method, request.weights) for method in methods]
    blocks = [_block(screen, one, request.list_cells) for one in np.unique(screen.block).tolist()]
    caveats = []
    if skipped := sum(not block.tested for block in blocks):
        message = f"Blocks that could not be tested, given where the shops are: {skipped}."
        caveats.append(Note("blocks_skipped", message))
    if request.weights is not None:
        message = "Weights that were chosen by looking at these figures make them optimistic."
        caveats.append(Note("own_weights", message))
    target = screen.study.target
    return Validation(
        **hex_notes(build, screen, methods, request.weights, caveats=caveats),
        methods=results,
        blocks=blocks,
        blocks_tested=len(screen.testable_blocks),
        target=target,
        target_label=FIELDS[target].label,
        shops=screen.shops,
        positives=int(screen.positive.sum()),
        cells=len(screen.cells),
        population_auc=screen.cross_validate("population").mean("auc"),
    )


def _result(screen: Screen, method: Method, weights: Weights) -> MethodResult:
    cv, baseline = screen.cross_validate(method, weights), screen.cross_validate("population")
    measures = ("auc", "precision_at_k", "precision_at_10")
    of_folds = {name: [getattr(fold, name) for fold in cv.folds] for name in measures}
    return MethodResult.of(
        cv,
        method=method,
        **{name: cv.mean(name) for name in measures},
        verdict="baseline" if method == "population" else cv.verdict,
        beats_population=cv.verdict == "better",
        summary=comparison_sentence(method, cv),
        ranges={name: [min(values), max(values)] for name, values in of_folds.items() if values},
        blocks=[
            BlockResult.of(fold, population_auc=base.auc)
            for fold, base in zip(cv.folds, baseline.folds, strict=True)
        ],
    )


def _block(screen: Screen, block: int, list_cells: bool) -> Block:
    cells, rows = screen.cells, np.flatnonzero(screen.block == block)
    return Block(
        block=block,
        lon=cells.lon[rows].mean(),
        lat=cells.lat[rows].mean(),
        cells=len(rows),
        positives=int(screen.positive[rows].sum()),
        tested=block in screen.testable_blocks,
        hexes=[cells.names[row] for row in rows] if list_cells else [],
    )
