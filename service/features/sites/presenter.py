"""The wording of evaluated sites, of their trade areas, and of a file of sites."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from typing import TYPE_CHECKING

from candy_engine.wording import labelled
from service.core.cash.wording import irr_cell, terms_sentence
from service.core.formatting import (
    INDEX_MEANS,
    NO_PAYBACK,
    about,
    counted,
    index_points,
    payback,
    reach_missing_cell,
    short_dollars,
    where_known,
)
from service.core.presentation import Blocks, Heading, Hint, KeyFigure, Row, Table
from service.core.presenters import presents
from service.features.sites.ring_wording import annotated_rings, nearest, profile_title, whereabouts

if TYPE_CHECKING:
    from service.core.exports.sheets import Sheet
    from service.core.requests import ScenarioRequest
    from service.features.sites.evaluation_results import Evaluation, SiteVerdict
    from service.features.sites.operations.drive_times import DriveTimeAreas
    from service.features.sites.operations.site_files import SiteFile
    from service.features.sites.operations.site_profile import SiteProfile

_MOST_LOSSES = 5
_MEASURES = {
    "profit": "profit",
    "net_new_sales": "net new sales",
    "net_new_index": "an index of net new sales",
    "npv": "NPV",
    "irr": "IRR",
    "payback_years": "payback",
}


def _evaluation_sheets(result: Evaluation) -> list[Sheet]:
    from service.features.sites.sheets import evaluation_sheets

    return evaluation_sheets(result)


@presents("evaluate_sites", sheets=_evaluation_sheets)
def evaluation(result: Evaluation, top: int | None = None) -> Blocks:
    if result.unfitted:
        yield from trust(result)
    # Some of the report's columns do not fit a terminal.
    table = ranking(result).without("From our stores", "Rent")
    crowded = len({"NPV", "Reach missing", "Territory of"} & set(table.headers())) > 1
    yield replace(table.without(*["Net new"] * crowded), most=top)
    if len(result.sites) == 1:
        site = result.sites[0]
        figures = [{"": a, "Figure": b, "Detail": c} for a, b, c in key_figures(site, result)]
        costs = f"It costs {_money(site.cost)} to open and {_money(_yearly_cost(site))} a year."
        yield Table(site.name, figures, note=" ".join([costs, *outlook(site)]))
        yield from (drivers(site), sensitivity(site, result), cash_flows(site, result))
        yield from (losses(site), similar_stores(site))
    if result.fit:
        yield from trust(result)


def _ranking_title(result: Evaluation) -> str:
    sites = counted(len(result.sites), "site")
    if result.ranked_by is None:
        return f"{sites} in order of id, which the saved fit cannot rank"
    if len(result.sites) == 1:
        return "One site, as if it alone opened"
    return f"{sites}, ranked by {result.worded(_MEASURES[result.ranked_by])}"


def ranking(result: Evaluation) -> Table:
    """A row for each site: its dollars, its indexes or only its costs, as the fit allows."""
    rows: list[Row] = []
    for site in result.sites:
        if result.ranked_by is None:
            figures = {"To open": _money(site.cost), "Costs a year": _money(_yearly_cost(site))}
        elif result.unit == "index":
            figures = {
                "Index": index_points(site.index),
                "80% range": _index_range(site),
                "From our stores": f"{site.share_from_our_stores:.0%}",
                "Net new": index_points(site.net_new_index),
            }
        else:
            rent = "about " * site.rent_estimated + short_dollars(site.rent)
            figures = {
                result.worded("Sales"): _money(site.sales),
                "80% range": _money_range(site.sales_low, site.sales_high),
                "From our stores": _money(site.taken_from_our_stores),
                "Net new": _money(site.net_new_sales),
                "Rent": None if site.profit is None else rent,
                "Profit": _money(site.profit),
                "Payback": _payback(site.profit, site.payback_years, result),
            }
            if shows_cash(result):
                figures |= {"NPV": _money(site.npv), "IRR": irr_cell(site.irr)}
        figures |= reach_missing_cell(site.reach_missing)
        figures["Territory of"] = ", ".join(site.in_territory_of) or None
        name = (site.name * (site.name != site.id) + " (open)" * site.open).strip()
        named = {"#": where_known(str, site.rank), "Id": site.id, "Name": name or None}
        loser = next((f"{one.name}: {one.share:.1%}" for one in site.takes_from), None)
        rows.append(named | figures | {"takes_most_from": loser, "driven_by": _driven_by(site)})
    note = " ".join([*ranking_in_short(result), *cash_terms(result)])
    return Table(_ranking_title(result), rows, note=note)


def shows_cash(result: Evaluation) -> bool:
    """Like a payback, an NPV from unfitted sales would be a verdict with no basis."""
    return result.terms is not None and not result.unfitted


def cash_terms(result: Evaluation) -> list[str]:
    return [terms_sentence(result.terms)] if result.terms and shows_cash(result) else []


def ranking_in_short(result: Evaluation) -> list[str]:
    if len(result.sites) == 1:
        return []
    alone = "Each is evaluated as if it alone opened, so neighbours' figures do not add up."
    if not (result.ranked_by and shows_cash(result)):
        return [alone]
    count = f"Sites that would make a profit: {sum((s.profit or 0) > 0 for s in result.sites):,}"
    if result.sites[0].profit_low is not None:
        sure = sum((site.profit_low or 0) > 0 for site in result.sites)
        count += f"; even at the low end of their range: {sure:,}"
    worth = sum((site.npv or 0) > 0 for site in result.sites)
    return [f"{count}.", f"Sites with a positive NPV: {worth:,}.", alone]


def trust(result: Evaluation) -> list[str]:
    """How far the figures can be trusted."""
    if result.unfitted:
        return [result.unfitted.warning, *[NO_PAYBACK] * bool(result.margin)]
    if not result.fit:
        return [
            "The model is not fitted to our stores' sales, so these figures rest on its"
            " assumptions and have no range."
        ]
    no_ranking = "Our sales show no effect of location, so a higher index is not a better site."
    return [
        result.fit.verdict,
        *[INDEX_MEANS] * (result.unit == "index"),
        *[no_ranking] * (result.ranked_by is None),
    ]


def changes(scenario: ScenarioRequest) -> str:
    """How the market that was run differs from the market as it stands."""
    counts = {
        "stores added": len(scenario.add),
        "stores closed": len({*scenario.remove, *(one.id for one in scenario.exits)}),
        "capacities changed": len(scenario.capacity_scale) + len(scenario.add_capacity),
        "competitors added": len(scenario.add_competitors),
        "competitors removed": len(scenario.remove_competitors),
    }
    said = [f"{what}: {count:,}" for what, count in counts.items() if count]
    return "; ".join(
        said + [f"{labelled(name)}: {value:g}" for name, value in scenario.assumptions().items()]
    )


def particulars(site: SiteVerdict, profile: SiteProfile) -> list[str]:
    """The site's id, location, format and size, leaving out any that only repeats its name."""
    known = (
        site.id,
        site.address,
        profile.place or profile.county,
        f"{site.lat:.4f}, {site.lon:.4f}",
        site.rough_location and f"placed roughly, at the middle of {site.rough_location}",
        site.type.capitalize() + f" ({', '.join(site.segments)})" * bool(site.segments),
        f"{site.floor_area:,.0f} sq ft" if site.floor_area else f"size {site.size:.2f}",
    )
    return [one for one in known if one and one != site.name]


