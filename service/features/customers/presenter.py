"""The wording of observed and modelled trade areas."""

from __future__ import annotations

from typing import TYPE_CHECKING

from service.core.formatting import counted, dollars
from service.core.presentation import Blocks, Heading, Hint, Table
from service.core.presenters import presents

if TYPE_CHECKING:
    from service.core.exports.sheets import Sheet
    from service.features.customers.operations.trade_areas import TradeAreas

_MOST_ROWS = 25


def km(length: float | None) -> str:
    return "-" if length is None else f"{length:,.1f} km"


def _sheets(result: TradeAreas) -> list[Sheet]:
    """The zones lead where a store was asked for, and the stores otherwise."""
    from service.core.exports.sheets import sheets_of

    return [sheet for sheet in sheets_of(result) if sheet.name != "zones" or result.zones]


@presents("compare_trade_areas", command="trade-areas", positional=("store",), sheets=_sheets)
def trade_areas(result: TradeAreas) -> Blocks:
    """Where each store's customers live, beside where the model has them."""
    whole = result.stores[0] if result.zones else result.chain
    whose = result.stores[0].name if result.zones else counted(len(result.stores), "store")
    yield Heading(
        f"{whose}: the model puts {whole.overlap:.0%} of the {result.measure} where it is."
    )
    yield (
        f"Half comes from within {km(whole.observed_median_km)}, and 80% from within"
        f" {km(whole.observed_p80_km)}."
    )
    if whole.modelled_median_km is not None:
        yield f"The model has {km(whole.modelled_median_km)} and {km(whole.modelled_p80_km)}."
    if whole.beyond_reach >= 0.005:
        yield f"{whole.beyond_reach:.0%} comes from beyond the model's reach."
    yield _zones(result) if result.zones else _stores(result)
    yield Hint(
        "To see both:",
        "render_map draws both, with layer customers.",
        "candy map --layer customers",
    )


def _stores(result: TradeAreas) -> Table:
    rows = [
        {
            "Id": one.id,
            "Name": one.name,
            "Visits": None if one.visits is None else f"{one.visits:,.0f}",
            "Spend": dollars(one.spend) if one.spend and not one.visits else None,
            "Median": km(one.observed_median_km),
            "Model's": km(one.modelled_median_km),
            "80% trip": km(one.observed_p80_km),
            "Model's 80%": km(one.modelled_p80_km),
            "Overlap": f"{one.overlap:.0%}",
        }
        for one in result.stores
    ]
    return Table("Stores, the least overlap first", rows, most=_MOST_ROWS)


def _zones(result: TradeAreas) -> Table:
    rows = [
        {
            "Zone": one.geoid,
            "Place": one.place,
            "Area": one.area if one.area != one.geoid else None,
            "Trip": km(one.km),
            "Observed": f"{one.observed:.1%}",
            "Modelled": f"{one.modelled:.1%}",
        }
        for one in sorted(result.zones, key=lambda one: -max(one.observed, one.modelled))
    ]
    return Table("Zones, the largest share first", rows, most=_MOST_ROWS)
