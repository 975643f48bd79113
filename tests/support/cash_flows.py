"""Seeded cash flows of each kind that a plan can have, and outside spreadsheet engines."""

import shutil
import subprocess

import ironcalc
import numpy as np
import openpyxl

from candy_engine.analysis.cash_flow import CashFlow, Outlay
from candy_engine.analysis.cash_terms import CashTerms
from tests.support.prerequisites import need

# Whether each has an IRR.
KINDS = {
    "one opening": True,
    "years of capital": True,
    "a late start": True,
    "a poor return": True,
    "closures": True,
    "free closures": False,
    "only losses": False,
}


def seeded_flow(kind, rng):
    terms = CashTerms(
        horizon_years=rng.choice([6, 10, 25, 40]),
        discount_rate=rng.choice([0, 0.07, 0.2]),
        tax_rate=0 if kind in ("only losses", "a poor return") else rng.choice([0, 0.25]),
        cost_growth=rng.choice([0, 0.02]),
    )
    years = {"years of capital": (1, 2, 3), "a late start": (3, 4)}.get(kind, (1,))
    sales, outlays = np.zeros(terms.horizon_years), []
    for year in years:
        cost, sold = rng.uniform(2e6, 4e6), rng.uniform(1e6, 3e6) * 1.02**terms.years
        if "closures" in kind:
            outlays.append(Outlay(year, 0, cost * (kind == "closures"), -1.5e6))
            sold = -sold / 1.02**terms.years
        else:
            cost *= 8 if kind == "a poor return" else 1
            outlays.append(Outlay(year, cost, 0, 3e6 if kind == "only losses" else 1e5))
        sales += sold * (terms.years >= year)
    return CashFlow.of(terms, 0.4, sales, outlays)


def without_stored_results(file, inputs):
    """A copy with other inputs, by their labels. openpyxl keeps formulas and drops their values."""
    book, copy = openpyxl.load_workbook(file), file.with_name(f"edited-{file.name}")
    cells = {label.value: value for label, value, _ in book["returns"].iter_rows()}
    for label, value in inputs.items():
        cells[label].value = value
    book.save(copy)
    return copy


def values_in(file):
    """The values that a workbook stores, by sheet and row."""
    return {tab.title: list(tab.values) for tab in openpyxl.load_workbook(file, data_only=True)}


def by_ironcalc(file, inputs):
    edited, done = without_stored_results(file, inputs), file.with_name(f"done-{file.name}")
    model = ironcalc.load_from_xlsx(str(edited), "en", "UTC")
    model.evaluate()
    done.unlink(missing_ok=True)
    model.save_to_xlsx(str(done))
    return values_in(done)


def by_gnumeric(file, inputs):
    need(shutil.which("ssconvert"), "Gnumeric's ssconvert is not installed")
    edited, done = without_stored_results(file, inputs), file.with_name(f"done-{file.name}")
    subprocess.run(["ssconvert", "--recalc", edited, done], check=True, capture_output=True)
    return values_in(done)


def returns_in(values):
    """The NPV, the IRR and the payback. A word in place of one is None."""
    return [None if isinstance(row[1], str) else row[1] for row in values["returns"][1:4]]
