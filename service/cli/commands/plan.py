"""`candy plan`: where to open, what it gains, and what to order."""

from dataclasses import replace
from datetime import date, timedelta
from typing import Annotated

from cyclopts import Parameter

from service.cli.derived import command
from service.cli.options import NO_OUTPUT, Arguments, Output
from service.cli.output import say, show_blocks, show_caveats, show_json
from service.cli.precompile import compiling_ahead
from service.cli.running import export_to, terminal
from service.cli.saving import SaveAs, check_name, save_plan
from service.core.presenters import presenters
from service.features.planning.presenter import picks, proof
from service.features.supply.presenter import orders_with_plan

_SHOWN_AS_CAPS = ("supply_capped", "peaks_capped")


@command("plan", "find_sites")
def plan(
    arguments: Arguments,
    *,
    map_file: Annotated[str | None, Parameter(name="--map")] = None,
    save: SaveAs = None,
    weeks: int = 8,
    start_week: int | None = None,
    output: Output = NO_OUTPUT,
) -> None:
    """Where to open, close or add capacity under a budget, and what to tell suppliers.

    Parameters
    ----------
    map_file
        Also write the plan's map to this .html file.
    weeks
        How many weeks of orders to show. Default: 8.
    start_week
        The week of the year that the orders start from. Default: the one after the history, or
        else next week.
    """
    from candy_engine.model.trade import WEEKS_A_YEAR
    from service.core.exports.sheets import sheets_of
    from service.core.requests import ScenarioRequest
    from service.core.results import notes_to_show
    from service.features.planning.operations.plan import SitesRequest, find_sites
    from service.features.supply.operations.orders import ForecastRequest, forecast_orders

    request = SitesRequest.parse(arguments)
    scenario = {key: arguments[key] for key in arguments.keys() & ScenarioRequest.model_fields}
    horizon = {"weeks": weeks, "start_week": start_week}
    # A bad --weeks, or a file's name that is taken, is refused before the search and not after it.
    ForecastRequest.parse(horizon)
    check_name(save, arguments, overwrite=output.overwrite)
    page = None
    if map_file is not None:  # maps are slow to load
        from service.features.maps.page import map_target, page_of
        from service.features.maps.requests import MapRequest

        page = map_target(map_file, overwrite=output.overwrite)
    export, context = output.export_target(), terminal()
    if not output.json:  # show the picks at once, while the proof is still at work
        context = replace(context, preview=lambda early: show_blocks(picks(early)))
    with compiling_ahead():
        context.build(request)
    result = find_sites.run(request, context)
    scenario |= result.changes()
    if start_week is None and not context.build(request).pattern:
        soon = date.today() + timedelta(weeks=1)
        horizon["start_week"] = min(soon.isocalendar().week, WEEKS_A_YEAR)
    orders, in_dollars = forecast_orders(scenario | horizon, context), result.unit == "dollars"
    if output.json:
        show_json(result.model_dump(mode="json") | {"orders": orders.model_dump(mode="json")})
    else:
        show_blocks([*proof(result), *(orders_with_plan(orders) if in_dollars else ())])
        shown = _SHOWN_AS_CAPS if in_dollars else ()
        show_caveats(note for note in notes_to_show(result) if note.code not in shown)
    if export:
        of_orders = sheets_of(orders, "orders_") if in_dollars else []
        export_to(export, presenters()["find_sites"].workbook(result, of_orders))
    if page:
        opened = MapRequest.parse(scenario | {"layer": "share"})
        build = context.build(opened)
        page.write(page_of(build, opened.outcome(build), opened, result).encode())
        say(f"Wrote {page.path}")
    save_plan(save, arguments, result, overwrite=output.overwrite)
