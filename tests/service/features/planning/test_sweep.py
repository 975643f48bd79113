import json
import subprocess
import time

import polars as pl
import pytest

from benchmarks import iowa
from service import call
from service.cli.main import main
from service.features.planning.sweep.cases import Span, cases_of
from tests.support.prerequisites import sample
from tests.support.processes import CANDY, candy, environment
from tests.support.river_market import osrm, town
from tests.support.road_times import market_with_trips

TABLES = ("cases", "picks", "areas", "sites", "base_plan")
LONG = ("sweep", "--budget", "6M", "--samples", "24")


def tables(folder):
    return {name: pl.read_parquet(folder / f"{name}.parquet").to_dicts() for name in TABLES}


def saved(folder):
    return sum(log.read_text().count("\n") for log in folder.glob("progress-*.jsonl"))


def start(*words):
    words = [*CANDY, *map(str, words)]
    return subprocess.Popen(
        words, env=environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def wait_until_saved(count, folder, process):
    while saved(folder) < count:
        assert process.poll() is None
        time.sleep(0.01)


def assert_cases_match_plans(folder, market, varied, **brief):
    for case in tables(folder)["cases"]:
        plan = call("find_sites", market=market, effort="quick", **{varied: case[varied]}, **brief)
        assert case["gain"] == pytest.approx(plan["gain"], abs=0.01)
        assert case["bound"] == pytest.approx(plan["bound"], abs=0.01)


def local_cluster(workers, threads):
    from distributed import LocalCluster

    settings = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": 0}
    return LocalCluster(n_workers=workers, threads_per_worker=threads, **settings)


@pytest.fixture(scope="module")
def one_process(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    assert candy(*LONG, "--workers", 1, "--out", folder).returncode == 0
    return folder


def test_a_sample_covers_each_span_evenly():
    cases = cases_of({"beta": Span(0, 10), "max_km": [4, 8]}, 10, seed=1)
    assert sorted(int(case["beta"]) for case in cases) == list(range(10))
    assert sorted(case["max_km"] for case in cases) == [4] * 5 + [8] * 5


def test_a_sweep_over_substitution_agrees_with_the_plan_and_with_what_if(tmp_path):
    vary = ("--vary", "substitution=0,0.6", "--workers", "1", "--out", str(tmp_path))
    assert main(["sweep", "--budget", "3M", *vary]) == 0
    plain, nested = tables(tmp_path)["cases"]
    assert (plain["substitution"], nested["substitution"]) == (0, 0.6)
    plan = call("find_sites", budget="3M", effort="quick", substitution=0.6)
    opened = call("what_if", add=plan["add"], substitution=0.6)
    assert nested["gain"] == pytest.approx(plan["gain"])
    assert plan["gain"] == pytest.approx(opened["change"]["calendar_revenue"])
    assert nested["gain"] != pytest.approx(plain["gain"])


def test_a_sweep_of_an_earlier_release_resumes_if_its_cases_come_out_the_same(tmp_path, capsys):
    def sweep(budget):
        flags = ("--budget", budget, "--samples", 2, "--workers", 1, "--out", tmp_path)
        return main(["sweep", *map(str, flags)])

    assert sweep("2M") == 0
    whole, (log,) = tables(tmp_path), tmp_path.glob("progress-*.jsonl")
    first = json.loads(log.read_text().split("\n")[1])
    del first["substitution"]
    log = log.replace(tmp_path / "progress-earlier.jsonl")
    log.write_text(json.dumps(first))

    assert sweep("3M") == 2
    assert "other settings" in capsys.readouterr().err
    assert list(tmp_path.glob("progress-*")) == [log]
    assert json.loads(log.read_text()) == first
    assert sweep("2M") == 0
    assert "Resuming: 1 of 2" in capsys.readouterr().err
    assert tables(tmp_path) == whole


def test_a_grid_over_markets_matches_planning_each_case(built_bakery, tmp_path):
    vary = ("--vary", "beta=1,2", "--vary", "max_km=3,8", "--markets", f"atlanta,{built_bakery}")
    done = candy(
        "sweep", "--budget", "1.5M", *vary, "--json", "--workers", 1, "--out", tmp_path / "out"
    )
    found = tables(tmp_path / "out")
    assert len(found["cases"]) == 8
    base = call("find_sites", budget="1.5M")
    picked = []
    for case in found["cases"][:4]:
        given = {"beta": case["beta"], "max_km": case["max_km"]}
        plan = call("find_sites", budget="1.5M", **given)
        kept = call("what_if", add=base["add"], **given)["change"]["calendar_revenue"]
        assert case["regret"] == pytest.approx(plan["gain"] - kept, abs=0.01)
        picked.append(plan["picks"][0]["place"])
    areas = json.loads(done.stdout)["markets"][0]["areas"]
    assert {area["area"]: area["share"] for area in areas} == {
        a: picked.count(a) / 4 for a in picked
    }


@pytest.mark.acceptance
def test_a_killed_sweep_resumes_on_local_cores_with_equal_results(one_process, tmp_path):
    process = start(*LONG, "--workers", 2, "--out", tmp_path)
    wait_until_saved(3, tmp_path, process)
    process.kill()
    process.wait()
    assert saved(tmp_path) < 24
    done = candy(*LONG, "--workers", 2, "--out", tmp_path)
    assert "Resuming" in done.stderr
    assert "it loses" in done.stdout
    assert "chain is an example" in done.stdout
    assert saved(tmp_path) == 24
    assert tables(tmp_path) == tables(one_process)


@pytest.mark.acceptance
def test_a_base_plan_that_breaks_the_loss_limit_is_not_compared(tmp_path):
    rules = ("--budget", "1.5M", "--max-store-loss", 0.01, "--vary", "max_km=8,20")
    assert (
        "In 1 of them it breaks" in candy("sweep", *rules, "--workers", 1, "--out", tmp_path).stdout
    )
    cases = tables(tmp_path)["cases"]
    assert [(case["base_plan_allowed"], case["regret"]) for case in cases] == [
        (True, 0),
        (False, None),
    ]


@pytest.mark.acceptance
def test_another_sweeps_folder_is_not_overwritten(one_process):
    done = candy(*LONG, "--seed", 8, "--out", one_process)
    assert (done.returncode, "other settings" in done.stderr) == (2, True)


@pytest.mark.acceptance
def test_a_dask_cluster_that_loses_a_worker_gives_equal_results(one_process, tmp_path):
    import psutil

    with local_cluster(workers=2, threads=1) as cluster:
        process = start(*LONG, "--scheduler", cluster.scheduler_address, "--out", tmp_path)
        wait_until_saved(4, tmp_path, process)
        psutil.Process(next(iter(cluster.workers.values())).pid).kill()
        assert saved(tmp_path) < 24
        assert process.wait(300) == 0
    assert tables(tmp_path) == tables(one_process)


@pytest.mark.acceptance
def test_a_cluster_sweeps_with_the_trips_that_were_routed_for_the_base_plan(tmp_path):
    (sites := tmp_path / "sites.csv").write_text("id,lon,lat\na,-93.657,41.52\nb,-93.641,41.531")
    with osrm() as router, local_cluster(workers=1, threads=2) as cluster:
        market, out = town(tmp_path / "town", f'url = "{router.url}"'), tmp_path / "out"
        words = ("--market", market, "--candidates", sites, "--max-picks", 1, "--out", out)
        done = candy(
            "sweep", *words, "--vary", "beta=1,2", "--scheduler", cluster.scheduler_address
        )
        assert done.returncode == 0, done.stderr
        own = pl.read_csv(sites).to_dicts()
        assert_cases_match_plans(out, market, "beta", candidates=own, max_picks=1)


@pytest.mark.acceptance
@pytest.mark.parametrize("roads", [False, True])
def test_several_states_give_equal_results_on_any_threads_or_cluster(roads, tmp_path):
    """They have enough zones for the kernels to be split over threads."""
    market = market_with_trips(tmp_path, "IA,IL,MO,WI", reach_km=6, imported=roads)
    words = ("sweep", "--market", market, "--max-picks", 10, "--vary", "substitution=0,0.2,0.4")
    for threads in (1, 2):
        out = ("--workers", 1, "--out", tmp_path / str(threads))
        assert candy(*words, *out, CANDY_THREADS=threads).returncode == 0
    with local_cluster(workers=2, threads=1) as cluster:
        out = ("--scheduler", cluster.scheduler_address, "--out", tmp_path / "cluster")
        done = candy(*words, *out)
    assert (done.returncode, "large graph" in done.stderr) == (0, False)
    assert tables(tmp_path / "1") == tables(tmp_path / "2") == tables(tmp_path / "cluster")
    assert_cases_match_plans(tmp_path / "cluster", market, "substitution", max_picks=10)


@pytest.mark.acceptance
def test_a_fitted_markets_case_matches_its_plan_where_the_buffer_widens(tmp_path):
    """Far households move what a fit reads around a store, which must not move its pull."""
    sample("iowa_outlets_2021.csv")
    market, out = iowa.market("swept", *iowa.split("Fareway"), tmp_path), tmp_path / "out"
    iowa.candy("calibrate", "--apply", "--market", market)
    iowa.candy("sweep", "--market", market, "--max-picks", 2, "--vary", "max_km=110", "--out", out)
    assert_cases_match_plans(out, market, "max_km", max_picks=2)
