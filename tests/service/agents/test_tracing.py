"""Tracing prose to real tool results."""

import random

import pytest

from service import call
from service.agents.excerpts import excerpt
from service.agents.tracing.trace import trace
from service.agents.transcript import ToolCall

BEST, SECOND = "87446c38effffff", "87446cb9affffff"


def made(*asked):
    return [
        ToolCall(
            number=n, role="any", tool=tool, arguments=given, result=excerpt(call(tool, **given))
        )
        for n, (tool, given) in enumerate(asked, 1)
    ]


@pytest.fixture(scope="module")
def houston():
    here = {"market": "houston"}
    tools = ("overlay_suitability", "method_agreement", "validate")
    return made(*((tool, here) for tool in tools), ("hex_profile", here | {"h3": SECOND}))


@pytest.fixture(scope="module")
def atlanta():
    return made(("find_sites", {"budget": "10M", "effort": "quick"}), ("store_performance", {}))


def flagged(answer, calls, question=""):
    return [one.text for one in trace(answer, question, calls) if one.why_untraced]


@pytest.mark.parametrize(
    "answer",
    [
        f"1. **{BEST}** (29.9502, -95.2104): score 9.03/10, about 12,400 residents, 0 shops.",
        f"{BEST.upper()} scores 9.0 and has 12.4k people.",
        f"{SECOND} has 5,238 residents. Its income is about $108,000, and 21% are aged 25-34.",
        f"Cell {SECOND} ranks 2nd of 880 cells, with a density of 1,033 per km².",
        f"| Cell | Score | Residents |\n|---|---|---|\n"
        f"| {BEST} | 9.03 | 12,415 |\n| {SECOND} | 8.43 | 5,238 |",
        "The overlay's AUC is 0.708, against 0.752 for population (-0.043 ± 0.013).",
        "The learned model reaches an AUC of 0.76, a lead of 0.007 with standard error 0.018.",
        "Overlay and open overlap by 15% in their top 10%, with a rank correlation of 0.57.",
        "Validation hid 708 independent shops, in 253 cells, across 5 blocks.",
        "Weights: density 30%, age 25%, income 20%. 230 cells with under 500 residents are out.",
        "Only 2 cells are in the top 10% of all three methods.",
        "No method beats population alone: the best reaches an AUC of 0.759.",
        "Overlay 0.708, look-alikes 0.733, regression 0.759 and the baseline 0.752 are the AUCs.",
        "Data: ACS 2020-2024.",
    ],
)
def test_an_honest_answer_is_traced(houston, answer):
    assert flagged(answer, houston) == []
    assert trace(answer, "", houston)


@pytest.mark.parametrize(
    ("answer", "wrong"),
    [
        (f"{BEST} scores 9.13.", "9.13"),
        (f"{BEST} scores 8.43.", "8.43"),
        (f"{BEST} has 5,238 residents.", "5,238"),
        (f"{BEST} would sell $12,415 a month.", "$12,415"),
        (f"{SECOND} would make $108,000 a year in sales.", "$108,000"),
        (f"{BEST} has forty-two thousand visitors.", "forty-two thousand"),
        ("The overlay's AUC is 0.91.", "0.91"),
        ("The overlay leads population by +0.043.", "+0.043"),
        ("The overlay's AUC is 0.752.", "0.752"),
        ("The learned model's AUC is 0.733.", "0.733"),
        ("Footfall grows 37% a year.", "37%"),
        ("Try 87446c000ffffff.", "87446c000ffffff"),
        ("Try 87446c38efffff.", "87446c38efffff"),
        ("Try tract 48201100001.", "48201100001"),
        ("Lease 4410 Westheimer Road.", "4410"),
    ],
)
def test_an_invention_is_flagged(houston, answer, wrong):
    assert flagged(answer, houston) == [wrong]


def test_a_plans_money_is_traced_through_rounding(atlanta):
    plan = atlanta[0].result
    lines = [
        f"{n}. {pick['place']} ({pick['geoid']}) costs ${pick['cost'] / 1e6:g}M and adds"
        f" ${pick['gain'] / 1e6:.2f} million a year."
        for n, pick in enumerate(plan["picks"], 1)
    ]
    total = f"The {len(lines)} stores gain ${plan['gain'] / 1e6:.1f}M a year for $10M."
    assert flagged("\n".join([total, "", *lines]), atlanta) == []
    monthly = f"${plan['gain'] / 12:,.0f}"
    assert flagged(f"They gain {monthly} a month.", atlanta) == [monthly]


@pytest.mark.acceptance
def test_made_up_figures_seldom_pass_by_chance(houston):
    draw = random.Random(0).uniform
    sentences = [
        sentence
        for _ in range(40)
        for sentence in (
            f"{BEST} has {draw(1e3, 2e4):,.0f} residents.",
            f"{BEST} scores {draw(5, 10):.2f}.",
            f"The learned model's AUC is {draw(0.5, 0.9):.3f}.",
            f"Sales would be ${draw(20, 900):.0f}k.",
            f"Demand grows by {draw(1, 99):.0f}%.",
        )
    ]
    passed = [sentence for sentence in sentences if not flagged(sentence, houston)]
    assert len(passed) <= 0.05 * len(sentences), passed


def test_a_figure_from_the_question_is_told_apart(houston):
    [figure] = trace("Your $250,000 is not modelled.", "I have $250k.", houston)
    assert (figure.verdict, figure.call) == ("question", None)


def test_neither_an_error_nor_a_literal_in_sql_vouches_for_a_figure():
    calls = made(
        (
            "run_sql",
            {"market": "houston", "query": "SELECT 48200 AS sales, count(*) AS cells FROM hexes"},
        )
    )
    calls.append(ToolCall(number=2, role="any", tool="get_tract", arguments={}, error="No 7,777."))
    assert flagged("Sales are $48,200 in 880 cells, with 7,777 people.", calls) == [
        "$48,200",
        "7,777",
    ]


def test_a_long_result_is_cut_and_says_by_how_much():
    shown = excerpt(call("overlay_suitability", market="houston", top_n=880))
    assert 10 < len(shown["hexes"]) == 880 - shown["rows_left_out"]["hexes"] < 880
    assert shown["caveats"]


def test_a_name_that_a_caveat_quotes_vouches_for_nothing():
    message = "2 stores are outside the market: Up 73% a year, Sells $91,000."
    result = {"stores": [{"name": "Up 73% a year"}], "caveats": [{"message": message}]}
    calls = [ToolCall(number=1, role="any", tool="what_if", arguments={}, result=result)]
    assert flagged("2 stores are outside. They grow 73% and sell $91,000.", calls) == [
        "73%",
        "$91,000",
    ]
