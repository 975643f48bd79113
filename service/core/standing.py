"""The market as it stands, which the dashboard's first few requests would each run again."""

from candy_engine.model.outcome import Outcome, run_market
from candy_engine.model.scenario import Scenario
from candy_engine.model.trade import Assumptions
from service.core.caching import cached_per_build
from warehouse.build.published import Build


@cached_per_build
def standing(build: Build) -> Outcome:
    """Callers share it, so none may write to its arrays."""
    return run_market(build.market)


def shared_run(build: Build, assumptions: Assumptions, scenario: Scenario | None = None) -> Outcome:
    """`run_market`, or the shared outcome if nothing is changed."""
    changes = scenario and any(len(some) for some in vars(scenario).values())
    if changes or assumptions != build.market.trade.assumptions:
        return run_market(build.market, assumptions, scenario)
    return standing(build)
