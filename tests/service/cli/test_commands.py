import json
import subprocess
import sys

import pytest

from service import call
from service.cli.main import main
from tests.support.markets import bakery
from tests.support.processes import candy, environment


@pytest.fixture
def run(capsys):
    def run(*words, exits=0):
        assert main([str(word) for word in words]) == exits
        out, err = capsys.readouterr()
        return out if exits == 0 else err

    return run


def test_first_use_builds_says_so_and_prints_the_plan_on_one_screen(tmp_path):
    done = candy("plan", CANDY_HOME=tmp_path)
    assert done.returncode == 0
    assert "Building the atlanta warehouse" in done.stderr
    parts = [
        "Brookhaven",
        "$19,411,450",
        "greedy",
        "$17,616,645",
        "Proved",
        "caps that bind",
        "Orders",
        "chain is an example",
        "spend figures are examples",
    ]
    assert [part for part in parts if part not in done.stdout] == []
    assert len(done.stdout.splitlines()) <= 36
    assert candy("stores", CANDY_HOME=tmp_path).stderr == ""


def test_the_picks_are_shown_before_the_proof_starts(capsys, monkeypatch):
    from candy_engine.planning.openings import Openings

    shown, prove = [], Openings.proof
    monkeypatch.setattr(
        Openings, "proof", lambda *args: shown.append(capsys.readouterr().out) or prove(*args)
    )
    assert main(["plan"]) == 0
    assert "$19,411,450" in shown[0]
    assert "Proved" in capsys.readouterr().out


def output_and_modules(*words):
    """What the command prints in a process of its own, and the modules that it loads there."""
    script = "import sys; from service.cli.main import main; main(); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, *words],
        capture_output=True,
        encoding="utf-8",
        env=environment(),
        check=True,
    )
    *lines, modules = done.stdout.splitlines()
    return "\n".join(lines), set(modules.split())


def test_help_loads_nothing_slow():
    printed, modules = output_and_modules("--help")
    assert "Usage: candy" in printed
    assert not {"dagster", "numba", "mcp", "duckdb", "litestar"} & modules


def test_a_commands_help_has_its_fields_docstrings():
    printed, _ = output_and_modules("plan", "-h")
    assert "Dollars to spend" in printed


def test_a_plan_loads_only_what_it_uses():
    call("describe_market")  # a build needs more
    printed, modules = output_and_modules("plan", "--budget", "2M")
    assert "Proved" in printed
    unused = {"pandas", "polars", "scipy.linalg", "scipy.sparse", "scipy.special", "cffi"}
    unused |= {"shapely", "pyproj", "h3", "jinja2", "chardet"}
    unused |= {"service.features.fitting.operations.calibration"}
    assert not unused & modules


def test_a_command_that_runs_no_kernel_does_not_load_numba():
    call("describe_market")
    printed, modules = output_and_modules("call", "market_history")
    assert json.loads(printed)["changes"] == []
    assert "numba" not in modules


@pytest.mark.acceptance
def test_call_prints_json_and_nothing_else(tmp_path):
    done = candy("call", "what_if", "-", stdin='{"remove": ["s2"]}', CANDY_HOME=tmp_path)
    assert json.loads(done.stdout) == call("what_if", remove=["s2"])


@pytest.mark.parametrize(
    ("words", "operation", "arguments", "shows"),
    [
        ("describe", "describe_market", {}, "4,792,313 people"),
        ("stores --max-km 8", "store_performance", {}, "$5,784,889"),
        ("tract 13057090101", "get_tract", {"geoid": "13057090101"}, "5,154 people"),
        (
            "segment latam --limit 3",
            "segment_markets",
            {"segment": "latam", "limit": 3},
            "Latin American",
        ),
        (
            "forecast --weeks 52 --outage-probability 0",
            "forecast_orders",
            {"weeks": 52, "outage_probability": 0},
            "$114,578",
        ),
        (
            "what-if --add general@33.92,-84.36@1.5 --remove s2"
            " --capacity-scale dc-west:traditional=0.25",
            "what_if",
            {
                "add": [{"lat": 33.92, "lon": -84.36, "size": 1.5}],
                "remove": ["s2"],
                "capacity_scale": [{"dc": "dc-west", "category": "traditional", "factor": 0.25}],
            },
            "$8,986,478",
        ),
        ("capacity", "capacity_value", {}, "$7,000"),
        ("curve --budgets 3M,5M", "budget_curve", {"budgets": [3e6, 5e6]}, "$15,159,782"),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_a_readable_command_shows_its_operation(run, words, operation, arguments, shows):
    assert shows in run(*words.split())
    assert json.loads(run(*words.split(), "--json")) == call(operation, **arguments)


def test_a_plan_from_a_file_of_sites_keeps_their_names_as_text(run, tmp_path):
    sites = tmp_path / "broker.csv"
    sites.write_text(
        'Name;Latitude;Longitude;Type;Cost\n[red]Mall\x1b[2J;33,92;-84,36;General;"$900.000"\n'
    )
    shown = run("plan", "--candidates", sites, "--budget", "1M")
    assert "[red]Mall?[2J" in shown
    assert "$900k" in shown


@pytest.mark.acceptance
def test_a_copied_market_can_be_edited(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path))
    run("market", "new", "mine", "--from", bakery(tmp_path / "source"))
    (tmp_path / "markets/mine/stores.csv").write_text("id,name,lon,lat\nx,Moved,-93.65,41.52\n")
    assert "Moved" in run("--market", "mine", "stores")
    assert "exists already" in run("market", "new", "mine", "--from", "atlanta", exits=2)
    assert "mine" in [market["name"] for market in json.loads(run("market", "list", "--json"))]
    monkeypatch.setenv("CANDY_MARKET", "mine")
    assert "Published build" in run("build")
    assert "Riverton" in run("plan", "--budget", "500k")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["plan", "--budget", "-5"], "budget"),
        (["plan", "--budget", "ten"], "not an amount"),
        (["plan", "--weeks", "0"], "weeks"),
        (["plan", "--beta", "nan"], "finite"),
        (["plan", "--bugdet", "1M"], "--budget"),
        (["plan", "--candidates", "absent.csv"], "Cannot read absent.csv"),
        (["what-if", "--add", "general@-84.36,33.92"], "swapped"),
        (["what-if", "--add", "33.92"], "TYPE@LAT,LON"),
        (["call", "what_if", "{oops"], "not valid JSON"),
        (["call", "what_if", "[]"], "should be an object"),
        (["call", "what_if", '{"beta": NaN}'], "finite"),
        (["market", "new", "../up", "--from", "atlanta"], "name takes"),
        (["sweep", "--vary", "betta=1,2"], "Did you mean 'beta'"),
        (["sweep", "--vary", "beta=1:2:3"], "LOW:HIGH"),
    ],
)
def test_bad_input_exits_2_with_its_cause(run, words, cause):
    assert cause in run(*words, exits=2)
