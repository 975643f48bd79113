"""The kinds of table that a market can hold, as people know them."""

from typing import NamedTuple

from candy_engine.errors import unknown
from service.core.uploads.labels import KIND_LABELS
from warehouse.market import embeddings, inputs


class TableKind(NamedTuple):
    name: str
    """As an import takes it."""
    file: str
    noun: str
    """What one row is."""
    purpose: str
    without: str
    """What the market lacks until it is loaded."""
    is_basic: bool = False
    """Whether every chain should load it."""

    @property
    def label(self) -> str:
        return KIND_LABELS[self.name]


_ALL = (
    TableKind(
        "stores",
        "stores.csv",
        "store",
        "Our stores, with their sales, sizes and rents.",
        "Without them, a plan starts from nothing and the model cannot be fitted.",
        is_basic=True,
    ),
    TableKind(
        "competitors",
        "competitors.csv",
        "competitor",
        "The other shops that people can choose.",
        "Without them, every site looks better than it is.",
        is_basic=True,
    ),
    TableKind(
        "zones",
        "zones.csv",
        "zone",
        "Where people live, and what they have to spend.",
        "Without them, the market can be screened but not planned.",
        is_basic=True,
    ),
    TableKind(
        "candidates",
        "candidates.csv",
        "site",
        "Sites that we could open, such as a broker's list.",
        "Without them, a plan proposes neighborhoods and not addresses.",
    ),
    TableKind(
        "history",
        inputs.HISTORY,
        "row",
        "Each store's sales by day, week or month.",
        "Without it, seasons and growth are not learned, and there is no backtest.",
    ),
    TableKind(
        "customers",
        inputs.CUSTOMERS,
        "row",
        "Visits and spend by store and by where customers live.",
        "Without them, trade areas are modelled and not observed.",
    ),
    TableKind(
        "centers",
        "centers.csv",
        "center",
        "What supplies the stores, and how much it can ship in a week.",
        "Without them, supply never limits sales.",
    ),
    TableKind(
        "suppliers",
        inputs.SUPPLIERS,
        "row",
        "Lead times, case sizes and minimum orders.",
        "Without them, there are no orders by supplier.",
    ),
    TableKind(
        "stock",
        inputs.STOCK,
        "row",
        "What each center has on hand and on order.",
        "Without it, orders do not start from what you hold today.",
    ),
    TableKind(
        "capacity-options",
        inputs.CAPACITY_OPTIONS,
        "option",
        "Expansions of the centers that a plan may buy.",
        "Without them, a plan adds no capacity.",
    ),
    TableKind(
        "territories",
        inputs.TERRITORIES,
        "row",
        "Protected areas, and who owns each.",
        "Without them, a plan may open anywhere.",
    ),
    TableKind(
        "travel",
        inputs.MATRIX,
        "trip",
        "Minutes or distances by road, from zones to shops.",
        "Without them or a router, trips are straight lines.",
    ),
    TableKind(
        "embeddings",
        embeddings.FILE,
        "hexagon",
        "Licensed vectors that describe each place, for finding similar areas.",
        "Without them, areas are compared by their census figures.",
    ),
)
TABLE_KINDS = {kind.name: kind for kind in _ALL}


def table_kind(name: str) -> TableKind:
    if found := TABLE_KINDS.get(name.lower().replace("_", "-")):
        return found
    raise unknown("kind of table", name, TABLE_KINDS)
