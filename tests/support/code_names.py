"""Finding flags, commands, files and code names in text that is meant for people."""

import re
from html.parser import HTMLParser

from candy_engine.wording import plain_words
from service.core.presentation import Heading, Table, for_people
from service.core.presenters import presenters

CODE_NAME = re.compile(
    r"""`
    | (?<![\w-])--[a-z][\w-]*                                          # a flag
    | \bcandy\ (?:ask|backtest|build|calibrate|call|competitors|import|map|market|plan|screen)\b
    | [\w}]\.(?:toml|csv|json|parquet|duckdb|md|pbf)\b                 # a file
    | (?<![\w/])[a-z][a-z0-9]*_[a-z0-9_]+\b | \b[A-Z]+_[A-Z_]+\b       # max_km, CANDY_HOME
    | \b(?:area|competitors|finance|privacy|screening|sources|trade|travel)\.[a-z]+  # a setting
    | \ \[[a-z.]{4,}\]                                                 # a part of the settings
    | \b(?:specialty|capacity):[a-z*]+ | \w@\d{11}
    | \b(?:alpha|beta|geoid|lon|npv)\b""",
    re.VERBOSE,
)


def code_names(texts, allowed=()):
    """Each text that holds one, with what it holds. `allowed` are a user's own words."""
    found = {}
    for text in texts:
        rest = text
        for own in sorted(filter(None, allowed), key=len, reverse=True):
            rest = rest.replace(own, "")
        if names := CODE_NAME.findall(rest):
            found[text] = names
    return found


@plain_words()
def on_a_page(operation, result):
    """All that a page, a report or a workbook says of a result."""
    texts = [str(note.message) for note in (*result.caveats, *result.checks, *result.sources)]
    for block in for_people(presenters()[operation].blocks(result)):
        if isinstance(block, Table):
            cells = (cell for row in block.cells() for cell in row)
            texts += [block.title, block.note, *block.headers(), *cells]
        else:
            texts.append(block.text if isinstance(block, Heading) else block)
    return texts


def visible_text(html):
    """The pieces of text that a report shows."""

    class Reader(HTMLParser):
        def handle_data(self, data):
            if self.cdata_elem is None and data.strip():
                texts.append(data.strip())

    texts = []
    Reader().feed(html)
    return texts
