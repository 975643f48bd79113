"""`calibrate` and `apply_calibration`"""

import math
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any, Literal, Self

from pydantic import Field

from candy_engine import limits
from candy_engine.analysis.next_door import next_door_loss
from candy_engine.errors import InputError
from candy_engine.fitting import accuracy
from candy_engine.fitting import calibration as fitting
from candy_engine.jit import Floats
from candy_engine.model.outcome import Outcome, run_market
from candy_engine.model.trade import RANGES
from candy_engine.wording import by_reader, is_plain
from service.core.builds import change_market
from service.core.caching import cached_per_build
from service.core.notes import notes
from service.core.operation import Context, Effect, operation
from service.core.requests import ScenarioRequest, Text
from service.core.saved_fit import record as fits
from service.core.saved_fit.notes import CANNOT_RANK, REFIT, accuracy_sentence, caps_caveats
from service.core.saved_fit.reliability import is_flat
from service.features.fitting import results
from service.features.fitting.effects import effects_of
from service.features.fitting.notes import HELD_BECAUSE, caveats_of, described, not_reproduced
from service.features.fitting.openings import impact_caveats, openings_fields
from service.features.fitting.results import Calibration, SavedCalibration
from warehouse.build.published import Build
from warehouse.fit.making import MadeFit, make_fit
from warehouse.market.edits import edited_settings, latest
from warehouse.market.history import Change
from warehouse.market.home import SETTINGS_FILE
from warehouse.market.inputs import Inputs, read_inputs
from warehouse.market.lock import build_lock
from warehouse.market.settings import SavedFit

_ATTEMPTS = 3
_OF_AN_OLD_FIT = ("fit_renewed", "fit_outdated")

Fitted = Literal[
    "base_spend",
    "max_km",
    "beta",
    "alpha",
    "outside_option",
    "competitor_weight",
    "income_elasticity",
    "worker_weight",
    "zone_spread",
    "substitution",
]


class CalibrationRequest(ScenarioRequest):
    """An assumption that is given is held at that value."""

    hold: list[Fitted] = Field([], max_length=100)
    """Parameters to keep at the market's values."""
    leave_out: list[Text] = Field([], max_length=limits.CANDIDATES)
    """Ids of untypical stores not to learn from, such as one in an airport. They still compete."""
    sales_until: date | None = None
    """The last day of the year that the sales cover; by default what the stores' file says. A
    store that opened within that year is left out."""
    attributes: list[Text] = Field([], max_length=200)
    """The stores' columns to try; by default those that the candidates have too."""
    saved: bool = False
    """Repeat the saved fit with its recorded options. Options that you give replace those."""

    def options(self) -> dict[str, Any]:
        """The arguments that determine the fit."""
        return self.model_dump(
            mode="json", exclude={"market", "scenario", "saved"}, exclude_defaults=True
        )

    def as_things_stand(self) -> Self:
        """A fit explains past sales, on which plans have no bearing. It records only closures."""
        if self.add_competitors or self.remove_competitors:
            raise InputError(
                "A fit learns from the competitors that the market lists, "
                + by_reader(
                    "so it takes no add_competitors or remove_competitors. Correct that list"
                    " with `candy competitors add` or `candy competitors drop`.",
                    "so it takes none that a scenario opens or closes. Correct that list instead.",
                )
            )
        if self.last_year() > 1:
            raise InputError("A fit learns from past sales, so it takes no change in a later year.")
        closed = list(dict.fromkeys([*self.remove, *(one.id for one in self.exits)]))
        return self.model_copy(update={"remove": closed, "exits": []})

    def as_recorded(self, build: Build) -> Self:
        if not (fit := build.settings.calibration):
            raise InputError(f"{build.folder.name} has no saved fit. " + f"Make one{REFIT}")
        try:
            recorded = self.parse(fit.options or {})
        except InputError as error:
            raise InputError(
                by_reader("market.toml: [calibration.options]:", "The saved fit's options:")
                + f" {error}"
            ) from None
        ours = {store.id for store in build.market.stores}  # some may have gone since
        still = {k: [i for i in getattr(recorded, k) if i in ours] for k in ("leave_out", "remove")}
        given = self.model_dump(include={"leave_out"}, exclude_unset=True)  # even an empty list
        return self.parse(recorded.options() | still | self.options() | given)


@operation(Effect.SLOW)
def calibrate(request: CalibrationRequest, context: Context) -> Calibration:
    """Fit the model to our stores' sales, and measure how well it predicts a store it never saw.

    It changes nothing: `apply_calibration` saves the fit. An assumption that is given is held.
    """
    return _calibrated(request, context.build(request))[0]


@operation(Effect.SLOW | Effect.WRITES)
def apply_calibration(request: CalibrationRequest, context: Context) -> SavedCalibration:
    """Fit as `calibrate` does, and save the fit in the market's settings for every later call."""
    # A fit is too slow to hold the market's lock, so it is made again if the market has moved on.
    for _ in range(_ATTEMPTS):
        build = context.build(request)
        result, saved = _calibrated(request, build)
        with build_lock(build.folder):
            inputs = read_inputs(folder := latest(build.folder))
            if inputs.fingerprint == build.fingerprint:
                after = change_market(folder, _saving(result, saved, inputs))
                caveats = [note for note in result.caveats if note.code not in _OF_AN_OLD_FIT]
                now = {"build": after.id, "saved": True, "caveats": caveats}
                return SavedCalibration(**dict(result) | now, market=after.folder.name)
    raise InputError("The market keeps changing while it is fitted. Nothing was saved; try again.")


