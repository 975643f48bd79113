"""Look-alike search: the cosine similarity of each cell to the mean of the example cells."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from candy_engine.errors import InputError
from candy_engine.jit import Flags, Floats
from candy_engine.screening.cells import Cells
from candy_engine.screening.ranking import Scores
from candy_engine.screening.study import FIELDS
from candy_engine.wording import named

SCALES = 3  # the cell, its ring, and two rings


class Features(NamedTuple):
    fields: list[str]
    matrix: Floats
    """A row for each cell, and `SCALES` columns in turn for each field."""

    def of(self, name: str, row: int) -> Floats:
        """One field of one cell at each scale, in standard deviations."""
        return self.matrix[row, self.fields.index(name) * SCALES :][:SCALES]

    def by_field(self, terms: Floats) -> dict[str, Floats]:
        """The sums of a matrix of this shape over each field's columns."""
        sums = terms.reshape(len(terms), -1, SCALES).sum(axis=2)
        return dict(zip(self.fields, sums.T, strict=True))


def features(cells: Cells, names: Iterable[str]) -> Features:
    """Each field standardised over all cells, then its means over one ring and over two."""
    if not (fields := list(dict.fromkeys(filter(None, map(cells.usable, names))))):
        raise InputError(
            f"None of the screening features in {named('market.toml')} has values in this market."
        )
    columns = []
    for name in fields:
        own = _standardised(name, cells.values[name])
        columns += [own, *(cells.mean_around(own, steps) for steps in range(1, SCALES))]
    return Features(fields, np.column_stack(columns))


def _standardised(name: str, values: Floats) -> Floats:
    if FIELDS[name].log:
        values = np.log1p(np.nan_to_num(values))
    else:
        values = np.where(np.isnan(values), np.nanmedian(values), values)
    if name == "med_hh_income":
        values = np.log(values.clip(min=1))
    return (values - values.mean()) / values.std() if np.ptp(values) else np.zeros(len(values))


def open_scores(found: Features, query: Flags) -> Scores:
    """Cosine similarity to the cells in `query`, with each field's term of the dot product."""
    terms = _unit(found.matrix) * _unit(found.matrix[query].mean(axis=0))
    return Scores(terms.sum(axis=1).clip(-1, 1), found.by_field(terms))


def embedding_scores(vectors: Floats, query: Flags) -> Scores:
    """Cosines; NaN for a cell with no vector. There are no parts, which would show the vectors."""
    known = query & ~np.isnan(vectors[:, 0])
    if not known.any():
        return Scores(np.full(len(vectors), np.nan), {})
    cosines = np.einsum("ij,j->i", _unit(vectors), _unit(vectors[known].mean(axis=0)))
    return Scores(cosines.clip(-1, 1), {})


def _unit(vectors: Floats) -> Floats:
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(length > 1e-12, length, np.inf)
