"""Evaluated sites' cash flows, NPV and IRR, and their ranking by those."""

import numpy_financial as npf
import openpyxl
import pytest

from candy_engine import InputError
from candy_engine.analysis.cash_flow import cash_flow
from service import call
from service.core.cash.requests import CashRequest
from service.core.operation import Context
from tests.support.chains import text_for_assistants

TERMS = {"tax_rate": 0.25, "growth": 0.08, "ramp_up": [0.6, 0.85], "discount_rate": 0.12}
SITE = {"id": "mall", "lon": -84.36, "lat": 33.92, "rent": 5e4, "cost": 2e6}
HERE = {"lon": -93.6, "lat": 41.6}
LATER = {"add": [{"lon": -84.37, "lat": 33.9, "year": 3}], "exits": [{"id": "s2", "year": 2}]}


def replayed(site, **arguments):
    before = CashRequest.parse(arguments)
    after = CashRequest.parse(arguments | {"add": [*arguments.get("add", []), site]})
    build = Context().build(after)
    return cash_flow(after.outcome(build), after.terms(build), before.outcome(build))


@pytest.mark.parametrize("scenario", [{}, LATER])
@pytest.mark.parametrize("site", [SITE, SITE | {"type": "specialty", "year": 2}])
def test_a_sites_npv_is_that_of_adding_it_to_the_scenario(site, scenario):
    result = call("evaluate_sites", sites=[site], **TERMS, **scenario)
    [found], flow = result["sites"], replayed(site, **TERMS, **scenario)
    assert TERMS.items() <= result["terms"].items()
    assert found["cash_flows"] == pytest.approx(flow.cash, abs=0.01)
    assert found["npv"] == pytest.approx(flow.npv)
    assert found["npv"] == pytest.approx(npf.npv(0.12, found["cash_flows"]), abs=0.05)
    assert found["irr"] == pytest.approx(flow.irr)


def test_a_site_in_the_scenario_is_valued_as_if_it_were_not():
    alone, added = (call("evaluate_sites", sites=[SITE], add=add, **TERMS) for add in ([], [SITE]))
    assert added["sites"][0]["npv"] == pytest.approx(alone["sites"][0]["npv"])


def test_a_site_that_replaces_a_store_keeps_its_strength(fitted):
    store = call("store_performance", market=fitted)["stores"][0]
    plain = {"lon": store["lon"] + 0.002, "lat": store["lat"], "size": store["size"]}
    site, scenario = plain | {"replaces": store["id"]}, {"market": fitted, "remove": [store["id"]]}
    moved, new = (call("evaluate_sites", sites=[s], **scenario)["sites"][0] for s in (site, plain))
    assert moved["npv"] == pytest.approx(replayed(site, **scenario).npv)
    assert moved["npv"] != pytest.approx(new["npv"])


@pytest.mark.parametrize(
    ("rank_by", "order", "ranks"),
    [
        (None, "dear fair free cheap loss worse", [1, 2, 3, 4, 5, 6]),
        ("npv", "free fair cheap loss worse dear", [1, 2, 3, 4, 5, 6]),
        ("irr", "free cheap fair dear loss worse", [1, 2, 3, 4, 5, 5]),
        ("payback", "free cheap fair dear loss worse", [1, 2, 3, 4, 5, 5]),
    ],
)
def test_sites_are_ranked_by_what_is_asked(rank_by, order, ranks):
    ample = {"base_spend": 4000, "capacity_scale": [{"dc": "dc-east", "factor": 1000}]}
    here = SITE | {"dc": "dc-east"}
    [base] = call("evaluate_sites", sites=[here | {"rent": 0}], **ample)["sites"]
    costs_and_profits = {
        "dear": (9e6, 400e3),
        "fair": (1e6, 300e3),
        "free": (0, 200e3),
        "cheap": (1e5, 100e3),
        "loss": (1e5, -10e3),
        "worse": (1e5, -20e3),
    }
    sites = [
        here | {"id": id_, "cost": cost, "rent": base["profit"] - profit}
        for id_, (cost, profit) in costs_and_profits.items()
    ]
    found = call("evaluate_sites", sites=sites, rank_by=rank_by, **ample)["sites"]
    assert [(s["id"], s["rank"]) for s in found] == list(zip(order.split(), ranks, strict=True))


def test_the_terminal_and_the_export_give_the_returns(fitted, candy, tmp_path):
    file = tmp_path / "sites.xlsx"
    flags = ("--rank-by", "npv", "--horizon-years", 3, "--ramp-up", "0.5,0.9", "--export", file)
    text = candy("evaluate", "--market", fitted, *flags)
    assert "ranked by NPV" in text
    assert "The NPV counts 3 years at 10%" in text
    book = openpyxl.load_workbook(file)
    (header, best, *_), (years, cash, *_) = (book[tab].values for tab in ("sites", "cash_flows"))
    assert years[3:] == ("year_0", "year_1", "year_2", "year_3")
    assert best[header.index("npv")] == pytest.approx(npf.npv(0.1, cash[3:]), abs=0.05)


def test_a_weak_fit_gives_no_cash_and_refuses_to_rank_by_it(weak):
    result = call("evaluate_sites", market=weak)
    assert result["terms"] is None
    assert all((s["npv"], s["irr"], s["cash_flows"]) == (None, None, []) for s in result["sites"])
    with pytest.raises(InputError, match="too weak to rank sites by npv"):
        call("evaluate_sites", market=weak, rank_by="npv")


def test_before_a_fit_people_are_shown_no_npv(unfitted):
    text = text_for_assistants("evaluate_sites", market=unfitted, sites=[HERE])
    assert "Unfitted profit" in text
    assert "|NPV|" not in text
    with pytest.raises(InputError, match="not fitted"):
        call("evaluate_sites", market=unfitted, sites=[HERE], rank_by="irr")
