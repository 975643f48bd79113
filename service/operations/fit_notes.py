"""What a result says about the market's saved fit."""

from collections.abc import Iterator

from candy_engine.outcome import Outcome
from service import fits
from service.operations.results import Note
from warehouse.published import Build

REFIT = "`candy calibrate --apply` (the operation apply_calibration)"


def verdict_of(stores: int, error: float, baseline: float) -> str:
    lead = "beats" if error < baseline else "does not beat"
    return (
        f"The model {lead} the chain average: predicting each of {stores:,} stores from the others,"
        f" its median error is {error:.1%} against {baseline:.1%}."
    )


def fit_sources(build: Build) -> Iterator[Note]:
    if saved := build.settings.calibration:
        verdict = verdict_of(saved.stores, saved.median_error, saved.baseline_median_error)
        yield Note(code="calibration", message=f"Fitted to our stores' sales. {verdict}")


def fit_caveats(build: Build, outcome: Outcome) -> Iterator[Note]:
    if not (saved := build.settings.calibration):
        return
    if not saved.beats_average:
        message = (
            "The saved fit predicts our stores no better than the chain average does."
            " Use its figures to compare sites, not as dollars to expect."
        )
        yield Note(code="weak_fit", message=message)
    if parts := fits.changed_data(build):
        message = f"Changed since the saved fit: {', '.join(parts)}. Fit again with {REFIT}."
        yield Note(code="stale_fit", message=message)
    if names := fits.changed_values(build, outcome):
        values = (f"{n} {outcome.values[n]:g} (fitted with {saved.values[n]:g})" for n in names)
        message = f"The saved fit's measured error does not hold for {', '.join(values)}."
        yield Note(code="fit_overridden", message=message)
