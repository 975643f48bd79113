"""One market's screening: every method's scores, on all the shops or with a block hidden."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property, lru_cache
from typing import Literal, get_args

import numpy as np

from candy_engine.errors import InputError
from candy_engine.jit import Flags, Floats, Ints
from candy_engine.progress import checkpoint
from candy_engine.screening.blocks import spatial_blocks
from candy_engine.screening.cells import Cells
from candy_engine.screening.logistic import LogisticModel, fit_logistic
from candy_engine.screening.overlay import criteria_for, overlay
from candy_engine.screening.ranking import Scores
from candy_engine.screening.similarity import Features, embedding_scores, features, open_scores
from candy_engine.screening.study import FIELDS, METHOD_NAMES, Study
from candy_engine.screening.validation import CrossValidation, Fold
from candy_engine.wording import by_reader

Engine = Literal["open", "learned", "embeddings"]
Method = Literal["random", "population", "overlay", "open", "learned", "embeddings"]
Weights = Mapping[str, float] | None


class Screen:
    """`vectors` fetches the embeddings: a row for each cell, of NaN where it has none."""

    def __init__(
        self, cells: Cells, study: Study, vectors: Callable[[], Floats] | None = None
    ) -> None:
        self.cells, self.study = cells, study
        self._vectors = cache(vectors) if vectors else None
        self.positive: Flags = cells.values[study.target] > 0
        self.shops = int(cells.values[study.target].sum())
        self._model: Callable[[bytes], LogisticModel] = lru_cache(64)(self._fit_model)
        self._folds: dict[Method, list[Fold]] = {}

    @property
    def engines(self) -> list[Engine]:
        return ["open", "learned"] if self._vectors is None else ["open", "learned", "embeddings"]

    @property
    def methods(self) -> list[Method]:
        """The methods on offer, without the baselines. The engines need shops as examples."""
        return ["overlay", *self.engines] if self.positive.any() else ["overlay"]

    @cached_property
    def block(self) -> Ints:
        return spatial_blocks(self.cells.lon, self.cells.lat)

    @cached_property
    def open_features(self) -> Features:
        return features(self.cells, self.study.features)

    @cached_property
    def learned_features(self) -> Features:
        return features(self.cells, (*self.study.features, *self.study.learned_features))

    def features(self, engine: Engine) -> Features | None:
        """The features that an engine compares. Imported embeddings may not be shown."""
        if engine == "embeddings":
            return None
        return self.open_features if engine == "open" else self.learned_features

    def scores(self, method: Method, weights: Weights = None, query: Flags | None = None) -> Scores:
        """`weights` bear on the overlay, and `query` on the engines; by default it is the shops."""
        query = self.positive if query is None else query
        if method in get_args(Engine) and not query.any():
            raise self.no_shops(f"the {METHOD_NAMES[method].lower()} would have no examples")
        if method == "learned":
            return self.model(query).scores(self.learned_features)
        return self._direct_scores(method, self.cells, weights, query)

    def no_shops(self, so: str) -> InputError:
        kind = "stores" if self.study.target == "n_stores" else "competitors"
        return InputError(
            f"No cell of this market has {FIELDS[self.study.target].label}, so {so}. "
            + by_reader(
                f"Add some with `candy import {kind} FILE`, or see target and shop_kinds under"
                " [screening] in market.toml.",
                f"Load some {kind}, or change what the screening looks for in the settings.",
            )
        )

    def model(self, query: Flags) -> LogisticModel:
        return self._model(query.tobytes())

    def held_out_scores(self, method: Method, block: int, weights: Weights = None) -> Floats:
        """A block's scores, computed as if its own shops were unknown, so that none leaks in."""
        checkpoint()
        hidden = self.block == block
        cells = self.cells.without_shops(hidden)
        query = cells.values[self.study.target] > 0
        if method == "learned":
            matrix = self.learned_features.matrix
            model = fit_logistic(matrix[~hidden], query[~hidden], self.block[~hidden])
            return model.log_odds(matrix[hidden])
        scores: Floats = self._direct_scores(method, cells, weights, query).values[hidden]
        return scores

    def cross_validate(self, method: Method, weights: Weights = None) -> CrossValidation:
        folds = self._folds_of(method, weights if method == "overlay" else None)
        baseline = self._folds_of("population", None)
        return CrossValidation.of(folds, baseline, int(self.positive.sum()))

    @cached_property
    def testable_blocks(self) -> list[int]:
        """The blocks that have cells with and without a shop, and a shop outside to learn from."""
        if not self.positive.any():
            return []
        sizes, ones = np.bincount(self.block), np.bincount(self.block, self.positive)
        return np.flatnonzero((ones > 0) & (ones < sizes) & (ones < ones.sum())).tolist()

    def _folds_of(self, method: Method, weights: Weights) -> list[Fold]:
        if weights is None and method in self._folds:
            return self._folds[method]
        folds = [
            Fold.of(
                one, self.held_out_scores(method, one, weights), self.positive[self.block == one]
            )
            for one in self.testable_blocks
        ]
        return self._folds.setdefault(method, folds) if weights is None else folds

    def _fit_model(self, query: bytes) -> LogisticModel:
        positive = np.frombuffer(query, np.bool_)
        return fit_logistic(self.learned_features.matrix, positive, self.block)

    def _direct_scores(
        self, method: Method, cells: Cells, weights: Weights, query: Flags
    ) -> Scores:
        if method == "random":  # with all tied, each measure is its mean over every shuffle
            return Scores(np.zeros(len(cells)), {})
        if method == "population":
            return Scores(np.nan_to_num(cells.values[cells.size_field]), {})
        if method == "overlay":
            return overlay(cells, self.study, criteria_for(cells, self.study, weights))
        if method == "open":
            return open_scores(self.open_features, query)
        if self._vectors is None:
            raise InputError(
                "This market has no embeddings. "
                + by_reader("Add them with: candy import embeddings FILE", "Load some first.")
            )
        return embedding_scores(self._vectors(), query)
