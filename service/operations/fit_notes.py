"""What a result says about the market's saved fit."""

from collections.abc import Iterator

from candy_engine.jit import Flags
from candy_engine.outcome import Outcome
from service import fits
from service.operations.results import Note
from warehouse.published import Build
from warehouse.settings import SavedFit

REFIT = "`candy calibrate --apply` (the operation apply_calibration)"
_CLEARLY_SHORT = 0.9  # a fill that a fit's own error does not explain


def verdict_of(fit: SavedFit) -> str:
    lead = "beats the chain average" if fit.beats_average else "does not beat the chain average"
    if fit.narrow_lead:
        lead += ", but so narrowly that it may be luck"
    return (
        f"The model {lead}: predicting each of {fit.stores:,} stores from the others, its median"
        f" error is {fit.median_error:.1%} against {fit.baseline_median_error:.1%}."
    )


def fit_sources(build: Build) -> Iterator[Note]:
    if saved := build.settings.calibration:
        yield Note(code="calibration", message=f"Fitted to our stores' sales. {verdict_of(saved)}")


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


def contradicted_caps(fitted: Outcome) -> Flags:
    """Centers x categories that ship more, by the fitted sales, than their stated capacity."""
    return fitted.fill < _CLEARLY_SHORT


def without_caps(caveats: list[Note], build: Build, ignored: Flags) -> list[Note]:
    """The caveats of a result that takes no account of the `ignored` caps."""
    if not ignored.any():
        return caveats
    of_centers = zip(build.market.centers.ids, ignored, strict=True)
    centers = [str(dc) for dc, lanes in of_centers if lanes.any()]
    named = f"{len(centers):,} centers" if len(centers) > 3 else ", ".join(centers)
    message = (
        f"Our stores' real sales are above the capacity stated for {named}, so those caps are"
        " ignored here. Correct centers.csv, since plans still apply them."
    )
    kept = [note for note in caveats if note.code not in ("supply_capped", "peaks_capped")]
    return [*kept, Note(code="caps_ignored", message=message)]
