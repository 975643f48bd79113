"""Matches each figure of an answer to the evidence, and rejects matches by chance.

Among a thousand numbers, some will round to any short figure. So the facts are searched in groups,
from the most specific to the whole. A match counts only if the neighbouring figures (8.6 and 8.8,
for 8.7) would seldom have matched in that group too.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from service.agents.tracing import vocabulary
from service.agents.tracing.evidence import Evidence, Fact, Name, Source
from service.agents.tracing.figures import Figure, as_exact, figures_in
from service.agents.tracing.passages import Passage, passages, spans_of
from service.agents.transcript import ToolCall, Trace, Transcript, Verdict

_FEW = 12
"""A field that the sentence names, with no more values than this, needs no test for chance."""
_NEAR, _FAR = 10, 50
"""Neighbours tried on each side: within one row or the totals, and within all the facts."""
_MOST_NEIGHBOURS = 2
_SLACK = 1e-12


class _Reading(NamedTuple):
    """A fact in the unit of the figure that is sought."""

    size: float
    fact: Fact


def retraced(run: Transcript) -> Transcript:
    """The run with its figures traced again. The stored traces are ignored."""
    figures = trace(run.answer or "", run.question, run.tool_calls)
    return run.model_copy(update={"figures": figures})


def trace(answer: str, question: str, calls: Iterable[ToolCall]) -> list[Trace]:
    """Each figure and id of `answer`, in order, with where it came from."""
    evidence, asked = Evidence(calls), figures_in(question)
    quoted = [
        (span, source) for text, source in evidence.texts.items() for span in spans_of(text, answer)
    ]
    parts = list(passages(answer, evidence.names))
    traces = []
    for figure in figures_in(answer):
        found: Source | Verdict
        if figure.is_id:
            found = evidence.ids.get(figure.text.lower(), "absent")
        else:
            passage = next(part for part in parts if part.end > figure.start)
            found = _find(figure, passage, evidence.facts)
        if not isinstance(found, Source):
            found = _in_a_name(figure, quoted, evidence) or found
        if not isinstance(found, Source) and any(_same(figure, other) for other in asked):
            found = "question"
        place = {"text": figure.text, "start": figure.start, "end": figure.end}
        outcome = found._asdict() if isinstance(found, Source) else {"verdict": found}
        traces.append(Trace.model_validate({"verdict": "traced"} | place | outcome))
    return traces


def _in_a_name(
    figure: Figure, quoted: list[tuple[tuple[int, int], Source]], evidence: Evidence
) -> Source | None:
    """The source of digits that are part of a row's or a field's name."""
    if figure.unit:
        return None
    for (start, end), source in quoted:
        if start <= figure.start and figure.end <= end:
            return source
    return evidence.terms.get(figure.size) if figure.text.isdigit() else None


def _same(figure: Figure, asked: Figure) -> bool:
    if figure.is_id or asked.is_id:
        return figure.text.lower() == asked.text.lower()
    units = {figure.unit, asked.unit}
    alike = len(units) == 1 or units <= {"", "dollars", "monthly"}
    return alike and math.isclose(figure.size, asked.size)


def _find(figure: Figure, passage: Passage, facts: list[Fact]) -> Source | Verdict:
    every = sorted(
        (_Reading(size, fact) for fact in facts for size in _sizes(fact, figure, passage)),
        key=lambda reading: reading.size,
    )
    if not _matching(figure, every):
        return "absent"
    ends = _ends(every)
    own = [one for one in every if not _of_another_row(one.fact, passage, id(one) in ends)]
    if not _matching(figure, own):
        return "other_row"
    forms = [as_exact(figure), figure] if figure.step > 1 else [figure]
    for group, reach in _groups(own, passage, ends):
        for form in forms:
            matches = _matching(form, group)
            if reach and not figure.unit and figure.size < 10 * figure.step:
                matches = [one for one in matches if math.isclose(one.size, figure.size)]
            if matches and _neighbours(form, group, reach) <= _MOST_NEIGHBOURS:
                return min(matches, key=lambda one: _match_order(one, figure, passage)).fact.source
    return "chance"


def _match_order(one: _Reading, figure: Figure, passage: Passage) -> tuple[float, ...]:
    named, said = one.fact.names & passage.names, one.fact.words & passage.words
    return -len(named), -len(said), abs(one.size - figure.size), len(one.fact.words)


def _groups(
    readings: list[_Reading], passage: Passage, ends: set[int]
) -> Iterator[tuple[list[_Reading], int]]:
    """The groups to search in order, each with how many neighbours to try on either side."""
    rows: dict[Name, list[_Reading]] = defaultdict(list)
    for one in readings:
        for name in one.fact.names & passage.names:
            rows[name].append(one)
    named = [rows[name] for name in sorted(rows, key=lambda name: (len(rows[name]), name))]
    totals = [one for one in readings if one.fact.row is None]
    for group in (*named, totals, [one for one in readings if id(one) in ends], readings):
        columns = defaultdict(list)
        for one in group:
            if one.fact.words & passage.words:
                columns[one.fact.column].append(one)
        few = (ones for ones in columns.values() if len({one.size for one in ones}) <= _FEW)
        yield sorted((one for ones in few for one in ones), key=lambda one: one.size), 0
    for group in (*named, totals, [one for one in readings if one.fact.row == 0]):
        yield group, _NEAR
    yield readings, _FAR


def _ends(readings: list[_Reading]) -> set[int]:
    """Each column's first, least and greatest values, which are quoted without naming a row."""
    least = {(one.fact.source.call, one.fact.column): one for one in reversed(readings)}
    greatest = {(one.fact.source.call, one.fact.column): one for one in readings}
    first = (one for one in readings if one.fact.row == 0)
    return {id(one) for one in (*least.values(), *greatest.values(), *first)}


