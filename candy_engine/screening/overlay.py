"""Weighted overlay: each criterion on a scale of 1 to 10, then their weighted mean."""

from collections.abc import Mapping

import numpy as np

from candy_engine.errors import InputError
from candy_engine.jit import Flags, Floats
from candy_engine.screening.cells import Cells
from candy_engine.screening.ranking import Scores
from candy_engine.screening.study import Criterion, Study, field_label, field_name
from candy_engine.wording import by_reader

LOWEST, HIGHEST = 1.0, 10.0


def criteria_for(
    cells: Cells, study: Study, weights: Mapping[str, float] | None = None
) -> dict[str, Criterion]:
    """The study's criteria that have values here, or those weighed. The weights add up to 1."""
    own: dict[str, Criterion] = {}
    for name, criterion in study.criteria.items():
        if usable := cells.usable(name):
            before = own[usable].weight if usable in own else 0
            own[usable] = criterion._replace(weight=criterion.weight + before)
    chosen = own if weights is None else _with_weights(cells, own, weights)
    if not (total := sum(criterion.weight for criterion in chosen.values())):
        raise InputError(
            "No criterion "
            + by_reader("under [screening.criteria] in market.toml", "of the screening")
            + " has values in this market."
            if weights is None
            else "At least one weight must be above 0. A field that is left out weighs 0."
        )
    return {name: one._replace(weight=one.weight / total) for name, one in chosen.items()}


def _with_weights(
    cells: Cells, own: Mapping[str, Criterion], weights: Mapping[str, float]
) -> dict[str, Criterion]:
    chosen = {}
    for typed, weight in weights.items():
        if (name := field_name(typed)) in chosen:
            raise InputError(f"The weight of {field_label(name)} is given twice.")
        if cells.has(name):
            chosen[name] = own.get(name, Criterion.of(name, 0))._replace(weight=weight)
        elif weight:
            raise InputError(
                f"This market has no values for {field_label(name)}."
                f" It weighs {', '.join(map(field_label, own))}."
            )
    return dict(sorted(chosen.items(), key=lambda item: [*own, item[0]].index(item[0])))


def overlay(cells: Cells, study: Study, criteria: Mapping[str, Criterion]) -> Scores:
    """Scores from 1 to 10, which are the sums of their parts."""
    out, people = screened_out(cells, study), _people_if_concentrated(cells)
    parts = {
        name: criterion.weight
        * np.where(out, LOWEST, rescaled(cells.values[name], criterion, people))
        for name, criterion in criteria.items()
    }
    # Rounded, so that cells which tie do so exactly, whatever the order of the sum.
    return Scores(np.sum(list(parts.values()), axis=0).round(12), parts)


def screened_out(cells: Cells, study: Study) -> Flags:
    """The cells with too few residents or too little land for a shop."""
    min_pop, min_land = study.floors(cells.resolution)
    few = np.nan_to_num(cells.values["pop"]) < (min_pop if cells.has("pop") else 0)
    return few | (cells.values["land_km2"] < min_land)


def _people_if_concentrated(cells: Cells) -> Floats | None:
    """Each cell's people, if most live in a twentieth of the cells, as they do in a state.

    There, percentiles of cells would be those of the countryside, and every town would tie at 10.
    """
    people = np.nan_to_num(cells.values[cells.size_field])
    fullest = np.sort(people)[::-1][: len(people) // 20]
    return people if fullest.sum() > people.sum() / 2 else None


def rescaled(values: Floats, criterion: Criterion, weights: Floats | None = None) -> Floats:
    """From 1 at the 5th percentile to 10 at the 95th, clipped. An unknown value scores 1."""
    values = np.log1p(values) if criterion.log else values
    known = ~np.isnan(values)
    if weights is None or not weights[known].any():
        low, high = np.nanpercentile(values, [5, 95])
    else:
        low, high = np.percentile(
            values[known], [5, 95], weights=weights[known], method="inverted_cdf"
        )
    if low == high:  # nearly all are alike, as where shops are rare
        low, high = np.nanmin(values), np.nanmax(values)
    share = ((values - low) / (high - low)).clip(0, 1) if high > low else 0 * values + 0.5
    share = share if criterion.prefer == "high" else 1 - share
    return LOWEST + (HIGHEST - LOWEST) * np.nan_to_num(share)
