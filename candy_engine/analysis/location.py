"""What a location is worth before our other stores are counted."""

import numpy as np

from candy_engine.jit import Floats, entry_rows
from candy_engine.model.choice import share_of
from candy_engine.model.market import Outlets
from candy_engine.model.outcome import Outcome


def lone_capture(outcome: Outcome, outlets: Outlets) -> tuple[Floats, Floats]:
    """What each would capture as our only store: with no competitors, and then with them."""
    pulls = outcome.market.pulls(outlets, outcome.assumptions)
    outlet = entry_rows(pulls.start)
    carries = outcome.market.decide_segments(outlets, pulls, outcome.demand).carries
    pair, category = np.nonzero(carries[outlet])
    zone, pull = pulls.zone[pair], pulls.pull[pair]
    alone = pull + outcome.assumptions.outside_option
    unopposed, opposed = (
        np.bincount(
            outlet[pair], outcome.demand[category, zone] * share_of(pull, total), len(carries)
        )
        for total in (alone, alone + outcome.competitor_pull[category, zone])
    )
    return unopposed.astype(np.float64), opposed.astype(np.float64)
