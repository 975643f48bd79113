"""Which assumptions a sweep tries."""

import math
import random
from itertools import product
from typing import NamedTuple

from candy_engine.errors import InputError, check_range, unknown
from candy_engine.model.trade import RANGES, Assumptions

MOST_CASES = 100_000
DEFAULT_SAMPLES = 32
DEFAULT_SPREAD = 0.25


class Span(NamedTuple):
    low: float
    high: float


Varied = dict[str, Span | list[float]]


def parse_varied(texts: list[str]) -> Varied:
    """`beta=1.5,2,2.5` lists values, and `beta=1.5:2.5` gives a span to sample."""
    varied: Varied = {}
    for text in texts:
        name, _, values = text.partition("=")
        name = name.strip().replace("-", "_")
        if name not in RANGES:
            raise unknown("assumption", name, RANGES)
        if name in varied:
            raise InputError(f"{name} is varied twice.")
        try:
            numbers = [float(value) for value in values.split(":" if ":" in values else ",")]
            varied[name] = Span(*sorted(numbers)) if ":" in values else list(dict.fromkeys(numbers))
        except (ValueError, TypeError):
            raise InputError(f"Write {name}=A,B,C or {name}=LOW:HIGH, not {text!r}.") from None
        for number in numbers:
            check_range(name, number, *RANGES[name].allowed)
    return varied


def around(base: Assumptions) -> Varied:
    """Every assumption a quarter either side of its value."""
    varied: Varied = {}
    for name, known in RANGES.items():
        low, high = known.allowed
        ends = (getattr(base, name) * (1 + sign * DEFAULT_SPREAD) for sign in (-1, 1))
        varied[name] = Span(*sorted(min(max(end, low), high) for end in ends))
    return varied


def cases_of(varied: Varied, samples: int | None, seed: int) -> list[dict[str, float]]:
    """The whole grid if every assumption has a list, else a Latin hypercube of `samples` cases."""
    varied = dict(sorted(varied.items()))
    if samples is None and not any(isinstance(values, Span) for values in varied.values()):
        check_range("The number of cases", math.prod(map(len, varied.values())), 1, MOST_CASES)
        return [dict(zip(varied, case, strict=True)) for case in product(*varied.values())]
    samples = DEFAULT_SAMPLES if samples is None else samples
    check_range("samples", samples, 1, MOST_CASES)
    rng = random.Random(seed)
    cases: list[dict[str, float]] = [{} for _ in range(samples)]
    for name, values in varied.items():
        for case, stratum in zip(cases, rng.sample(range(samples), samples), strict=True):
            at = (stratum + rng.random()) / samples
            if isinstance(values, Span):
                case[name] = values.low + at * (values.high - values.low)
            else:
                case[name] = values[int(at * len(values))]
    return cases
