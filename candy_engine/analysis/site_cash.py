"""The cash flows of many candidate sites, each as if it alone were added to a scenario.

Each equals `cash_flow` of the scenario with the site against the scenario without it. One appraisal
for each stage of the scenario serves every site, so no site needs a run of the market.
"""

from collections.abc import Sequence

import numpy as np

from candy_engine.analysis import profit
from candy_engine.analysis.appraisal import Appraisal
from candy_engine.analysis.cash_flow import CashFlow, at_stage, opening_of
from candy_engine.analysis.cash_terms import CashTerms
from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Store
from candy_engine.progress import checkpoint


def site_cash_flows(
    outcome: Outcome, appraisal: Appraisal, sites: Sequence[Store], terms: CashTerms
) -> list[CashFlow]:
    """`appraisal` is that of these sites in this outcome. Each opens in its own `year`."""
    trade, opens = outcome.market.trade, np.array([site.year or 1 for site in sites])
    terms.check_year(outcome.scenario.last_year, "The scenario has a change in")
    terms.check_year(latest := int(opens.max()), "A site opens in")
    sales = np.zeros((len(sites), terms.horizon_years))
    for stage in terms.stages(max(latest, outcome.scenario.last_year)):
        checkpoint()
        if (is_open := opens <= stage.opened_by).any():
            then = at_stage(outcome, stage)
            appraised = appraisal if then is outcome else Appraisal(then, appraisal.outlets)
            years = np.flatnonzero(stage.weights)
            gains = appraised.calendar_gains(terms.demand_factors[years])
            sales[:, years] += is_open[:, None] * stage.weights[years] * gains
    margin = profit.margin_of(trade)
    return [
        CashFlow.of(terms, margin, own, [opening_of(trade, site)])
        for site, own in zip(sites, sales, strict=True)
    ]
