"""The browser writes dollars exactly as Python does."""

import json
import shutil
import subprocess

import numpy as np

from service.core.formatting import dollars, short_dollars
from tests.support.files import ROOT
from tests.support.prerequisites import need

SCRIPT = """
import { readFileSync } from "node:fs";
import { dollars, shortDollars } from "./service/features/maps/static/money.js";
const written = (amount) =>
  [{}, { signed: true }].flatMap((how) => [dollars(amount, how), shortDollars(amount, how)]);
console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(written)));
"""


def in_javascript(amounts):
    node = need(shutil.which("node"), "Node is not installed")
    words = [node, "--input-type=module", "--eval", SCRIPT]
    return json.loads(subprocess.check_output(words, input=json.dumps(amounts).encode(), cwd=ROOT))


def in_python(amount):
    plain, signed, short = dollars(amount), dollars(amount, signed=True), short_dollars(amount)
    return [plain, short, signed, "+" * signed.startswith("+") + short]


def test_the_browser_and_python_write_every_amount_alike():
    random = np.random.default_rng(0)
    halves = [(random.integers(0, 1_000, 500) + 0.5) * unit for unit in (1, 1e3, 1e4, 1e7)]
    limits = np.array([0, 0.5, 9_999.5, 1e4, 999_500, 1e6, 999_995_000, 1e9, 1e12])
    near = [np.nextafter(limits, side) for side in (-np.inf, np.inf)]
    sizes = np.concatenate([10 ** random.uniform(-2, 13, 3_000), *halves, limits, *near])
    amounts = [*sizes.tolist(), *(-sizes).tolist()]
    assert in_javascript(amounts) == list(map(in_python, amounts))
    assert in_javascript([216_234_000]) == [
        ["$216,234,000", "$216.23M", "+$216,234,000", "+$216.23M"]
    ]
