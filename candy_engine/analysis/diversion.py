"""Where the sales of a scenario's new stores come from, and where its closed stores' go."""

from typing import Any

import numpy as np
import pyarrow as pa

from candy_engine.analysis.entry import fresh_fraction
from candy_engine.jit import Floats, Ints
from candy_engine.model.choice import chain_pull, share_of
from candy_engine.model.outcome import Outcome


def diversion(outcome: Outcome) -> pa.Table:
    """Each added store's capture, split by who would hold those dollars without the new stores.

    What the new stores add to the chain's pull takes from everyone in proportion to their pull,
    and the rest of their capture is from our stores, so the three parts add up to `captured`.
    Dollars that no outlet reached before count as outside.
    """
    old, new = np.split(np.arange(len(outcome.stores)), [outcome.first_added])
    old_pull = _pull_of(outcome, old)
    fresh = fresh_fraction(old_pull, _pull_of(outcome, new), outcome.assumptions.substitution)
    before = old_pull + outcome.competitor_pull + outcome.assumptions.outside_option
    flows = outcome.flows
    at = flows.category, flows.zone
    ours = (1 - fresh + fresh * share_of(old_pull, before))[at]
    theirs = (fresh * share_of(outcome.competitor_pull, before))[at]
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

    Its customers go to whoever the closed stores would take them from if they opened again, so the
    four parts add up to `captured`. A store that moves is one closed and one added.
    """
    gone = set(after.scenario.remove)
    if not (closed := [row for row, store in enumerate(before.stores) if store.id in gone]):
        return []
    held = _by_point(before, before.flows.captured)[closed]
    closed_pull = _pull_of(before, np.array(closed))
    fresh = fresh_fraction(after.own_pull, closed_pull, after.assumptions.substitution)
    flows, point = after.flows, (after.flows.category, after.flows.zone)
    shares = fresh[point] * share_of(flows.captured, after.demand[point])
    shares += (1 - fresh[point]) * share_of(flows.captured, (after.demand * after.own_share)[point])
    passed = held @ _by_point(after, shares).T
    to_competitors = held @ (fresh * share_of(after.competitor_pull, after.total_pull)).ravel()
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


def _pull_of(outcome: Outcome, rows: Ints) -> Floats:
    """The pull that some of our stores would have as a chain of their own."""
    carries = np.zeros_like(outcome.outlets.carries)
    carries[rows] = outcome.outlets.carries[rows]
    zones = len(outcome.market.zones)
    return chain_pull(outcome.pulls, carries, zones, outcome.assumptions.substitution)


def _by_point(outcome: Outcome, of_flows: Floats) -> Any:
    """A value for each flow, as a sparse matrix of stores x demand points."""
    from scipy import sparse  # slow to load

    flows, shape = outcome.flows, (len(outcome.stores), outcome.demand.size)
    point = flows.category * len(outcome.market.zones) + flows.zone
    return sparse.csr_array((of_flows, (flows.store, point)), shape=shape)
