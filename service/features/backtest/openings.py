"""The backtest of openings: what was predicted beside what was measured."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from candy_engine.fitting import accuracy
from candy_engine.fitting.backtest import MOST_FITS, Prediction, Setup, by_quarter, predict
from candy_engine.fitting.priors import Z_80
from candy_engine.forecasting.learning.ramp import Ramp
from candy_engine.forecasting.openings.chain import NEAR_KM, QUARTER, Opening, PastChain
from candy_engine.forecasting.openings.impacts import Impact, Impacts, mean_error
from candy_engine.model.trade import WEEKS_A_YEAR
from candy_engine.progress import checkpoint
from candy_engine.wording import by_reader, joined
from service.core.formatting import counted, listed
from service.core.results import Note
from service.core.saved_fit import record as fits
from service.features.backtest.results import FirstYears, Losses, Neighbour, PastOpening
from warehouse.build.published import Build
from warehouse.progress import progress

_MOST_OPENINGS = 400
_BANDS_KM = (0.0, 2.0, 5.0, NEAR_KM)
_FEW_OPENINGS = 10
_MOST_OF_A_YEAR = 39  # weeks that must be known, for a first year to be scored
_CLEAR = 2.0  # standard errors


class Tested(NamedTuple):
    openings: list[PastOpening]
    neighbours: list[Neighbour]
    first_years: FirstYears | None
    losses: list[Losses]
    caveats: list[Note]


NOT_TESTED = Tested([], [], None, [], [])


def past_openings(build: Build) -> Tested:
    if not (build.can_plan and (chain := fits.fit_data(build).chain)):
        message = "Openings were not tested, as the market has no zones to hold demand."
        return NOT_TESTED._replace(caveats=[Note("few_openings", message)])
    located = [one for one in chain.openings if chain.located[one.row]]
    latest, impacts = located[-_MOST_OPENINGS:], Impacts(chain)
    predictions = _predictions(build, chain, {one for one in latest if one.can_be_measured})
    openings, unclean, near = [], 0, set(chain.with_neighbours)
    neighbours: list[Neighbour] = []
    for opening in latest:
        checkpoint()
        made = predictions.get(opening.row)
        impact = impacts.of(opening) if opening in near else None
        openings.append(row := _opening(impacts, opening, made, impact))
        if impact:
            losses = made.losses if isinstance(made, Prediction) else None
            neighbours += _neighbours(chain, impact, row, losses)
            unclean += not impact.clean
    years, losses_by_km = _first_years(openings), list(_losses(neighbours))
    caveats = [*_of_first_years(openings, years), *_of_losses(openings, losses_by_km, unclean)]
    caveats += _of_limits(chain, latest, predictions)
    return Tested(openings, neighbours, years, losses_by_km, caveats)


def _predictions(
    build: Build, chain: PastChain, wanted: set[Opening]
) -> dict[int, Prediction | str]:
    """By row. The market's values are those from before its saved fit, which has seen it all."""
    ramp, market = build.settings.ramp, build.market
    values = fits.values_before_fit(build, market.trade.values)
    setup = Setup(
        market, values, fits.fit_data(build).site_columns, Ramp.of_months(ramp) if ramp else None
    )
    quarters = [group for group in by_quarter(chain) if wanted.intersection(group)][-MOST_FITS:]
    found: dict[int, Prediction | str] = {}
    if quarters:
        with progress("Fitting the model as of each past opening", len(quarters)) as advance:
            for group in quarters:
                own = [one for one in group if one in wanted]
                found |= predict(setup, chain, group[0].week, own)
                advance(1)
    return found


