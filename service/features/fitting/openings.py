"""What past openings and stated impacts showed a fit."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from candy_engine.fitting.openings.evidence import Case, Evidence
from candy_engine.forecasting.openings.impacts import mean_error
from candy_engine.wording import named
from service.core.formatting import listed
from service.core.results import Note
from service.features.fitting.results import Impact, PastOpenings
from warehouse.fit.data import FitData

_ODD = 2.0  # standard errors
_DISAGREES = 0.03  # between a stated loss and the fit's


def openings_fields(evidence: Evidence | None, data: FitData) -> dict[str, Any]:
    """A calibration's `openings` and `impacts`."""
    if not (evidence and evidence.cases):
        return {}
    cases, value, names = evidence.cases, evidence.after[0], _names(data)
    history = data.chain.history if data.chain else None
    impacts = [
        Impact(
            store=case.store,
            store_name=names[case.store],
            neighbour=case.neighbour,
            neighbour_name=names[case.neighbour],
            opened=history.day(case.week) if history and case.week is not None else None,
            loss=-math.expm1(case.change),
            standard_error=None if case.week is None else case.standard_error,
            modelled=case.loss_at(value),
        )
        for case in cases
    ]
    measured = [case for case in cases if case.week is not None]
    summary = PastOpenings(
        measured=len({case.store for case in measured}),
        passed_over=evidence.passed_over,
        substitution_before=evidence.before[0],
        **(_on_average(measured, value) if measured else {}),
    )
    return {"openings": summary, "impacts": impacts}


def impact_caveats(evidence: Evidence | None, data: FitData) -> Iterator[Note]:
    cases = {case[:2]: case for case in evidence.cases if case.week is None} if evidence else {}
    pairs = ((store, *one) for store, own in data.impacts.items() for one in own.items())
    names, unmet = _names(data), []
    for store, neighbour, stated in pairs:
        said = (
            f"{names.get(store, store)} taking {stated:.0%} from {names.get(neighbour, neighbour)}"
        )
        if not (evidence and (case := cases.get((store, neighbour)))):
            unmet.append(f"{said} (one of them has closed)")
        elif not case.is_possible:
            low, high = (max(end, 0) for end in case.possible)
            unmet.append(f"{said} (no substitution can: they give {low:z.0%} to {high:z.0%})")
        elif abs(stated - (modelled := case.loss_at(evidence.after[0]))) > _DISAGREES:
            why = "as other evidence disagrees" if evidence.before[1] else "as substitution is held"
            unmet.append(f"{said} (it gives {modelled:.0%}, {why})")
    if unmet:
        yield Note(
            "impact_not_met",
            "The fit does not give these impacts in "
            + named("market.toml")
            + f": {listed(unmet)}. Check the two stores' ids, points and sales.",
        )


def _on_average(cases: list[Case], substitution: float) -> dict[str, float]:
    """Each neighbour is weighted by what it can show: its modelled loss over its variance."""
    error = np.array([case.standard_error for case in cases])
    modelled = np.array([case.loss_at(substitution) for case in cases])
    weight = np.array([case.weight for case in cases]) * modelled.clip(1e-6) / error**2
    weight, store = weight / weight.mean(), np.array([case.store for case in cases])
    # As in the fit, one odd store does not decide.
    change, fitted = np.array([case.change for case in cases]), np.log1p(-modelled)
    usual = fitted + np.quantile(change - fitted, 0.5, weights=weight, method="inverted_cdf")
    change = change.clip(usual - _ODD * error, usual + _ODD * error)
    loss = -math.expm1(np.average(change, weights=weight))
    errors = [(weight * error)[store == one] for one in np.unique(store)]
    return {
        "loss": loss,
        "standard_error": (1 - loss) * mean_error(errors),
        "modelled": -math.expm1(np.average(fitted, weights=weight)),
    }


def _names(data: FitData) -> dict[str, str]:
    stores = [*data.market.stores, *(data.chain.stores if data.chain else ())]
    return {store.id: store.name or store.id for store in stores if store}
