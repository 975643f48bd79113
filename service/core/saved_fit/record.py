"""A market's saved fit: what it was made from, and whether that still holds."""

from candy_engine.model.outcome import Outcome
from service.core.caching import cached_per_build
from warehouse.build.published import Build
from warehouse.fit import store_sales
from warehouse.fit.data import FitData


@cached_per_build
def fit_data(build: Build) -> FitData:
    tables, settings = build.published.tables, build.settings
    return FitData(build.folder.name, build.market, tables, settings.calibration, settings.impacts)


@cached_per_build
def known_sales(build: Build) -> dict[str, float]:
    """By id, the sales that cover a full year."""
    return store_sales.known_sales(fit_data(build))


def changed_data(build: Build) -> list[str]:
    """The parts of the data that have changed since the saved fit."""
    return fit_data(build).changed


def changed_values(build: Build, outcome: Outcome) -> list[str]:
    """The parameters whose values in this outcome are not those of the saved fit."""
    saved = build.settings.calibration.values if build.settings.calibration else {}
    return [name for name, value in outcome.values.items() if saved.get(name, value) != value]


def values_before_fit(build: Build, values: dict[str, float]) -> dict[str, float]:
    """`values` with the saved fit undone, except where someone has changed them since."""
    if not (saved := build.settings.calibration):
        return values
    return {
        name: saved.before.get(name, value) if saved.values.get(name) == value else value
        for name, value in values.items()
    }
