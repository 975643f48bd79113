"""What a result says about the market's saved fit."""

from collections.abc import Iterator, Sequence

import numpy as np

from candy_engine.model.market import Market
from candy_engine.model.outcome import MOVE_KM, Outcome
from candy_engine.model.scenario import Store
from candy_engine.model.travel import haversine_km
from candy_engine.wording import by_reader, joined, labelled, named
from service.core.results import Note, names_of
from service.core.saved_fit import record as fits
from service.core.saved_fit.reliability import reliability_of
from warehouse.build.published import Build
from warehouse.market.settings import SavedFit

_WIDE_GAP = 0.1
REFIT = by_reader(
    " with `candy calibrate --apply` (the operation apply_calibration).", ", and save the fit."
)
"""The end of a sentence such as "Fit it"."""
CANNOT_RANK = Note(
    "cannot_rank",
    "Our stores' sales show no effect of location, so the fit cannot rank sites or choose among"
    " them. Check that the sales are each store's own, and not a target or an average. To rank on"
    " an assumption of your own, "
    + by_reader("give beta and max_km.", "set the distance decay and the reach."),
)


def accuracy_sentence(fit: SavedFit) -> str:
    lead = "beats the chain average" if fit.beats_average else "does not beat the chain average"
    if fit.narrow_lead:
        lead += ", but so narrowly that it may be luck"
    return (
        f"The model {lead}: predicting each of {fit.stores:,} stores from the others, its median"
        f" error is {fit.median_error:.1%} against {fit.baseline_median_error:.1%}."
    )


def current_accuracy_sentence(build: Build, fit: SavedFit) -> str:
    if fit.beats_average and not reliability_of(build).beats_average:
        return "The fit was made on other data, and on today's it does not beat the chain average."
    return accuracy_sentence(fit)


def fit_sources(build: Build) -> Iterator[Note]:
    if saved := build.settings.calibration:
        accuracy = current_accuracy_sentence(build, saved)
        yield Note("calibration", f"Fitted to our stores' sales. {accuracy}")


def fit_caveats(build: Build, outcome: Outcome) -> Iterator[Note]:
    if not (saved := build.settings.calibration):
        return
    if reliability_of(build).unit == "index":
        yield Note(
            "weak_fit",
            "The saved fit predicts our stores little or no better than the chain average does,"
            " so its figures for new stores and changes are not dollars to expect.",
        )
    if parts := fits.changed_data(build):
        message = f"Changed since the saved fit: {', '.join(parts)}. Fit again" + REFIT
        yield Note("stale_fit", message)
    if names := fits.changed_values(build, outcome):
        values = (
            labelled(n) + f" {outcome.values[n]:g} (fitted with {saved.values[n]:g})" for n in names
        )
        message = "The saved fit's measured error does not hold for " + joined(", ", values) + "."
        yield Note("fit_overridden", message)
    yield from caps_caveats(build, outcome)
    yield from _of_replacements(outcome)
    yield from attribute_caveats(outcome.market, outcome.added)


def _of_replacements(outcome: Outcome) -> Iterator[Note]:
    if not (anchors := outcome.market.anchors) or not outcome.added:
        return
    closed = set(outcome.scenario.remove) - {s.replaces or s.id for s in outcome.added}
    lon, lat = (
        outcome.outlets.lon[outcome.first_added :],
        outcome.outlets.lat[outcome.first_added :],
    )
    for store, sold, blind in zip(outcome.market.stores, anchors.sales, anchors.blind, strict=True):
        near = store.id in closed and haversine_km(lon, lat, store.lon, store.lat).min() < MOVE_KM
        if near and abs(gap := sold / max(blind, 1) - 1) > _WIDE_GAP:
            yield Note(
                "store_replaced",
                f"{store.name or store.id} sells {gap:+.0%} against its prediction, and the new"
                " store near it is counted at its own prediction, which explains part of the"
                f" change. If it is the same store, moved, give it the id {store.id!r}.",
            )


def attribute_caveats(market: Market, sites: Sequence[Store]) -> Iterator[Note]:
    """Of sites that give some attributes, but not one that the fit uses: perhaps it is misspelt."""
    ours = {store.id for store in market.stores}
    sites = [site for site in sites if site.attributes and site.id not in ours]
    used = [term for term in market.trade.learned.terms if term.column and term.effect]
    lacking = {term.column for term in used if np.isnan(market.values_of(term, sites)).any()}
    if lacking:
        yield Note(
            "attributes_unknown",
            f"The fit uses {', '.join(sorted(lacking))}. A site with no usable value there"
            " counts as the mean of our stores.",
        )


def caps_caveats(build: Build, outcome: Outcome) -> Iterator[Note]:
    disproved = zip(outcome.market.centers.ids, outcome.disproved_caps, strict=True)
    if centers := [names_of(build).center(dc) for dc, caps in disproved if caps.any()]:
        which = f"{len(centers):,} centers" if len(centers) > 3 else ", ".join(centers)
        yield Note(
            "caps_ignored",
            f"Our stores' real sales are above the capacity stated for {which}, so those caps are"
            " ignored. Correct " + named("centers.csv") + " to have them applied.",
        )
