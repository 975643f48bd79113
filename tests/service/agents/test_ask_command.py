"""`candy ask` as a user runs it. Whatever has a key is pointed at the scripted server."""

import json
import re
import shutil
import signal
import subprocess
import sys
import threading

import pytest

from candy_engine import InputError
from service import call
from service.agents import saved_runs
from service.agents.settings import Settings
from service.cli.main import main
from tests.support.browser import chromium, open_tab
from tests.support.dashboard import MARKUP
from tests.support.files import ROOT
from tests.support.processes import CANDY, candy, environment
from tests.support.scripted_model import KEY, SCOUTING, Raw, Use, ask
from tests.support.servers import until

SAMPLE = ROOT / "tests/markets/runs-1/scripted-sample.json"
LAST_LINE = r"\d+ model calls, \d+ tool calls?, [\d,]+ tokens, [\d.]+ s, cost \$[\d.]+"


@pytest.fixture(scope="module", autouse=True)
def built():
    call("describe_market", market="houston")


@pytest.mark.acceptance
def test_the_examples_show_progress_flags_and_the_bill(model):
    point = {"query": "29.7604, -95.3698"}

    def profile(heard):
        return Use("hex_profile", {"h3": re.search(r"87\w{13}", heard.last)[0]})

    def cell_of(heard):
        return f"It is cell {json.loads(heard.last)['matches'][0]['h3']}."

    def passing_on(heard):
        return ask("data", heard.last)

    model.play(
        manager=[
            *SCOUTING["manager"],
            *(ask("geocode"), passing_on, "Done."),
            *("Done.", ask("validation"), "Done.", "Done."),
        ],
        analysis=SCOUTING["analysis"],
        geocode=[Use("geocode", point), cell_of],
        data=[profile, "Profiled."],
        validation=[Use("validate"), "Validated."],
        summary=[*SCOUTING["summary"], "Busy.", "None.", "Overlay AUC 0.708.", *["$48,200."] * 2],
    )
    done = candy("ask", "--examples", "--market", "houston", **model.variables("openai"))
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("Asking: ") == done.stdout.count("Transcript: ") == 5
    for step in ("analysis: overlay_suitability(top_n=5)", "data: hex_profile", "Sending it back"):
        assert step in done.stderr
    for part in ("scores 9.03,", "$48,200 [not traced]", "cannot give revenue", "a storefront"):
        assert part in done.stdout
    assert not re.search("failed|Building", done.stderr)
    assert re.fullmatch(f"In all: {LAST_LINE}", done.stdout.splitlines()[-1])
    assert f"In all: {len(model.heard)} model calls" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot signal one process")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
