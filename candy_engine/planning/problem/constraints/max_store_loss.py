"""(7) No existing store loses more than a share of its revenue, to new stores and to rationing.

The search and the enumeration check this exactly. The bounds get two weaker rules, which both
rest on one fact: what a store captures only falls as more stores open.
"""

from dataclasses import dataclass

import numpy as np

from candy_engine.jit import Floats, Ints, entry_rows, kernel
from candy_engine.model.outcome import Outcome
from candy_engine.model.trade import WEEKS_A_YEAR
from candy_engine.planning.problem.capture import State
from candy_engine.planning.problem.constraints.base import Constraint, SalesLimit
from candy_engine.planning.problem.decisions import Decisions
from candy_engine.planning.problem.evaluation import Evaluation
from candy_engine.planning.problem.incidence import Incidence
from candy_engine.planning.problem.objective import CENT
from candy_engine.wording import named


@dataclass
class MaxStoreLoss(Constraint):
    rule = "max_store_loss"
    share: float

    def sales_limit(self, decisions: Decisions) -> SalesLimit | None:
        outcome = decisions.sites.outcome
        return _MinRevenue(outcome, self.share) if outcome.stores else None


class _MinRevenue(SalesLimit):
    def __init__(self, outcome: Outcome, share: float) -> None:
        self._stores, self._share = outcome.stores, share
        self.least_revenue = outcome.revenue * (1 - share - 1e-9) - CENT  # by existing store

    def violation(self, plan: Evaluation, decision: int) -> str | None:
        if decision >= 0:
            plan.gain_of(decision)  # refreshes its effects
        short = _first_short(plan.links, plan.state, self.least_revenue, decision, plan.scratch)
        if short < 0:
            return None
        store = self._stores[short]
        return (
            f"take more from store {store.name or store.id!r} than {named('max_store_loss')}"
            f" allows, which is {self._share:g} of its revenue"
        )

    def best_allowed(self, plan: Evaluation, scores: Floats) -> tuple[int, int]:
        return _best_allowed(plan.links, plan.state, self.least_revenue, scores, plan.scratch)

    def never_allowed(self, root: Evaluation) -> Ints:
        """The sites that alone take a store's capture, and so its revenue, under its minimum."""
        links, stores = root.links, len(self.least_revenue)
        root.gains()  # refreshes every effect
        slack = _captured_by_store(root).sum(axis=1) - self.least_revenue
        site = entry_rows(links.effect_start)
        store = (links.effect_account - len(links.capacity)) // links.categories
        felt = (store >= 0) & (site < links.candidates)
        pairs, pair = np.unique(site[felt] * stores + store[felt], return_inverse=True)
        loss = -np.bincount(pair, root.state.effect[felt])
        harmful: Ints = pairs[loss > slack[pairs % stores]] // stores
        return harmful

    def most_need(self, root: Evaluation) -> Floats:
        """The need past which rationing alone would take a store's revenue under its minimum."""
        links, captured = root.links, _captured_by_store(root)
        most = np.full(len(links.capacity), np.inf)
        # What a store must still sell of one category, even if all its others are filled in full.
        owed = self.least_revenue[:, None] - (captured.sum(axis=1, keepdims=True) - captured)
        store, category = np.nonzero((owed > 0) & (captured > 0))
        supply = links.center[links.candidates + store] * links.categories + category
        least_fill = owed[store, category] / captured[store, category]
        np.minimum.at(most, supply, links.capacity[supply] * WEEKS_A_YEAR / least_fill)
        return most


def _captured_by_store(plan: Evaluation) -> Floats:
    """The store accounts, as existing stores x categories."""
    return plan.state.captured[len(plan.links.capacity) :].reshape(-1, plan.links.categories)


@kernel
def _first_short(links: Incidence, state: State, least: Floats, site: int, scratch: Floats) -> int:
    """The first open, existing store whose revenue is under `least` once `site` opens, or -1.

    The site's effects must be fresh. A `site` of -1 checks the plan as it is.
    """
    first, last = (links.effect_start[site], links.effect_start[site + 1]) if site >= 0 else (0, 0)
    for k in range(first, last):
        scratch[links.effect_account[k]] = state.effect[k]
    short = -1
    for store in range(len(least)):
        revenue = 0.0
        for category in range(links.categories):
            own = len(links.capacity) + store * links.categories + category
            supply = links.center[links.candidates + store] * links.categories + category
            need = state.captured[supply] + scratch[supply]
            most = links.capacity[supply] * WEEKS_A_YEAR
            revenue += (state.captured[own] + scratch[own]) * (most / need if need > most else 1.0)
        if revenue < least[store] and state.is_open[links.candidates + store]:
            short = store
            break
    for k in range(first, last):
        scratch[links.effect_account[k]] = 0.0
    return short


@kernel
def _best_allowed(
    links: Incidence, state: State, least: Floats, scores: Floats, scratch: Floats
) -> tuple[int, int]:
    """One pass over `scores`, which checks only the sites that beat the best one so far."""
    best, best_score, work = -1, 0.0, 0
    for site in range(len(scores)):
        if scores[site] > best_score:
            work += len(least) * links.categories
            if _first_short(links, state, least, site, scratch) < 0:
                best, best_score = site, scores[site]
            else:
                scores[site] = 0.0
    return best, work
