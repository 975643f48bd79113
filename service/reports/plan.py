"""A plan's printed pack: its figures, map, decisions, cash flows, effects and proof."""

from dataclasses import replace

import shapely

from candy_engine.wording import plain_words
from service.core.presentation import Table
from service.features.planning import pack_wording
from service.features.planning.pack import Pack
from service.features.planning.results import Expansion, Pick
from service.reports.backdrop import Backdrop
from service.reports.drawing.cash import cash_chart
from service.reports.drawing.maps import Figure, Map
from service.reports.page import render

_WIDTH, _LEAST_KM = 720, 8
# The map gives way to the table of decisions, so that most plans have both on the first page.
_ROOM, _ROW, _HEIGHTS = 600, 17, range(250, 441)
_MOST_BADGES = 150  # more would hide one another


@plain_words()
def plan_report(pack: Pack) -> bytes:
    return render(
        "plan.html",
        market=pack.plan.names.market,
        words=pack_wording,
        pack=pack,
        plan=pack.plan,
        map=_map(pack),
        chart=pack.cash and cash_chart([year.cash for year in pack.cash.years]),
        untitled=lambda table: replace(table, title=""),
        halves=_halves,
    )


def _halves(table: Table) -> list[Table]:
    """To stand side by side."""
    middle = (len(table.rows) + 1) // 2
    return [Table("", rows) for rows in (table.rows[:middle], table.rows[middle:]) if rows]


def _map(pack: Pack) -> Figure:
    plan, backdrop = pack.plan, Backdrop(pack.build)
    centers = {
        row["id"]: (row["lon"], row["lat"]) for row in pack.build.tables["centers"].to_pylist()
    }
    expanded = {one.dc: centers[one.dc] for one in plan.expansions}
    opened = {pick.site: (pick.lon, pick.lat) for pick in plan.picks}
    closed = {one.id: (one.lon, one.lat) for one in plan.closures}
    decided = [*opened.values(), *closed.values(), *expanded.values()]
    ours = [(store.lon, store.lat) for store in pack.stores]
    affected = [(s.lon, s.lat) for s in pack.stores if abs(s.share or 0) >= 0.001]
    framed = [*decided, *affected] or ours
    left = _ROOM - _ROW * (len(pack.decisions) + len(plan.years))
    height = left if left in _HEIGHTS else _HEIGHTS[-1]
    drawn = Map.fitting(
        shapely.points(framed) if framed else backdrop.zones, _WIDTH, height, _LEAST_KM
    )
    backdrop.draw_land(drawn)
    for move in plan.moves:
        drawn.link(closed[move.id], opened[move.site], "move")
    drawn.markers([*expanded.values()], "center")
    for number, one in pack.decisions.items():
        if not isinstance(one, Expansion):
            opens = isinstance(one, Pick)
            if len(decided) > _MOST_BADGES:
                drawn.markers([(one.lon, one.lat)], "opens" if opens else "closes")
            else:
                drawn.badge(one.lon, one.lat, number, "badge" + " chosen" * opens)
    drawn.markers(ours, "store")
    for dc, point in expanded.items():
        drawn.label(*point, plan.names.center(dc), "center")
    drawn.name_places(backdrop.places)
    return drawn.figure("The plan's openings, closures and expanded centers, and our stores")
