"""Renders a report's template."""

import json
from datetime import date
from functools import partial
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from candy_engine.wording import plain, plain_words
from service.core.formatting import about, where_known
from service.reports.drawing.maps import marker_key
from service.reports.figures import typeset


@plain_words()
def render(template: str, **content: object) -> bytes:
    """Every value is escaped, unless it is already `Markup`, and every message is plain."""
    environment = Environment(
        loader=PackageLoader("service.reports"),
        autoescape=True,
        finalize=lambda value: plain(value) if isinstance(value, str) else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "plain": plain,
        "typeset": typeset,
        "number": lambda count: typeset(where_known("{:,.0f}".format, count)),
        "about": lambda count: typeset(where_known(about, count)),
        "json": partial(json.dumps, indent=1, ensure_ascii=False),
    }
    environment.tests["negative"] = lambda cell: str(cell).startswith("-")
    environment.globals |= {
        "marker_key": marker_key,
        "today": f"{date.today().day} {date.today():%B %Y}",
        "version": version("candy-engine"),
    }
    environment.globals["parts"] = environment.get_template("parts.html").module
    return environment.get_template(template).render(content).encode(errors="replace")
