"""Clique cuts: of decisions that all conflict with each other, a plan holds one."""

from collections.abc import Callable, Iterator

import numpy as np

from candy_engine.jit import Floats, Ints


def violated_cliques(plan: Floats, conflicts: Callable[[int], Ints]) -> Iterator[list[int]]:
    """Cliques of which a fractional plan takes more than one. Each grows from its heaviest."""
    cut = np.zeros(len(plan), np.bool_)
    for seed in np.flatnonzero(plan).tolist():
        if cut[seed]:
            continue
        clique, near = [seed], conflicts(seed)
        near = near[near != seed]
        near = near[np.argsort(-plan[near], kind="stable")]
        while len(near) and (plan[near[0]] or plan[clique].sum() > 1.01):
            clique.append(near[0])
            near = near[1:][np.isin(near[1:], conflicts(near[0]))]
        if plan[clique].sum() > 1.01:
            cut[clique] = True
            yield clique
