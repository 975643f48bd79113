"""Turn the sum over pairs of `crowding.py` into a linear bound, by semidefinite programming.

Take any positive semidefinite `Q` that is at most `M` off its diagonal, and any fractional plan
`x̄`. The sites of a plan that are not crowded, as a vector `x` of zeros and ones, have

    sum of M over their pairs >= x'Qx - diag(Q) @ x >= (2 Q x̄ - diag(Q)) @ x - x̄'Q x̄,

and each crowded site has its `A`. So every site's slope may be lowered by the smaller of the two,
at the cost of the constant `x̄'Q x̄`. The best `Q` is approached by the alternating direction method
of multipliers (ADMM). Whatever that reaches is then mended, so the bound never rests on it.
"""

import numpy as np
from numpy.typing import NDArray

from candy_engine.jit import Floats, Ints
from candy_engine.planning.bounds.crowding import Neighbourhood
from candy_engine.planning.bounds.cuts import Terms
from candy_engine.planning.bounds.lagrangian import Cuts

_FIRST_DIAGONAL = 0.1  # of A
_STEP = 0.1
_OVER_RELAXED = 1.5
_ROUNDING = 1e-9


class Region:
    """`Q` for some sites that share no demand with those of another region.

    The method works in single precision, with rows and columns scaled by about the root of each
    site's fraction, so that the entries which count for most converge first.
    """

    def __init__(self, terms: Terms, sites: Ints, plan: Floats) -> None:
        self.sites = sites[np.argsort(-plan[sites], kind="stable")]
        self._near, x = Neighbourhood(terms, self.sites), plan[self.sites]
        self._scale = np.sqrt(x + x.mean() / 2 + 1e-3)
        self._unit = 0.0  # the dollars that count as 1
        self._root = np.zeros((len(sites), 0))  # Q is this times its transpose, until `settle`
        self._settled: Floats | None = None

    def measure(self, cuts: Cuts) -> None:
        """Work out `M` and `A`. The first time, `Q` starts as `M` with its peaks cut off."""
        self._pairs, self._most = self._near.crowding(cuts.tangents, cuts.weight)
        np.fill_diagonal(self._pairs, np.inf)
        first, self._unit = not self._unit, self._unit or max(float(self._most.mean()), 1e-9)
        self._limit = _single(self._pairs * np.outer(self._scale, self._scale / self._unit))
        if first:
            top = _single(self._scale * np.sqrt(_FIRST_DIAGONAL * self._most / self._unit))
            self._kept = np.minimum(self._limit, np.outer(top, top))
            self._dual = np.zeros_like(self._kept)

    def improve(self, plan: Floats) -> None:
        """One step towards the `Q` that takes the most off this plan."""
        x = plan[self.sites] / self._scale
        push = np.outer(_single(x), _single(x)) - np.diag(_single(x / self._scale))
        push *= _STEP * float((self._scale**2).mean())
        boxed = np.minimum(self._kept - self._dual + push, self._limit)
        wanted = self._dual + _OVER_RELAXED * boxed + (1 - _OVER_RELAXED) * self._kept
        values, vectors = np.linalg.eigh(wanted)
        root = vectors[:, values > 0] * np.sqrt(values[values > 0])
        self._kept = root @ root.T
        self._dual = wanted - self._kept
        self._root, self._settled = root * (np.sqrt(self._unit) / self._scale)[:, None], None

    def settle(self) -> None:
        """Make `Q` hold: take off what exceeds `M`, and raise the diagonal to dominate that."""
        quadratic = self._root @ self._root.T
        excess = np.maximum(quadratic - self._pairs, 0)
        raised = excess @ self._scale / self._scale + _ROUNDING * quadratic.diagonal().sum()
        self._settled = quadratic - excess + np.diag(raised)

    def relief(self, plan: Floats) -> tuple[float, Floats]:
        """The constant, and what comes off each site's slope. It is a bound only once settled."""
        x = plan[self.sites]  # einsum, unlike BLAS, sums in one order
        if self._settled is None:
            root = self._root
            pressure = np.einsum("jr,r->j", root, np.einsum("j,jr->r", x, root))
            own = np.einsum("jr,jr->j", root, root)
        else:
            pressure, own = np.einsum("jk,k->j", self._settled, x), self._settled.diagonal()
        return float((pressure * x).sum()), np.minimum(2 * pressure - own, self._most)


def _single(values: Floats) -> NDArray[np.float32]:
    return values.astype(np.float32)
