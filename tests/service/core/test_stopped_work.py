"""Wherever work is stopped, it leaves nothing half done in the market or in a cache."""

from threading import Event

import pytest

from candy_engine.progress import Progress, Stopped, Watcher, report, step, watched
from service import call
from service.core import builds
from tests.support.chains import small_chain
from tests.support.markets import bakery
from warehouse.market.home import find_market
from warehouse.market.inputs import read_inputs
from warehouse.progress import progress


class StopAt(Event):
    """The caller leaves just before the checkpoint of this number."""

    def __init__(self, number=None):
        super().__init__()
        self.number, self.passed = number, 0

    def is_set(self):
        self.passed += 1
        return self.number is not None and self.passed > self.number


def stopped_at(number, operation, **arguments):
    try:
        with watched(Watcher(stop=StopAt(number))):
            call(operation, **arguments)
    except Stopped:
        return True
    return False


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("find_sites", {"budget": 3e6, "effort": "quick", "max_km": 9}),
        ("whitespace", {"types": ["general"], "max_picks": 2}),
        ("evaluate_sites", {"sites": [{"lon": -84.3, "lat": 33.8}]}),
        ("order_plan", {"weeks": 3, "runs": 200, "start_date": "2027-10-04"}),
        pytest.param("validate", {"market": "houston"}, marks=pytest.mark.acceptance),
    ],
)
def test_calls_that_were_stopped_do_not_change_a_later_answer(operation, arguments):
    expected = call(operation, **arguments)
    builds._kept.clear()  # so that the stopped calls are the ones that fill the caches
    number = 0
    while stopped_at(number, operation, **arguments):
        number += 1 + number // 2
    assert number > 2
    assert call(operation, **arguments) == expected


def test_a_stopped_save_is_whole_or_absent(tmp_path):
    market, number = str(bakery(tmp_path / "riverton")), 0
    call("what_if", market=market)
    seen = set()
    while stopped_at(number, "save_scenario", market=market, name=f"s{number}", remove=["b1"]):
        saved = {one["name"]: one for one in call("list_scenarios", market=market)["scenarios"]}
        seen.add(f"s{number}" in saved)
        assert all(one["args"]["remove"] == ["b1"] for one in saved.values())
        assert len(call("market_history", market=market)["changes"]) == len(saved)
        number += 1
    assert seen == {False, True}


@pytest.mark.acceptance
def test_a_stopped_fit_is_saved_whole_or_not_at_all(tmp_path):
    small_chain(tmp_path / "chain")
    market = str(tmp_path / "chain")
    before, files = call("what_if", market=market), read_inputs(find_market(market)).files
    with watched(Watcher(stop=(counter := StopAt()))):
        call("calibrate", market=market)
    # From the end of the fit on, through the build that saves it.
    number, stops = counter.passed - 5, 0
    while stopped_at(number, "apply_calibration", market=market):
        if read_inputs(find_market(market)).files != files:
            break
        assert call("what_if", market=market) == before
        number, stops = number + 4, stops + 1
    assert stops > 2
    assert call("describe_market", market=market)["has_fit"]
    assert len(call("market_history", market=market)["changes"]) == 1


def test_the_reports_of_inner_work_give_way_to_those_of_the_whole():
    heard = []
    with watched(Watcher(heard.append)):
        with step("Each budget", 1, 4):
            report(lambda: Progress("Searching", 0.9, gain=5))
        with progress("Fitting", 2) as advance:
            report(lambda: Progress("Routing", 0.7))
            advance(1)
    stages = [("Each budget", 0.25), ("Fitting", 0), ("Fitting", 0), ("Fitting", 0.5)]
    assert heard == [Progress(*one) for one in stages]
