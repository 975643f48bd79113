"""Past openings in a fit, and as they would have been predicted."""

import numpy as np
import pytest

from candy_engine.analysis.next_door import next_door_loss
from candy_engine.fitting.backtest import Setup, by_quarter, predict
from candy_engine.fitting.calibration import calibrate, fitted_market, unlearned
from candy_engine.fitting.openings.evidence import KnownImpact, Openings
from candy_engine.forecasting.openings.impacts import Impacts
from candy_engine.model.anchoring import anchored
from candy_engine.model.outcome import run_market
from candy_engine.model.scenario import Scenario
from tests.support.chains import NESTED, town_market
from tests.support.openings import growing_chain

PRIOR = 0.35, 0.15


def fit(chain, openings, hold=(), **values):
    market = chain.market()
    start = unlearned(run_market(market), market.trade.values | {"max_km": 12} | values)
    found = calibrate(start, chain.last_year, {"max_km", *hold}, openings=openings, quick=True)
    return found, anchored(
        fitted_market(start.market, found.values, found.learned), chain.last_year
    )


def true_market(chain, substitution):
    return town_market(
        chain.zones, chain.stores, chain.rivals, NESTED | {"substitution": substitution}
    )


def weighed(chain, substitution, sales=None, before=PRIOR, **more):
    """With the other parameters at their true values."""
    openings = Openings(chain.past(sales), **more)
    return openings.weigh(true_market(chain, substitution), chain.last_year, before)


@pytest.mark.parametrize("truth", [0.1, 0.6])
@pytest.mark.parametrize("chains", [2, pytest.param(10, marks=pytest.mark.acceptance)])
def test_substitution_comes_back(truth, chains):
    """The prior keeps some weight, so on average the answer falls a little short of the truth."""
    values = []
    for seed in range(chains):
        chain = growing_chain(truth, towns=20, openings=12, seed=seed)
        found, market = fit(chain, Openings(chain.past()))
        values.append(found.values["substitution"])
        low, high = found.intervals["substitution"]
        assert found.basis["substitution"] == "openings"
        assert high - low < 0.27  # the prior's is 0.38 wide
        real = next_door_loss(run_market(true_market(chain, truth)))
        assert next_door_loss(run_market(market)) == pytest.approx(real, abs=0.05)
    assert np.mean(values) == pytest.approx(truth, abs=0.11)


def test_it_moves_in_proportion_to_the_evidence():
    much, less, little = (
        weighed(growing_chain(0.7, openings=count, drift=drift), 0.7).after
        for count, drift in ((8, 0.02), (3, 0.15), (1, 0.5))
    )
    assert much[0] == pytest.approx(0.7, abs=0.06)
    assert much[0] > less[0]
    assert little == pytest.approx(PRIOR, abs=0.04)
    assert much[1] < less[1] < little[1]


def test_one_odd_store_does_not_decide():
    chain = growing_chain(0.1)
    usual = weighed(chain, 0.1)
    telling = max(usual.cases, key=lambda case: case.loss_at(0.8))
    sales = chain.sales.copy()
    sales[int(telling.neighbour), telling.week :] *= 0.4
    assert weighed(chain, 0.1, sales).after[0] == pytest.approx(usual.after[0], abs=0.04)


def test_openings_that_overlap_in_one_town_are_told_apart():
    chain = growing_chain(0.5, towns=4, openings=8, weeks=170, drift=0.005)
    evidence = weighed(chain, 0.5)
    assert evidence.after[0] == pytest.approx(0.5, abs=0.06)
    assert min(case.weight for case in evidence.cases) < 0.8


def test_a_store_that_is_left_out_is_not_learned_from():
    cases = weighed(growing_chain(), 0.4, leave_out=["000", "037"]).cases
    assert cases
    assert not {"000", "037"} & {id_ for case in cases for id_ in case[:2]}


def test_a_held_value_wins():
    chain = growing_chain(0.6, towns=6, openings=3)
    found, _ = fit(chain, Openings(chain.past()), ["substitution"], substitution=0.2)
    assert (found.values["substitution"], found.basis["substitution"]) == (0.2, "given")
    assert found.openings.cases
    assert "substitution" not in found.intervals


def test_a_history_with_no_opening_changes_no_fit():
    chain = growing_chain(towns=6, openings=1)
    openings = Openings(chain.past(chain.sales[:, 100:]))
    (with_history, _), (without, _) = fit(chain, openings), fit(chain, None)
    assert with_history.values == without.values
    assert with_history.openings is None


@pytest.mark.parametrize("loss", [0.15, 0.3])
def test_the_fit_gives_an_impact_that_was_stated(loss):
    chain = growing_chain(towns=6, openings=2, seed=2)
    found, market = fit(chain, Openings(known=[KnownImpact("019", "001", loss)]))
    now, before = (run_market(market, scenario=Scenario(remove=ids)) for ids in ([], ["019"]))
    assert 1 - now.revenue[1] / before.revenue[1] == pytest.approx(loss, abs=0.015)
    assert found.basis["substitution"] == "openings"


def test_an_impact_that_no_value_can_give_moves_nothing():
    chain = growing_chain(towns=6, openings=2)
    openings = Openings(known=[KnownImpact("019", "004", 0.2)])  # in another town
    evidence = openings.weigh(true_market(chain, 0.4), chain.last_year, PRIOR)
    assert not evidence.cases[0].is_possible
    assert evidence.after == pytest.approx(PRIOR)


@pytest.mark.acceptance
def test_past_openings_are_predicted_well_where_the_model_is_true():
    chain = growing_chain(0.4, seed=1)
    past, market = chain.past(), chain.market()
    setup, impacts = Setup(market, market.trade.values | {"max_km": 12}), Impacts(past)
    inside, errors, losses = [], [], []
    for group in by_quarter(past)[-4:]:
        for opening in group:
            made = predict(setup, past, group[0].week, [opening])[opening.row]
            actual, near = impacts.first_year(opening).sales, impacts.of(opening).neighbours
            inside.append(made.low <= actual <= made.high)
            errors.append([abs(guess / actual - 1) for guess in (made.sales, made.average)])
            predicted = [made.losses[chain.ids[row]] for row in near.rows]
            losses += zip(predicted, -np.expm1(near.change), strict=True)
    model, average = np.median(errors, axis=0)
    assert model < min(average, 0.3)
    assert np.mean(inside) >= 0.6
    predicted, measured = np.transpose(losses)
    assert abs(predicted - measured).mean() < 0.6 * abs(measured).mean()
