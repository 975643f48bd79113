"""What a store of ours loses to a twin beside it: the plainest measure of cannibalization."""

import numpy as np

from candy_engine.model.choice import share_of
from candy_engine.model.outcome import Outcome


def next_door_loss(outcome: Outcome) -> float:
    """The median share of its capture that a store loses, if only its own twin opens.

    The twin is a new site with the store's point, format, size and attributes. So it lacks the
    factor that gives the store its real sales.
    """
    flows, nest, count = outcome.flows, 1 - outcome.assumptions.substitution, len(outcome.stores)
    factor = outcome.outlets.appeal / outcome.market.outlets_of(outcome.stores).appeal
    share = outcome.own_share[flows.category, flows.zone]
    within = share_of(flows.captured, share * outcome.demand[flows.category, flows.zone])
    crowded = 1 + within * factor[flows.store] ** (-1 / nest)
    kept = flows.captured * crowded ** (nest - 1) / (1 - share + share * crowded**nest)
    before, after = (np.bincount(flows.store, each, count) for each in (flows.captured, kept))
    return float(np.median(1 - after[before > 0] / before[before > 0])) if before.any() else 0.0
