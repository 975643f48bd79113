"""Adding a line to a market's corrections.csv."""

from dataclasses import replace

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from service.core.builds import change_market
from warehouse.market.edits import Changes
from warehouse.market.history import Change
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import CORRECTIONS, Inputs
from warehouse.tables.competitors import review
from warehouse.tables.corrections import Correction, corrections_file, meant_by, read_corrections
from warehouse.tables.raw import read_raw


def add_correction(folder: MarketFolder, correction: Correction, shop: str = "") -> list[str]:
    """Save it and rebuild. `shop` is an id or a name. Returns the shops that it changes."""
    changed: list[str] = []

    def with_it(inputs: Inputs) -> Changes:
        one = correction
        if one.action != "add":
            shops = review(read_raw(inputs, "competitors").rows, inputs).shops
            by_id = any(known.id == shop for known in shops)
            one = replace(one, id=shop) if by_id else replace(one, name=shop)
            changed.extend(f"{known.name} ({known.id})" for known in meant_by(one, shops, {}))
            if not changed:
                raise InputError(
                    f"No competitor has the id or name {shop!r}."
                    + by_reader(" `candy competitors` lists them.")
                )
        summary = f"Corrected the competitors: {one.action} {shop or one.name}"
        return Change({CORRECTIONS: with_correction(inputs, one)}, summary)

    change_market(folder, with_it)
    return changed or [correction.name or ""]


def with_correction(inputs: Inputs, correction: Correction) -> bytes:
    """corrections.csv with one more line."""
    earlier, ignored = read_corrections(inputs)
    if ignored:
        raise InputError(
            f"{CORRECTIONS} has columns of your own ({', '.join(ignored)}), which this"
            " would lose. Add the line to the file yourself."
        )
    if correction.problem:
        raise InputError(correction.problem)
    return corrections_file([*earlier, correction])
