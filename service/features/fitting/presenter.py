"""The wording of a calibration."""

from __future__ import annotations

import math
from collections import Counter
from typing import TYPE_CHECKING

from candy_engine.wording import by_reader, labelled
from service.core.formatting import counted, short_dollars, where_known
from service.core.presentation import Blocks, Heading, Hint, KeyFigure, Table
from service.core.presenters import presents

if TYPE_CHECKING:
    from service.features.fitting.results import Calibration, FittedStore

_PLOT_COLUMNS, _PLOT_ROWS = 52, 13
_RESTS_ON = {
    "sales": "the sales",
    "customers": "where our customers live",
    "openings": "past openings",
    "prior": "the prior",
    "given": "the substitution that you gave",
}
_WORTH_SHOWING, _MOST_EFFECTS, _MOST_IMPACTS = 0.02, 15, 8
_SURROUNDINGS = ("households", "competitors", "income")


@presents("calibrate", "apply_calibration")
def calibration(result: Calibration) -> Blocks:
    yield Heading(result.verdict)
    yield Table("", [{"Rule": one.label, "Median error": one.value} for one in errors(result)])
    yield likely_range(result)
    yield next_door(result)
    yield from openings_in_short(result)
    yield impacts(result)
    yield parameters(result)
    yield effects(result)
    yield from terms_in_short(result)
    title = "Predicted (up) against actual sales (across), each store from the others"
    yield Hint("\n".join(["", title, *_scatter(result.stores)]))
    yield furthest_off(result, 5)
    if market := getattr(result, "market", None):
        yield f"Saved in {market}{f', in place of {result.replaces}' if result.replaces else ''}."
    elif result.saved:
        yield "This is the market's saved fit."
    else:
        yield Hint(
            "Nothing is saved. Add --apply to use this fit.",
            "Nothing is saved. apply_calibration does that.",
            on_page="This fit is not saved, so nothing else uses it yet.",
        )
        if result.replaces:
            yield f"{by_reader('That', 'Saving it')} would replace {result.replaces}."


def errors(result: Calibration) -> list[KeyFigure]:
    """The model's median error, and then those of the simple rules that it has to beat."""
    rules, stores = result.baselines, len(result.stores)
    figures = [
        ("The model", result.median_error, f"median error over {stores:,} stores"),
        ("Chain average", rules.chain_average, "every store sells the mean"),
        ("Chain median", rules.chain_median, "every store sells the median"),
        ("Regression on population", rules.population_regression, "by the people nearby"),
    ]
    return [KeyFigure(label, f"{error:.1%}", detail) for label, error, detail in figures]


def likely_range(result: Calibration) -> str:
    return (
        f"80% of new stores should sell {result.range_low:.2f} to {result.range_high:.2f} times"
        " their prediction."
    )


def next_door(result: Calibration) -> str:
    likely = ""
    if result.next_door_loss_high is not None:
        likely = f" (80%: {result.next_door_loss_low:.0%} to {result.next_door_loss_high:.0%})"
    advice = (
        ", as yearly sales cannot show it; customers or past openings would let the fit measure it"
    )
    if result.openings:
        advice = " above all, as past openings say too little"
    return (
        f"A usual store would lose {result.next_door_loss:.0%} of its sales{likely} to a twin"
        f" beside it. That rests on {_RESTS_ON[result.next_door_basis]}"
        f"{advice * (result.next_door_basis == 'prior')}."
    )


def openings_in_short(result: Calibration) -> list[str]:
    if not (past := result.openings):
        return []
    said, before, now = [], past.substitution_before, result.params["substitution"]
    if past.loss is not None:
        verb = "lost" if past.loss >= 0 else "gained"
        of_all = f", the most telling of {past.measured + past.passed_over:,}," * (
            past.passed_over > 0
        )
        said.append(
            f"After {counted(past.measured, 'past opening')}{of_all} the neighbours {verb}"
            f" {abs(past.loss):.1%} of their sales, with a standard error of"
            f" {past.standard_error:.1%}. The fit has them lose {past.modelled:z.1%}."
        )
    if stated := sum(one.opened is None for one in result.impacts):
        said.append(
            by_reader("market.toml states", "The settings state") + f" {counted(stated, 'impact')}."
        )
    if result.next_door_basis == "given":
        said.append("Substitution is held, so that did not move it.")
    elif f"{before:.2f}" == f"{now:.2f}":
        said.append(f"That left substitution at {now:.2f}.")
    else:
        said.append(f"That moved substitution from {before:.2f} to {now:.2f}.")
    return [" ".join(said)]


def impacts(result: Calibration) -> Table:
    """Those that were stated, and then those that can show the most."""
    ranked = sorted(
        result.impacts,
        key=lambda i: -i.modelled / i.standard_error if i.standard_error else -math.inf,
    )
    rows = [
        {
            "Store": one.neighbour_name,
            "Opening": one.store_name,
            "Opened": where_known(str, one.opened),
            "Lost": f"{one.loss:z.0%}"
            + (
                f" ± {(1 - one.loss) * one.standard_error:.0%}"
                if one.standard_error
                else " (stated)"
            ),
            "The fit gives": f"{one.modelled:z.0%}",
        }
        for one in ranked[:_MOST_IMPACTS]
    ]
    more = f"These are the {len(rows)} most telling of {len(ranked):,}. " * (
        len(ranked) > len(rows)
    )
    note = more + "± is one standard error." * any(
        one.standard_error for one in ranked[: len(rows)]
    )
    return Table("What our stores lost to openings", rows, note=note.strip())


def effects(result: Calibration) -> Table:
    rows = [
        {
            "What": one.name,
            "Change": one.change,
            "Pull": where_known("{:+.0%}".format, one.pull),
            "Sales": where_known("{:+.0%}".format, one.sales),
        }
        for one in result.effects
        if one.kept
        and one.kind not in _SURROUNDINGS
        and abs(one.pull or one.sales or 0) >= _WORTH_SHOWING
    ]
    return Table("What else predicts a store", rows, most=_MOST_EFFECTS)


def terms_in_short(result: Calibration) -> list[str]:
    """Surroundings overlap, and only correct what distance gives, so they are not listed singly."""
    said = []
    if any(one.kept and one.kind in _SURROUNDINGS for one in result.effects):
        said.append(
            "A site's pull also depends on the households, competitors and income around it."
        )
    if dropped := [one.column for one in result.effects if one.column and not one.kept]:
        said.append(
            f"Columns that were tried, and did not help: {', '.join(dict.fromkeys(dropped))}."
        )
    return said


def parameters(result: Calibration) -> Table:
    rows = [
        {
            "Parameter": labelled(one.name, first=True),
            "Before": f"{one.before:,.6g}",
            "Now": f"{one.value:,.6g}",
            "80% range": f"{one.low:,.3g} to {one.high:,.3g}" if one.high else None,
            "": f"held: {one.held_because}" if one.held_because else f"from {_RESTS_ON[one.basis]}",
        }
        for one in result.parameters
    ]
    return Table("Parameters", rows)


def furthest_off(result: Calibration, count: int) -> Table:
    """A prediction of half the sales is as far off as one of double."""
    stores = sorted(result.stores, key=lambda s: min(1 + s.error, 1 / max(1 + s.error, 1e-9)))
    rows = [
        {
            "Id": store.id,
            "Store": store.name,
            "Actual": short_dollars(store.actual),
            "Predicted": short_dollars(store.predicted),
            "Error": f"{store.error:+.0%}",
        }
        for store in stores[:count]
    ]
    return Table("The furthest off", rows, note="The error is predicted over actual sales, less 1.")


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
