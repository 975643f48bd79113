"""A fit that the first release saved is made again, and nothing of the user's is lost."""

import pytest

from candy_engine.fitting.priors import PRIORS
from service import call
from service.core.builds import current_build
from tests.support.chains import (
    TRUTH,
    first_release_fit,
    huff,
    read_rows,
    small_chain,
    town,
    write_rows,
)
from tests.support.files import users_files
from tests.support.results import codes
from warehouse.build.published import engine_market
from warehouse.fit.data import FitData
from warehouse.fit.renewal import renewed
from warehouse.market.edits import edited_settings
from warehouse.market.home import find_market
from warehouse.market.settings import parse_settings

HERE = {"lon": -93.6, "lat": 41.6}


@pytest.fixture(scope="module")
def stored(shared_builds, tmp_path_factory):
    return shared_builds.copy(first_release_fit, tmp_path_factory.mktemp("stored") / "town")


def revenue(result):
    return [store["revenue"] for store in result["stores"]]


def renewal_of(folder, edits):
    """The settings that a build would use, had the folder's market.toml been edited so."""
    settings = parse_settings(edited_settings((folder / "market.toml").read_bytes(), edits))
    tables = current_build(find_market(str(folder)), print).tables
    data = FitData("town", engine_market(settings, tables), tables, settings.calibration)
    return renewed(settings, data)[0]


def test_a_read_only_folder_is_renewed_with_no_command_and_left_as_it_was(tmp_path):
    folder = first_release_fit(tmp_path / "town")
    before, market = users_files(folder), str(folder)
    folder.chmod(0o555)
    result = call("what_if", market=market)
    [site] = call("evaluate_sites", market=market, sites=[HERE])["sites"]
    folder.chmod(0o755)
    assert users_files(folder) == before
    assert codes(result) & {"fit_renewed", "stale_fit", "fit_overridden"} == {"fit_renewed"}
    sold = [int(row["sales"]) for row in read_rows(folder / "stores.csv")]
    assert revenue(result) == pytest.approx(sold)
    assert site["sales_low"] < site["sales"] < site["sales_high"]

    # The command that the caveat names saves the same fit.
    saved = call("apply_calibration", market=market, saved=True)
    assert saved["params"]["substitution"] == PRIORS["substitution"].centre
    assert saved["params"]["max_km"] == 12
    after = call("evaluate_sites", market=market, sites=[HERE])
    assert after["sites"][0]["net_new_sales"] == pytest.approx(site["net_new_sales"])
    assert not codes(after) & {"fit_renewed", "stale_fit", "fit_overridden"}


@pytest.mark.parametrize(
    "edits",
    [
        {"trade.assumptions.beta": 2.6, "trade.assumptions.child_boost": 0.1},
        {"trade.assumptions.base_spend": 310, "trade.competitor_weight": 0.6},
        {"trade.assumptions.substitution": 0.6, "trade.zone_spread": 0.5},
        {"trade.demand_scale": 2, "trade.assumptions.base_spend": 275.21},
    ],
)
def test_values_that_were_set_by_hand_are_kept(stored, edits):
    values = renewal_of(stored, edits).to_trade().values
    assert {key: values[key.split(".")[-1]] for key in edits} == edits
    assert values["outside_option"] != 0.02


def test_recorded_options_are_followed_even_if_a_store_has_gone(stored):
    options = {"leave_out": ["s003", "gone"], "hold": ["alpha"], "max_km": 12}
    fit = renewal_of(stored, {"calibration.options": options}).calibration
    assert (fit.stores, fit.values["alpha"], fit.values["max_km"]) == (11, 1, 12)


def test_a_fit_that_cannot_be_made_again_is_used_as_it_was(tmp_path):
    folder = first_release_fit(tmp_path / "town")
    rows = read_rows(folder / "stores.csv")
    write_rows(folder / "stores.csv", [row | {"sales": ""} for row in rows])
    result = call("what_if", market=str(folder))
    assert "fit_outdated" in codes(result)
    zones, ours, rivals, _ = town(12, 0, 1)
    as_saved = TRUTH | {"beta": 1.4189, "alpha": 1, "outside_option": 0.02}
    assert revenue(result) == pytest.approx(
        huff(zones, zones[:, 2] * 275.21, ours, rivals, as_saved)
    )


def test_a_stored_folder_with_sales_and_no_fit_keeps_its_figures(shared_builds, tmp_path):
    result = call("what_if", market=str(shared_builds.copy(small_chain, tmp_path / "town")))
    zones, ours, rivals, _ = town(24, 0, 1)
    first_defaults = {"beta": 2, "alpha": 1, "max_km": 8, "outside_option": 0.02, "weight": 1}
    assert revenue(result) == pytest.approx(
        huff(zones, zones[:, 2] * 120, ours, rivals, first_defaults)
    )
