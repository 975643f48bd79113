"""The workbook that goes with a plan's printed pack."""

from candy_engine.wording import plain_words
from service.core.cash.sheets import cash_sheets
from service.core.exports.sheets import Sheet, sheet_in_words
from service.features.planning import pack_wording
from service.features.planning.pack import Pack
from service.features.planning.results import Closure, Expansion, Pick
from service.features.planning.sheets import plan_sheets


@plain_words()
def pack_sheets(pack: Pack) -> list[Sheet]:
    # Its cash is on the sheets of formulas, and a second copy would not follow their inputs.
    data = plan_sheets(pack.plan.model_copy(update={"cash": None}))
    said = (pack_wording.basis(pack), pack_wording.trust(pack), pack_wording.proof(pack))
    words = [pack_wording.title(pack.plan), *(line for part in said for line in part)]
    return [
        *(cash_sheets(pack.cash) if pack.cash else []),
        _decisions(pack),
        _stores(pack),
        *(sheet for sheet in data if sheet.rows and sheet.name != "decisions"),
        sheet_in_words(iter(words)),
    ]


def _decisions(pack: Pack) -> Sheet:
    """Numbered as on the map."""
    in_dollars, rows = pack.plan.unit == "dollars", []
    worded = pack_wording.decisions(pack).rows
    for (number, one), row in zip(pack.decisions.items(), worded, strict=True):
        gain = [one.marginal_gain] * in_dollars
        rows.append(
            [number, one.year, row["Decision"], row["Where"], row["detail"], _cost(one), *gain]
        )
    columns = ["number", "year", "decision", "where", "detail", "cost"]
    return Sheet("decisions", columns + ["marginal_gain"] * in_dollars, rows)


def _cost(one: Pick | Closure | Expansion) -> float:
    return one.exit_cost if isinstance(one, Closure) else one.cost


def _stores(pack: Pack) -> Sheet:
    amounts = ("before", "after", "change") if pack.plan.unit == "dollars" else ()
    rows = [
        [store.id, store.name, *(getattr(store, name) for name in amounts), store.share]
        for store in pack.stores
    ]
    return Sheet("our_stores", ["id", "name", *amounts, "share"], rows)
