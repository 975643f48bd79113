"""What a fit learned besides its parameters, in units that people can judge."""

import math
from collections.abc import Iterator

import numpy as np

from candy_engine.analysis.elasticity import pull_elasticity
from candy_engine.model.learned import Term
from candy_engine.model.outcome import Outcome
from service.core.saved_fit.terms import name_of
from service.features.fitting.results import Effect


def effects_of(fitted: Outcome) -> Iterator[Effect]:
    market, learned = fitted.market, fitted.market.trade.learned
    elasticity = float(np.median(pull_elasticity(fitted)))
    for term in learned.terms:
        change, log_pull = _step(term, learned.terms)
        yield Effect(
            kind=term.kind,
            name=name_of(term),
            column=term.column or None,
            kept=bool(term.effect),
            change=change,
            pull=math.expm1(log_pull),
            # Households and competitors also change sales through demand and competition.
            sales=None if term.is_nearby else math.expm1(log_pull * elasticity),
        )
    for brand, factor in sorted(learned.brands.items(), key=lambda item: -item[1]):
        name, change = f"Competitor: {brand}", "against other competitors"
        yield Effect(kind="brand", name=name, kept=True, change=change, pull=factor - 1)
    if (market.competitor_sales > 0).any():
        name, pull = "A competitor's own sales", 2**learned.sales_exponent - 1
        yield Effect(
            kind="rival_sales", name=name, kept=pull > 0, change="twice as much", pull=pull
        )
    if learned.regions:
        lon, lat = fitted.outlets.lon, fitted.outlets.lat
        log_demand = sum(region.effect * region.weights(lon, lat) for region in learned.regions)
        more, change = math.expm1(np.ptp(log_demand)), "the best against the worst"
        yield Effect(
            kind="region", name="Demand by region", kept=True, change=change, pull=None, sales=more
        )


def _step(term: Term, terms: tuple[Term, ...]) -> tuple[str, float]:
    """A natural difference in the term, and what it adds to log pull."""
    if term.level is not None:
        levels = [one for one in terms if (one.kind, one.column) == (term.kind, term.column)]
        usual = sum(one.effect * one.usual for one in levels)
        return "against our usual store", term.effect - usual
    if term.kind == "income":
        return "10% higher", term.effect * math.log(1.1)
    if term.is_nearby or term.in_logs:
        return "twice as many", term.effect * math.log(2)
    if (term.low, term.high) == (0, 1):
        return "yes against no", term.effect
    step = float(f"{term.spread:.1g}")
    return f"{step:,g} more", term.effect * step
