"""Commands and operations give the results that were recorded, apart from wording.

Each file in cases/ is a list of commands, run in order. A command may end with `-> FIELD FIELD`
to record only those fields and the caveats. When a change moves a figure on purpose, run
`pytest tests/compatibility --record`, read the diff of recorded/, and tell users in CHANGELOG.md.
"""

import csv
import dataclasses
import json
import re
import shlex
import shutil
from contextlib import nullcontext, suppress
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest

import candy_engine as engine
from service.cli.main import main
from tests.compatibility.digests import FITTED_TOLERANCE, TOLERANCE, differences, digest
from tests.support.chains import read_rows, small_chain, write_rows
from tests.support.files import ROOT
from tests.support.openings import two_openings
from tests.support.servers import serving
from tests.support.source_replies import shop
from tests.support.source_server import public_sources
from tests.support.two_state_market import TRACTS

HERE = Path(__file__).parent
CASES = sorted((HERE / "cases").glob("*.txt"))


@pytest.fixture
def check(request):
    """Compare `{case: digest}` with a recorded file."""

    def check(name, found):
        file = HERE / "recorded" / f"{name}.json"
        if request.config.getoption("--record"):
            file.write_text(a_line_for_each_field(found))
        recorded = json.loads(file.read_text("utf-8"))
        assert list(found) == list(recorded), "The cases have changed, so record them again."
        tolerance = FITTED_TOLERANCE if name in ("fitted", "backtest") else TOLERANCE
        moved = [
            "\n    ".join([case, *lines])
            for case in recorded
            if (lines := list(differences(recorded[case], found[case], tolerance)))
        ]
        assert not moved, "\n".join(moved)

    return check


def a_line_for_each_field(cases):
    def block(fields):
        return ",\n".join(f"  {json.dumps(key)}: {json.dumps(one)}" for key, one in fields.items())

    blocks = (f"{json.dumps(case)}: {{\n{block(fields)}\n}}" for case, fields in cases.items())
    return "{\n" + ",\n".join(blocks) + "\n}\n"


def commands_in(file):
    """An indented line continues the one before."""
    lines = re.sub(r"\n +", " ", file.read_text("utf-8")).splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def exported(file):
    """A CSV file's columns with their values, or each sheet's columns."""
    if file.suffix == ".csv":
        with file.open(newline="", encoding="utf-8-sig") as lines:
            rows = [{key: number(cell) for key, cell in r.items()} for r in csv.DictReader(lines)]
        return digest(rows, "csv")
    if file.suffix == ".geojson":
        return digest(json.loads(file.read_text("utf-8")), "geojson")
    found = {}
    for sheet in openpyxl.load_workbook(file):
        header, *rows = sheet.values
        names = [row[0] for row in rows] if header == ("name", "value") else []
        found[f"sheet {sheet.title}"] = {"includes": [*header, *names]}
    return found


def number(text):
    with suppress(ValueError):
        return float(text)
    return text


@pytest.fixture
def outcome_of(tmp_path, candy_home, monkeypatch, capsys):
    """Run a command in a folder that holds the users' files, a stored market and a small chain."""
    shutil.copytree(ROOT / "tests/data/compatibility", tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "tests/markets/format-1", tmp_path / "stored")
    shutil.copytree(ROOT / "tests/markets/scenarios-1", tmp_path / "stored/scenarios")
    stores = small_chain(tmp_path / "chain", candidates=5) / "stores.csv"
    *older, newest = read_rows(stores)
    write_rows(stores, [*older, newest | {"opened": "2024-06-01"}])
    two_openings(tmp_path / "grown")
    monkeypatch.chdir(tmp_path)

    def outcome_of(line):
        command, _, only = line.partition(" -> ")
        words = shlex.split(command)[1:]
        with public_sources() if "refresh_market" in words else nullcontext() as sources:
            if sources:
                sources.hold(TRACTS, [shop("a", "Crumbs", -93.66, 41.52, "bakery")])
                for name, value in sources.env.items():
                    monkeypatch.setenv(name, value)
            code = main(words)
        out, err = capsys.readouterr()
        assert code == 0, f"{command}\n{err}"
        assert all(Path(word).exists() for word in words if word.endswith(".html")), command
        if "--export" in words:
            return exported(Path(words[words.index("--export") + 1]))
        if not {"call", "--json", "json"} & set(words):
            return {}
        for folder, short in ((tmp_path, "."), (candy_home, "~")):
            path = re.escape(json.dumps(str(folder))[1:-1]) + '([^"]*)'
            out = re.sub(path, lambda found, to=short: to + found[1].replace("\\\\", "/"), out)
        result = json.loads(out)
        if only:
            result = {key: result[key] for key in [*only.split(), *{"caveats"} & result.keys()]}
        return digest(result)

    return outcome_of


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_commands_give_the_recorded_results(file, outcome_of, check):
    lines = commands_in(file)
    assert len(set(lines)) == len(lines), "A command is its record's key, so none may repeat."
    check(file.stem, {line: outcome_of(line) for line in lines})


