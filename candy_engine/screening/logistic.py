"""A logistic regression that tells the cells with a shop from those without."""

from typing import NamedTuple

import numpy as np

from candy_engine.jit import Flags, Floats, Ints
from candy_engine.progress import checkpoint
from candy_engine.screening.ranking import Scores
from candy_engine.screening.similarity import Features

STRENGTHS = (0.01, 0.1, 1.0, 10.0)  # scikit-learn's C, the inverse of the L2 penalty
_UNTUNED = 1.0


class LogisticModel(NamedTuple):
    intercept: float
    coefficients: Floats

    def log_odds(self, matrix: Floats) -> Floats:
        odds: Floats = self.intercept + np.einsum("ij,j->i", matrix, self.coefficients)
        return odds

    def scores(self, found: Features) -> Scores:
        """Probabilities. Their log-odds are the intercept plus the parts."""
        chance = np.exp(-np.logaddexp(0, -self.log_odds(found.matrix)))
        return Scores(chance, found.by_field(found.matrix * self.coefficients))


def fit_logistic(matrix: Floats, positive: Flags, block: Ints) -> LogisticModel:
    """Fit to these rows alone, with the C that best predicts each block from the other blocks."""
    loss = np.zeros(len(STRENGTHS))
    for held in (block == one for one in np.unique(block)):
        if _has_both(positive[~held]):
            sign = np.where(positive[held], -1, 1)
            for at, model in enumerate(_fit(matrix[~held], positive[~held], STRENGTHS)):
                loss[at] += np.logaddexp(0, sign * model.log_odds(matrix[held])).sum()
    return _fit(matrix, positive, (STRENGTHS[loss.argmin()] if loss.any() else _UNTUNED,))[0]


def _has_both(positive: Flags) -> bool:
    return bool(positive.any() and not positive.all())


def _fit(matrix: Floats, positive: Flags, strengths: tuple[float, ...]) -> list[LogisticModel]:
    if not _has_both(positive):
        return [LogisticModel(0.0, np.zeros(matrix.shape[1]))] * len(strengths)
    from sklearn.linear_model import LogisticRegression

    regression = LogisticRegression(solver="newton-cholesky", warm_start=True, tol=1e-6)
    models = []
    for c in strengths:
        checkpoint()
        regression.set_params(C=c).fit(matrix, positive)
        models.append(LogisticModel(float(regression.intercept_[0]), regression.coef_[0].copy()))
    return models
