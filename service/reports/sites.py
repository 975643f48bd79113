"""The site report: the ranking, then one page for each site that goes to the committee."""

from collections.abc import Iterator

from service.core.exports.sheets import Sheet
from service.core.formatting import short_dollars
from service.core.requests import ScenarioRequest
from service.features.sites import presenter
from service.features.sites.sheets import by_site, evaluation_sheets
from service.reports.dossiers import Shortlist
from service.reports.drawing.charts import Scale
from service.reports.figures import brief
from service.reports.page import render
from service.reports.site_maps import SiteMaps

_CHART_WIDTH = 150
# For each measure that sites are ranked by: what is charted, and the ends of its range.
_CHARTED = {
    "profit": ("profit", "profit_low", "profit_high"),
    "net_new_sales": ("sales", "sales_low", "sales_high"),
    "net_new_index": ("index", "index_low", "index_high"),
    None: ("index", "index_low", "index_high"),
}


def site_report(listed: Shortlist, top: int | None) -> bytes:
    evaluation = listed.evaluation
    charted = _CHARTED[evaluation.ranked_by]
    ranges = {
        one.verdict.id: [getattr(one.verdict, key) for key in charted] for one in listed.dossiers
    }
    return render(
        "sites.html",
        market=evaluation.names.market,
        words=presenter,
        result=evaluation,
        dossiers=listed.dossiers,
        pages=listed.dossiers[:top],
        maps=SiteMaps(listed),
        ranges=ranges,
        scale=Scale.over((end for ends in ranges.values() for end in ends), _CHART_WIDTH),
        changes=list(_changes(listed.scenario)),
        tick=short_dollars if evaluation.unit == "dollars" else brief,
    )


def _changes(scenario: ScenarioRequest) -> Iterator[str]:
    """How the market that was run differs from the market as it stands."""
    counts = {
        "stores added": len(scenario.add),
        "stores closed": len(scenario.remove),
        "capacities changed": len(scenario.capacity_scale),
    }
    yield from (f"{what}: {count:,}" for what, count in counts.items() if count)
    yield from (f"{name} {value:g}" for name, value in scenario.assumptions().items())


def site_workbook(listed: Shortlist) -> list[Sheet]:
    dossiers = listed.dossiers
    areas = ((one.verdict, one.trade_areas.areas) for one in dossiers)
    surroundings = [
        by_site("rings", ((one.verdict, one.profile.rings) for one in dossiers)),
        by_site("trade_areas", areas, without=("zones", "outline")),
        by_site("competitors", ((one.verdict, one.profile.competitors) for one in dossiers)),
    ]
    return evaluation_sheets(listed.evaluation, surroundings)