def _opening(
    impacts: Impacts, opening: Opening, made: Prediction | str | None, impact: Impact | None
) -> PastOpening:
    chain, history = impacts.chain, impacts.history
    year = impacts.first_year(opening) if opening.replaces is None else None
    prediction = made if isinstance(made, Prediction) else None
    whole = bool(year and year.weeks >= _MOST_OF_A_YEAR and opening.weeks_after == WEEKS_A_YEAR)
    return PastOpening(
        id=history.stores[opening.row],
        name=_name(chain, opening.row),
        date=history.day(opening.week),
        replaces=None if opening.replaces is None else history.stores[opening.replaces],
        weeks=year.weeks if year else 0,
        first_year=year.sales if year else None,
        opening_stock=year.opening_stock if year else None,
        as_of=history.day(prediction.as_of) if prediction else None,
        predicted=prediction.sales if prediction else None,
        low=prediction.low if prediction else None,
        high=prediction.high if prediction else None,
        chain_average=prediction.average if prediction else None,
        substitution=prediction.substitution if prediction else None,
        controls=len(impact.controls) if impact else 0,
        scored=whole and prediction is not None,
        note="; ".join(_remarks(chain, opening, made, impact, year.weeks if year else 0)) or None,
    )


def _remarks(
    chain: PastChain,
    opening: Opening,
    made: Prediction | str | None,
    impact: Impact | None,
    weeks: int,
) -> Iterator[str]:
    if opening.replaces is not None:
        yield f"a move or a new number of {_name(chain, opening.replaces)}"
        return
    if not opening.weeks_after:
        yield f"open under {QUARTER} weeks"
        return
    if chain.ended[opening.row] < opening.week + WEEKS_A_YEAR:
        yield "closed in its first year"
    elif not weeks:
        yield "too few sales known"
    elif weeks < _MOST_OF_A_YEAR or opening.weeks_after < WEEKS_A_YEAR:
        yield f"pace of {weeks} weeks"
    if opening.week < WEEKS_A_YEAR:
        yield "under a year of history before it"
    elif made is None:
        yield f"before the last {MOST_FITS} fits"
    elif isinstance(made, str):
        yield f"not predicted: {made.rstrip('.')}"
    elif made.new_format:
        yield "a new format"
    if not len(chain.neighbours(opening.row, opening.week)):
        yield "no neighbour"
    elif opening.can_be_measured and not impact:
        yield "too few control stores"
    elif impact and not len(impact.neighbours.rows):
        yield "its neighbours have too few sales known"


def _neighbours(
    chain: PastChain, impact: Impact, opening: PastOpening, losses: dict[str, float] | None
) -> Iterator[Neighbour]:
    for row, km, change, error, _, young, overlapped in zip(*impact.neighbours, strict=True):
        id_ = chain.history.stores[row]
        predicted = losses.get(id_) if losses else None
        remarks = ["still ramping up"] * bool(young) + ["another opening or closing near"] * bool(
            overlapped
        )
        yield Neighbour(
            opening=opening.id,
            id=id_,
            name=_name(chain, row),
            km=km,
            loss=-math.expm1(change),
            low=-math.expm1(change + Z_80 * error),
            high=-math.expm1(change - Z_80 * error),
            standard_error=error,
            clear=abs(change) > _CLEAR * error,
            predicted=predicted,
            scored=opening.scored and predicted is not None and not remarks,
            note="; ".join(remarks) or None,
        )


def _first_years(openings: Sequence[PastOpening]) -> FirstYears | None:
    if not (scored := [one for one in openings if one.scored]):
        return None
    figures = [(o.first_year, o.predicted, o.low, o.high, o.chain_average) for o in scored]
    actual, predicted, low, high, average = np.array(figures, np.float64).T
    return FirstYears(
        openings=len(scored),
        median_error=accuracy.median_error(predicted, actual),
        chain_average_error=accuracy.median_error(average, actual),
        bias=float(np.median(predicted / actual)) - 1,
        coverage=float(((low <= actual) & (actual <= high)).mean()),
    )


