"""The files that `candy plan` writes: its map and its export."""

from __future__ import annotations

from typing import TYPE_CHECKING

from service.cli.call import export_to
from service.cli.options import Common
from service.cli.output import say

if TYPE_CHECKING:
    from service.core.exports.sheets import Sheet
    from service.core.operation import Context
    from service.features.planning.plan import SitePlan
    from service.features.supply.orders import Orders


class PlanFiles:
    """Make this before the search, so that a name that is taken costs no wait."""

    def __init__(self, map_file: str | None, flags: Common) -> None:
        from service.features.maps.page import map_target

        self._flags = flags
        self._map = None if map_file is None else map_target(map_file, overwrite=flags.overwrite)
        self._export = flags.export_target()

    def write(self, plan: SitePlan, orders: Orders, context: Context) -> None:
        from service.features.maps.page import MapRequest, page_of

        if self._export:
            export_to(self._export, _sheets(plan, orders))
        if self._map:
            opened = plan.model_dump(include={"add"})
            request = MapRequest.parse(self._flags.arguments() | opened | {"layer": "share"})
            build = context.build(request)
            self._map.write(page_of(build, request.outcome(build), request, plan).encode())
            say(f"Wrote {self._map.path}")


def _sheets(plan: SitePlan, orders: Orders) -> list[Sheet]:
    from service.core.exports.sheets import Sheet, sheets_of

    picks, *others = sheets_of(plan)
    rows = [[pick.rank, *row] for pick, row in zip(plan.best_first, picks.rows, strict=True)]
    return [
        Sheet(picks.name, ["number", *picks.columns], rows),
        *(sheet for sheet in others if sheet.name != "add"),
        *(sheets_of(orders, "orders_") if plan.unit == "dollars" else []),
    ]
