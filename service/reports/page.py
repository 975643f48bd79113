"""Rendering a report's template, and where the page goes."""

from collections.abc import Iterable
from datetime import date
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from service.core.results import Note
from service.reports.drawing.maps import marker_key
from service.reports.figures import FILTERS


def render(template: str, **content: object) -> bytes:
    """Every value is escaped, unless it is already `Markup`."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= FILTERS
    environment.tests["negative"] = lambda cell: str(cell).startswith("-")
    environment.globals |= {
        "marker_key": marker_key,
        "today": f"{date.today().day} {date.today():%B %Y}",
        "version": version("candy-engine"),
    }
    return environment.get_template(template).render(content).encode(errors="replace")


def distinct(*lists: Iterable[Note]) -> list[Note]:
    """The notes of several results, each once, in the order first met."""
    return list(dict.fromkeys(note for notes in lists for note in notes))