def _losses(neighbours: Sequence[Neighbour]) -> Iterator[Losses]:
    """For each band of distance that has a neighbour, and last for them all."""
    scored = [one for one in neighbours if one.scored]
    for near, far in (*pairwise(_BANDS_KM), (0.0, NEAR_KM)):
        if not (
            band := [one for one in scored if near <= one.km < far or one.km == far == NEAR_KM]
        ):
            continue
        errors: dict[str, list[float]] = {}
        for one in band:
            errors.setdefault(one.opening, []).append(one.standard_error)
        measured, predicted = np.array([(one.loss, one.predicted) for one in band], np.float64).T
        # In logs, as noise would otherwise pass for a gain.
        loss = -math.expm1(np.log1p(-measured).mean())
        error = (1 - loss) * mean_error([np.array(own) for own in errors.values()])
        yield Losses(
            from_km=near,
            to_km=far,
            openings=len(errors),
            neighbours=len(band),
            loss=loss,
            standard_error=error,
            clear=abs(loss) > _CLEAR * error,
            predicted=-math.expm1(np.log1p(-predicted).mean()),
            error=abs(predicted - measured).mean(),
            no_loss_error=abs(measured).mean(),
        )


def _of_first_years(openings: Sequence[PastOpening], years: FirstYears | None) -> Iterator[Note]:
    if years and years.openings >= _FEW_OPENINGS:
        return
    if years:
        message = (
            f"With only {counted(years.openings, 'opening')} to score, the errors and the range's"
            " coverage may well be luck."
        )
    elif openings:
        message = (
            "No opening can be scored. That needs a year of history before it, and a year of its"
            " own sales."
        )
    else:
        message = (
            "No store opened within the history, so no opening could be tested. The history shows"
            " one by its first sale, or the stores' file "
            + by_reader("by `opened`.", "by its opening date.")
        )
    yield Note("few_openings", message)


def _of_losses(
    openings: Sequence[PastOpening], losses: Sequence[Losses], unclean: int
) -> Iterator[Note]:
    said = []
    if not losses and any(one.scored for one in openings):
        said.append(
            f"No scored opening had a mature store of ours within {NEAR_KM:g} km, with nothing else"
            " opening near it and enough stores far off to compare it with. So this does not test"
            " what our stores take from each other."
        )
    # A loss of about none is evidence, if the model predicted one well beyond the noise.
    off = (abs(band.loss - band.predicted) > 2 * band.standard_error for band in losses)
    if losses and not any(band.clear for band in losses) and not any(off):
        said.append(
            "At every distance the neighbours' mean loss is within two standard errors of none, so"
            " these openings cannot show whether our stores take from each other."
        )
    if losses and losses[0].from_km:
        said.append(
            f"No neighbour that was scored is within {losses[0].from_km:g} km of an opening."
        )
    if unclean:
        said.append(
            f"For {counted(unclean, 'opening')}, few stores were far from every opening and"
            " closing. The least disturbed served as controls, so the losses may be understated."
        )
    if said:
        yield Note("thin_losses", " ".join(said))


def _of_limits(
    chain: PastChain, latest: Sequence[Opening], predictions: dict[int, Prediction | str]
) -> Iterator[Note]:
    if predictions:
        yield Note(
            "todays_market",
            "Past openings are predicted with today's census, competitors and stores' sizes, as the"
            " market has no others.",
        )
    said = []
    usable = (one for one in latest if one.can_be_measured and one.week >= WEEKS_A_YEAR)
    if early := sum(one.row not in predictions for one in usable):
        said.append(
            f"Only the last {MOST_FITS} quarters with an opening are fitted, which leaves"
            f" {counted(early, 'earlier opening')} without a prediction."
        )
    unplaced = [_name(chain, one.row) for one in chain.openings if not chain.located[one.row]]
    if older := len(chain.openings) - len(unplaced) - len(latest):
        said.append(f"The latest {len(latest):,} openings are listed, and not {older:,} earlier.")
    if unplaced:
        said.append(f"Openings with no point in the market are left out: {listed(unplaced)}.")
    silent = np.flatnonzero(chain.located & ~chain.history.has_sales & np.isinf(chain.opened))
    if predictions and len(silent):
        names = listed([_name(chain, row) for row in silent.tolist()])
        said.append(
            "Stores with no history and no "
            + by_reader("`opened`", "opening date")
            + f" count as not yet open: {names}."
        )
    if said:
        yield Note("openings_left_out", joined(" ", said))


def _name(chain: PastChain, row: int) -> str:
    store = chain.stores[row]
    return store.name if store and store.name else chain.history.stores[row]
