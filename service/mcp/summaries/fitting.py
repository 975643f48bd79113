"""The wording of a calibration, and of sites judged by it."""

from collections.abc import Iterator

from service.mcp.summaries.lines import lines_of, listed
from service.money import short_dollars as short
from service.operations.calibration_results import Calibration, SavedCalibration
from service.operations.evaluation_results import Evaluation, SiteVerdict


@lines_of.register
def _calibration(result: Calibration) -> Iterator[str]:
    yield result.verdict
    yield (
        f"A regression on population is off by {result.baselines.population_regression:.1%}."
        f" 80% of new stores should sell {result.range_low:.2f} to {result.range_high:.2f} times"
        " their prediction."
    )
    yield from listed(
        "Parameters",
        (f"{p.name} {p.value:g} ({'fitted' if p.fitted else 'held'})" for p in result.parameters),
    )
    if isinstance(result, SavedCalibration):
        yield f"Saved in the market {result.market}; later calls use it."
    else:
        yield "Nothing is saved; apply_calibration does that."


@lines_of.register
def _evaluation(result: Evaluation) -> Iterator[str]:
    if result.fit:
        yield result.fit.verdict
    if result.unit == "index":
        yield "Figures are an index, where our average store is 100."
    yield from listed(f"Sites by {result.ranked_by}, each opened alone", map(_site, result.sites))


def _site(site: SiteVerdict) -> str:
    if site.sales is None or site.net_new_sales is None:
        facts = [f"index {site.index or 0:.0f}", f"net new {site.net_new_index or 0:.0f}"]
    else:
        likely = ""
        if site.sales_low is not None and site.sales_high is not None:
            likely = f" (80%: {short(site.sales_low)} to {short(site.sales_high)})"
        facts = [f"sales {short(site.sales)}{likely}", f"net new {short(site.net_new_sales)}"]
    if site.profit is not None:
        years = site.payback_years
        payback = "never pays back" if years is None else f"pays back in {years:.1f} years"
        facts += [f"profit {short(site.profit)}", payback]
    facts += [f"takes {loss.share:.0%} of {loss.name}" for loss in site.takes_from[:1]]
    named = "" if site.name == site.id else f" {site.name}"
    return f"{site.rank}. {site.id}{named}: {', '.join(facts)}"
