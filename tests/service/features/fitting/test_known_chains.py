"""Chains whose truth is known: one made from parameters in Atlanta, and Iowa's real ones."""

import re

import numpy as np
import pytest

from service import call
from service.cli.main import main
from tests.support.chains import TRUTH, Atlanta, read_rows, store_rows, write_rows
from tests.support.markets import copy_of_atlanta
from tests.support.prerequisites import sample
from tests.support.results import codes


def recovered(folder, seed, fresh):
    """The fit's errors in beta and alpha, and whether its range holds each fresh store."""
    atlanta, rng = Atlanta(), np.random.default_rng(seed)
    stores = atlanta.stores(80, rng)
    write_rows(folder / "stores.csv", store_rows(stores, atlanta.sales(stores, rng)))
    params = call("apply_calibration", market=str(folder))["params"]
    new = atlanta.stores(fresh, rng)
    sites = [
        {"id": str(n), "lon": lon, "lat": lat, "size": size}
        for n, (lon, lat, size) in enumerate(new.tolist())
    ]
    held = []
    for site in call("evaluate_sites", market=str(folder), sites=sites)["sites"]:
        sold = atlanta.sales(np.vstack([stores, new[int(site["id"])]]), rng)[-1]
        held.append(site["sales_low"] <= sold <= site["sales_high"])
    return params["beta"] - TRUTH["beta"], params["alpha"] - TRUTH["alpha"], np.mean(held)


def test_80_noisy_stores_give_back_their_parameters_and_a_true_range(tmp_path):
    beta, alpha, held = recovered(copy_of_atlanta(tmp_path / "ours"), seed=0, fresh=150)
    assert abs(beta) <= 0.3
    assert abs(alpha) <= 0.15
    assert 0.7 <= held <= 0.9


@pytest.mark.acceptance
def test_parameters_and_ranges_are_recovered_over_many_draws(tmp_path):
    draws = [recovered(copy_of_atlanta(tmp_path / f"c{seed}"), seed, 100) for seed in range(20)]
    beta, alpha, held = np.array(draws).T
    print(f"\nbeta: {np.round(beta, 2)}\nalpha: {np.round(alpha, 2)}\nheld: {held.mean():.3f}")
    assert (abs(beta) <= 0.3).mean() >= 0.9
    assert (abs(alpha) <= 0.15).all()
    assert held.mean() == pytest.approx(0.8, abs=0.03)


def iowa(tmp_path, chain):
    """The fit of a chain's full-year stores, against every other located outlet."""
    outlets = [row for row in read_rows(sample("iowa_outlets_2021.csv")) if row["lon"]]
    ours = [row for row in outlets if re.match(chain, row["name"]) and row["months"] == "12"]
    write_rows(tmp_path / "stores.csv", ours)
    write_rows(tmp_path / "competitors.csv", [row for row in outlets if row not in ours])
    market = "iowa-" + re.sub("[^a-z]", "", chain.lower())
    assert main(["market", "new", market, "--zones", str(sample("CenPop2020_Mean_TR19.txt"))]) == 0
    for kind in ("stores", "competitors"):
        assert main(["import", kind, str(tmp_path / f"{kind}.csv"), "--market", market]) == 0
    return call("calibrate", market=market)


def test_fareway_is_predicted_better_than_by_its_average(tmp_path):
    result = iowa(tmp_path, "FAREWAY")
    print(result["verdict"], result["baselines"], result["params"])
    assert len(result["stores"]) == 100
    assert result["median_error"] <= 0.24
    assert result["baseline_median_error"] == pytest.approx(0.316, abs=0.001)
    assert not {"weak_fit", "narrow_lead"} & codes(result)


@pytest.mark.acceptance
@pytest.mark.parametrize(
    ("chain", "doubt"),
    [
        ("WAL-MART", "simple_rule_as_good"),
        ("CASEY'S", "narrow_lead"),
        ("HY-VEE", "narrow_lead"),
        ("WALGREENS", "narrow_lead"),
        ("KUM & GO", "weak_fit"),
        ("TARGET", "weak_fit"),
    ],
)
def test_chains_that_fit_poorly_get_a_caveat(tmp_path, chain, doubt):
    result = iowa(tmp_path, chain)
    print(result["verdict"], result["baselines"], result["params"])
    assert doubt in codes(result)
    assert result["beats_average"] == (doubt != "weak_fit")