def test_the_routes_for_maps_give_the_recorded_results(check):
    scenario = {"add": [{"lon": -84.36, "lat": 33.92}], "remove": ["s2"], "segment": "latam"}
    asked = [
        ("GET", "/api/zones", None),
        ("GET", "/api/landmarks", None),
        ("GET", "/api/hexes?market=houston", None),
        ("POST", "/api/layers", scenario),
        ("POST", "/api/hex_layer", {"market": "houston", "weights": {"pop": 1}}),
    ]
    with serving() as server:
        replies = {
            f"{method} {path}": server.http.request(method, path, json=body).raise_for_status()
            for method, path, body in asked
        }
    check("routes", {case: digest(reply.json()) for case, reply in replies.items()})


def test_the_python_api_gives_the_recorded_results(check):
    def plain(value):
        if isinstance(value, pa.Table):
            return value.to_pylist()
        if dataclasses.is_dataclass(value):
            return {one.name: plain(getattr(value, one.name)) for one in dataclasses.fields(value)}
        if isinstance(value, list | tuple):
            return [plain(one) for one in value]
        return value.tolist() if hasattr(value, "tolist") else value

    def parts(result, names):
        found = {name: getattr(result, name) for name in names.split()}
        return digest({name: plain(one() if callable(one) else one) for name, one in found.items()})

    shop = engine.Format(cost=300_000, carries=("bread",))
    trade = engine.Trade(category="bread", formats={"shop": shop})
    zones = {"geoid": ["a", "b", "c"], "lon": [-93.7, -93.66, -93.6], "lat": [41.5, 41.52, 41.5]}
    outcome = engine.run_market(
        engine.Market(trade, pa.table(zones | {"pop": [4000, 6000, 9000]})),
        engine.Assumptions(beta=1.5),
        engine.Scenario(add=(engine.Store(type="shop", lon=-93.69, lat=41.51, name="Mill"),)),
    )
    plan = engine.find_sites(outcome, engine.Brief(budget=600_000))
    orders = engine.forecast(outcome, engine.Simulation(weeks=3, runs=20, demand_cv=0.1))
    tables = "store_table center_table demand_table flow_table"
    found = {
        "run_market": parts(outcome, f"totals breakdown {tables}"),
        "find_sites": parts(plan, "picks gain greedy_gain spent bound gap stop_reason scenario"),
        "forecast": digest(plain(orders)),
    }
    check("python", found)


def test_every_operation_has_a_recorded_result():
    from service.core.registry import OPERATIONS

    cases = "".join(file.read_text("utf-8") for file in CASES)
    called = set(re.findall(r"^candy call (\w+)", cases, re.M))
    assert called == set(OPERATIONS)


@pytest.mark.parametrize(
    ("change", "moves"),
    [
        ({"gain": 1000.00001}, True),
        ({"gain": None}, True),
        ({"gap": 5.001e-5}, True),
        ({"gap": 5.000001e-5}, False),
        ({"rows": [{"id": f"s{n}", "sales": n + (n == 17) / 1000} for n in range(20)]}, True),
        ({"rows": [{"id": f"s{n + (n == 17)}", "sales": n} for n in range(20)]}, True),
        ({"rows": [{"id": f"s{n}"} for n in range(20)]}, True),
        ({"caveats": [{"code": "other", "message": "Take care."}]}, True),
        ({"caveats": [{"code": "few_runs", "message": "Other words."}]}, False),
        ({"gain": 1000.0000001, "proof": "Other words.", "new_field": 1}, False),
    ],
)
def test_figures_and_codes_count_as_a_change_and_wording_does_not(change, moves):
    result = {
        "gain": 1000.0,
        "gap": 5e-5,
        "proof": "It is the best.",
        "rows": [{"id": f"s{n}", "sales": n} for n in range(20)],
        "caveats": [{"code": "few_runs", "message": "Take care."}],
    }
    assert bool(list(differences(digest(result), digest(result | change)))) == moves
