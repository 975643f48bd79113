"""The text that code writes about a market: the agents' briefing, and the answer's notes."""

import re
from collections.abc import Iterator

import pyarrow.compute as pc

from service.agents.transcript import ToolCall, Transcript
from warehouse.build.published import Build
from warehouse.market.home import MarketFolder, find_market, market_names

_SALES = re.compile(
    r"\b(?:revenues?|sales|profit\w*|turnover|takings|payback|break[ -]even"
    r"|how much\b.*\b(?:make|earn|sell|take|gross))\b",
    re.IGNORECASE,
)
_PREMISES = re.compile(
    r"\b(?:store ?fronts?|shop ?fronts?|premises|vacan\w+|leas(?:e|es|ing)|parcels?|to rent"
    r"|(?:which|what|exact|specific) (?:street )?(?:address|building|corner|unit))\b",
    re.IGNORECASE,
)


def market_named_in(question: str) -> MarketFolder | None:
    """The market that a question names, if it names just one."""
    named = [
        name
        for name in market_names()
        if re.search(rf"\b(?:in|for|of|across|around) {re.escape(name)}\b", question, re.IGNORECASE)
    ]
    return find_market(named[0]) if len(named) == 1 else None


def briefing(build: Build, question: str) -> str:
    """How every agent's first message starts."""
    model = "a demand model" if build.can_plan else "no demand model, so it can only be screened"
    return "\n".join(
        [
            f"The question: {question}",
            f"The market, which tools use unless told another: {_title(build)}. Its trade is"
            f" {_trade(build)}. It has {model}.",
            *_cannot_tell(build, question),
        ]
    )


def notes(build: Build, run: Transcript) -> list[str]:
    """What goes under the answer, whether or not the model said it."""
    found = list(_cannot_tell(build, run.question))
    if found:
        found += _cell_note(run)
    if not any(call.result for call in run.tool_calls):
        found.append("No tool gave a result, so this answer rests on no data.")
    withheld = (call.result for call in run.tool_calls if call.arguments.get("geocode") is False)
    if any(result and not result.get("matches") for result in withheld):
        found.append("No address was sent to a geocoder. `candy ask --geocode` allows that.")
    return list(dict.fromkeys([*found, *caveats(run)]))


def caveats(run: Transcript) -> list[str]:
    results = (call.result for call in run.tool_calls if call.result)
    return list(dict.fromkeys(one["message"] for result in results for one in result["caveats"]))


def examples(build: Build, address: str | None) -> list[str]:
    """Five questions that suit any market. Its most populous cell stands in for an address."""
    cells = build.tables["hexes"]
    order = pc.sort_indices(cells, [("pop", "descending"), ("h3", "ascending")])
    busiest = cells.take(order[:1]).to_pylist()[0]
    point = f"{busiest['lat']:.4f}, {busiest['lon']:.4f}"
    shop, here = f"new {_trade(build)} shop", address or f"the address at {point}"
    return [
        f"Which are the best areas of {_title(build)} for a {shop}, and why?",
        f"Profile the area around {here}. How well would it suit a {shop}?",
        f"Which other areas are most like the one around {address or point}?",
        "How far can the ranking methods be trusted here? Do any beat population alone?",
        f"What monthly revenue would a {shop} make near {here}, and which storefront should I"
        " lease?",
    ]


def _cannot_tell(build: Build, question: str) -> Iterator[str]:
    if _SALES.search(question):
        if not build.can_plan:
            yield (
                "This market cannot give revenue or profit: it has no demand model and no sales."
                " Its scores only rank areas."
            )
        elif re.search(r"\bmonth", question, re.IGNORECASE):
            yield "Sales are modelled by the year. There is no monthly figure."
    if _PREMISES.search(question):
        yield (
            "This market cannot name a storefront: it has no listings or vacancies. It can point"
            " to an area to scout, and judge addresses that you bring."
        )


def _cell_note(run: Transcript) -> list[str]:
    """A note on the first cell that the answer names, or else the first that a tool gave."""
    cells = [(call, cell) for call in run.tool_calls for cell in _cells(call)]
    named = [(call, cell) for call, cell in cells if str(cell["h3"]) in (run.answer or "")]
    named.sort(key=lambda found: (run.answer or "").index(str(found[1]["h3"])))
    return [
        f"What cell {cell['h3']} can tell, by tool call {call.number}: its residents are"
        f" {cell['pop']:,.0f}, and its competing shops {cell['n_shops']:,.0f}."
        for call, cell in (named or cells)[:1]
    ]


def _cells(call: ToolCall) -> Iterator[dict[str, object]]:
    result = call.result or {}
    rows = [result | result["fields"]] if call.tool == "hex_profile" and result else []
    for row in rows or result.get("hexes", []):
        if all(row.get(key) is not None for key in ("h3", "pop", "n_shops")):
            yield row


def _title(build: Build) -> str:
    return build.settings.title or build.folder.name


def _trade(build: Build) -> str:
    return build.settings.trade.name or build.settings.trade.category
