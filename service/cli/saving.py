"""`--save`, which keeps a command's plan as a scenario."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from service.cli.options import Arguments
from service.cli.output import say
from service.cli.running import terminal

if TYPE_CHECKING:
    from service.features.planning.results import SitePlan

SaveAs = Annotated[str | None, Parameter(help="Also save the plan as a scenario of this name.")]


def check_name(name: str | None, arguments: Arguments, *, overwrite: bool) -> None:
    """Refuse a name that is taken before the search, and not after it."""
    from warehouse.market.scenarios import replaced_by

    if name is not None:
        replaced_by(terminal().folder(arguments["market"]), name, overwrite=overwrite)


def save_plan(name: str | None, arguments: Arguments, plan: SitePlan, *, overwrite: bool) -> None:
    """With the scenario, the assumptions and the cash terms that it was planned on."""
    if name is not None:
        from service.core.cash.requests import CashRequest
        from service.features.scenarios.operations.saved import save_scenario

        given = {key: arguments[key] for key in arguments.keys() & CashRequest.model_fields}
        own = {"name": name, "overwrite": overwrite}
        saved = save_scenario(given | plan.changes() | own, terminal())
        say(f"Saved the plan as the scenario {saved.name!r}: {saved.summary}.")
