import subprocess
import sys

import pytest

from candy_engine import jit
from candy_engine.model.demand import _demand
from service import call
from service.cli import precompile
from service.cli.precompile import SIGNATURES, compiling_ahead, load_or_compile
from tests.support.processes import candy, environment

_PLAN = """
from service.cli import precompile
from service.cli.main import main

precompile.load_or_compile = lambda line: None
assert main(["plan"]) == 0
print(end="\\f" + precompile.signatures_used())
"""


def test_the_recorded_kernels_are_those_of_a_plan(request):
    call("describe_market")  # a build calls them in another order
    done = subprocess.run(
        [sys.executable, "-c", _PLAN],
        capture_output=True,
        encoding="utf-8",
        env=environment(),
        check=True,
    )
    used = done.stdout.partition("\f")[2]
    if request.config.getoption("--record"):
        SIGNATURES.write_text(used, encoding="utf-8", newline="\n")
    assert SIGNATURES.read_text(encoding="utf-8") == used, "Run this test with --record."


def test_a_recorded_kernel_is_the_one_that_a_plan_then_calls():
    def count():
        return sum(len(jit.dispatcher_of(called).signatures) for called in jit.used_kernels)

    for line in SIGNATURES.read_text(encoding="utf-8").splitlines():
        load_or_compile(line)
    ready = count()
    call("find_sites")
    assert count() == ready


@pytest.fixture
def started(monkeypatch):
    """In place of the compiler, a process that would outlive the test."""
    processes = []

    def start(claims):
        waiting = [sys.executable, "-c", "input()"]
        processes.append(subprocess.Popen(waiting, stdin=subprocess.PIPE))
        return processes[-1]

    monkeypatch.setattr(precompile, "_start", start)
    monkeypatch.setattr(precompile, "load_or_compile", compile_something)
    monkeypatch.setenv("CANDY_THREADS", "2")
    return processes


def compile_something(line):
    import numba

    jit.dispatcher_of(_demand)  # which starts to listen
    numba.njit(lambda: 1)()


def test_the_second_process_ends_with_a_command_that_fails(started):
    with pytest.raises(KeyboardInterrupt), compiling_ahead():
        raise KeyboardInterrupt
    [process] = started
    assert process.poll() is not None


def test_no_process_starts_when_nothing_is_compiled_or_on_one_thread(started, monkeypatch):
    monkeypatch.setenv("CANDY_THREADS", "1")
    with compiling_ahead():
        pass
    monkeypatch.setenv("CANDY_THREADS", "2")
    monkeypatch.setattr(precompile, "load_or_compile", lambda line: None)
    with compiling_ahead():
        pass
    assert started == []


def test_the_two_processes_share_the_kernels(tmp_path, monkeypatch):
    compiled = []
    monkeypatch.setattr(precompile, "load_or_compile", compiled.append)
    precompile._compile_unclaimed([(2, "c"), (1, "b")], tmp_path)
    precompile._compile_unclaimed(enumerate("abc"), tmp_path)
    assert compiled == ["c", "b", "a"]


@pytest.mark.acceptance
def test_a_first_plan_from_an_empty_cache_is_the_same_and_the_next_compiles_nothing(tmp_path):
    cold = {"NUMBA_CACHE_DIR": tmp_path / "kernels", "CANDY_HOME": tmp_path, "CANDY_THREADS": 2}
    first, second = candy("plan", **cold), candy("plan", **cold)
    assert "Compiling" in first.stderr
    assert (second.stderr, second.stdout) == ("", first.stdout)
    assert first.stdout == candy("plan").stdout