def key_figures(site: SiteVerdict, result: Evaluation) -> Iterator[KeyFigure]:
    def likely(span: str | None, otherwise: str = "no measured range") -> str:
        return f"80%: {span}" if span else otherwise

    if result.unit == "index":
        net_new = index_points(site.net_new_index)
        yield KeyFigure("Sales index", index_points(site.index), likely(_index_range(site)))
        yield KeyFigure("Net new index", net_new, "after what our stores lose")
    else:
        span = _money_range(site.sales_low, site.sales_high)
        ours = f"{_money(site.taken_from_our_stores)} is ours already"
        if net_span := _money_range(site.net_new_sales_low, site.net_new_sales_high):
            ours = f"{likely(net_span)}; {ours}"
        yield KeyFigure(result.worded("Sales a year"), short_dollars(site.sales or 0), likely(span))
        yield KeyFigure(
            result.worded("Net new sales"), short_dollars(site.net_new_sales or 0), ours
        )
    if site.profit is not None:
        span = _money_range(site.profit_low, site.profit_high)
        detail = likely(span, "after running cost and rent")
        yield KeyFigure(result.worded("Profit a year"), short_dollars(site.profit), detail)
    if years := _payback(site.profit, site.payback_years, result):
        yield KeyFigure("Payback", years, f"on {_money(site.cost)} to open")
    if site.npv is not None and shows_cash(result):
        irr = "no IRR" if site.irr is None else f"IRR {irr_cell(site.irr)}"
        yield KeyFigure("NPV", short_dollars(site.npv), irr)
    if site.break_even_sales is not None:
        yield KeyFigure("Break-even", short_dollars(site.break_even_sales), "of net new sales")


