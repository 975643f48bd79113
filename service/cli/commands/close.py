"""`candy close`: the stores whose closing adds the most."""

from typing import TYPE_CHECKING, cast

from candy_engine import limits
from candy_engine.errors import InputError
from service.cli.derived import command
from service.cli.options import NO_OUTPUT, Arguments, Output
from service.cli.running import run_and_show, terminal
from service.cli.saving import SaveAs, check_name, save_plan

if TYPE_CHECKING:
    from service.features.planning.results import SitePlan

_OF_OPENINGS = (
    *("method", "types", "costs", "cost_general", "cost_specialty", "min_gain", "max_picks"),
    *("candidates", "imported_candidates", "require", "exclude", "min_spacing_km", "max_stores"),
    *("capacity_options", "imported_capacity_options", "ramp_up"),
)


@command("close", "find_sites", omit=_OF_OPENINGS)
def close(
    arguments: Arguments,
    *,
    count: int | None = None,
    save: SaveAs = None,
    output: Output = NO_OUTPUT,
) -> None:
    """Which stores to close, and where their sales go.

    This is `candy plan --may-close any` with no openings. Unless you say otherwise, the budget has
    no limit, and the objective is profit: or npv if any store has an exit cost, or sales if the
    market has no margin.

    Parameters
    ----------
    count
        Close exactly this many. Default: all that cost more than they add.
    """
    from service.core.requests import Request

    market = terminal().build(Request(market=arguments["market"])).market
    usual: Arguments = {"may_close": "any", "max_picks": 0}
    if count is not None:
        if both := arguments.keys() & {"min_closures", "max_closures"}:
            raise InputError(f"Give --count or --{min(both).replace('_', '-')}, not both.")
        usual |= {"min_closures": count, "max_closures": count}
    if "yearly_budgets" not in arguments:
        usual["budget"] = limits.DOLLARS
        # Without a count, only a saving makes a closure worth while, and that needs a margin.
        if market.trade.margin or not (count or arguments.get("min_closures")):
            exits = any(store.exit_cost for store in market.stores)
            usual["objective"] = "npv" if exits else "profit"
    check_name(save, arguments, overwrite=output.overwrite)
    result = run_and_show("find_sites", usual | arguments, output)
    save_plan(save, arguments, cast("SitePlan", result), overwrite=output.overwrite)
