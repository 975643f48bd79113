import os
import shutil
from pathlib import Path

from service import call
from tests.support.files import ROOT

STORED = "Kiosk by the river, café / 2"


def _market(name):
    return Path(os.environ["CANDY_HOME"]) / "markets" / name


def cases(folder):
    # Calls run side by side, so the market that is listed is not the one that is written to.
    for name in ("listed", "edited"):
        shutil.copytree(ROOT / "tests/markets/format-1", _market(name))
        call("describe_market", market=name)
    return {
        "compare_scenarios": {"market": "listed", "b": STORED},
        "delete_scenario": {"market": "edited", "name": STORED},
        "list_scenarios": {"market": "listed"},
        "save_scenario": {"market": "edited", "name": "</script> =1+1", "remove": ["b1"]},
    }


def reset():
    for name in ("listed", "edited"):
        shutil.rmtree(_market(name) / "scenarios", ignore_errors=True)
        shutil.copytree(ROOT / "tests/markets/scenarios-1", _market(name) / "scenarios")
