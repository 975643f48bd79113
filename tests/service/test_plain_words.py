"""On a page, in a report and in a workbook, no message names a flag, a file or a code name.

`test_caveats.py` holds every caveat, and the words of its result, to the same rule.
"""

import ast
import pickle
import re

import openpyxl
import pytest

from candy_engine.errors import InputError
from candy_engine.plain_names import PLAIN_NAMES
from candy_engine.wording import by_reader, for_both, joined, named, plain, plain_words
from service.cli.main import main
from service.core.operation import Context, Effect
from service.core.registry import OPERATIONS
from tests.service.test_parity import cases, make_markets, reset_markets
from tests.support.code_names import CODE_NAME, code_names, visible_text
from tests.support.files import ROOT
from tests.support.markets import tiny
from tests.support.servers import serving
from warehouse.imports.kinds import KINDS, read_batch
from warehouse.imports.report import Report
from warehouse.market.home import find_market
from warehouse.market.inputs import read_inputs
from warehouse.readers.formats import UserFile
from warehouse.readers.input_table import Choices, NeedsChoice

PAGE = {"Candy-Reader": "page"}
# What is said in these reaches only a terminal, a program, an assistant or Dagster.
NOT_FOR_PAGES = (
    *("service/cli/", "service/agents/", "service/mcp/", "service/features/planning/sweep/"),
    *(
        "service/http/access.py",
        "service/http/examples.py",
        "service/http/openapi.py",
        "service/http/server.py",
    ),
    *("service/core/files.py", "service/core/frames.py", "service/core/exports/formats.py"),
    *("service/features/market/doctor.py", "service/features/maps/operations/render.py"),
    *("warehouse/build/catalog.py", "warehouse/build/steps.py"),
)
# SQL, a projection, a pattern, a script's comment, or a block of data.
NO_MESSAGE = re.compile(
    r"\b(SELECT|FROM|CREATE|INSERT|ATTACH|SET|STORAGE_VERSION)\b|\+proj=|\\[bd]|^//#|^\n.*\n"
)
HEADER_LISTS = ("each", "Column")


def messages_in(source):
    """The strings that are said to every reader, as their line and their text."""

    def walk(node):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return
        if isinstance(node, ast.Constant | ast.JoinedStr):
            parts = getattr(node, "values", [node])
            text = "".join(str(p.value) if isinstance(p, ast.Constant) else "{}" for p in parts)
            if " " in text and not NO_MESSAGE.search(text):
                yield node.lineno, text
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.JoinedStr):
            children = [one for one in children if not isinstance(one, ast.Constant)]
        if isinstance(node, ast.Call):
            called = getattr(node.func, "id", "")
            if called == "by_reader":
                children = node.args[1:]
            elif called == "Hint":
                children = [one for one in node.keywords if one.arg == "on_page"]
            elif called in ("Field", *HEADER_LISTS):  # a field's description is for programs
                children = []
        for child in children:
            yield from walk(child)

    return list(walk(ast.parse(source)))


def test_the_source_names_none_outside_the_parts_for_one_reader():
    found = []
    for top in ("candy_engine", "warehouse", "service"):
        for file in (ROOT / top).rglob("*.py"):
            if not (name := file.relative_to(ROOT).as_posix()).startswith(NOT_FOR_PAGES):
                messages = messages_in(file.read_text("utf-8"))
                found += [f"{name}:{at}: {text}" for at, text in messages if CODE_NAME.search(text)]
    assert not found, "\n".join(["Use by_reader or named, from candy_engine/wording.py:", *found])
    assert not code_names(PLAIN_NAMES.values())


@pytest.mark.parametrize(
    ("source", "is_found"),
    [
        ('InputError(f"{n} rows. Pass --column x=.")', True),
        ('Note("a", "Set trade.margin first.")', True),
        ('by_reader("Lower max_km.", "Lower max_km.")', True),
        ("f\"{by_reader('Pass it.', 'See stores.csv here.')}\"", True),
        ('Hint("Go:", on_page="Run candy plan now.")', True),
        ('by_reader("Lower max_km.", "Lower the reach.")', False),
        ('Hint("Add --map FILE.", command="candy map")', False),
    ],
)
def test_the_search_of_the_source_finds_what_it_should(source, is_found):
    assert bool(code_names(text for _, text in messages_in(source))) == is_found


def test_a_message_keeps_both_wordings_and_a_users_text():
    own = "max_km `--x` stores.csv"
    made = [
        own + ": " + named("max_km"),
        joined(": ", [own, named("max_km")]),
        for_both(lambda: f"{own}: {named('max_km')}"),
    ]
    for message in [*made, pickle.loads(pickle.dumps(made[0]))]:
        assert message == f"{message}" == f"{own}: max_km"
        with plain_words():
            assert str(InputError(message)) == plain(message) == f"{own}: the reach in km"
    assert plain("Too long." + by_reader(" Pass --short.")) == "Too long."


