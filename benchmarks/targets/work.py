"""A row's plan, made ready to run. It uses only public names, so that any release can run it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from benchmarks import cases
from benchmarks.targets.rows import Work
from candy_engine import Brief, find_sites, run_market

Figures = dict[str, Any]
Tell = Callable[[Figures], None]
_SMALL = {"nation": {"share": 0.02}, "dense": {"zones": 200, "sites": 60, "picks": 8}}


def case_of(work: Work) -> cases.Case:
    substitution = work.substitution or 0
    if work.market == "atlanta":
        from benchmarks.markets import atlanta

        market, brief = atlanta().market, Brief()
        if substitution:
            market = market.with_trade(market.trade.with_values({"substitution": substitution}))
    else:
        market, brief = getattr(cases, work.market)(substitution, **work.size)
    return market, replace(brief, effort=work.effort)


def prepared(work: Work) -> Callable[[Tell], Figures]:
    """The call to time. It tells the gain as soon as it has one, as the proof may be cut short."""
    if work.request is not None:
        return lambda _: _through_the_operation(work)
    market, brief = case_of(work)
    outcome = run_market(market)

    def plan(tell: Tell) -> Figures:
        found = find_sites(outcome, brief)
        tell({"gain": found.gain})
        return {"gain": found.gain, "bound": found.bound, "gap": found.gap}

    return plan


def warm_up(work: Work) -> None:
    """Load the kernels and the libraries, on a small plan of the same kind."""
    if work.request is not None:
        small = replace(work, request={"may_close": "any", "budget": "1M", "effort": "quick"})
    else:
        small = replace(work, size=_SMALL.get(work.market, {}), effort="normal")
    prepared(small)(lambda _: None)


def _through_the_operation(work: Work) -> Figures:
    from service import call

    plan = call("find_sites", market=work.market, **work.request or {})
    kinds = {"opens": "picks", "closes": "closures", "moves": "moves", "expands": "expansions"}
    changes = ", ".join(f"{verb} {len(plan[kind])}" for verb, kind in kinds.items() if plan[kind])
    return {name: plan[name] for name in ("gain", "bound", "gap")} | {"changes": changes}
