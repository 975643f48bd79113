"""An evaluation as flat sheets: a row for each site, and a sheet for each list that a site has."""

from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import BaseModel

from service.core.exports.sheets import Sheet, sheet_of, sheets_of
from service.features.sites.evaluation_results import Evaluation, SiteVerdict

_LISTS = ("takes_from", "sensitivity", "similar_stores", "drivers")
_FIRST = ("rank", "id", "name", "address", "sales", "sales_low", "sales_high", "net_new_sales")
_DECIMALS = {"lon": 6, "lat": 6}


def evaluation_sheets(result: Evaluation, further: Sequence[Sheet] = ()) -> list[Sheet]:
    """The `further` sheets go before the summary and the notes."""
    rows = [site.model_dump(exclude={*_LISTS, "cash_flows"}) for site in result.sites]
    first = (*_FIRST, "profit", "payback_years")
    return [
        sheet_of("sites", [_rounded(dict.fromkeys(first) | row) for row in rows], []),
        *(by_site(name, ((s, getattr(s, name)) for s in result.sites)) for name in _LISTS),
        *_cash_flows(result),
        *further,
        *sheets_of(result.model_copy(update={"sites": []}))[1:],
    ]


def _cash_flows(result: Evaluation) -> list[Sheet]:
    """A row for each site, with its years across. Year 0 is today."""
    if result.terms is None:
        return []
    years = [f"year_{year}" for year in range(result.terms.horizon_years + 1)]
    rows = [[site.rank, site.id, site.name, *site.cash_flows] for site in result.sites]
    return [Sheet("cash_flows", ["site_rank", "site_id", "site_name", *years], rows)]


def by_site(
    name: str, lists: Iterable[tuple[SiteVerdict, Sequence[BaseModel]]], without: Iterable[str] = ()
) -> Sheet:
    records = [
        {"site_rank": site.rank, "site_id": site.id, "site_name": site.name}
        | _rounded(item.model_dump(exclude=set(without)))
        for site, items in lists
        for item in items
    ]
    return sheet_of(name, records, ["site_rank", "site_id", "site_name"])


def _rounded(record: dict[str, Any]) -> dict[str, Any]:
    return {
        key: round(value, _DECIMALS.get(key, 4)) if isinstance(value, float) else value
        for key, value in record.items()
    }
