"""Screening results as tables and sentences for the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from candy_engine.screening.study import FIELDS
from service.cli.output import show, show_table
from service.cli.views import heading

if TYPE_CHECKING:
    from service.features.screening.agreement import Agreement
    from service.features.screening.hot_spots import HotSpots
    from service.features.screening.models import Hex
    from service.features.screening.profile import HexProfile
    from service.features.screening.ranking import LookAlikes, Suitability
    from service.features.screening.validation import Validation

_CELL = ["Cell", "Where", ">People", ">Shops"]


def suitability(result: Suitability) -> None:
    show(f"Areas to scout: the best of {result.cells:,} hexagons, scored from 1 to 10.", "bold")
    show_table(
        [">#", *_CELL, ">Score", *(f">{chr(65 + at)}" for at in range(len(result.criteria)))],
        (
            [str(one.rank), *_cell(one), *(f"{v:.2f}" for v in (one.score, *one.parts.values()))]
            for one in result.hexes
        ),
    )
    heading("The parts of a score")
    show_table(
        ["", "Criterion", "Field", ">Weight", "Better"],
        (
            [chr(65 + at), one.label, one.field, f"{one.weight:.0%}", one.prefer]
            for at, one in enumerate(result.criteria)
        ),
    )
    show(
        f"Cells that score 1 for having under {result.min_pop:,.0f} residents or"
        f" {result.min_land_km2:.2g} km² of land: {result.screened_out:,}."
    )


def look_alikes(result: LookAlikes) -> None:
    like = "the query's cell" if result.query_cells == 1 else f"{result.query_cells:,} query cells"
    show(f"The hexagons most like {like}, by the {result.engine} engine.", "bold")
    score = "Probability" if result.engine == "learned" else "Cosine"
    rows = ([str(one.rank), *_cell(one), f"{one.score:.3f}"] for one in result.hexes)
    show_table([">#", *_CELL, f">{score}"], rows)
    if result.features and result.hexes:
        heading("Why")
        show_table([">#", "What moves it most"], ([str(c.rank), c.why] for c in result.hexes))


def profile(result: HexProfile) -> None:
    show(f"Cell {result.h3}: {result.label}", "bold")
    show_table(
        ["Field", "", ">Value", ">Percentile"],
        (
            [
                name,
                FIELDS[name].label if name in FIELDS else "",
                _amount(value),
                _figure(result.percentiles[name], ".0f"),
            ]
            for name, value in result.fields.items()
        ),
    )
    heading(f"Scores, among {result.cells:,} cells")
    show_table(
        ["Method", ">Score", ">Rank", "Why"],
        (
            [method, _figure(score, ".3f"), _figure(result.ranks[method], ","), result.why[method]]
            for method, score in result.scores.items()
        ),
    )


def spots(result: HotSpots) -> None:
    show(
        f"{result.field}: {result.hot:,} hot and {result.cold:,} cold cells of {result.cells:,}, at"
        f" a false discovery rate of {result.false_discovery_rate:.0%}.",
        "bold",
    )
    show_table(
        [*_CELL, ">Value", ">z", "Significant"],
        (
            [*_cell(one), _amount(one.value), f"{one.z:.2f}", "yes" if one.significant else "no"]
            for one in result.hexes
        ),
    )


def validation(result: Validation) -> None:
    show(
        f"{result.shops:,} {result.target_label}, in {result.positives:,} of {result.cells:,}"
        f" cells. Blocks hidden in turn: {result.blocks_tested}.",
        "bold",
    )
    show_table(
        ["Method", ">AUC", ">Range", ">P@k", ">P@10", ">vs population", ">Error", "Verdict"],
        (
            [
                one.method,
                _figure(one.auc, ".3f"),
                "-".join(f"{end:.2f}" for end in one.ranges.get("auc", [])),
                _figure(one.precision_at_k, ".3f"),
                _figure(one.precision_at_10, ".2f"),
                _figure(one.difference, "+.3f"),
                _figure(one.standard_error, ".3f"),
                one.verdict.replace("_", " "),
            ]
            for one in result.methods
        ),
    )
    show(
        "AUC is the chance that a cell with a hidden shop outranks one without. P@k is the share"
        " with a shop among the top k cells, k being how many have one. Error is the standard error"
        " of the difference from population."
    )


def agreement(result: Agreement) -> None:
    top = f"top {result.top_percent:g}%"
    show(f"Cells in every method's {top}: {result.unanimous:,} of {result.top_cells:,}.", "bold")
    show_table(
        ["Methods", ">Overlap", ">Rank correlation"],
        (
            [f"{p.first} and {p.second}", f"{p.overlap:.0%}", _figure(p.rank_correlation, ".2f")]
            for p in result.pairs
        ),
    )
    heading("Most agreed on")
    rows = ([*_cell(one), ", ".join(one.methods)] for one in result.hexes)
    show_table([*_CELL, f"In the {top} of"], rows)


def _cell(cell: Hex) -> list[str]:
    return [cell.h3, cell.label, _figure(cell.pop, ",.0f"), f"{cell.n_shops:,}"]


def _figure(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _amount(value: float | None) -> str:
    return _figure(value, ",.0f" if value and abs(value) >= 100 else ".3g")
