import os
import shutil
from pathlib import Path

from service import call
from tests.support.markets import tiny


def _market(name):
    return Path(os.environ["CANDY_HOME"]) / "markets" / name


def cases(folder):
    call("save_scenario", market=tiny(_market("recorded")).name, name="Shut Oak", remove=["s2"])
    return {"market_history": {"market": "recorded"}, "undo_change": {"market": "undone"}}


def reset():
    shutil.rmtree(_market("undone"), ignore_errors=True)
    shutil.copytree(_market("recorded"), _market("undone"))
