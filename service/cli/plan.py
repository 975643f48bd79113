"""`candy plan`: where to open, what it gains, and what to order."""

from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Annotated

from cyclopts import Parameter

from candy_engine.model.trade import WEEKS_A_YEAR
from service.cli import plan_view
from service.cli.app import app
from service.cli.brief_options import NO_BRIEF_FLAGS, BriefFlags
from service.cli.call import terminal
from service.cli.options import NO_FLAGS, Common
from service.cli.output import show, show_caveats, show_json


@app.command
def plan(
    *,
    budget: str | None = None,
    map_file: Annotated[str | None, Parameter(name="--map")] = None,
    weeks: int = 8,
    start_week: int | None = None,
    brief: BriefFlags = NO_BRIEF_FLAGS,
    flags: Common = NO_FLAGS,
) -> None:
    """Where to open under a budget, what each store adds, and what to tell suppliers.

    Parameters
    ----------
    budget
        Dollars to spend, such as 10M (the default) or 2500000.
    map_file
        Also write the plan's map to this .html file.
    weeks
        How many weeks of orders to show. Default: 8.
    start_week
        The week of the year that the orders start from. Default: next week.
    """
    from service.cli.plan_files import PlanFiles
    from service.core.results import worth_saying
    from service.features.planning.plan import SitesRequest, find_sites
    from service.features.supply.orders import ForecastRequest, forecast_orders

    if start_week is None:
        start_week = min((date.today() + timedelta(weeks=1)).isocalendar().week, WEEKS_A_YEAR)
    request = SitesRequest.parse(
        flags.arguments() | brief.arguments(flags.market) | {"budget": budget}
    )
    horizon = flags.arguments() | {"weeks": weeks, "start_week": start_week}
    ForecastRequest.parse(horizon)  # refuse a bad --weeks before the search, not after it
    files = PlanFiles(map_file, flags)
    context = terminal()
    build = context.build(request)
    if not flags.json:  # show the picks at once, while the proof is still at work
        title = build.settings.title or build.folder.name
        context = replace(context, preview=partial(plan_view.picks, title))
    result = find_sites.run(request, context)
    orders = forecast_orders(horizon | result.model_dump(include={"add"}), context)
    if flags.json:
        show_json(result.model_dump(mode="json") | {"orders": orders.model_dump(mode="json")})
    else:
        show(result.proof)
        said: tuple[str, ...] = ()
        if result.unit == "dollars":
            said = plan_view.SHOWN_AS_CAPS
            plan_view.caps(result)
            plan_view.orders(orders)
        show_caveats(note for note in worth_saying(result) if note.code not in said)
    files.write(result, orders, context)
