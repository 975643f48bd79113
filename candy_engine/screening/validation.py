"""Spatial cross-validation of a screening method, against ranking by population alone."""

import math
from typing import Literal, NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats
from candy_engine.screening.ranking import auc, precision

ENOUGH_POSITIVES = 50  # about ten a block
ENOUGH_BLOCKS = 3


class Fold(NamedTuple):
    """One hidden block's ranking, against the cells that do hold a shop."""

    block: int
    auc: float
    precision_at_k: float
    precision_at_10: float

    @classmethod
    def of(cls, block: int, scores: Floats, positive: Flags) -> "Fold":
        at_k, at_10 = (precision(scores, positive, k) for k in (int(positive.sum()), 10))
        return cls(block, auc(scores, positive), at_k, at_10)


class CrossValidation(NamedTuple):
    """A method's folds, and its lead in AUC over population on the same folds."""

    folds: list[Fold]
    difference: float | None
    standard_error: float | None
    enough_shops: bool

    @classmethod
    def of(cls, folds: list[Fold], baseline: list[Fold], positives: int) -> "CrossValidation":
        leads = np.array([own.auc - base.auc for own, base in zip(folds, baseline, strict=True)])
        return cls(
            folds,
            float(leads.mean()) if len(leads) else None,
            float(leads.std(ddof=1) / math.sqrt(len(leads))) if len(leads) > 1 else None,
            positives >= ENOUGH_POSITIVES and len(leads) >= ENOUGH_BLOCKS,
        )

    @property
    def verdict(self) -> Literal["better", "no_better", "worse", "too_few_shops"]:
        if not self.enough_shops or self.difference is None or self.standard_error is None:
            return "too_few_shops"
        if abs(self.difference) <= self.standard_error:
            return "no_better"
        return "better" if self.difference > 0 else "worse"

    def mean(self, measure: str) -> float | None:
        values = [getattr(fold, measure) for fold in self.folds]
        return float(np.mean(values)) if values else None
