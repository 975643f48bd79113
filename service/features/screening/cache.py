"""A build's screening, kept with its models and validations for as long as the build is."""

import threading
from functools import partial
from weakref import WeakKeyDictionary

from candy_engine.screening.cells import Cells
from candy_engine.screening.screen import Screen
from warehouse.build.published import Build
from warehouse.market.embeddings import embeddings_stamp, read_embeddings

_kept: WeakKeyDictionary[Build, tuple[object, Screen]] = WeakKeyDictionary()
_keeping = threading.Lock()


def screen_of(build: Build) -> Screen:
    """Embeddings are no part of a build, so a change to them is noticed here."""
    stamp = embeddings_stamp(build.folder)
    with _keeping:
        if build not in _kept or _kept[build][0] != stamp:
            cells = Cells(build.tables["hexes"])
            vectors = partial(read_embeddings, build.folder, cells.names) if stamp else None
            _kept[build] = stamp, Screen(cells, build.settings.screening.to_study(), vectors)
        return _kept[build][1]