@pytest.mark.acceptance
def test_no_file_is_refused_or_noted_with_one(tmp_path):
    """Every test file, read as every kind of table, gives a wide range of questions and errors."""
    inputs, found, asked = read_inputs(find_market(str(tiny(tmp_path / "tiny")))), {}, set()
    for path in sorted((ROOT / "tests/data").glob("[cft]*/*.*")):
        file = UserFile("mine", path.read_bytes())
        for kind in KINDS.keys() - {"embeddings"}:
            try:
                with plain_words():
                    report = Report.of(read_batch(kind, file, inputs, Choices(geocode=False)))
                    notes = [str(one["message"]) for one in report.notes + report.warnings]
                    texts = [*notes, *report.bad_lines()]
            except InputError as error:
                texts = [plain(error.args[0])]
                asked |= {error.about} if isinstance(error, NeedsChoice) else set()
            # What is quoted is the file's own.
            found |= code_names(re.sub(r"(?<!\w)'[^']*'", "''", text) for text in texts)
    assert not found
    assert asked >= {"columns", "where", "units"}


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


@pytest.mark.parametrize(
    ("operation", "arguments", "to_programs", "to_pages"),
    [
        (
            "what_if",
            {"critical_mass": 2},
            "critical_mass should be less than or equal to 1, not 2.",
            "The critical mass must be at most 1, not 2.",
        ),
        (
            "what_if",
            {"add": [{"lon": -84.3, "lat": 33.8, "size": "big"}]},
            "add[0].size should be a valid number",
            "The size of number 1 in the list of new stores must be a number, not 'big'.",
        ),
        ("find_sites", {"min_closures": 2}, "may_close names no store", "no store may close"),
        (
            "find_sites",
            {"require": ["general@13089021227"], "exclude": ["13089021227"]},
            "Site 'general@13089021227' is both",
            "Site in zone 13089021227 (general) is both",
        ),
        ("backtest", {}, "`candy import history FILE`", "Load our stores' sales by week."),
    ],
)
def test_a_refusal_suits_its_reader(server, operation, arguments, to_programs, to_pages):
    def refusal(path, headers=None):
        reply = server.http.post(path, json=arguments, headers=headers)
        assert reply.status_code == 400
        return reply.json()["detail"]

    assert to_programs in refusal(f"/api/{operation}")
    for said in refusal(f"/api/{operation}", PAGE), refusal(f"/api/{operation}/words"):
        assert to_pages in said
        assert not code_names([said])


@pytest.mark.parametrize("built_for_a_page", [False, True])
def test_a_stored_caveat_suits_its_reader_whoever_built_the_market(tmp_path, built_for_a_page):
    market = tiny(tmp_path / "tiny")
    (market / "customers.csv").write_text("name,email\nAda,ada@example.com\n")

    def caveat():
        result = OPERATIONS["describe_market"]({"market": str(market)}, Context()).model_dump()
        return next(one for one in result["caveats"] if one["code"] == "customers_not_read")

    with plain_words(built_for_a_page):
        caveat()
    assert "`candy import customers`" in caveat()["message"]
    with plain_words():
        assert caveat()["message"].startswith("The list of customers is not used")


def test_a_workbook_from_the_terminal_is_plain_and_the_terminal_is_not(tmp_path, capsys):
    book = tmp_path / "out.xlsx"
    assert main(["what-if", "--outside-option", "0", "--export", str(book)]) == 0
    assert "With outside_option 0" in capsys.readouterr().out
    sheets = openpyxl.load_workbook(book)
    messages = [row[2] for row in sheets["notes"].values]
    assert any(message.startswith("With no outside option") for message in messages)
    words = [cell for row in sheets["in_words"].values for cell in row if isinstance(cell, str)]
    assert not code_names(messages + words)


@pytest.mark.acceptance
def test_the_words_and_the_report_of_every_operation_name_none(tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_HOME", str(tmp_path))
    monkeypatch.setenv("CANDY_CENSUS_GEOCODER_URL", "off")
    make_markets(tmp_path / "markets")
    reset_markets(tmp_path / "markets")
    found = {}
    with serving() as running:
        offered = running.http.get("/api/markets").json()["operations"]
        for name, arguments in cases(tmp_path).items():
            # A query's columns are the caller's own words, and the others need outside sources.
            if name not in offered or name in ("run_sql", "geocode", "refresh_market"):
                continue
            reply = running.http.post(f"/api/{name}/words", json=arguments)
            assert reply.status_code == 200, (name, reply.text)
            result, words = reply.json()["result"], reply.json()["words"]
            texts = [
                one["message"] for key in ("caveats", "checks", "sources") for one in result[key]
            ]
            for block in words:
                cells = [cell for row in block["cells"] for cell in row]
                texts += [block["text"], block["note"], *block["headers"], *cells]
            if Effect.WRITES not in OPERATIONS[name].effects:
                report = running.http.post(f"/api/{name}/report", json=arguments)
                assert report.status_code == 200, (name, report.text)
                texts += visible_text(report.text)
            if names := code_names(texts, [arguments.get("name")]):
                found[name] = names
    assert not found
