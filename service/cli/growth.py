"""`candy curve` and `candy capacity`: where money, and where supply, stops being the limit."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from candy_engine.errors import InputError
from service.cli.app import app
from service.cli.brief_options import NO_BRIEF_FLAGS, BriefFlags
from service.cli.call import report
from service.cli.options import NO_FLAGS, Common, split_commas
from service.cli.output import show, show_table
from service.core.formatting import INDEX_MEANS, dollars, index_points, short_dollars

if TYPE_CHECKING:
    from service.features.planning.curve import BudgetCurve, CurvePoint
    from service.features.supply.capacity import CapacityValue

_BAR = 20


@app.command
def curve(
    *,
    budgets: list[str] | None = None,
    brief: BriefFlags = NO_BRIEF_FLAGS,
    flags: Common = NO_FLAGS,
) -> None:
    """Gain against budget, to see where more money stops helping.

    Parameters
    ----------
    budgets
        Budgets separated by commas, such as 3M,5M,10M.
    """
    if any(re.search(r"(^|[^\d.])\d{1,3},\d{3}(,|$)", text) for text in budgets or []):
        raise InputError("Commas separate budgets, so write 3M or 3000000 and not 3,000,000.")
    amounts = split_commas(budgets or []) or None
    report("budget_curve", flags, _curve, budgets=amounts, **brief.arguments(flags.market))


@app.command
def capacity(*, step: str | None = None, flags: Common = NO_FLAGS) -> None:
    """What more weekly capacity is worth at each center.

    Parameters
    ----------
    step
        The added capacity, in dollars a week. Default: 1000.
    """
    report("capacity_value", flags, _capacity, step=step)


def _curve(result: BudgetCurve) -> None:
    most = max(max(point.gain for point in result.points), 1)

    def gains(point: CurvePoint) -> list[str]:
        if result.unit == "index":
            return [index_points(point.net_new_index)]
        extra = "" if point.marginal_gain is None else f"${point.marginal_gain:,.2f}"
        return [dollars(point.gain), extra]

    rows = (
        [
            short_dollars(point.budget),
            str(sum(point.stores.values())),
            *gains(point),
            "" if point.gap is None else f"{point.gap:.1%}",
            "#" * round(_BAR * point.gain / most),
        ]
        for point in result.points
    )
    headers = [">Net new"] if result.unit == "index" else [">Gain a year", ">Per extra $"]
    show_table([">Budget", ">Stores", *headers, ">Gap", ""], rows)
    if result.unit == "index":
        show(INDEX_MEANS)


def _capacity(result: CapacityValue) -> None:
    rows = [
        [row.dc or "", row.category, dollars(row.value), dollars(row.lost), dollars(row.shortfall)]
        for row in result.centers
        if row.shortfall
    ]
    if not rows:
        show("No cap binds in any week, so more capacity is worth nothing.")
        return
    show(f"What another {dollars(result.step)} of capacity a week is worth", "bold")
    show_table(["Center", "Category", ">Adds a year", ">Cap costs", ">Short at peak"], rows)
