"""Chains whose truth is known: one made from parameters in Atlanta, and Iowa's real ones."""

import re

import numpy as np
import pytest

from benchmarks import accuracy, iowa
from candy_engine.fitting.priors import PRIORS
from service import call
from tests.support.chains import TRUTH, Atlanta, store_rows, write_rows
from tests.support.markets import copy_of_atlanta
from tests.support.prerequisites import sample
from tests.support.results import codes


def recovered(folder, seed, fresh, substitution):
    """The fit's errors in beta and alpha, and whether its range holds each fresh store."""
    atlanta, rng = Atlanta(), np.random.default_rng(seed)
    stores, truth = atlanta.stores(80, rng), TRUTH | {"substitution": substitution}
    truth["beta"] = PRIORS["beta"].centre + 0.4
    write_rows(folder / "stores.csv", store_rows(stores, atlanta.sales(stores, rng, truth)))
    params = call("apply_calibration", market=str(folder), substitution=substitution)["params"]
    new = atlanta.stores(fresh, rng)
    sites = [
        {"id": str(n), "lon": lon, "lat": lat, "size": size}
        for n, (lon, lat, size) in enumerate(new.tolist())
    ]
    held = []
    for site in call("evaluate_sites", market=str(folder), sites=sites)["sites"]:
        sold = atlanta.sales(np.vstack([stores, new[int(site["id"])]]), rng, truth)[-1]
        held.append(site["sales_low"] <= sold <= site["sales_high"])
    return params["beta"] - truth["beta"], params["alpha"] - TRUTH["alpha"], np.mean(held)


@pytest.mark.acceptance
def test_80_noisy_stores_give_back_their_parameters_and_a_true_range(tmp_path):
    beta, alpha, held = recovered(copy_of_atlanta(tmp_path / "ours"), 0, 150, substitution=0)
    assert abs(beta) <= 0.3
    assert abs(alpha) <= 0.15
    assert 0.7 <= held <= 0.9


@pytest.mark.acceptance
def test_parameters_and_ranges_are_recovered_over_many_draws(tmp_path):
    draws = [
        recovered(copy_of_atlanta(tmp_path / f"c{seed}"), seed, 100, substitution=0.4 * (seed % 2))
        for seed in range(20)
    ]
    beta, alpha, held = np.array(draws).T
    print(f"\nbeta: {np.round(beta, 2)}\nalpha: {np.round(alpha, 2)}\nheld: {held.mean():.3f}")
    assert (abs(beta) <= 0.3).mean() >= 0.9
    assert (abs(alpha) <= 0.15).all()
    assert 0.77 <= round(held.mean(), 3) <= 0.83


@pytest.fixture
def work(tmp_path, monkeypatch):
    """A home of its own for Iowa's markets."""
    monkeypatch.setattr(iowa, "SHARED", sample("iowa_outlets_2021.csv").parents[1])
    monkeypatch.setenv("CANDY_HOME", str(tmp_path))
    return tmp_path


@pytest.mark.acceptance
def test_fareway_beats_its_average_sells_what_it_sold_and_loses_to_a_twin(work):
    stores, competitors = iowa.split("Fareway")
    market = iowa.market("Fareway", stores, competitors, work)
    result = call("apply_calibration", market=market)
    assert len(result["stores"]) == 100
    assert result["baseline_median_error"] == pytest.approx(0.315, abs=0.005)
    # A median of 100 errors moves by several points from noise, and their mean hardly at all.
    assert np.mean([abs(np.log1p(store["error"])) for store in result["stores"]]) <= 0.34
    assert "weak_fit" not in codes(result)
    assert 0.15 <= result["next_door_loss"] <= 0.45
    sold = dict(zip(stores["store_id"].cast(str), stores["sales"], strict=True))
    shown = call("what_if", market=market)["stores"]
    assert {store["id"]: store["revenue"] for store in shown} == pytest.approx(sold)


@pytest.mark.acceptance
def test_iowas_chains_meet_the_standards_of_accuracy(work, capsys):
    """It reads the benchmark's own tables. The time that they give is not tested."""
    accuracy.report()
    print(report := capsys.readouterr().out)

    def numbers(start):
        """Those in the table's rows that start so, from there on."""
        rows = re.findall(rf"^\| {re.escape(start)}(.*)", report, re.M)
        assert rows, start
        return [[float(n) for n in re.findall(r"-?\d+(?:\.\d+)?", row)] for row in rows]

    [[_, error, _, _, in_range, matched]] = numbers("Mean, or share of all stores")
    assert error <= 28
    assert 72 <= in_range <= 88
    assert matched >= 95
    assert 15 <= numbers("Fareway |")[0][-1] <= 45
    [[picks, _, most_nearby]] = numbers("Fareway's $1.5M profit plan")
    assert picks > 4
    assert most_nearby <= 3
    [[mean_change, _]] = numbers("Moving the picks of Fareway's unfitted plan by 1 km")
    assert mean_change < 15
    for true, found in numbers("200 simulated customers a store"):
        assert found == pytest.approx(true, abs=0.2)
    for true, found in numbers("A drive-through") + numbers("20 more parking spaces"):
        assert found == pytest.approx(true, rel=0.3)
    [[_, with_noise, without]] = numbers("Fareway with")
    assert with_noise <= without + 1
