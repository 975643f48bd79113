"""How far a cut overrates stores that are near each other, as a sum over pairs.

A cut of `cuts.py` counts a strong site as if it were alone at the point. That is most of what is
left of the gap in a crowded market, and it can be won back. Put the sites in any order. At a term
with an open strong site `j`, let `y` be the power of the open weak sites and of the open strong
ones before `j`. The cut then overrates by at least the sum over such `j` of

    e * min(y / β, 1),  e = min(β * (h'(t) - h'(u)), h(u) - c - h(u + β) + h(β)),  for any β >= t.

For the first strong site this is the tangent at `u`. A later one adds `h(y + u) - h(y)` and not
`h(u) - c`, and the difference is concave in `y`, which is at least `t`.

Over all of `j`'s strong terms that gives `min(A[j], sum of M[j, k] over the other open k)`. Here
`A[j]` is a part of the sum of `e`, and `M[j, k] = A[j] * θ` for the largest `θ <= 1` with
`A[j] * θ <= sum of e * min(u[k] / β, θ)`: as no `k` fills more than `θ` of any term's room, none
overflows before the `θ` add up to 1. A site that reaches `A[j]` is *crowded*.
"""

from typing import NamedTuple

import numpy as np

from candy_engine.jit import Floats, Ints, entry_rows, kernel, starts_of
from candy_engine.planning.bounds.cuts import Tangents, Terms

_ROOM = 1.6  # β / t
_PART = 0.8  # A over the sum of e. The rest lets a near site fill some terms more than others


class Crowding(NamedTuple):
    pairs: Floats  # M, made symmetric; infinite where one of a pair crowds the other by itself
    most: Floats  # A


class Neighbourhood:
    """Some sites, and the chain's terms that they reach."""

    def __init__(self, terms: Terms, sites: Ints) -> None:
        self._terms, links = terms, terms.layers[0].take(sites)
        self._site, self._links = entry_rows(links.start), links
        reached = np.bincount(links.term, minlength=len(terms)) > 0
        self._row = (reached.cumsum() - 1)[links.term]
        self._power = np.zeros((len(sites), reached.sum()))
        self._power[self._site, self._row] = links.power

    def crowding(self, cuts: Tangents, weight: Floats) -> Crowding:
        """For the weighted sum of these cuts, which are by term."""
        links, count = self._links, len(self._power)
        touching = cuts.touching[links.term]
        strong = np.flatnonzero((links.power >= touching) & (touching > 0))
        term, power, t = links.term[strong], links.power[strong], touching[strong]
        room = _ROOM * t
        own, beside, without = (self._terms.tangents(z, term) for z in (power, power + room, room))
        later = own.value - cuts.constant[term] - beside.value + without.value
        e = weight[term] * np.minimum(room * (cuts.rate[term] - own.rate), later).clip(0)
        most = np.asarray(_PART * np.bincount(self._site[strong], e, count), np.float64)
        start = starts_of(np.bincount(self._site[strong], minlength=count))
        share = np.empty((count, count))
        _fill_shares(start, self._row[strong], e, t, 1 / room, self._power, most, share)
        pairs = np.where((share < 1) | (most[:, None] <= 0), share * most[:, None], np.inf)
        return Crowding((pairs + pairs.T) / 2, most)


@kernel
def _fill_shares(
    start: Ints,
    row: Ints,
    e: Floats,
    touching: Floats,
    per_room: Floats,
    power: Floats,
    most: Floats,
    out: Floats,
) -> None:
    """Lower each `θ` in `out` from 1 by Newton's method, which ends as the sum has few pieces."""
    for k in range(len(out)):
        for j in range(len(out)):
            share = 1.0
            while share > 0:
                under = over = fullest = 0.0
                for m in range(np.uint64(start[j]), np.uint64(start[j + 1])):
                    u = power[k, np.uint64(row[m])]
                    filled = u * per_room[m] * ((u < touching[m]) | (k < j))
                    full = filled >= share
                    under += e[m] * filled * (not full)
                    over += e[m] * full
                    fullest = max(fullest, filled * (not full))
                if under + over * share >= most[j] * share * (1 - 1e-12):
                    break
                share = under / (most[j] - over)
                if fullest <= share:
                    break
            out[j, k] = share
