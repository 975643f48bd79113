import subprocess
import sys

import pytest

from benchmarks import cases
from benchmarks.targets import cells, rows
from benchmarks.targets.rows import Target
from candy_engine import find_sites, run_market
from tests.support.files import ROOT
from tests.support.processes import environment

OURS = {"gain": 1000.0, "bound": 1010.0, "gap": 0.01, "seconds": 2.0, "peak_bytes": 2e9}


def benchmarks(*words):
    command = [sys.executable, "-m", "benchmarks", *words]
    done = subprocess.run(
        command, cwd=ROOT, env=environment(), capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in done.stdout.splitlines()]


def test_each_part_of_a_target_is_met_or_missed():
    verdicts = cells.against_target(OURS, Target(seconds=8, gap=0.002, peak_bytes=1.5e9))
    assert verdicts == "0.2% **missed**; 8 s met; 1.5 GB **missed**"


@pytest.mark.parametrize(
    ("ours", "theirs", "cell"),
    [(1000, 1000.9, "-0.090% met"), (998, 1000, "-0.200% **missed**"), (-90, -100, "+10.000% met")],
)
def test_a_gain_may_fall_by_a_thousandth(ours, theirs, cell):
    assert cells.gain_against_release({"gain": ours}, {"gain": theirs}) == cell


def test_a_plan_that_passes_the_other_sides_bound_is_a_fault():
    assert not cells.contradictions(OURS, {"gain": 1005, "bound": 1006}, "SCIP")
    assert not cells.contradictions(OURS, {"gain": None, "bound": None}, "SCIP")
    (fault,) = cells.contradictions(OURS, {"gain": 1011, "bound": 2000}, "SCIP")
    assert "more than our bound" in fault
    (fault,) = cells.contradictions(OURS, {"gain": 900, "bound": 999}, "SCIP")
    assert "more than SCIP's bound" in fault


def test_rows_are_chosen_by_their_name_or_their_groups():
    chosen = rows.named(["commands", "dense"], 0.4)
    assert [row.name for row in chosen] == ["dense", "command", "first", "import", "setting"]
    assert chosen[0].work.substitution == 0.4
    assert rows.named(["targets"], None) == rows.ROWS


@pytest.mark.acceptance
@pytest.mark.parametrize("substitution", rows.SUBSTITUTIONS)
@pytest.mark.parametrize("seed", range(3))
def test_scip_reaches_our_optimum_on_a_tiny_market(substitution, seed):
    from benchmarks.targets.peer import solve

    market, brief = cases.dense(substitution, zones=40, sites=15, picks=4, seed=seed)
    ours, theirs = find_sites(run_market(market), brief), solve(market, brief, seconds=300)
    assert ours.proof.method == "exhaustive"
    assert theirs.gain == pytest.approx(ours.gain, rel=1e-9)
    assert theirs.bound == pytest.approx(ours.gain, rel=1e-5)


@pytest.mark.acceptance
def test_atlanta_gains_what_it_did_in_the_last_release():
    header, _, *lines, _ = benchmarks("atlanta")
    plain, nested = (dict(zip(header, line, strict=True)) for line in lines)
    assert plain["Gain against it"].endswith("% met")
    assert nested["Release"] == "has no `substitution`"
    assert plain["Gain"] != nested["Gain"]


@pytest.mark.acceptance
def test_a_profile_names_the_steps_the_functions_and_the_kernels():
    lines = [line for line in benchmarks("profile", "atlanta", "--vectors") if line]
    assert any(line[0].startswith("The proof") for line in lines)
    kernels = lines[lines.index(["Kernel", "Vector operations", "Scalar"]) + 2 :]
    assert all("candy_engine" in name for name, *_ in kernels)
    assert sum(int(wide) + int(scalar) for _, wide, scalar in kernels)


@pytest.mark.acceptance
def test_a_profile_tells_a_vectorised_loop_from_a_scalar_one():
    import numba
    import numpy as np

    from benchmarks.targets.profile import operations

    @numba.njit
    def tripled(values):
        for at in range(len(values)):
            values[at] *= 3

    @numba.njit
    def running_sum(values):
        for at in range(1, len(values)):
            values[at] += values[at - 1]

    for kernel in (tripled, running_sum):
        kernel(np.ones(3))
    assert operations(tripled)[0] > 0
    assert operations(running_sum)[0] == 0 < operations(running_sum)[1]
