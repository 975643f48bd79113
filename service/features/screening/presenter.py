"""The wording of screening results."""

from __future__ import annotations

from collections.abc import Iterator
from string import ascii_uppercase
from typing import TYPE_CHECKING

from candy_engine.screening.study import FIELDS, METHOD_NAMES, ONE_OF, field_label, subject_name
from candy_engine.wording import by_reader, is_plain, labelled
from service.core.presentation import Blocks, Heading, KeyFigure, Table
from service.core.presenters import presents

if TYPE_CHECKING:
    from service.features.screening.models import Hex
    from service.features.screening.operations.agreement import Agreement
    from service.features.screening.operations.hot_spots import HotSpots
    from service.features.screening.operations.profile import HexProfile
    from service.features.screening.operations.ranking import LookAlikes, Suitability
    from service.features.screening.operations.validation import MethodResult, Validation

_ENGINE_SCORES = {
    "open": "Likeness of a cell and its neighbours to the {count:,} with {shop}, on public data.",
    "learned": "The chance of {shop}, by a logistic regression on each cell and its neighbours.",
    "embeddings": "Likeness to the cells with {shop}, on imported vectors, which are not shown.",
}
_VERDICTS = {
    "baseline": "The baseline",
    "better": "Better",
    "no_better": "No better",
    "worse": "Worse",
    "too_few_shops": "Too few shops to tell",
}


@presents("overlay_suitability", command="screen")
def suitability(result: Suitability) -> Blocks:
    """Areas to scout, by weighted criteria. It needs no stores or sales."""
    cells = [
        {"#": cell.mark, **_cell(cell), "Score": f"{cell.score:.2f}"}
        | dict(zip(ascii_uppercase, map("{:.2f}".format, cell.parts.values()), strict=False))
        for cell in result.hexes
    ]
    criteria = [
        {
            "": letter,
            "Criterion": one.label,
            "Field": None if is_plain() else one.field,
            "Weight": f"{one.weight:.0%}",
            "Better": one.prefer,
        }
        for letter, one in zip(ascii_uppercase, result.criteria, strict=False)
    ]
    yield Heading(f"Areas to scout: the best of {result.cells:,} hexagons, scored from 1 to 10.")
    yield Table("", cells)
    yield Table("The parts of a score", criteria)
    yield (
        f"Cells that score 1 for having under {result.min_pop:,.0f} residents or"
        f" {result.min_land_km2:.2g} km² of land: {result.screened_out:,}."
    )


@presents("find_similar", command="similar", positional=("query",))
def look_alikes(result: LookAlikes) -> Blocks:
    """Areas like some others, or like those that have a shop."""
    like = "the query's cell" if result.query_cells == 1 else f"{result.query_cells:,} query cells"
    score = "Probability" if result.engine == "learned" else "Cosine"
    yield Heading(f"{METHOD_NAMES[result.engine]}: the hexagons most like {like}.")
    yield Table("", [{"#": c.mark, **_cell(c), score: f"{c.score:.3f}"} for c in result.hexes])
    if result.features:
        yield Table("Why", [{"#": c.mark, "What moves it most": c.why} for c in result.hexes])


def overlay_scoring(result: Suitability) -> str:
    weights = ", ".join(
        ("few " if one.field.startswith("n_") else "low ") * (one.prefer == "low")
        + f"{one.label} {one.weight:.0%}"
        for one in result.criteria
        if one.weight
    )
    return (
        f"A weighted sum: {weights}. Cells with too few residents or too little land score lowest:"
        f" {result.screened_out:,}."
    )


def engine_scoring(result: LookAlikes, a_shop: str) -> str:
    """What an engine's score measures, when its query is the cells that have a shop."""
    return _ENGINE_SCORES[result.engine].format(count=result.query_cells, shop=a_shop)


@presents("hex_profile")
def profile(result: HexProfile) -> Blocks:
    fields = [
        {
            "Field": field_label(name, first=True),
            "": None if is_plain() else FIELDS[name].label if name in FIELDS else "",
            "Value": _amount(value),
            "Percentile": _figure(result.percentiles[name], ".0f"),
        }
        for name, value in result.fields.items()
    ]
    scores = [
        {
            "Method": METHOD_NAMES[method],
            "Score": _figure(score, ".3f"),
            "Rank": "=" * (method in result.tied) + _figure(result.numbers.get(method), ","),
            "Why": result.why[method],
        }
        for method, score in result.scores.items()
    ]
    yield Heading(f"Cell {result.h3}: {result.label}")
    yield (
        f"Its middle is at {labelled('lon')} {result.lon:.5f}, {labelled('lat')} {result.lat:.5f}."
    )
    yield Table("", fields)
    yield Table(f"Scores, among {result.cells:,} cells", scores)


@presents("hot_spots", command="hot-spots", positional=("field",))
def hot_spots(result: HotSpots) -> Blocks:
    """Where high values of a score or a field cluster."""
    yield Heading(
        f"{subject_name(result.field)}: {result.hot:,} hot and {result.cold:,} cold"
        f" cells of {result.cells:,}, at a false discovery rate of"
        f" {result.false_discovery_rate:.0%}."
    )
    rows = [
        {
            **_cell(cell),
            "Value": _amount(cell.value),
            "Z score": f"{cell.z:.2f}",
            "Significant": "yes" if cell.significant else "no",
        }
        for cell in result.hexes
    ]
    if rows:
        yield Table("", rows)