def outlook(site: SiteVerdict) -> Iterator[str]:
    """Whether the site makes a profit over its whole range."""
    if site.profit is not None and site.profit_low is not None and site.profit_high is not None:
        if site.profit_low > 0:
            yield "Profitable even at the low end of its range."
        elif site.profit > 0:
            yield "Profitable as predicted, but not at the low end of its range."
        elif site.profit_high > 0:
            yield "Makes a loss as predicted, and a profit only towards the high end of its range."
        else:
            yield "Makes a loss even at the high end of its range."
    if site.unlike_in:
        how = ", ".join(site.unlike_in).lower()
        yield f"It is unlike any of our stores in {how}, so its range is wider."
    if site.reach_missing:
        yield (
            f"{site.reach_missing:.0%} of the households in its reach live past the market's zones,"
            " and are not counted."
        )
    if site.in_territory_of:
        yield f"It lies in the territory of {' and of '.join(site.in_territory_of)}."
    if site.open:
        yield "It is open already, and is evaluated as if it were not."


def drivers(site: SiteVerdict) -> Table:
    rows = [{"Driver": one.name, "Sales": f"{one.effect:+z.0%}"} for one in site.drivers]
    return Table("What drives its figure", rows, note="Against our usual store. They multiply.")


def drivers_in_short(site: SiteVerdict) -> str:
    return f"Against our usual store: {_driven_by(site, 3)}." if site.drivers else ""


def _driven_by(site: SiteVerdict, most: int = 2) -> str | None:
    return (
        ", ".join(f"{one.name.lower()} {one.effect:+z.0%}" for one in site.drivers[:most]) or None
    )


def sensitivity(site: SiteVerdict, result: Evaluation) -> Table:
    """A column for each case of sales, and a row for each step from sales to payback."""
    rows: dict[str, dict[str, str | None]] = {}
    for case in site.sensitivity:
        steps = {"Sales": _money(case.sales), "Net new": _money(case.net_new_sales)}
        if case.profit is not None and result.margin:
            margin = f"{round(result.margin * 100, 1):g}% margin"
            steps[margin] = _money(case.profit + _yearly_cost(site))
            steps |= {"Costs": _money(-_yearly_cost(site)), "Profit": _money(case.profit)}
        if years := _payback(case.profit, case.payback_years, result):
            steps["Payback"] = years
        column = f"{case.change:+.0%}" if case.change else "Predicted"
        for step, cell in steps.items():
            rows.setdefault(step, {"": step})[column] = cell
    note = ""
    if site.profit is not None:
        note = f"Costs are {_money(site.running_cost)} to run and {_money(site.rent)} of rent."
        if site.lost_at_peaks:
            peaks = short_dollars(-site.lost_at_peaks, signed=True)
            note += f" The margin is after supply caps in peak weeks ({peaks})."
    return Table(f"If {result.worded('sales')} are 10% off", list(rows.values()), note=note)


def cash_flows(site: SiteVerdict, result: Evaluation) -> Table:
    flows = site.cash_flows if shows_cash(result) else []
    rows = [
        {"Year": str(year or "Today"), "Cash": _money(cash), "So far": _money(so_far)}
        for year, (cash, so_far) in enumerate(zip(flows, accumulate(flows), strict=True))
    ]
    return Table("Cash flows, at the end of each year", rows)


def cash_in_short(site: SiteVerdict) -> str:
    today, *years = map(short_dollars, site.cash_flows)
    return f"{today} today, then by year: {', '.join(years)}."


