"""The wording of screening results."""

from collections.abc import Iterator

from service.features.screening.agreement import Agreement, Pair
from service.features.screening.hot_spots import HotSpots
from service.features.screening.profile import HexProfile
from service.features.screening.ranking import LookAlikes, ScoredHex, Suitability
from service.features.screening.validation import Validation
from service.mcp.summaries.lines import lines_of, listed


def _scored(cell: ScoredHex) -> str:
    shops = f"shops: {cell.n_shops}, independent: {cell.n_indep}"
    return f"#{cell.rank} {cell.h3} ({cell.label}): {cell.score:.3f}; {shops}. {cell.why}"


@lines_of.register
def _suitability(result: Suitability) -> Iterator[str]:
    weights = ", ".join(f"{one.field} {one.weight:.3g} ({one.prefer})" for one in result.criteria)
    yield f"{result.cells:,} cells scored from 1 to 10; {result.screened_out:,} are screened out."
    yield f"Weights, and which end is better: {weights}."
    yield from listed("Best cells", map(_scored, result.hexes))


@lines_of.register
def _look_alikes(result: LookAlikes) -> Iterator[str]:
    score = "probability" if result.engine == "learned" else "cosine"
    yield f"Engine {result.engine}; cells in the query: {result.query_cells:,} of {result.cells:,}."
    yield from listed(f"Most alike, by {score}", map(_scored, result.hexes))


@lines_of.register
def _profile(result: HexProfile) -> Iterator[str]:
    yield f"Cell {result.h3} ({result.label}), at lon {result.lon:.5f}, lat {result.lat:.5f}."
    known = {name: value for name, value in result.fields.items() if value is not None}
    yield ", ".join(f"{name} {round(value, 3):,.10g}" for name, value in known.items())
    yield from listed(
        f"Scores, and ranks among {result.cells:,}",
        (
            f"{method} {score:.3f}, #{result.ranks[method]}. {result.why[method]}"
            for method, score in result.scores.items()
            if score is not None
        ),
    )


@lines_of.register
def _hot_spots(result: HotSpots) -> Iterator[str]:
    yield (
        f"{result.field}: {result.hot:,} hot and {result.cold:,} cold cells of {result.cells:,},"
        f" at a false discovery rate of {result.false_discovery_rate:g}."
    )
    yield from listed(
        "Highest z",
        (
            f"{c.h3} ({c.label}): z {c.z:.2f}, {'not ' * (not c.significant)}significant"
            for c in result.hexes
        ),
    )


@lines_of.register
def _validation(result: Validation) -> Iterator[str]:
    yield (
        f"{result.shops:,} {result.target_label} in {result.positives:,} of {result.cells:,} cells."
        f" Blocks hidden in turn: {result.blocks_tested}."
    )
    yield from listed(
        "Methods",
        (
            f"{one.method}: AUC {one.auc:.3f}, precision at k {one.precision_at_k:.3f}, at 10"
            f" {one.precision_at_10:.3f}. {one.summary}"
            for one in result.methods
            if one.auc is not None
        ),
    )


def _pair(pair: Pair) -> str:
    ranks = "none" if pair.rank_correlation is None else f"{pair.rank_correlation:.2f}"
    return f"{pair.first} and {pair.second}: overlap {pair.overlap:.0%}, rank correlation {ranks}"


@lines_of.register
def _agreement(result: Agreement) -> Iterator[str]:
    yield (
        f"Cells in the top {result.top_percent:g}% ({result.top_cells:,}) of every one of"
        f" {', '.join(result.methods)}: {result.unanimous:,}."
    )
    yield from listed("Pairs", map(_pair, result.pairs))
    yield from listed(
        "Most agreed on",
        (f"{c.h3} ({c.label}): {', '.join(c.methods) or 'in no top'}" for c in result.hexes),
    )
