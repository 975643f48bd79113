"""What evaluated sites are ranked by, and their order."""

import math
from typing import Any, Literal

from candy_engine.analysis.profit import margin_of
from candy_engine.errors import InputError
from candy_engine.model.outcome import Outcome
from candy_engine.plain_names import plain_name
from candy_engine.wording import by_reader, labelled
from service.core.actual_sales import unfitted_of
from service.core.saved_fit.notes import REFIT
from service.core.saved_fit.reliability import can_rank, reliability_of
from service.features.sites.evaluation_results import Measure, SiteVerdict
from warehouse.build.published import Build

RankBy = Literal["profit", "npv", "irr", "payback"]

# So that rounding noise does not settle a tie. Indexes tie as they are shown.
_DIGITS = {"net_new_index": 0, "irr": 6, "payback_years": 6}


def measure(asked: RankBy | None, build: Build, outcome: Outcome) -> Measure | None:
    """What was asked for, or else the best that the market's fit and margin support."""
    ranks, in_dollars = can_rank(build, outcome), reliability_of(build).unit == "dollars"
    if asked is None:
        if not (ranks and in_dollars):
            return "net_new_index" if ranks else None
        return "profit" if build.market.trade.margin else "net_new_sales"
    if not (ranks and in_dollars):
        raise InputError(
            "The saved fit is too weak to "
            + by_reader(
                f"rank sites by {asked}. Leave rank_by out.", f"rank sites by {plain_name(asked)}."
            )
        )
    margin_of(build.market.trade)
    if asked != "profit" and unfitted_of(build):
        raise InputError(
            f"Ranking by {labelled(asked)} sets modelled sales against real costs, and the model"
            f" is not fitted to our stores' sales. Fit it{REFIT}"
        )
    return "payback_years" if asked == "payback" else asked


def ranked(figures: list[dict[str, Any]], by: Measure | None) -> list[SiteVerdict]:
    """The best first. Sites that tie share a rank, and with no measure none has one."""
    if by is None:
        return [SiteVerdict(**site, rank=None) for site in figures]
    then = ("npv", "sales") if by in ("irr", "payback_years") else ("sales", "index")

    def sort_key(site: dict[str, Any]) -> list[float]:
        return [-round(_merit(site, key), max(_DIGITS.get(key, 2), 2)) for key in (by, *then)]

    ranks: dict[float, int] = {}
    digits = _DIGITS.get(by, 2)
    return [
        SiteVerdict(**site, rank=ranks.setdefault(round(_merit(site, by), digits), place))
        for place, site in enumerate(sorted(figures, key=sort_key), 1)
    ]


def _merit(site: dict[str, Any], by: str) -> float:
    """More is better."""
    value: float | None = site.get(by)
    if by == "payback_years":
        return -math.inf if value is None else -value
    if by == "irr" and value is None:  # it gains with nothing invested, or else it has no return
        first = next(filter(None, site["cash_flows"]), 0)
        return math.inf if first > 0 and site["npv"] > 0 else -math.inf
    return value or 0
