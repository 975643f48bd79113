"""The fit's own copy of the model must be the engine's, and its slopes must be true."""

import random
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from candy_engine import run_market
from candy_engine.fitting.capture import Capture, CaptureModel
from candy_engine.fitting.priors import AXIS, PRIORS, theta_of, values_at
from candy_engine.fitting.signals import Signals
from tests.support.random_markets import random_world, somewhere


@pytest.fixture(scope="module", params=range(8))
def case(request):
    """A market with every kind of signal, and a theta at which each has an effect."""
    world, rng = random_world(request.param, zones=25), random.Random(request.param)
    for zone in world.zones:
        zone |= {"jobs": rng.choice([None, 0, 700]), "demand": rng.choice([None, None, 2e5])}
    world.stores = [
        {
            "id": f"s{n:02}",
            "type": (kind := list(world.trade.formats)[n % len(world.trade.formats)]),
            "size": rng.uniform(0.5, 2),
            "segments": [] if kind == "big" else rng.sample(world.trade.segments, 2),
            "attributes": {"parking": rng.choice([None, 5, 9, 400]), "setting": "ab"[n // 6]},
        }
        | somewhere(rng)
        for n in range(12)
    ]
    world.competitors = [
        {"size": rng.choice([None, 2.0]), "brand": "xyz"[n // 9], "sales": rng.choice([None, n])}
        | {"carries": rng.choice([["plain"], ["plain", "a"]]), **somewhere(rng)}
        for n in range(20)
    ]
    assumed = [somewhere(rng) | {"shops": rng.uniform(0.1, 3)} for _ in range(request.param % 4)]
    market = world.market(assumed_competitors=pa.Table.from_pylist(assumed))
    outcome, rows = run_market(market), np.arange(10)
    signals = Signals(outcome, rows, ["parking", "setting"])
    assert len(signals.brands) == 2
    assert signals.regions
    assert len({term.kind for term in signals.terms}) == 5
    values = {name: rng.uniform(max(one.low, 0.1), 0.8) for name, one in PRIORS.items()}
    effects = [rng.uniform(-0.3, 0.3) for _ in range(signals.size - len(PRIORS))]
    theta = np.append(theta_of(values), effects)
    theta[signals.sales_axis] = 0.4
    model, terms = CaptureModel(outcome, 9.0), signals.standardised(rows)
    learned = signals.learned(theta, rows)
    return outcome.market, learned, theta, lambda at: Capture(model, signals, terms, at)


def test_capture_is_the_engines_under_the_values_and_terms_that_are_saved(case):
    market, learned, theta, capture_at = case
    trade = market.trade.with_values(values_at(theta) | {"max_km": 9})
    outcome = run_market(market.with_trade(replace(trade, learned=learned)))
    assert capture_at(theta).choice.captured == pytest.approx(outcome.captured.sum(axis=1))


def test_its_slopes_are_those_of_finite_differences(case):
    *_, theta, capture_at = case
    capture = capture_at(theta)
    slopes, sells = capture.slopes(), capture.choice.captured > 0
    for axis, step in enumerate(np.eye(len(theta)) * 1e-6):
        if axis != AXIS["substitution"]:  # which sales never move
            up, down = (capture_at(theta + side * step).log_capture[sells] for side in (1, -1))
            assert slopes[sells, axis] == pytest.approx((up - down) / 2e-6, abs=1e-5), axis
