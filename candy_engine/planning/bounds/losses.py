"""What a limit on existing stores' losses rules out in every plan.

Both rules rest on one fact: a store's capture only falls as more stores open.
"""

import numpy as np

from candy_engine.jit import Floats, Ints
from candy_engine.model.trade import WEEKS_A_YEAR
from candy_engine.planning.search.partial_solution import Draft


def too_harmful(root: Draft) -> Ints:
    """The sites that alone take a store's capture, and so its revenue, under its floor."""
    board, state = root.board, root.state
    if not (stores := len(state.floor)):
        return np.empty(0, np.int64)
    root.gains()
    slack = _captured(root).sum(axis=1) - state.floor
    site = np.repeat(np.arange(len(board.center)), np.diff(board.effect_start))
    store = (board.effect_account - len(board.capacity)) // board.categories
    felt = (store >= 0) & (site < board.candidates)
    pairs, pair = np.unique(site[felt] * stores + store[felt], return_inverse=True)
    loss = -np.bincount(pair, state.effect[felt])
    harmful: Ints = pairs[loss > slack[pairs % stores]] // stores
    return harmful


def most_need(root: Draft) -> Floats:
    """For each lane, the yearly need past which rationing would take a store under its floor."""
    board = root.board
    most = np.full(len(board.capacity), np.inf)
    captured = _captured(root)
    # What a store must still sell of one category, even if all its others are filled in full.
    owed = root.state.floor[:, None] - (captured.sum(axis=1, keepdims=True) - captured)
    store, category = np.nonzero((owed > 0) & (captured > 0))
    lane = board.center[board.candidates + store] * board.categories + category
    least_fill = owed[store, category] / captured[store, category]
    np.minimum.at(most, lane, board.capacity[lane] * WEEKS_A_YEAR / least_fill)
    return most


def _captured(root: Draft) -> Floats:
    """Existing stores x categories; no rows where losses are not limited."""
    return root.state.held[len(root.board.capacity) :].reshape(-1, root.board.categories)
