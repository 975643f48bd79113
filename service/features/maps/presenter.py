"""The wording of a map that was written."""

from __future__ import annotations

from typing import TYPE_CHECKING

from service.core.presentation import Blocks, Hint
from service.core.presenters import presents

if TYPE_CHECKING:
    from service.features.maps.operations.render import RenderedMap


@presents("render_map")
def rendered(result: RenderedMap) -> Blocks:
    yield Hint(f"Wrote {result.path}", f"Wrote {result.path}. It opens in a browser, offline.")
