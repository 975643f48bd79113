"""The same plan by SCIP, as the convex mixed-integer program of maximum capture.

    maximise    sum over zones i of D[i] * (1 - lost[i])
    subject to  power[i]  = sum over sites j in reach of (a[i, j] / R[i]) ** (1 / λ) * x[j]
                lost[i]  >= 1 / (1 + power[i] ** λ)
                sum of x[j] <= picks, with x[j] in {0, 1}

`D` is demand, `a` a site's pull, `R` that of the rivals and the outside option, and `λ` is
1 - substitution. SCIP solves it by outer approximation in a branch and cut.
Nothing here comes from our planner.
"""

from typing import NamedTuple

import numpy as np
from pyscipopt import Expr, Model, quicksum
from pyscipopt.scip import Term
from scipy import sparse

from candy_engine import Brief, Market, Scenario, Store, run_market
from candy_engine.jit import Floats

# With its defaults, SCIP has neither a plan nor a bound for the smaller dense market after 15 s.
_SETTINGS = {
    "constraints/nonlinear/assumeconvex": True,
    "misc/usesymmetry": 0,
    "nlp/disable": True,
    "presolving/maxrounds": 0,
}


class Solved(NamedTuple):
    gain: float | None  # by `run_market`; None where it found no plan
    bound: float | None
    seconds: float  # SCIP's own, without writing the program down


def solve(market: Market, brief: Brief, seconds: float) -> Solved:
    """For a chain with no stores yet, one format of size 1, one category and no caps."""
    outcome, zones = run_market(market), market.zones
    given, (store,) = outcome.assumptions, market.trade.formats.values()
    (demand,), (others,) = outcome.demand, outcome.total_pull
    if brief.candidates is None:
        lon, lat = zones.lon[zones.pop > 0], zones.lat[zones.pop > 0]
    else:
        lon, lat = np.array([(site.lon, site.lat) for site in brief.candidates]).T.copy()
    start, zone, km = market.travel.pairs(lon, lat, given.max_km)
    nest = 1 - given.substitution
    power = (np.maximum(km, market.trade.min_km) ** -given.beta / others[zone]) ** (1 / nest)
    by_zone = sparse.csc_array((power, zone, start), (len(zones), len(lon))).tocsr()

    unit = demand.mean()  # which keeps the objective's coefficients near 1
    picks = min(brief.max_picks, int(brief.budget // store.cost))
    model, opens = _program(by_zone, demand / unit, nest, picks)
    model.setParams(_SETTINGS | {"limits/time": seconds})
    model.optimize()

    bound = model.getDualbound()
    bound, gain = None if model.isInfinity(abs(bound)) else bound * unit, None
    if model.getNSols():
        chosen = np.array([model.getVal(one) > 0.5 for one in opens])
        stores = [Store(lon=x, lat=y) for x, y in zip(lon[chosen], lat[chosen], strict=True)]
        gain = run_market(market, scenario=Scenario(add=stores)).totals.calendar_revenue
        stated = demand @ (1 - 1 / (1 + (by_zone @ chosen) ** nest))
        if len(stores) > picks or not np.isclose(stated, gain, rtol=1e-7):
            raise AssertionError(f"SCIP's program values its plan at {stated}, and ours at {gain}.")
    return Solved(gain, bound, model.getSolvingTime())


def _program(
    power: sparse.csr_array, demand: Floats, nest: float, picks: int
) -> tuple[Model, list]:
    model = Model()
    model.hideOutput()
    opens = [model.addVar(vtype="B") for _ in range(power.shape[1])]
    terms = np.fromiter(map(Term, opens), object)
    model.addCons(quicksum(opens) <= picks)
    reached = (demand > 0) & (np.diff(power.indptr) > 0)
    for zone in np.flatnonzero(reached):
        row = slice(*power.indptr[zone : zone + 2])
        total, lost = model.addVar(), model.addVar(ub=1, obj=-demand[zone])
        sites = Expr(dict(zip(terms[power.indices[row]], power.data[row].tolist(), strict=True)))
        model.addCons(sites == total)
        model.addCons(lost >= (1 + (total if nest == 1 else total**nest)) ** -1)
    model.addObjoffset(demand[reached].sum())
    model.setMaximize()
    return model, opens
