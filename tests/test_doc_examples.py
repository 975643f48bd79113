"""Every command in the docs means the same to Windows PowerShell 5.1 and to a POSIX shell.

A block marked `powershell` or `bash` is for that shell alone, and comes with its twin.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support.files import ROOT
from tests.support.prerequisites import need

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.S | re.M)
# PowerShell drops a bare --, and splits a flag of one dash at a dot or a colon.
BARE = r"(?!--(?: |$)|-[A-Za-z]\w*[.:]|~)[\w./:=+%~-]+"
# Between double quotes both shells expand $, and bash expands !. PowerShell 5.1 passes on
# neither an empty argument nor a double quote.
QUOTED = r"""(?:"[^"$`\\!]+"|'[^'"\\]+'|"\$\([\w -]+\)")"""
# A first word that is a variable's assignment, a POSIX builtin, or an alias in PowerShell.
NO_PROGRAM = r"\w+=|(?:export|source|unset|curl|wget|\.venv/bin/\w+)(?: |$)"
COMMAND = re.compile(rf"(?!{NO_PROGRAM}){BARE}(?: +(?:{BARE}|{QUOTED}))*(?: +#.*)?")


def commands(page):
    text = page.read_text(encoding="utf-8")
    for kind, block in BLOCK.findall(text):
        if kind in ("sh", "shell", "console"):
            yield from filter(None, map(str.strip, block.splitlines()))
    for span in re.findall(r"`([^`]+)`", BLOCK.sub("", text)):
        if re.match(r"(candy|pip|export \w+=\S*|CANDY_\w+=\S+) ", span):
            # Square brackets mark what is optional.
            yield " ".join(re.sub(r"(?<= )\[([^\]]*)\]", r"\1", span).split())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_example_suits_both_shells(page):
    assert [line for line in commands(page) if not COMMAND.fullmatch(line)] == []
    kinds = [kind for kind, _ in BLOCK.findall(page.read_text(encoding="utf-8"))]
    assert kinds.count("bash") == kinds.count("powershell")


@pytest.mark.parametrize(
    "line",
    [
        "candy build && candy plan",
        "export CANDY_MARKET=mine",
        "CANDY_MARKET=mine candy plan",
        """candy call find_sites '{"budget": 5e6}'""",
        "candy sql --format parquet > rows.parquet",
        "candy sql < query.sql",
        "candy plan \\",
        "candy market new denver --counties 08031,08005",
        "candy what-if --add @33.92",
        'candy ask "Spend $10M"',
        "curl localhost:8000/health",
    ],
)
def test_what_suits_one_shell_only_is_caught(line):
    assert not COMMAND.fullmatch(line)


@pytest.mark.acceptance
def test_a_real_powershell_passes_on_the_words_that_a_posix_shell_does(tmp_path):
    shell = need(shutil.which("powershell") or shutil.which("pwsh"), "PowerShell is not installed")
    lines = sorted({line for page in PAGES for line in commands(page) if "$(" not in line})
    (echo := tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    script = ["$PSNativeCommandArgumentPassing = 'Legacy'"]  # as 5.1 does
    script += [f"& '{sys.executable}' -S '{echo}' {line}" for line in lines]
    (file := tmp_path / "examples.ps1").write_text("\n".join(script), encoding="utf-8-sig")
    said = subprocess.check_output(
        [shell, "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", file]
    )
    assert list(map(json.loads, said.splitlines())) == [
        shlex.split(line, comments=True) for line in lines
    ]
