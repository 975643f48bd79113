"""Where the sales of a scenario's new stores come from, and where its closed stores' go."""

from typing import Any

import numpy as np
import pyarrow as pa

from candy_engine.jit import Floats
from candy_engine.model.choice import share_of, sum_pulls
from candy_engine.model.outcome import Outcome


def diversion(outcome: Outcome) -> pa.Table:
    """Each added store's capture, split by who would hold those dollars without the new stores.

    Under Huff's rule a newcomer takes from everyone in proportion to their pull, so the three
    parts add up to `captured`. Dollars that no outlet reached before count as outside.
    """
    carries = outcome.outlets.carries.copy()
    carries[outcome.first_added :] = False
    old_pull = sum_pulls(outcome.pulls, carries, len(outcome.market.zones))
    before = old_pull + outcome.competitor_pull + outcome.assumptions.outside_option
    flows = outcome.flows
    ours, theirs = (
        share_of(pull, before)[flows.category, flows.zone]
        for pull in (old_pull, outcome.competitor_pull)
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
    return table.slice(outcome.first_added)


def recapture(before: Outcome, after: Outcome) -> list[dict[str, Any]]:
    """Each closed store's capture in `before`, split by who holds those dollars in `after`.

    Its customers choose among what is open then, in proportion to pull, so the four parts add up
    to `captured`. A store that moves is one closed and one added.
    """
    gone = set(after.scenario.remove)
    if not (closed := [row for row, store in enumerate(before.stores) if store.id in gone]):
        return []
    held = _by_point(before, before.flows.captured)[closed]
    shares = share_of(after.flows.captured, after.demand[after.flows.category, after.flows.zone])
    passed = held @ _by_point(after, shares).T
    to_competitors = held @ share_of(after.competitor_pull, after.total_pull).ravel()
    found = []
    for at, store in enumerate(before.store_table().take(closed).to_pylist()):
        span = slice(*passed.indptr[at : at + 2])
        order = np.lexsort((passed.indices[span], -passed.data[span]))
        receivers, dollars = passed.indices[span][order], passed.data[span][order]
        others = [after.stores[row] for row in receivers]
        found.append(
            store
            | {
                "to_our_stores": dollars[receivers < after.first_added].sum(),
                "to_new_stores": dollars[receivers >= after.first_added].sum(),
                "to_competitors": to_competitors[at],
                "to_outside": max(store["captured"] - dollars.sum() - to_competitors[at], 0.0),
                "recaptured_by": [
                    {"id": other.id, "name": other.name or other.id, "captured": part}
                    for other, part in zip(others, dollars, strict=True)
                ],
            }
        )
    return found


def _by_point(outcome: Outcome, of_flows: Floats) -> Any:
    """A value for each flow, as a sparse matrix of stores x demand points."""
    from scipy import sparse  # slow to load

    flows, shape = outcome.flows, (len(outcome.stores), outcome.demand.size)
    point = flows.category * len(outcome.market.zones) + flows.zone
    return sparse.csr_array((of_flows, (flows.store, point)), shape=shape)
