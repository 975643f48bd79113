"""The caveats of a calibration."""

from collections.abc import Iterator

import numpy as np

from candy_engine.fitting import accuracy
from candy_engine.fitting.calibration import Calibration
from candy_engine.fitting.fit import Reason
from candy_engine.model.outcome import Outcome
from service.core.notes import listed
from service.core.results import Note
from service.features.fitting.results import LeftOut
from warehouse.market.settings import SavedFit

HELD_BECAUSE: dict[Reason, str] = {
    "asked": "you gave it",
    "few_stores": "too few stores",
    "same_sizes": "our stores are all one size",
    "no_competitors": "no competitor is in reach",
    "unclear": "the sales cannot tell it",
}
_FEW_STORES = 20
_CLEAR_LEAD = 0.9
_FAR_OFF = 3


def caveats_of(found: Calibration, fitted: Outcome, left_out: list[LeftOut]) -> Iterator[Note]:
    yield from _of_accuracy(found)
    yield from _of_parameters(found)
    if left_out:
        causes = (
            f"{why}: {listed([store.name for store in left_out if store.reason == why])}"
            for why in dict.fromkeys(store.reason for store in left_out)
        )
        message = f"Left out of the fit, though they still compete; {'; '.join(causes)}."
        yield Note(code="stores_left_out", message=message)
    ratio = np.maximum(found.held_out / found.actual, found.actual / found.held_out.clip(1e-9))
    worst = found.rows[np.argsort(-ratio, kind="stable")[: (ratio > _FAR_OFF).sum()]]
    if names := [fitted.stores[row].name or fitted.stores[row].id for row in worst]:
        message = (
            f"Off by a factor of over {_FAR_OFF}, so check their sales and places: {listed(names)}."
        )
        yield Note(code="outlying_stores", message=message)


def described(fit: SavedFit) -> str:
    """A saved fit, for whoever is about to replace it."""
    flags = [
        f"{name} {listed([str(one) for one in value]) if isinstance(value, list) else value}"
        for name, value in (fit.options or {}).items()
        if name not in ("add", "capacity_scale")
    ]
    made = f", made with {'; '.join(flags)}" if flags else ""
    return f"a fit to {fit.stores:,} stores with a median error of {fit.median_error:.1%}{made}"


def not_reproduced(fit: SavedFit, changed: list[str]) -> Note:
    why = "Other options were given"
    if changed:
        why = f"The market's {' and '.join(changed)} have changed"
    elif fit.options is None:
        why = "It does not record its options"
    message = f"This is not the saved fit, which is {described(fit)}. {why}."
    return Note(code="not_the_saved_fit", message=message)


def _of_accuracy(found: Calibration) -> Iterator[Note]:
    model, average, median, population = (
        accuracy.percentage_errors(predicted, found.actual)
        for predicted in (found.held_out, *found.baselines)
    )
    if np.median(model) >= np.median(average):
        message = (
            "The model predicts our stores no better than the chain average does, so sites get an"
            " index in place of dollars. Sizes, formats or competitors that it lacks may help."
        )
        yield Note(code="weak_fit", message=message)
        return
    if (chance := accuracy.bootstrap_win_rate(model, average)) < _CLEAR_LEAD:
        message = (
            "The lead over the chain average may be luck: it is lost in"
            f" {1 - chance:.0%} of redraws of the stores."
        )
        yield Note(code="narrow_lead", message=message)
    rules = {"the chain's median": median, "a regression on population": population}
    if as_good := [
        f"{name} ({np.median(errors):.1%})"
        for name, errors in rules.items()
        if np.median(errors) <= np.median(model)
    ]:
        message = f"A simpler rule predicts as well or better: {' and '.join(as_good)}."
        yield Note(code="simple_rule_as_good", message=message)


def _of_parameters(found: Calibration) -> Iterator[Note]:
    stores = len(found.rows)
    if held := [
        f"{name} at {found.values[name]:g} ({HELD_BECAUSE[why]})"
        for name, why in found.fit.held.items()
    ]:
        yield Note(code="parameters_held", message=f"Held fixed: {'; '.join(held)}.")
    if stuck := [f"{name} {found.values[name]:g}" for name in found.at_limit]:
        message = (
            f"At the end of what the fit tries, so not to be read as measured: {listed(stuck)}."
        )
        yield Note(code="parameters_at_limit", message=message)
    if stores < _FEW_STORES:
        message = f"With only {stores} stores, the errors and the 80% range are themselves rough."
        yield Note(code="few_stores", message=message)
    if found.refits < stores:
        message = f"So many stores are held out in {found.refits} groups, and not one at a time."
        yield Note(code="held_out_in_groups", message=message)
