"""A calibration, and a ranking of sites, for the terminal."""

from __future__ import annotations

import math
from collections import Counter
from typing import TYPE_CHECKING

from service.cli.output import show, show_table
from service.cli.views import heading
from service.core.formatting import dollars, payback, short_dollars

if TYPE_CHECKING:
    from service.features.fitting.results import Calibration, FittedStore
    from service.features.sites.evaluation_results import Evaluation, SiteVerdict

_PLOT_COLUMNS, _PLOT_ROWS = 52, 13
_WORST_STORES = _MOST_LOSSES = 5


def calibration(result: Calibration) -> None:
    show(result.verdict, "bold")
    errors = {
        "The model": result.median_error,
        "Chain average": result.baselines.chain_average,
        "Chain median": result.baselines.chain_median,
        "Regression on population": result.baselines.population_regression,
    }
    show()
    show_table(["Rule", ">Median error"], ([rule, f"{off:.1%}"] for rule, off in errors.items()))
    show(
        f"80% of new stores should sell {result.range_low:.2f} to {result.range_high:.2f} times"
        " their prediction."
    )
    heading("Parameters")
    rows = (
        [
            one.name,
            f"{one.before:,.6g}",
            f"{one.value:,.6g}",
            f"held: {one.held_because}"
            if one.held_because
            else "fitted" + (f", 80% within {one.low:.3g} to {one.high:.3g}" if one.high else ""),
        ]
        for one in result.parameters
    )
    show_table(["", ">Before", ">Now", ""], rows)
    heading("Predicted (up) against actual sales (across), each store from the others")
    show("\n".join(_scatter(result.stores)), wrap=False)
    heading("The furthest off")
    worst = result.furthest_off(_WORST_STORES)
    show_table(
        ["Id", "Name", ">Actual", ">Predicted", ">Error"],
        ([s.id, s.name, dollars(s.actual), dollars(s.predicted), f"{s.error:+.0%}"] for s in worst),
    )
    show()
    if saved_in := getattr(result, "market", None):
        show(
            f"Saved in {saved_in}"
            + (f", in place of {result.replaces}." if result.replaces else ".")
        )
    elif result.saved:
        show("This is the market's saved fit.")
    else:
        show("Nothing is saved. Add --apply to use this fit.")
        if result.replaces:
            show(f"That would replace {result.replaces}.")


def _scatter(stores: list[FittedStore]) -> list[str]:
    """Both axes on one log scale, with dots along the line where a prediction is right."""
    least = min(store.actual for store in stores) / 10  # a wild prediction must not squash the rest
    points = [(store.actual, max(store.predicted, least)) for store in stores]
    low, high = min(map(min, points)), max(map(max, points)) * 1.001

    def cell(sales: float, cells: int) -> int:
        return int(math.log(sales / low) / math.log(high / low) * cells)

    counts = Counter((cell(x, _PLOT_COLUMNS), cell(y, _PLOT_ROWS)) for x, y in points)
    ends, lines = {0: short_dollars(low), _PLOT_ROWS - 1: short_dollars(high)}, []
    for row in reversed(range(_PLOT_ROWS)):
        marks = [" "] * _PLOT_COLUMNS
        marks[int((row + 0.5) * _PLOT_COLUMNS / _PLOT_ROWS)] = "."
        for column in range(_PLOT_COLUMNS):
            if count := counts[column, row]:
                marks[column] = "o" if count == 1 else "O"
        lines.append(f"{ends.get(row, ''):>9} |{''.join(marks)}".rstrip())
    across = ends[0] + ends[_PLOT_ROWS - 1].rjust(_PLOT_COLUMNS - len(ends[0]))
    return [*lines, f"{'':>9} +{'-' * _PLOT_COLUMNS}", f"{'':>11}{across}"]


def evaluation(result: Evaluation, top: int | None) -> None:
    if result.ranked_by is None:
        show("The saved fit cannot rank these sites, so they are in order of id", "bold")
    else:
        measure = {"net_new_index": "an index of net new sales, where our average store sells 100"}
        ranked_by = measure.get(result.ranked_by, result.ranked_by.replace("_", " ") + " a year")
        show(f"Sites by {ranked_by}, each as if it alone opened", "bold")
    cells = [_cells(site, result) for site in result.sites[:top]]
    shown = [header for header in cells[0] if any(row[header] for row in cells)]
    show_table(shown, ([row[header] for header in shown] for row in cells))
    if more := len(result.sites) - len(cells):
        show(f" and {more:,} more.")
    if len(result.sites) == 1:
        _in_full(result.sites[0])
    if result.fit:
        show()
        show(result.fit.verdict)


def _cells(site: SiteVerdict, result: Evaluation) -> dict[str, str]:
    name = site.name * (site.name != site.id) + " (open)" * site.open
    named = {">#": str(site.rank or ""), "Id": site.id, "Name": name.strip()}
    if result.ranked_by is None:
        yearly = site.running_cost + site.rent
        return named | {">To open": _short(site.cost), ">Costs a year": _short(yearly)}
    if result.unit == "index":
        return named | {
            ">Index": f"{site.index or 0:.0f}",
            ">80% range": f"{site.index_low:.0f}-{site.index_high:.0f}" if site.index_high else "",
            ">Net new": f"{site.net_new_index or 0:.0f}",
        }
    return named | {
        ">Sales": _short(site.sales),
        ">80% range": f"{_short(site.sales_low)}-{_short(site.sales_high)}".strip("-"),
        ">Net new": _short(site.net_new_sales),
        ">Profit": _short(site.profit),
        ">Payback": "" if site.profit is None else payback(site.payback_years),
    }


def _in_full(site: SiteVerdict) -> None:
    if site.break_even_sales is not None:
        show(
            f"It costs {_short(site.cost)} to open and {_short(site.running_cost + site.rent)} a"
            f" year, so it breaks even at net new sales of {_short(site.break_even_sales)}."
        )
    if site.profit is not None:
        heading("If it sells less or more")
        rows = (
            [
                f"{c.change:+.0%}" if c.change else "",
                _short(c.sales),
                _short(c.profit),
                payback(c.payback_years),
            ]
            for c in site.sensitivity
        )
        show_table([">", ">Sales", ">Profit", ">Payback"], rows)
    if site.takes_from:
        heading("The stores of ours that lose the most")
        losses = site.takes_from[:_MOST_LOSSES]
        rows = ([one.name, _short(one.lost), f"{one.share:.1%}"] for one in losses)
        show_table(["Store", ">Loses", ">Of its sales"], rows)
    if site.similar_stores:
        heading("Our most similar stores")
        rows = (
            [one.name, _short(one.sales), ", ".join(one.alike_in)] for one in site.similar_stores
        )
        show_table(["Store", ">Actual sales", "Alike in"], rows)


def _short(amount: float | None) -> str:
    return "" if amount is None else short_dollars(amount)
