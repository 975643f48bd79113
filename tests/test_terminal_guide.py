"""docs/terminal.md, followed as written."""

import re
import shlex
import shutil
from pathlib import Path

import openpyxl

from service import call
from service.cli.main import main

DOCS = Path(__file__).parents[1] / "docs"


def test_the_guide_leads_from_the_files_to_the_pages(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(DOCS / "guide", tmp_path / "guide"))
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setenv("CANDY_HOME", str(tmp_path / "home"))  # the guide changes the default market
    printed = ""
    for kind, block in re.findall(
        r"```(\w+)\n(.*?)```", (DOCS / "terminal.md").read_text("utf-8"), re.S
    ):
        if kind == "text":
            assert " ".join(block.split()) in " ".join(printed.split())
            continue
        for line in block.splitlines():
            program, *words = shlex.split(line)
            assert (program, main(words)) == ("candy", 0), line
            printed = capsys.readouterr().out

    sites = call("evaluate_sites")["sites"]
    assert sites[0]["sales"] < max(site["sales"] for site in sites)
    assert "<svg" in Path("fit.html").read_text("utf-8")
    assert Path("committee.html").read_text("utf-8").count('id="site-') == 5
    header, *rows = openpyxl.load_workbook("committee.xlsx")["sites"].values
    assert [row[header.index("id")] for row in rows] == [site["id"] for site in sites]
    assert len(rows) == 30
    assert "Union City" in Path("board.html").read_text("utf-8")
    formulas = [
        cell for row in openpyxl.load_workbook("board.xlsx")["returns"].values for cell in row
    ]
    assert any("NPV(" in str(cell) for cell in formulas)
    assert "Example Bakery Supply" in openpyxl.load_workbook("orders.xlsx").sheetnames
