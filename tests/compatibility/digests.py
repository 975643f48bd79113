"""A result cut down to what must not move, and how two of those are compared."""

import json
import math
import re
import zlib
from functools import partial

WORDING = {
    *("cause", "format", "held_because", "meaning", "message", "problem", "proof", "reason"),
    *("replaces", "summary", "why"),
}
"""Fields whose sentences are free to change. A single word in one is a code, and is kept."""
UNSTEADY = {"build", "time"}
NOTES = {"caveats", "checks", "sources"}
LONGEST_LIST = 12
TOLERANCE = 1e-9
FITTED_TOLERANCE = 1e-6
"""A fit goes through BLAS and a solver that stops when near enough, so its last digits are the
CPU's. What it saves is rounded to five digits, and a change in any of those is still seen."""
_UNNAMED_STORE = re.compile(r"new-\d+|New store\b.*")


def digest(value, path=""):
    """`{path: value}`. A list of records gives a list for each column, such as `picks.gain`."""
    if isinstance(value, list) and any(isinstance(one, dict) for one in value):
        if _last(path) in NOTES:
            return {path: " ".join(sorted(note["code"] for note in _flat(value)))}
        keys = dict.fromkeys(key for one in value for key in one or ())
        value = {key: [(one or {}).get(key) for one in value] for key in keys}
    elif isinstance(value, list) and any(isinstance(one, dict) for one in _flat(value)):
        lengths = [len(one or ()) for one in value]
        rows = [row for one in value for row in one or ()]
        return {f"{path}.#": _shortened(lengths)} | digest(rows, path)
    if isinstance(value, dict) and value:
        parts = (digest(inner, f"{path}.{key}".lstrip(".")) for key, inner in value.items())
        return {key: inner for part in parts for key, inner in part.items()}
    return {path: _shortened(_without_wording(value, path))}


def differences(recorded, found, tolerance=TOLERANCE):
    """What moved. A path that only `found` has is a new field, which is allowed."""
    for path, value in recorded.items():
        # A gap is a share between two near-equal figures, so it is only as exact as they are.
        slack = tolerance if _last(path) == "gap" else 0
        if path not in found:
            yield f"{path} is gone"
        elif not _same(value, found[path], tolerance, slack):
            yield f"{path} was {json.dumps(value)}, and is {json.dumps(found[path])}"


def _last(path):
    return path.rpartition(".")[2]


def _flat(value):
    return [leaf for one in value for leaf in _flat(one)] if isinstance(value, list) else [value]


def _without_wording(value, path):
    if isinstance(value, list):
        return [_without_wording(one, path) for one in value]
    if not (isinstance(value, str) and value):
        return value
    field = "why" if path.startswith("why.") else _last(path)
    sentence = (field in WORDING and " " in value) or (field == "verdict" and value.endswith("."))
    if sentence or field in UNSTEADY:
        return "..."
    return "(unnamed)" if field == "name" and _UNNAMED_STORE.fullmatch(value) else value


def _shortened(value):
    if isinstance(value, float):
        return float(f"{value:.12g}")
    if not isinstance(value, list):
        return value
    leaves = _flat(value)
    if len(leaves) <= LONGEST_LIST:
        return [_shortened(one) for one in value]
    short = {"length": len(leaves), "head": _shortened(leaves[:3])}
    numbers = [(n, one) for n, one in enumerate(leaves, 1) if type(one) in (int, float)]
    if numbers:
        # Signed values may cancel, so sizes are summed. The weights show a change of order or sign.
        short["sum"] = _shortened(math.fsum(abs(one) for _, one in numbers))
        short["weighted"] = _shortened(math.fsum(n * one for n, one in numbers))
    if len(numbers) < len(leaves):
        rest = [0 if type(one) in (int, float) else one for one in leaves]
        short["crc"] = f"{zlib.crc32(json.dumps(rest).encode()):08x}"
    return short


def _same(old, new, tolerance, slack):
    same = partial(_same, tolerance=tolerance, slack=slack)
    if type(old) in (int, float) and type(new) in (int, float):
        rounding_error = max(abs(old), abs(new)) < 1e-6  # of a difference that is truly zero
        return rounding_error or math.isclose(old, new, rel_tol=tolerance, abs_tol=slack)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(same, old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        if "includes" in old:
            return set(old["includes"]) <= set(new["includes"])
        return old.keys() == new.keys() and all(same(old[key], new[key]) for key in old)
    return type(old) is type(new) and old == new
