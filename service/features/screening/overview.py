"""What `describe_market` says of a market's screening."""

from contextlib import suppress

from candy_engine.errors import InputError
from candy_engine.screening.screen import Engine, Method
from candy_engine.screening.study import FIELDS, METHOD_NAMES
from service.core.results import Part
from service.features.screening.models import WeightedCriterion, screen_of, weighted_criteria
from warehouse.build.published import Build


class Screening(Part):
    cells: int
    resolution: int
    target: str
    """The field that counts the shops which look-alikes and validation go by."""
    target_label: str
    shops: int
    criteria: list[WeightedCriterion]
    """The overlay's default criteria."""
    fields: dict[str, str]
    """The label of each field that has values. Any can be weighted, or tested for hot spots."""
    engines: list[Engine]
    methods: list[Method]
    """The methods that can rank cells with no query. The engines need shops for that."""
    method_names: dict[str, str]
    """What people call each method."""


def screening_of(build: Build) -> Screening:
    screen, criteria = screen_of(build), []
    with suppress(InputError):  # the overlay itself reports criteria that have no values
        criteria = weighted_criteria(screen)
    return Screening.of(
        screen,
        cells=len(screen.cells),
        resolution=screen.cells.resolution,
        target=screen.study.target,
        target_label=FIELDS[screen.study.target].label,
        criteria=criteria,
        method_names=METHOD_NAMES,
        fields={name: field.label for name, field in FIELDS.items() if screen.cells.has(name)},
    )
