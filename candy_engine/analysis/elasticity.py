"""How strongly a store's sales follow its own pull."""

import numpy as np

from candy_engine.jit import Floats
from candy_engine.model.choice import share_of
from candy_engine.model.outcome import Outcome


def pull_elasticity(outcome: Outcome) -> Floats:
    """By store, the change in log capture for a change in its log pull alone."""
    flows, nest, count = outcome.flows, 1 - outcome.assumptions.substitution, len(outcome.stores)
    share = outcome.own_share[flows.category, flows.zone]
    within = share_of(flows.captured, share * outcome.demand[flows.category, flows.zone])
    by_flow = 1 / nest + (1 - 1 / nest - share) * within
    weighted = np.bincount(flows.store, flows.captured * by_flow, count).astype(np.float64)
    return share_of(weighted, outcome.captured.sum(axis=1))
