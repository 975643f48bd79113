"""`method_agreement`"""

from itertools import combinations

from pydantic import Field

from candy_engine.errors import InputError
from candy_engine.screening.agreement import TOP_PERCENT, Consensus, in_top, top_count
from candy_engine.screening.ranking import rank_correlation
from candy_engine.screening.screen import Method
from service.core.operation import Context, operation
from service.core.requests import Request
from service.core.results import Part, Result
from service.features.screening.models import ListedHex, query_cells, screen_of
from service.features.screening.notes import hex_notes
from service.features.screening.requests import Methods, Query, TopN, Weights


class AgreementRequest(Request):
    methods: Methods = Field([])
    """The methods to compare; by default the overlay and every engine that the market offers."""
    top_percent: float = Field(TOP_PERCENT, gt=0, le=100)
    """The percentage of each ranking that counts as its top."""
    top_n: TopN = 10
    weights: Weights = None
    query: Query = Field([])
    exclude_existing: bool = False
    """Do not list the cells that have one of the target shops already."""


class Pair(Part):
    first: Method
    second: Method
    shared: int
    """Cells in the top of both."""
    overlap: float
    """`shared` over `top_cells`. Unrelated rankings would give about `top_percent` / 100."""
    rank_correlation: float | None
    """Spearman's, over all cells; null if a method scores them all alike."""


class AgreedHex(ListedHex):
    votes: int
    """How many of the methods have it in their top."""
    methods: list[Method]
    mean_percentile: float


class Agreement(Result):
    hexes: list[AgreedHex]
    """By votes, then by mean percentile."""
    pairs: list[Pair]
    """Each method with each other, and with population alone."""
    methods: list[Method]
    """The methods that vote."""
    top_percent: float
    top_cells: int
    unanimous: int
    """Cells in the top of every method."""
    cells: int


@operation()
def method_agreement(request: AgreementRequest, context: Context) -> Agreement:
    """How far the screening methods agree, and the hexagons that most of them put near the top."""
    build = context.build(request)
    screen = screen_of(build)
    cells, query = screen.cells, query_cells(screen, request.query)
    offered: list[Method] = screen.methods if query is None else ["overlay", *screen.engines]
    voters = list(dict.fromkeys(request.methods)) or offered
    if "random" in voters:
        raise InputError("random has no one ranking to compare.")
    compared: list[Method] = list(dict.fromkeys([*voters, "population"]))
    values = {one: screen.scores(one, request.weights, query).values for one in compared}
    count = top_count(len(cells), request.top_percent)
    top = {one: in_top(values[one], request.top_percent) for one in compared}
    consensus = Consensus.of([values[one] for one in voters], request.top_percent)
    kept = ~(screen.positive & request.exclude_existing)
    rows = consensus.order[kept[consensus.order]]
    rows = rows[: min(request.top_n, len(rows))]
    return Agreement(
        **hex_notes(build, screen, voters, request.weights),
        hexes=AgreedHex.listed(
            cells,
            rows,
            consensus.merit,
            kept,
            votes=consensus.votes[rows],
            methods=[[one for one in voters if top[one][row]] for row in rows],
            mean_percentile=consensus.mean_percentile[rows],
        ),
        pairs=[
            Pair(
                first=first,
                second=second,
                shared=(shared := int((top[first] & top[second]).sum())),
                overlap=shared / count,
                rank_correlation=rank_correlation(values[first], values[second]),
            )
            for first, second in combinations(compared, 2)
        ],
        methods=voters,
        top_percent=request.top_percent,
        top_cells=count,
        unanimous=int((consensus.votes == len(voters)).sum()),
        cells=len(cells),
    )