def _saving(result: Calibration, saved: SavedFit, inputs: Inputs) -> Change:
    values: dict[str, object] = {
        f"trade.{'assumptions.' * (name in RANGES)}{name}": value
        for name, value in saved.values.items()
        if value != inputs.settings.to_trade().values[name]
    }
    spend_fitted = any(one.name == "base_spend" and one.fitted for one in result.parameters)
    if spend_fitted and "spend" in (examples := inputs.settings.examples):
        values["examples"] = [word for word in examples if word != "spend"]
    record = saved.model_dump(mode="json", exclude_none=True)
    record["learned"] = saved.model_dump(mode="json", exclude_defaults=True).get("learned", {})
    values["calibration"] = record
    edited = edited_settings(inputs.files[SETTINGS_FILE], values)
    return Change({SETTINGS_FILE: edited}, f"Saved a fit to the sales of {saved.stores:,} stores")


@cached_per_build
def _last_fit(_: Build) -> dict[str, MadeFit]:
    """By what determines it. A fit that was just looked at is often saved or printed next."""
    return {}


def _calibrated(request: CalibrationRequest, build: Build) -> tuple[Calibration, SavedFit]:
    """The result, and the record that saving it would write to market.toml."""
    repeat, earlier = request.saved, build.settings.calibration
    request = request.resolved(build.folder).as_things_stand()
    request = request.as_recorded(build) if repeat else request
    asked = request.outcome(build)
    held = {*request.hold, *request.assumptions()}
    # A saved fit has seen every store, so starting from it would flatter the held-out error.
    start = fits.values_before_fit(build, asked.values) | {n: asked.values[n] for n in held}
    if "base_spend" in held:
        start["demand_scale"] = asked.values["demand_scale"]
    if repeat and earlier:  # the market's values may have been changed by hand since
        start |= earlier.before | request.assumptions()
    data, last = fits.fit_data(build), _last_fit(build)
    key = repr((start, sorted(held), request.options(), is_plain()))
    made = last.get(key) or make_fit(data, asked, start, held, request.options())
    last.clear()
    last[key] = made
    found, record, fitted, predicted = made.found, made.record, made.outcome, made.predicted
    baselines = [accuracy.median_error(rule, found.actual) for rule in found.baselines]
    names = {store.id: store.name or store.id for store in asked.stores}
    omitted = [results.LeftOut(id=i, name=names[i], reason=why) for i, why in made.left_out.items()]
    caveats = [*caveats_of(made, omitted), *caps_caveats(build, fitted)]
    caveats += impact_caveats(found.openings, data)
    if is_flat(record, predicted):
        caveats.append(CANNOT_RANK)
    is_saved = earlier is not None and _same(earlier, record)
    if repeat and earlier and not is_saved:
        caveats.append(not_reproduced(earlier, fits.changed_data(build)))
    result = Calibration.of(
        record,
        **notes(build, fitted, caveats=caveats, fitting=True),
        verdict=accuracy_sentence(record),
        baselines=dict(zip(results.Baselines.model_fields, baselines, strict=True)),
        in_sample_median_error=accuracy.median_error(predicted, found.actual),
        params=found.values,
        stores=_stores(found, predicted, asked),
        effects=list(effects_of(fitted)),
        folds=found.folds,
        next_door_basis=found.basis["substitution"],
        **_next_door_range(fitted, record),
        **openings_fields(found.openings, data),
        parameters=list(_parameters(found, start)),
        left_out=omitted,
        saved=is_saved,
        replaces=described(earlier) if earlier and not is_saved else None,
    )
    return result, record


def _same(one: SavedFit, other: SavedFit) -> bool:
    """Whether two fits are equal, allowing for rounding differences between machines."""
    pairs = [(one.values.get(name, math.nan), value) for name, value in other.values.items()]
    pairs.append((one.median_error, other.median_error))
    close = all(math.isclose(*pair, rel_tol=1e-3, abs_tol=1e-6) for pair in pairs)
    return close and one.stores == other.stores


def _next_door_range(fitted: Outcome, record: SavedFit) -> dict[str, float]:
    ends = [
        replace(fitted.assumptions, substitution=end) for end in record.substitution_range or ()
    ]
    runs = [fitted, *(run_market(fitted.market, end, fitted.scenario) for end in ends)]
    losses = list(map(next_door_loss, runs))
    return {"next_door_loss_low": min(losses), "next_door_loss_high": max(losses)} if ends else {}


def _stores(
    found: fitting.Calibration, predicted: Floats, outcome: Outcome
) -> list[results.FittedStore]:
    stores, usual = [outcome.stores[row] for row in found.rows], predicted.mean()
    return [
        results.FittedStore.of(
            store,
            name=store.name or store.id,
            actual=found.actual[at],
            predicted=found.held_out[at],
            error=found.held_out[at] / found.actual[at] - 1,
            fitted=predicted[at],
            index=100 * predicted[at] / usual,
        )
        for at, store in enumerate(stores)
    ]


def _parameters(found: fitting.Calibration, start: dict[str, float]) -> Iterator[results.Parameter]:
    for name in fitting.PARAMETERS:
        reason = found.held.get(name)
        low, high = found.intervals.get(name, (None, None))
        for shown in found.spend_names if name == "base_spend" else [name]:
            yield results.Parameter(
                name=shown,
                value=found.values[shown],
                before=start[shown],
                fitted=reason is None,
                held_because=HELD_BECAUSE[reason] if reason else None,
                basis=found.basis[name],
                low=low,
                high=high,
            )
