"""Cash flows as two sheets of live formulas. Each formula also stores the engine's own figure."""

from typing import Any

from service.core.cash.results import CashFlows, CashYear
from service.core.cash.wording import terms_sentence
from service.core.exports.sheets import Cell, Sheet

_DOLLARS, _RATE, _YEARS = "#,##0;-#,##0;0", "0.00%", "0.0"
_NO_IRR, _NOT_BACK = "none", "after the horizon"
_INPUTS = ("discount_rate", "tax_rate", "margin", "cost_growth", "of_forecast")
_FIRST_ROW = 2  # under the headers
_FIRST_INPUT = _FIRST_ROW + 4  # under the three results and a gap

# Each column's header and formula. A name in braces is an input, a column in the same row, or with
# `last_` that column in the row above.
_COLUMNS = {
    "year": ("Year", None),
    "forecast": ("Forecast net new sales", None),
    "sales": ("Net new sales", "{forecast}*{of_forecast}"),
    "flat_costs": ("Yearly costs at today's prices", None),
    "yearly_costs": ("Yearly costs", "{flat_costs}*(1+{cost_growth})^({year}-1)"),
    "profit": ("Profit", "{margin}*{sales}-{yearly_costs}"),
    "write_offs": ("Write-offs", None),
    "tax": ("Tax", "{tax_rate}*({profit}-{write_offs})"),
    "capital": ("Capital", None),
    "exit_costs": ("Exit costs", None),
    "cash": ("Cash", "{profit}-{tax}-{capital}-{exit_costs}"),
    "present_value": ("Present value", "{cash}/(1+{discount_rate})^{year}"),
    "so_far": ("Cash so far", "{last_so_far}+{cash}"),
    "first_cash": (
        "First cash, for the IRR",
        "IF({last_first_cash}=0,ROUND({cash},2),{last_first_cash})",
    ),
    "back_in": (
        "Back in, for the payback",
        "IF(AND({last_so_far}<0,{so_far}>=0),{year}-1-{last_so_far}/({profit}-{tax}),0)",
    ),
}
_LETTERS = {name: chr(ord("A") + at) for at, name in enumerate(_COLUMNS)}


def cash_sheets(cash: CashFlows) -> list[Sheet]:
    rows, figures = [], dict.fromkeys(_COLUMNS, 0.0)
    for year in cash.years:
        figures = _figures(year, figures, cash)
        rows.append(_row(year.year, figures))
    return [_returns(cash), Sheet("cash_flows", [header for header, _ in _COLUMNS.values()], rows)]


def _figures(year: CashYear, last: dict[str, float], cash: CashFlows) -> dict[str, float]:
    so_far = last["so_far"] + year.cash
    back = last["so_far"] < 0 <= so_far
    return year.model_dump() | {
        "forecast": year.sales,
        "flat_costs": year.yearly_costs / (1 + cash.terms.cost_growth) ** (year.year - 1),
        "present_value": year.cash / (1 + cash.terms.discount_rate) ** year.year,
        "so_far": so_far,
        "first_cash": last["first_cash"] or round(year.cash, 2),
        "back_in": year.year - 1 - last["so_far"] / (year.profit - year.tax) if back else 0.0,
    }


def _row(year: int, figures: dict[str, float]) -> list[Any]:
    row = _FIRST_ROW + year
    cells = {name: f"returns!$B${at}" for at, name in enumerate(_INPUTS, _FIRST_INPUT)}
    for name, letter in _LETTERS.items():
        cells[name] = f"{letter}{row}"
        cells[f"last_{name}"] = f"{letter}{row - 1}" if year else "0"
    formats = {"year": "0", "back_in": _YEARS}
    return [
        Cell(figures[name], formats.get(name, _DOLLARS), formula and formula.format(**cells))
        for name, (_, formula) in _COLUMNS.items()
    ]


def _returns(cash: CashFlows) -> Sheet:
    terms, last = cash.terms, _FIRST_ROW + cash.terms.horizon_years

    def cells(name: str, first: int, through: int = last) -> str:
        letter = _LETTERS[name]
        return f"cash_flows!{letter}{first}" + f":{letter}{through}" * (through != first)

    flows, today = cells("cash", _FIRST_ROW), cells("cash", _FIRST_ROW, _FIRST_ROW)
    # A spreadsheet's NPV discounts its first value, so today's cash stays outside it.
    npv = f"{today}+NPV(B{_FIRST_INPUT},{cells('cash', _FIRST_ROW + 1)})"
    # Its IRR searches from a guess, and may fail from one that is far off.
    irr = f'"{_NO_IRR}"'
    for guess in (-0.5, -0.2, 0.1, round(cash.irr or 0.5, 4)):
        irr = f"IFERROR(IRR({flows},{guess}),{irr})"
    irr = f'IF({cells("first_cash", last)}<0,{irr},"{_NO_IRR}")'
    back = f'IF({cells("so_far", last)}<0,"{_NOT_BACK}",MAX({cells("back_in", _FIRST_ROW)}))'
    years = _NOT_BACK if cash.payback_years is None else cash.payback_years
    inputs = {
        "discount_rate": ("Discount rate", terms.discount_rate, "Change any shaded cell."),
        "tax_rate": ("Tax rate", terms.tax_rate, "On profit less write-offs."),
        "margin": ("Margin", terms.margin, "On net new sales."),
        "cost_growth": ("Growth of yearly costs", terms.cost_growth, "A year, from year 2."),
        "of_forecast": ("Net new sales, of the forecast", 1.0, "90% is a tenth lower."),
    }
    rows: list[list[Any]] = [
        ["NPV", Cell(cash.npv, _DOLLARS, npv), "Dollars. Year 0 is today."],
        ["IRR", Cell(_NO_IRR if cash.irr is None else cash.irr, _RATE, irr), "A year."],
        ["Payback", Cell(years, _YEARS, back), "Years until the cash is back for good."],
        [None] * 3,
    ]
    for label, value, note in map(inputs.__getitem__, _INPUTS):
        rows.append([label, Cell(value, _RATE, is_input=True), note])
    notes = (
        None,
        f"As planned: {terms_sentence(terms)}",
        "The inputs revalue the same decisions. On other terms, another plan may be better.",
        "Demand's growth and the ramp-up are in the forecast, as they pass through supply caps.",
    )
    return Sheet("returns", ["Figure", "Value", "Note"], [*rows, *([None, None, n] for n in notes)])
