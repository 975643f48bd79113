"""The wording of a calibration, and of sites judged by it."""

from collections.abc import Iterator

from service.core.formatting import INDEX_MEANS, pays_back
from service.core.formatting import short_dollars as short
from service.features.fitting.results import Calibration, SavedCalibration
from service.features.sites.evaluation_results import Evaluation, SiteVerdict
from service.mcp.summaries.lines import lines_of, listed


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
    instead = f", in place of {result.replaces}" if result.replaces else ""
    if isinstance(result, SavedCalibration):
        yield f"Saved in the market {result.market}{instead}; later calls use it."
    elif result.saved:
        yield "This is the market's saved fit."
    else:
        yield f"Nothing is saved; apply_calibration does that{instead}."


@lines_of.register
def _evaluation(result: Evaluation) -> Iterator[str]:
    if result.fit:
        yield result.fit.verdict
    if result.ranked_by is None:
        yield from listed("Sites, which the saved fit cannot rank", map(_name, result.sites))
        return
    if result.unit == "index":
        yield INDEX_MEANS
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
        facts += [f"profit {short(site.profit)}", pays_back(site.payback_years)]
    facts += [f"takes {loss.share:.0%} of {loss.name}" for loss in site.takes_from[:1]]
    return f"{site.rank}. {_name(site)}: {', '.join(facts)}"


def _name(site: SiteVerdict) -> str:
    return site.id + f" {site.name}" * (site.name != site.id) + " (open already)" * site.open
