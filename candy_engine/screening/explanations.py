"""Why a cell scores as it does, in a line."""

from collections.abc import Mapping

from candy_engine.screening.similarity import Features
from candy_engine.screening.study import FIELDS, Criterion

_MOST_NAMED = 3
_NOTABLE = 0.25  # standard deviations


def why_overlay(parts: Mapping[str, float], criteria: Mapping[str, Criterion], out: bool) -> str:
    if out:
        return "Screened out: too few residents or too little land."
    marks = {name: parts[name] / one.weight for name, one in criteria.items() if one.weight}
    best = sorted(marks, key=lambda name: -marks[name])
    return "Out of 10: " + ", ".join(f"{FIELDS[n].label} {marks[n]:.1f}" for n in best) + "."


def why_similar(parts: Mapping[str, float], features: Features | None, row: int) -> str:
    """The fields that move the score most, and how they stand in the cell and around it."""
    if features is None:
        return "Imported vectors give no reasons."
    reasons = []
    for name in sorted(parts, key=lambda name: -abs(parts[name]))[:_MOST_NAMED]:
        here, _, around = map(_level, features.of(name, row))
        standing = here if here == around else f"{here} here, {around} around"
        reasons.append(f"{FIELDS[name].label} {standing} ({parts[name]:+.2f})")
    text = "; ".join(reasons)
    return f"{text[0].upper()}{text[1:]}."


def _level(deviations: float) -> str:
    return "high" if deviations > _NOTABLE else "low" if deviations < -_NOTABLE else "usual"
