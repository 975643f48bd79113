"""The map as one HTML file that needs no network."""

import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from candy_engine.errors import InputError
from candy_engine.model.outcome import Outcome
from candy_engine.wording import by_reader, plain
from service.core.files import Target, page_target
from service.core.notes import Notes, notes
from service.core.operation import Context
from service.core.zone_land import estimate_caveats
from service.features.maps.content import map_content
from service.features.maps.hex_content import hex_content, hex_map_notes
from service.features.maps.on_screen import PageRequest, as_on_screen
from service.features.maps.requests import MapRequest
from service.features.planning.results import SitePlan
from warehouse.build.published import Build

_FOLDER = Path(__file__).parent
# Found without importing pydeck, which would load its Jupyter widgets.
DECK_JS = Path(str(distribution("pydeck").locate_file("pydeck/nbextension/static/index.js")))
"""deck.gl, as the installed pydeck ships it. Loading the script defines the global `deck`."""


def map_page(request: PageRequest, context: Context) -> str:
    """The whole HTML. Stores in `add` are the planned ones, numbered in their order."""
    if request.layer == "customers":  # a public server offers this page too
        raise InputError(
            by_reader(
                "Only `candy map` and render_map draw the layer customers.",
                "A map to pass on cannot show where customers come from.",
            )
        )
    build, shown = context.build(request), request.on_screen
    if shown:
        check_build(build, shown.build)
    content, _ = content_of(build, request)
    return html_of(as_on_screen(content, shown) if shown else content)


def content_of(build: Build, request: MapRequest) -> tuple[dict[str, Any], Notes]:
    if opening := request.hex_layer(build):
        return hex_content(build, opening, request), hex_map_notes(build, request)
    outcome = request.outcome(build)
    return map_content(build, outcome, request, None), notes(
        build, outcome, caveats=estimate_caveats(build)
    )


def page_of(
    build: Build, outcome: Outcome, request: MapRequest, plan: SitePlan | None = None
) -> str:
    """With a `plan`, whose `add` is the request's, the picks show their costs and gains."""
    if plan:
        check_build(build, plan.build)
    return html_of(map_content(build, outcome, request, plan))


def check_build(build: Build, expected: str) -> None:
    """A map must not mix figures that were worked out earlier with those of a later build."""
    if build.id != expected:
        raise InputError("The market was rebuilt after these figures were worked out. Try again.")


def html_of(content: dict[str, Any]) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    template = environment.from_string(_text(_FOLDER / "template/page.html"))
    style = _text(_FOLDER / "template/page.css")
    said = {key: [*map(plain, content[key])] for key in ("notes", "sources") if key in content}
    return template.render(content=content | said, style=style, deck=_deck(), script=_script())


def map_target(path: str | None, *, overwrite: bool) -> Target:
    return page_target(path, "candy-map", overwrite=overwrite)


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def _deck() -> str:
    code = _text(DECK_JS).replace("//# sourceMappingURL=index.js.map", "")
    # Either of these would end the <script> element early, or keep it from ending.
    return re.sub(r"<(?=/script|!--)", r"\\x3c", code, flags=re.IGNORECASE)


@cache
def _script() -> str:
    """The modules as one, since a page that is a file cannot import its neighbours."""
    files = [*sorted(_FOLDER.glob("static/*.js")), _FOLDER / "template/page.js"]
    joined = "\n".join(map(_text, files))
    return re.sub(r'^import \{[^}]*\} from "[^"]+";\n', "", joined, flags=re.MULTILINE)
