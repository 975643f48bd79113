"""How sure a plan is, in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from service.core.formatting import short_dollars

if TYPE_CHECKING:
    from service.features.planning.results import SitePlan

_GAINS = {"npv": "NPV", "profit": "added profit a year"}


def chance_figure(chance: float | None) -> str | None:
    """A fit's few errors can show nothing to be certain, or impossible."""
    return None if chance is None else f"{min(max(chance, 0.01), 0.99):.0%}"


def how_sure(result: SitePlan) -> Iterator[str]:
    if (ends := result.gain_range) and ends.high - ends.low >= 1:
        yield (
            f"By the fit's own errors, the 80% range of the plan's"
            f" {_GAINS.get(result.objective, 'gain a year')} is {short_dollars(ends.low)} to"
            f" {short_dollars(ends.high)}."
        )
        if result.gain > ends.high:
            yield "That is all below the model's figure, as the fit overrates its best sites."
    if result.hurdle_rate is not None:
        rate = f"{round(100 * result.hurdle_rate, 2):g}%"
        yield f"A pick's chance is that of an IRR of at least {rate}, with the rest in place."
