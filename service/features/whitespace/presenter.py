"""The wording of the room that each area has."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from service.core.cash.wording import terms_sentence
from service.core.formatting import INDEX_MEANS, counted, index_points, short_dollars, where_known
from service.core.presentation import Blocks, Heading, Row, Table
from service.core.presenters import presents

if TYPE_CHECKING:
    from service.core.exports.sheets import Sheet
    from service.features.whitespace.results import Area, Returns, WhitespaceResult

_MOST_AREAS, _MOST_NEAR = 25, 5


def _sheets(result: WhitespaceResult) -> list[Sheet]:
    from service.core.exports.sheets import sheets_of

    return [sheet for sheet in sheets_of(result) if sheet.name != "add"]


@presents("whitespace", sheets=_sheets)
def whitespace(result: WhitespaceResult) -> Blocks:
    yield Heading(f"{result.names.market}: {room(result)}")
    label, several = result.by.capitalize(), len({site.type for site in result.sites}) > 1

    def counts(one: Area | WhitespaceResult) -> Row:
        return {
            "Now": f"{one.stores:,}",
            "More": f"{one.more:,}",
            "If no caps": where_known("{:,}".format, one.more_without_caps),
        }

    roomy = [area for area in result.areas if area.more or area.more_without_caps]
    rows: list[Row] = [
        {label: area.name, **counts(area), "Formats": formats(area) if several else None}
        | figures(area)
        for area in roomy
    ]
    total: list[Row] = [{label: "In all", **counts(result), **figures(result)}] * bool(rows)
    yield Table("", [*total, *rows], most=_MOST_AREAS + 1)
    near = [area for area in result.areas if not area.more and area.next_share]
    rows = [
        {
            label: area.name,
            "Now": f"{area.stores:,}",
            "Its best site has": f"{min(area.next_share or 0, 0.99):.0%}",
            "site": area.next_site,
        }
        for area in near[:_MOST_NEAR]
    ]
    yield Table("With no room: the nearest, by their share of the sales needed", rows)
    yield from notes_on_figures(result)


def room(result: WhitespaceResult) -> str:
    stores = counted(result.more, "more store") if result.more else "no more stores"
    hurdle = f"a net new index of {result.min_index:g}" if result.min_index else ""
    hurdle = hurdle or f"a hurdle rate of {round(100 * (result.hurdle_rate or 0), 2):g}%"
    return f"room for {'at least ' * result.at_limit}{stores} at {hurdle}"


def formats(area: Area) -> str:
    return ", ".join(f"{count} {name}" for name, count in sorted(area.more_by_type.items()))


def figures(one: Returns) -> dict[str, str | None]:
    sales = where_known(short_dollars, one.net_new_sales)
    return {
        "Capital": where_known(short_dollars, one.capital),
        "Net new sales": sales or index_points(one.net_new_index),
        "Profit/yr": where_known(short_dollars, one.profit),
        "NPV": where_known(short_dollars, one.npv),
    }


def notes_on_figures(result: WhitespaceResult) -> Iterator[str]:
    if result.more > 1:
        yield (
            "Each store clears the hurdle with all the others open, and its figures are those."
            " So the areas' figures need not add up."
        )
    if (likely := result.expected_to_clear) is not None and result.more > 1:
        yield f"By the fit's own errors, about {likely:,.0f} of them would really clear it."
    elif likely is not None:
        yield f"By the fit's own errors, its chance of clearing the hurdle is {likely:.0%}."
    if result.terms:
        yield terms_sentence(result.terms)
    if result.unit == "index":
        yield INDEX_MEANS
