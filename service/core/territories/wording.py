"""The owners' losses as a table."""

from __future__ import annotations

from typing import TYPE_CHECKING

from service.core.formatting import dollars, index_points, listed
from service.core.presentation import Row, Table

if TYPE_CHECKING:
    from service.core.results import Prediction
    from service.core.territories.results import OwnerChange

_MOST_OWNERS = 10
_SLIGHT = 0.0005


def owners_table(owners: list[OwnerChange], result: Prediction) -> Table | str:
    """Those whom the changes touch, or a sentence if there are none."""
    touched = [o for o in owners if abs(o.share or 0) >= _SLIGHT or o.encroaching or o.new_revenue]
    if owners and not touched:
        return f"No owner of a territory loses as much as {_SLIGHT:.2%} of its revenue."
    touched.sort(key=lambda one: not one.encroaching)
    in_dollars = result.unit == "dollars"
    rows: list[Row] = [
        {
            "Owner": one.owner,
            "Stores": f"{len(one.stores):,}",
            result.worded("Revenue before"): dollars(one.revenue_before) if in_dollars else None,
            "Change": dollars(one.change, signed=True)
            if in_dollars
            else index_points(one.change_index, signed=True),
            "Share": None if one.share is None else f"{one.share:+z.1%}",
            "Its new stores": dollars(one.new_revenue) if in_dollars and one.new_revenue else None,
            "In its territory": listed([store.name for store in one.encroaching], 2) or None,
        }
        for one in touched
    ]
    others = len(owners) - len(touched)
    note = f"Owners whose revenue changes by less than {_SLIGHT:.2%}: {others:,}." * bool(others)
    return Table("Owners of territories", rows, note=note, most=_MOST_OWNERS)
