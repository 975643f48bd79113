"""Where the sales of a scenario's new stores come from."""

import numpy as np
import pyarrow as pa

from candy_engine.capture import share_of, total_pull
from candy_engine.outcome import Outcome


def diversion(outcome: Outcome) -> pa.Table:
    """Each added store's capture, split by who would hold those dollars without the new stores.

    Under Huff's rule a newcomer takes from everyone in proportion to their pull, so the three
    parts add up to `captured`. Dollars that no outlet reached before count as outside.
    """
    first_new = len(outcome.stores) - len(outcome.scenario.add)
    carries = outcome.outlets.carries.copy()
    carries[first_new:] = False
    old_pull = total_pull(outcome.pulls, carries, len(outcome.market.zones))
    before = old_pull + outcome.rival_pull + outcome.assumptions.outside_option
    flows = outcome.flows
    ours, theirs = (
        share_of(pull, before)[flows.category, flows.zone]
        for pull in (old_pull, outcome.rival_pull)
    )
    parts = {
        "from_our_stores": ours,
        "from_competitors": theirs,
        "from_outside": np.maximum(1 - ours - theirs, 0),
    }
    table = outcome.store_table().select(["id", "name", "captured", "revenue"])
    for name, share in parts.items():
        dollars = np.bincount(flows.store, flows.captured * share, len(outcome.stores))
        table = table.append_column(name, pa.array(dollars, pa.float64()))
    return table.slice(first_new)
