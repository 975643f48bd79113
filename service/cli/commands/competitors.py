"""`candy competitors`"""

from typing import Annotated, Any

from cyclopts import App, Parameter

from service.cli.app import app
from service.cli.options import Json, Market
from service.cli.output import say, show, show_blocks, show_json
from service.core.formatting import where_known
from service.core.presentation import Table
from warehouse.market.home import find_market

competitors = App(name="competitors", help="List the competitors, or correct them for good.")
app.command(competitors)

Shop = Annotated[str, Parameter(help="An id; or a name, for every shop of that name.")]
Size = Annotated[float, Parameter(help="Its pull, where a usual store is 1.")]
Why = Annotated[str | None, Parameter(help="Why, for whoever reads corrections.csv.")]


@competitors.default
def list_competitors(*, market: Market = None, dropped: bool = False, json: Json = False) -> None:
    """The competitors that count.

    Parameters
    ----------
    dropped
        List those that do not count, with the reason.
    """
    from service.core.builds import current_build
    from warehouse.build.published import attach

    build = current_build(find_market(market), say)
    table, more = ("dropped_competitors", "reason, detail") if dropped else ("competitors", "size")
    with attach(build.folder.latest_warehouse) as db:
        found = db.table(table).select(f"id, name, kind, lat, lon, {more}").to_arrow_table()
    if json:
        show_json(found.to_pylist())
    elif found.num_rows:
        rows = [
            {name.capitalize(): where_known(str, value) for name, value in row.items()}
            for row in found.to_pylist()
        ]
        show_blocks([Table("", rows)])
    else:
        show("None.")


@competitors.command
def add(
    name: str,
    /,
    *,
    lat: float,
    lon: float,
    size: Size | None = None,
    note: Why = None,
    market: Market = None,
) -> None:
    """Count a shop that the source lacks."""
    _save(market, "Added", "", action="add", name=name, lon=lon, lat=lat, size=size, note=note)


@competitors.command
def drop(shop: Shop, /, *, note: Why = None, market: Market = None) -> None:
    """Stop counting a shop."""
    _save(market, "Dropped", shop, action="drop", note=note)


@competitors.command
def keep(shop: Shop, /, *, note: Why = None, market: Market = None) -> None:
    """Count a shop that was dropped."""
    _save(market, "Kept", shop, action="keep", note=note)


@competitors.command
def resize(shop: Shop, size: Size, /, *, note: Why = None, market: Market = None) -> None:
    """Change how strongly a shop pulls."""
    _save(market, "Resized", shop, action="resize", size=size, note=note)


def _save(market: str | None, done: str, shop: str, **fields: Any) -> None:
    from service.core.formatting import listed
    from service.features.data.corrections import add_correction
    from warehouse.market.edits import latest
    from warehouse.market.inputs import CORRECTIONS
    from warehouse.tables.corrections import Correction

    folder = find_market(market)
    changed = add_correction(folder, Correction(**fields), shop)
    show(f"{done} {listed(changed)}. Saved in {latest(folder).path / CORRECTIONS}", wrap=False)
