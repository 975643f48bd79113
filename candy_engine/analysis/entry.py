"""Whom a newcomer to our chain takes its sales from, at each demand point.

Under substitution it adds less to the chain's pull than its own part of that pull. Competitors and
the outside option lose only to what it adds; the rest of its part comes from our other stores.
"""

import numpy as np

from candy_engine.jit import Floats
from candy_engine.model.choice import part_of_chain, share_of


def added_pull(chain: Floats, pull: Floats, substitution: float) -> Floats:
    """How much a newcomer with this pull raises the chain's."""
    if not substitution:
        return pull
    weak, strong, nest = np.minimum(chain, pull), np.maximum(chain, pull), 1 - substitution
    ratio = share_of(weak, strong)
    # Written so that a faint newcomer is not lost to rounding beside a strong chain.
    added: Floats = strong - chain + strong * np.expm1(nest * np.log1p(ratio ** (1 / nest)))
    return added


def fresh_fraction(chain: Floats, pull: Floats, substitution: float) -> Floats:
    """The fraction of a newcomer's part that adds to the chain's pull: 1 - substitution to 1."""
    added = added_pull(chain, pull, substitution)
    part = part_of_chain(pull, chain + added, substitution)
    fresh = np.divide(added, part, out=np.ones(part.shape), where=part > 0)
    return np.clip(fresh, 1 - substitution, 1)