def losses(site: SiteVerdict) -> Table:
    """What our stores lose to the site. The smallest losses share a row."""
    largest, rest = site.takes_from[:_MOST_LOSSES], site.takes_from[_MOST_LOSSES:]
    rows = [
        {"Store": loss.name, "Loses": _money(loss.lost), "Of its sales": f"{loss.share:.1%}"}
        for loss in largest
    ]
    if rest:
        lost = None if rest[0].lost is None else sum(loss.lost or 0 for loss in rest)
        most = f"up to {max(loss.share for loss in rest):.1%}"
        rows.append({"Store": f"{len(rest):,} more", "Loses": _money(lost), "Of its sales": most})
    origin = (
        f"Its sales come {site.share_from_our_stores:.0%} from us,"
        f" {site.share_from_competitors:.0%} from competitors and {site.share_from_outside:.0%}"
        " from elsewhere."
    )
    return Table("Impact on our stores", rows, note=origin * site.has_demand)


def similar_stores(site: SiteVerdict) -> Table:
    rows = [
        {
            "Store": store.name,
            "Match": f"{store.similarity:.0%}",
            "Actual sales": _money(store.sales),
            "Alike in": ", ".join(store.alike_in),
        }
        for store in site.similar_stores
    ]
    note = "By people, income and competition around them, and by size and format."
    return Table("Our most similar stores", rows, note=note)


def _payback(profit: float | None, years: float | None, result: Evaluation) -> str | None:
    """Unfitted sales against real costs would give a verdict, such as "never", with no basis."""
    return None if profit is None or result.unfitted else payback(years)


def _yearly_cost(site: SiteVerdict) -> float:
    return site.running_cost + site.rent


def _money(amount: float | None) -> str | None:
    return where_known(short_dollars, amount)


def _money_range(low: float | None, high: float | None) -> str | None:
    return None if high is None else f"{_money(low)} to {_money(high)}"


def _index_range(site: SiteVerdict) -> str | None:
    if site.index_high is None:
        return None
    return f"{index_points(site.index_low)} to {index_points(site.index_high)}"


@presents("site_profile")
def surroundings(result: SiteProfile) -> Blocks:
    yield Heading(profile_title(result))
    yield from [" · ".join(whereabouts(result))] * bool(result.name)
    yield annotated_rings(result)
    yield nearest("competitors", result.competitors)
    yield nearest("stores of ours", result.stores)


@presents("drive_time_areas")
def drive_times(result: DriveTimeAreas) -> Blocks:
    yield Heading(
        result.name
        or f"Around {labelled('lon')} {result.lon:.5f}, {labelled('lat')} {result.lat:.5f}"
    )
    yield from result.if_unfitted()
    yield trade_areas(result)


def trade_areas(result: DriveTimeAreas, captured: float = 0) -> Table:
    """Given the store's total `captured` sales, a column shows each area's share of them."""
    rows = [
        {
            "Within": f"{area.minutes:g} minutes",
            "Zones": f"{len(area.zones):,}",
            "People": where_known(about, area.population),
            "Households": where_known(about, area.households),
            "Demand": short_dollars(area.demand),
            "It takes": _money(area.captured),
            "Of its sales": f"{(area.captured or 0) / captured:.0%}" if captured else None,
        }
        for area in result.areas
    ]
    straight = f"in straight lines at {result.reference_speed:g} km/h"
    measured = straight if result.travel == "straight" else "by travel time"
    return Table(f"Trade areas, {measured}", rows)


@presents("read_sites")
def site_file(result: SiteFile) -> Blocks:
    if question := result.question:
        yield question.message
        yield Hint(for_assistants=f"Call again with `{question.about}`.")
        yield Table("", [{"To choose from": option} for option in question.options])
        return
    yield "Columns: " + ", ".join(
        f"{labelled(name)} from {one!r}" for name, one in result.columns.items()
    )
    yield from (note.message for note in (*result.notes, *result.warnings))
    yield f"Sites: {len(result.sites):,}."
    # An assistant passes these on to `evaluate_sites`, so they are given as that takes them.
    sites = [{"site": site.model_dump_json(exclude_none=True)} for site in result.sites]
    yield Table("", sites)
    left_out = [{result.unit.title(): str(row.line), "Cause": row.cause} for row in result.bad_rows]
    yield Table("Left out", left_out)