@presents("validate", command="validate", positional=("method",))
def validation(result: Validation) -> Blocks:
    """How well each screening method finds shops that were hidden from it."""
    yield Heading(
        f"{result.shops:,} {result.target_label}, in {result.positives:,} of {result.cells:,}"
        f" cells. Blocks hidden in turn: {result.blocks_tested}."
    )
    yield trials(result)


def trials(result: Validation) -> Table:
    rows = [
        {
            "Method": METHOD_NAMES[one.method],
            "AUC": _figure(one.auc, ".3f"),
            "AUC by block": " to ".join(f"{end:.2f}" for end in one.ranges.get("auc", [])),
            "P@k": _figure(one.precision_at_k, ".3f"),
            "P@10": _figure(one.precision_at_10, ".2f"),
            "Lead": _lead(one),
            "Verdict": _VERDICTS[one.verdict],
            "method": one.method,
        }
        for one in result.methods
    ]
    note = (
        f"AUC is the chance that a hidden cell with {ONE_OF[result.target]} outranks one without."
        " P@10 is the share with one among a block's top 10 cells, and P@k among its top k, where"
        " k have one."
        " Lead is the AUC less that of population alone, with its standard error. A method is"
        " better only if its lead is beyond that error."
    )
    return Table("", rows, note=note)


def _lead(one: MethodResult) -> str:
    if one.method == "population" or one.difference is None:
        return ""
    return f"{one.difference:+z.3f} ± {_figure(one.standard_error, '.3f')}"


def by_block(result: Validation) -> Table:
    """A column for each block that validation hid."""
    figures = {
        "Cells": {block.block: f"{block.cells:,}" for block in result.blocks},
        f"Cells with {ONE_OF[result.target]}": {
            block.block: f"{block.positives:,}" for block in result.blocks
        },
    }
    for one in result.methods:
        if one.method != "random":
            label = f"AUC, {METHOD_NAMES[one.method].lower()}"
            figures[label] = {block.block: _figure(block.auc, ".3f") for block in one.blocks}
    rows = [
        {"Block": label} | {str(block.block): cells.get(block.block) for block in result.blocks}
        for label, cells in figures.items()
    ]
    return Table("", rows)


def trust(result: Validation | None) -> str:
    """Whether any method is known to find shops. `None` stands for a market with no shops."""
    if result is None:
        return (
            "This market has no shops to test the ranking against, so it is untested. "
            + by_reader(
                "`candy import competitors` adds them.", "Load your competitors to test it."
            )
        )
    if too_few := [note for note in result.caveats if note.code == "too_few_shops"]:
        return too_few[0].message
    if better := [METHOD_NAMES[one.method].lower() for one in winners(result)]:
        return (
            "At finding shops that were hidden from it, ranking by population alone was beaten by:"
            f" {', '.join(better)}."
        ) + " The others were no better." * (len(better) < len(_tested_methods(result)))
    return (
        "No method found hidden shops better than ranking by population alone, beyond the standard"
        " error."
    )


def winners(result: Validation) -> list[MethodResult]:
    return [one for one in _tested_methods(result) if one.beats_population]


def _tested_methods(result: Validation) -> list[MethodResult]:
    return [one for one in result.methods if one.method not in ("random", "population")]


def key_figures(
    agreed: Agreement, spots: HotSpots, tested: Validation | None
) -> Iterator[KeyFigure]:
    """The figures at the head of the screening report."""
    top, cells = top_of(agreed), f"of {agreed.cells:,} cells"
    yield KeyFigure(f"In every method's {top}", f"{agreed.unanimous:,}", cells)
    yield KeyFigure("Hot spots", f"{spots.hot:,}", "cells in clusters of high overlay scores")
    if tested:
        where = f"{tested.target_label}, in {tested.positives:,} cells"
        score = f"{len(winners(tested))} of {len(_tested_methods(tested))}"
        yield KeyFigure("Shops to test against", f"{tested.shops:,}", where)
        yield KeyFigure("Methods that beat population", score, "beyond the standard error")


@presents("method_agreement", command="agreement", positional=("methods",))
def agreement(result: Agreement) -> Blocks:
    """How far the screening methods agree, and the areas that most of them favour."""
    top = top_of(result)
    yield Heading(f"Cells in every method's {top}: {result.unanimous:,} of {result.top_cells:,}.")
    yield pairs(result)
    rows = [
        {"#": cell.mark, **_cell(cell)}
        | {f"In the {top} of": ", ".join(METHOD_NAMES[one].lower() for one in cell.methods)}
        for cell in result.hexes
    ]
    yield Table("Most agreed on", rows)


def pairs(result: Agreement) -> Table:
    rows = [
        {
            "Methods": f"{METHOD_NAMES[pair.first]} and {METHOD_NAMES[pair.second].lower()}",
            "In both": f"{pair.shared:,}",
            "Overlap": f"{pair.overlap:.0%}",
            "Rank correlation": _figure(pair.rank_correlation, ".2f"),
        }
        for pair in result.pairs
    ]
    note = (
        f"Each top has {result.top_cells:,} cells, and unrelated rankings would overlap by about"
        f" {result.top_percent:g}%. The methods draw on much the same figures, so their agreement"
        " is not independent evidence."
    )
    return Table("How far the methods agree", rows, note=note)


def top_of(result: Agreement) -> str:
    return f"top {result.top_percent:g}%"


def _cell(cell: Hex) -> dict[str, str]:
    people, shops = _figure(cell.pop, ",.0f"), f"{cell.n_shops:,}"
    return {"Cell": cell.h3, "Where": cell.label, "People": people, "Shops": shops}


def _figure(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _amount(value: float | None) -> str:
    return _figure(value, ",.0f" if value and abs(value) >= 100 else ".3g")