@pytest.mark.acceptance
def test_an_interrupted_run_keeps_its_transcript_and_its_spend(model, name):
    how = signal.Signals[name]
    question, release = f"Where in Houston, by {how.name}?", threading.Event()

    def never(_):
        release.wait(120)
        return Raw(500, "")

    model.play(**SCOUTING | {"analysis": [SCOUTING["analysis"][0], never]})
    with subprocess.Popen(
        [*CANDY, "ask", question],
        env=environment(**model.variables("anthropic")),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        # A test run in the background would otherwise pass on that it ignores Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        until(lambda: len(model.heard) == 3 or process.poll() is not None)
        process.send_signal(how)
        out, err = process.communicate(timeout=60)
    release.set()
    [run] = [run for run in saved_runs.load_all()[0] if run.question == question]
    assert (run.market, len(run.tool_calls[0].result["hexes"])) == ("houston", 5)
    ledger = [json.loads(line) for line in saved_runs.ledger_path().read_text("utf-8").splitlines()]
    assert sum(line["cost"] for line in ledger if line["run"] == run.id) == run.spend.cost > 0
    if how == signal.SIGINT:
        assert (process.returncode, run.status) == (130, "interrupted")
        assert re.fullmatch(LAST_LINE, out.splitlines()[-1])
        assert "Traceback" not in err


def test_with_no_key_it_says_how_to_set_one_or_to_use_mcp(capsys):
    assert main(["ask", "Where?"]) == 2
    err = capsys.readouterr().err
    assert "ANTHROPIC_API_KEY" in err
    assert "candy mcp" in err


def test_models_are_chosen_by_role(model, monkeypatch):
    for name, value in (model.variables("anthropic") | model.variables("openai")).items():
        monkeypatch.setenv(name, value)
    usual = {role: str(one) for role, one in Settings.read().endpoints.items()}
    assert usual["manager"].startswith("anthropic:claude-sonnet")
    assert usual["geocode"].startswith("anthropic:claude-haiku")
    monkeypatch.setenv("CANDY_MODEL_DATA", "openai:qwen3:32b")
    chosen = Settings.read(["summary=anthropic:large"]).endpoints
    assert {role: str(one) for role, one in chosen.items()} == usual | {
        "data": "openai:qwen3:32b",
        "summary": "anthropic:large",
    }
    assert KEY not in repr(chosen)
    with pytest.raises(InputError, match="summary"):
        Settings.read(["sumary=x"])


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ([], "Give one of"),
        (["Where?", "--examples"], "Give one of"),
        (["Where?", "--max-cost", "nan"], "--max-cost"),
        (["x" * 5000], "4,000 characters"),
        (["--check", "absent"], "neither a file nor a run"),
        (["--check", str(ROOT / "README.md")], "not JSON"),
        (["--check", str(ROOT / "package.json")], "no transcript"),
    ],
)
def test_bad_input_is_refused(words, says, capsys):
    assert main(["ask", *words]) == 2
    assert says in capsys.readouterr().err


def test_a_format_1_transcript_is_traced_afresh(tmp_path, capsys):
    assert main(["ask", "--check", str(SAMPLE)]) == 0
    out, err = capsys.readouterr()
    assert "hexes[0].score" in out
    assert "from a script" in err
    stored = json.loads(SAMPLE.read_text("utf-8"))
    stored["answer"] = stored["answer"].replace("9.03", "9.93")
    (tmp_path / "edited.json").write_text(json.dumps(stored))
    with pytest.raises(SystemExit, match="1"):
        main(["ask", "--check", str(tmp_path / "edited.json")])
    assert "9.93 [not traced]" in capsys.readouterr().out


def test_the_report_links_each_figure_to_its_tool_call(tmp_path, capsys):
    shutil.rmtree(
        saved_runs.path_of("any").parent, ignore_errors=True
    )  # other tests' runs are newer
    sample = saved_runs.load(SAMPLE)
    own = {"question": MARKUP, "answer": f"{sample.answer} It sells $48,200. {MARKUP}"}
    saved_runs.save(sample.model_copy(update=own))
    saved_runs.save(
        sample.model_copy(update={"id": "other", "market": "atlanta", "question": "Secret"})
    )
    saved_runs.path_of("torn").write_text("{")
    for name, flags in {"with": ["--runs"], "without": ["--no-runs"]}.items():
        words = ["report", "screening", str(tmp_path / f"{name}.html"), "--market", "houston"]
        assert main([*words, *flags]) == 0
    assert sample.id not in (tmp_path / "without.html").read_text("utf-8")
    assert main(["ask", "--runs"]) == 0
    out, err = capsys.readouterr()
    assert sample.id in out
    assert "torn.json" in err
    with chromium() as browser, open_tab(browser, (tmp_path / "with.html").as_uri()) as tab:
        run = tab.page.locator(".run", has_text=sample.id)
        assert run.locator(".question").inner_text() == MARKUP
        assert "from a script" in run.inner_text()
        assert "$48,200 [not traced]" in run.locator("mark").all_inner_texts()
        assert run.locator(".answer a").all_inner_texts() == ["87446c38effffff", "9.03", "12,415"]
        run.get_by_role("link", name="9.03").click()
        target = tab.page.inner_text(":target")
        assert "overlay_suitability" in target
        assert "hexes[0].score" in target
        assert "Secret" not in tab.page.content()
        assert (tab.errors, tab.blocked) == ([], [])