def _of_another_row(fact: Fact, passage: Passage, is_end: bool) -> bool:
    if (
        fact.method
        and passage.words & vocabulary.ONLY_METHODS
        and not passage.words & vocabulary.METHODS[fact.method]
    ):
        return True
    if passage.inherited and is_end:
        return False
    kinds = {name.kind for name in passage.subject}
    same_kind = any(name.kind in kinds for name in fact.names)
    return same_kind and not any(name.kind for name in fact.names & passage.names)


def _matching(figure: Figure, readings: list[_Reading], steps: int = 0) -> list[_Reading]:
    size = figure.size + steps * figure.step
    low, high = (size - figure.below) * (1 - _SLACK), (size + figure.above) * (1 + _SLACK)
    first, last = (bisect_left(readings, edge, key=lambda one: one.size) for edge in (low, high))
    return readings[first:last]


def _neighbours(figure: Figure, readings: list[_Reading], reach: int) -> int:
    steps = (n for n in range(-reach, reach + 1) if n and figure.size + n * figure.step > 0)
    return sum(bool(_matching(figure, readings, n)) for n in steps)


def _sizes(fact: Fact, figure: Figure, passage: Passage) -> Iterator[float]:
    """The fact's size in the figure's unit, if it can have that unit: people are not dollars."""
    size, words, unit = abs(fact.value), fact.words, figure.unit
    if figure.sign * fact.value < 0:
        return
    if fact.unit is not None:
        if unit == fact.unit or (not unit and fact.unit != "percent"):
            yield size
    elif words & vocabulary.COORDINATE:
        if not unit and figure.step < 0.1:
            yield size
    elif unit == "percent":
        if words & vocabulary.PERCENT or (words & vocabulary.SHARE and size > 1):
            yield size
        if size <= 10 and isinstance(fact.value, float):
            yield size * 100
    elif unit in ("dollars", "monthly"):
        is_money = words & vocabulary.MONEY or not words & vocabulary.NOT_MONEY
        # Where a market has no sales, incomes are the only dollars that could pass for them.
        unsaid = words & vocabulary.INCOME and not passage.words & vocabulary.INCOME
        if is_money and not unsaid and (unit == "dollars" or words & vocabulary.MONTH):
            yield size
    elif not unit or words & (vocabulary.KM if unit == "km" else vocabulary.MILES):
        yield size
        if not unit and size <= 1 and words & passage.words & vocabulary.PERCENT:
            yield size * 100
