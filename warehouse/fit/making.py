"""One fit of a market, with the record that saving it writes to market.toml."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from datetime import date
from typing import Any, NamedTuple

from candy_engine.analysis.next_door import next_door_loss
from candy_engine.attributes import attribute_key
from candy_engine.errors import unknown
from candy_engine.fitting import accuracy
from candy_engine.fitting.calibration import PARAMETERS, Calibration, calibrate, unlearned
from candy_engine.fitting.customers import Customers
from candy_engine.fitting.openings.evidence import Openings
from candy_engine.jit import Floats
from candy_engine.model.anchoring import anchored
from candy_engine.model.outcome import Outcome, run_market
from warehouse.fit.data import FitData
from warehouse.fit.openings import known_impacts
from warehouse.fit.store_sales import NO_DEMAND, full_year_sales, usable_sales
from warehouse.market.settings import FIT_METHOD, SavedFit
from warehouse.progress import progress

CLEAR_LEAD = 0.9


class MadeFit(NamedTuple):
    found: Calibration
    record: SavedFit
    outcome: Outcome  # of the market as saving the fit would leave it
    predicted: Floats  # for the fitted stores, by the fit to them all and without their factors
    left_out: dict[str, str]  # by store id, why its sales were not learned from
    win_rate: float  # against the chain average


def make_fit(
    data: FitData,
    asked: Outcome,
    start: Mapping[str, float],
    held: Collection[str],
    options: dict[str, Any],
) -> MadeFit:
    """Fit `asked`'s stores from the values `start`. `options` are the request's, as JSON."""
    until = date.fromisoformat(str(day)) if (day := options.get("sales_until")) else None
    sales, left_out = usable_sales(data, asked, until, options.get("leave_out", []))
    columns = sorted({attribute_key(one) for one in options.get("attributes", [])})
    if missing := [column for column in columns if column not in data.store_columns]:
        raise unknown("column of the stores", missing[0], data.store_columns)
    options = options | {"attributes": columns} if columns else options
    columns = columns or data.shared_columns
    plain, customers = unlearned(asked, start), None
    if data.tables["customers"].num_rows:
        customers = Customers(plain, data.tables["customers"], data.tables["customer_areas"])
    stated = known_impacts(data.impacts, data.tables)
    openings = Openings(data.chain, stated, options.get("leave_out", []))
    with progress("Fitting, with each group of stores held out in turn", 1) as advance:
        hold = set(held) & set(PARAMETERS)
        found = calibrate(
            plain, sales, hold, advance, attributes=columns, customers=customers, openings=openings
        )

    errors = [
        accuracy.percentage_errors(predicted, found.actual)
        for predicted in (found.held_out, found.baselines.average)
    ]
    win_rate = accuracy.bootstrap_win_rate(*errors)
    error = accuracy.median_error(found.held_out, found.actual)
    baseline = accuracy.median_error(found.baselines.average, found.actual)
    low, high = accuracy.prediction_interval(found.held_out, found.actual)
    record = SavedFit(
        method=FIT_METHOD,
        stores=len(found.rows),
        median_error=error,
        baseline_median_error=baseline,
        narrow_lead=error < baseline and win_rate < CLEAR_LEAD,
        range_low=low,
        range_high=high,
        substitution_range=found.intervals.get("substitution"),
        values=found.values,
        before=dict(start),
        basis=found.basis,
        data=data.digests | {"attributes": data.attributes_digest(columns)},
        options=options,
        learned=_rounded(asdict(found.learned)),
    )
    trade = plain.market.trade.with_values(found.values)
    market = plain.market.with_trade(replace(trade, fitted=found.values, learned=record.learned))
    outcome = run_market(anchored(market, full_year_sales(data, until)), scenario=asked.scenario)
    predicted = run_market(market, scenario=asked.scenario).captured.sum(axis=1)[found.rows]
    ids, ratios = (
        (asked.stores[row].id for row in found.rows),
        (found.held_out / predicted).tolist(),
    )
    held_out = {id_: round(ratio, 4) for id_, ratio in zip(ids, ratios, strict=True)}
    record = record.model_copy(
        update={"next_door_loss": next_door_loss(outcome), "held_out": held_out}
    )
    left_out |= dict.fromkeys(found.out_of_reach, NO_DEMAND)
    return MadeFit(found, record, outcome, predicted, left_out, win_rate)


def _rounded(value: Any) -> Any:
    """To eight digits, which keeps market.toml readable."""
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(map(_rounded, value))
    return float(f"{value:.8g}") if isinstance(value, float) else value
