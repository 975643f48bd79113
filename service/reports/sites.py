"""The site report: the ranking, then one page for each site that goes to the committee."""

from candy_engine.wording import plain_words
from service.core.formatting import short_dollars
from service.features.sites import presenter, ring_wording
from service.features.sites.shortlist import Shortlist
from service.reports.drawing.charts import Scale
from service.reports.figures import brief
from service.reports.page import render
from service.reports.site_maps import SiteMaps

# The figure to chart for each measure that sites are ranked by. For any other, it is the profit.
_CHARTED = {"net_new_sales": "sales", "net_new_index": "index", None: "index"}


@plain_words()
def site_report(listed: Shortlist, top: int | None) -> bytes:
    evaluation = listed.evaluation
    charted = _CHARTED.get(evaluation.ranked_by, "profit")
    ranges = [
        [getattr(one.verdict, charted + end) for end in ("", "_low", "_high")]
        for one in listed.detailed
    ]
    return render(
        "sites.html",
        market=evaluation.names.market,
        words=presenter,
        ring_words=ring_wording,
        result=evaluation,
        scenario=listed.scenario,
        detailed=listed.detailed,
        pages=listed.detailed[:top],
        maps=SiteMaps(listed),
        charted=charted,
        ranges=ranges,
        scale=Scale(end for ends in ranges for end in ends),
        tick=short_dollars if evaluation.unit == "dollars" else brief,
    )
