"""What `calibrate` returns."""

import datetime
from typing import Any, Literal

from pydantic import Field

from service.core.results import Part, Result, Said, if_given

Basis = Literal["sales", "customers", "openings", "prior", "given"]


class FittedStore(Part):
    id: str
    name: str
    lon: float
    lat: float
    actual: float
    predicted: float
    """Predicted by a fit that never saw this store's sales."""
    error: float
    """predicted / actual - 1"""
    fitted: float
    """Predicted by the fit to all the stores, without any store's own factor."""
    index: float
    """`fitted`, where the average store is 100."""


class Parameter(Part):
    name: str
    value: float
    before: float
    """Its value before any fit."""
    fitted: bool
    held_because: str | None
    basis: Basis
    """What its value mostly rests on."""
    low: float | None
    """An approximate 80% range of the value, at the chosen reach."""
    high: float | None


class Effect(Part):
    """Something that the fit tried besides distance and size."""

    kind: Literal[
        "households",
        "competitors",
        "income",
        "format",
        "attribute",
        "brand",
        "rival_sales",
        "region",
    ]
    name: str
    column: str | None = None
    kept: bool
    """Whether it helped to predict stores that were not yet seen."""
    change: str
    """The difference that `pull` and `sales` are for."""
    pull: float | None
    """The share by which it changes the site's pull; for a brand, those competitors' pull."""
    sales: float | None = None
    """The share by which it changes the sales of a usual store."""


class LeftOut(Part):
    """A store that competes, but whose sales were not used."""

    id: str
    name: str
    reason: Said


class Baselines(Part):
    """The held-out median error of simple rules."""

    chain_average: float
    chain_median: float
    population_regression: float
    """Log sales on log population within the best of 1, 3, 5 and 10 miles."""


class PastOpenings(Part):
    measured: int
    """How many of the history's openings were learned from."""
    passed_over: int
    substitution_before: float
    loss: float | None = None
    """Their neighbours' mean, weighted by what each can show."""
    standard_error: float | None = None
    modelled: float | None = None


class Impact(Part):
    """The share of its sales that `neighbour` lost when `store` opened."""

    store: str
    store_name: str
    neighbour: str
    neighbour_name: str
    opened: datetime.date | None
    """Null if the loss was stated in market.toml."""
    loss: float
    standard_error: float | None
    modelled: float


class Calibration(Result):
    verdict: str
    beats_average: bool
    """If not, take predictions as an index, and not as dollars."""
    median_error: float
    """The median of |predicted / actual - 1|, each store predicted by a fit to the others."""
    baseline_median_error: float
    """The same for the chain average."""
    baselines: Baselines
    in_sample_median_error: float
    range_low: float
    """A new store sells from `range_low` to `range_high` times its prediction, 80% of the time."""
    range_high: float
    next_door_loss: float
    """The median share of its sales that a store would lose to a twin beside it."""
    next_door_loss_low: float | None = None
    """Its 80% range; null where `substitution` was given."""
    next_door_loss_high: float | None = None
    next_door_basis: Basis
    """What that rests on. Yearly sales cannot show it."""
    openings: PastOpenings | None = if_given()
    impacts: list[Impact] = Field([], exclude_if=lambda value: not value)
    folds: int
    """The groups in which the stores were held out."""
    effects: list[Effect]
    params: dict[str, float]
    """The assumptions, and the market's other settings that a fit sets or holds."""
    stores: list[FittedStore]
    parameters: list[Parameter]
    """What was fitted, what was held, and why."""
    left_out: list[LeftOut]
    saved: bool
    """Whether this is the market's saved fit."""
    options: dict[str, Any]
    """The arguments that would make this fit again."""
    replaces: Said | None
    """A description of the saved fit that this one would replace; null if there is none."""


class SavedCalibration(Calibration):
    market: str
    """The market whose market.toml now holds the fit."""
