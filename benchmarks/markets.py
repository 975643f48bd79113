"""Atlanta. Each release has its own copy of this file, and is measured through that."""

from service.core.builds import current_build
from warehouse.build.published import Build
from warehouse.market.home import find_market


def atlanta() -> Build:
    return current_build(find_market("atlanta"), lambda _: None)
