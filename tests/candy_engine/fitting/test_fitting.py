import numpy as np
import pyarrow as pa
import pytest

from candy_engine import Format, InputError, Market, Trade, run_market
from candy_engine.fitting import accuracy
from candy_engine.fitting.calibration import calibrate
from candy_engine.fitting.capture import CaptureModel, theta_of
from tests.support.chains import TRUTH, town
from tests.support.random_markets import random_world

TRADE = Trade(
    category="goods", formats={"store": Format(cost=1, carries=("goods",))}, competitor_size=1
)


def table(points, third):
    ids = [f"{n:03}" for n in range(len(points))]
    return pa.table({"id": ids, "lon": points[:, 0], "lat": points[:, 1], third: points[:, 2]})


def fit(zones, ours, rivals, sales, hold=()):
    zones = table(zones, "households").rename_columns({"id": "geoid"})
    market = Market(TRADE, zones, stores=table(ours, "size"), competitors=table(rivals, "size"))
    return calibrate(run_market(market), {f"{n:03}": sold for n, sold in enumerate(sales)}, hold)


@pytest.mark.parametrize("seed", range(20))
def test_the_fitted_capture_is_the_huff_models_and_its_slopes_are_true(seed):
    outcome = run_market(random_world(seed).market())
    theta = theta_of(outcome.values)
    model = CaptureModel(outcome, outcome.assumptions.max_km, theta)
    log_capture, slope = model.at(theta)
    assert np.exp(log_capture) == pytest.approx(outcome.captured.sum(axis=1))
    for axis, step in enumerate(np.eye(4) * 1e-6):
        up, down = (model.at(theta + side * step).value[model.sells] for side in (1, -1))
        assert slope[model.sells, axis] == pytest.approx((up - down) / 2e-6, abs=1e-5)


def test_sales_without_noise_give_back_every_parameter():
    found = fit(*town(30, 0, seed=2))
    truth = TRUTH | {"base_spend": 300, "competitor_weight": TRUTH["weight"]}
    for name in ("base_spend", "beta", "alpha", "max_km", "outside_option", "competitor_weight"):
        assert found.values[name] == pytest.approx(truth[name], rel=2e-3), name
    assert accuracy.median_error(found.held_out, found.actual) < 1e-3


def test_a_stores_own_sales_have_no_part_in_its_prediction():
    *places, sales = town(16, 0.1, seed=3)
    before = fit(*places, sales)
    sales[5] *= 4
    after = fit(*places, sales)
    for one, other in zip(
        (before.held_out, *before.baselines), (after.held_out, *after.baselines), strict=True
    ):
        assert one[5] == other[5]
    assert after.held_out[6] != before.held_out[6]


def test_what_the_data_cannot_tell_is_held():
    zones, ours, rivals, sales = town(24, 0.05, seed=4)
    ours[:, 2] = 1
    found = fit(zones, ours, rivals[:0], sales, hold=["beta"])
    reasons = {"alpha": "same_sizes", "competitor_weight": "no_competitors", "beta": "asked"}
    assert found.fit.held.items() >= reasons.items()
    assert [found.values[name] for name in reasons] == [1, 1, 2]


def test_a_few_stores_fit_spend_alone_and_two_are_refused():
    zones, ours, rivals, sales = town(4, 0.05, seed=5)
    found = fit(zones, ours, rivals, sales)
    assert set(found.fit.held.values()) == {"few_stores"}
    assert len(found.fit.held) == 5
    with pytest.raises(InputError, match="at least 3 stores"):
        fit(zones, ours, rivals, sales[:2])


@pytest.mark.parametrize("stores", [5, 9, 40])
def test_the_range_holds_80_percent_of_new_errors(stores):
    draws = np.random.default_rng(stores).lognormal(0, 0.3, (1500, stores + 1))
    ends = np.array([accuracy.prediction_interval(np.ones(stores), row[1:]) for row in draws])
    held = (ends[:, 0] <= draws[:, 0]) & (draws[:, 0] <= ends[:, 1])
    assert held.mean() == pytest.approx(0.8, abs=0.045)
