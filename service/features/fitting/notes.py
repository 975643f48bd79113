"""The caveats of a calibration."""

from collections.abc import Iterator

import numpy as np

from candy_engine.fitting import accuracy
from candy_engine.fitting.calibration import Calibration, Reason
from candy_engine.wording import by_reader, joined, labelled
from service.core.formatting import listed
from service.core.results import Note
from service.features.fitting.results import LeftOut
from warehouse.fit.making import MadeFit
from warehouse.market.settings import SavedFit

HELD_BECAUSE: dict[Reason, str] = {
    "asked": "you gave it",
    "same_sizes": "our stores are all one size",
    "no_competitors": "no competitor is in reach",
    "no_incomes": "the zones have no incomes",
    "no_jobs": "the zones have no jobs",
}
_FEW_STORES = 20
_FAR_OFF = 3


def caveats_of(made: MadeFit, left_out: list[LeftOut]) -> Iterator[Note]:
    found, fitted = made.found, made.outcome
    yield from _of_accuracy(made)
    yield from _of_parameters(found)
    if left_out:
        causes = (
            why + f": {listed([store.name for store in left_out if store.reason == why])}"
            for why in dict.fromkeys(store.reason for store in left_out)
        )
        message = "Left out of the fit, though they still compete; " + joined("; ", causes) + "."
        yield Note("stores_left_out", message)
    ratio = np.maximum(found.held_out / found.actual, found.actual / found.held_out.clip(1e-9))
    worst = found.rows[np.argsort(-ratio, kind="stable")[: (ratio > _FAR_OFF).sum()]]
    if names := [fitted.stores[row].name or fitted.stores[row].id for row in worst]:
        message = f"Off by a factor of over {_FAR_OFF}; check sales and location: {listed(names)}."
        yield Note("outlying_stores", message)


def described(fit: SavedFit) -> str:
    """A saved fit in a few words, so that a user knows what would be replaced."""
    flags = [
        _named_option(name, value)
        for name, value in (fit.options or {}).items()
        if name not in ("add", "capacity_scale", "add_capacity")
    ]
    made = ", made with " + joined("; ", flags) if flags else ""
    return f"a fit to {fit.stores:,} stores with a median error of {fit.median_error:.1%}" + made


def _named_option(name: str, value: object) -> str:
    given = _option(name, value)
    on_page = {"leave_out": f"{given} left out", "remove": f"{given} closed"}.get(name)
    said = labelled(name) + " " + given
    return by_reader(said, on_page or said)


def _option(name: str, value: object) -> str:
    if not isinstance(value, list):
        return str(value)
    return listed([labelled(one) if name == "hold" else str(one) for one in value])


def not_reproduced(fit: SavedFit, changed: list[str]) -> Note:
    why = "Other options were given"
    if changed:
        why = f"The market's {' and '.join(changed)} have changed"
    elif fit.options is None:
        why = "It does not record its options"
    message = "This is not the saved fit, which is " + described(fit) + f". {why}."
    return Note("not_the_saved_fit", message)


def _of_accuracy(made: MadeFit) -> Iterator[Note]:
    found = made.found
    model, average, median, population = (
        accuracy.percentage_errors(predicted, found.actual)
        for predicted in (found.held_out, *found.baselines)
    )
    if np.median(model) >= np.median(average):
        yield Note(
            "weak_fit",
            "The model predicts our stores no better than the chain average does, so sites get an"
            " index in place of dollars. Sizes, formats or competitors that it lacks may help.",
        )
        return
    if made.record.narrow_lead:
        yield Note(
            "narrow_lead",
            "The lead over the chain average may be luck: it is lost in"
            f" {1 - made.win_rate:.0%} of redraws of the stores.",
        )
    rules = {"the chain's median": median, "a regression on population": population}
    if as_good := [
        f"{name} ({np.median(errors):.1%})"
        for name, errors in rules.items()
        if np.median(errors) <= np.median(model)
    ]:
        message = f"A simpler rule predicts as well or better: {' and '.join(as_good)}."
        yield Note("simple_rule_as_good", message)


def _of_parameters(found: Calibration) -> Iterator[Note]:
    stores = len(found.rows)
    if held := [
        labelled(name) + f" at {found.values[name]:g} ({HELD_BECAUSE[why]})"
        for name, why in found.held.items()
        if why not in ("no_incomes", "no_jobs")
    ]:
        yield Note("parameters_held", "Held fixed: " + joined("; ", held) + ".")
    if stuck := [labelled(name) + f" {found.values[name]:g}" for name in found.at_limit]:
        message = (
            "At a limit of the range that the fit tries, so not measured: " + listed(stuck) + "."
        )
        yield Note("parameters_at_limit", message)
    if stores < _FEW_STORES:
        message = f"With only {stores} stores, the errors and the 80% range are themselves rough."
        yield Note("few_stores", message)
