"""The rules that a plan was given, in words that a committee can read."""

from collections.abc import Iterator

from service.core.formatting import counted, listed, short_dollars
from service.features.planning.pack import Pack
from service.features.planning.requests import ZoneSite, labels_of

_MOST_NAMED = 8


def rules_of(pack: Pack) -> list[str]:
    return [*_where(pack), *_limits(pack), *_changes(pack), *_search(pack)]


def _where(pack: Pack) -> Iterator[str]:
    request = pack.request
    if (own := request.own_rows(pack.build)) is not None:
        yield f"new stores come from a list of {counted(len(own), 'site')}"
    names = {row["id"]: row["name"] or row["id"] for row in own or [] if row["id"]}

    def sites(given: list[str | ZoneSite]) -> str:
        labels = labels_of(given)
        named = [_zone_site(pack, one) if own is None else names.get(one, one) for one in labels]
        return listed(named, _MOST_NAMED)

    if request.types:
        yield f"formats are limited to {listed(request.types, _MOST_NAMED)}"
    short = {"general": request.cost_general, "specialty": request.cost_specialty}
    for name, cost in (short | request.costs).items():
        if cost is not None:
            yield f"the format {name} costs {short_dollars(cost)} to open"
    if request.require:
        yield f"it must open {sites(request.require)}"
    if request.exclude:
        yield f"it must not open {sites(request.exclude)}"
    if request.open_in_territories == "any":
        yield "it may open in any territory"
    elif owners := request.open_in_territories:
        yield f"it may open in the territories of {listed(owners, _MOST_NAMED)}"


def _zone_site(pack: Pack, label: str) -> str:
    zones = pack.build.zones
    kind, _, geoid = ("", "", label) if label in zones.row_of else label.partition("@")
    place = zones.table["place"][zones.row(geoid)].as_py()
    about = ", ".join(filter(None, (place, kind)))
    return f"in zone {geoid}" + f" ({about})" * bool(about)


def _limits(pack: Pack) -> Iterator[str]:
    request, given = pack.request, pack.request.model_fields_set
    if "max_picks" in given:
        most = request.max_picks
        yield f"it opens at most {counted(most, 'store')}" if most else "it opens no store"
    for name, most in request.max_stores.items():
        yield f"it opens at most {most:,} of the format {name}"
    if "min_gain" in given:
        yield f"each new store adds at least {short_dollars(request.min_gain)}"
    if request.min_spacing_km:
        yield f"a new store is at least {request.min_spacing_km:g} km from any other of ours"
    if request.max_store_loss is not None:
        yield f"no store loses over {round(100 * request.max_store_loss, 2):g}% of its sales"


def _changes(pack: Pack) -> Iterator[str]:
    request = pack.request
    names = {store.id: store.name or store.id for store in pack.build.market.stores}

    def stores(ids: list[str]) -> str:
        return listed([names.get(id_, id_) for id_ in ids], _MOST_NAMED)

    if request.may_close:
        which = "any store" if request.may_close == "any" else stores(request.may_close)
        yield f"{which} may close"
    if request.keep_open:
        yield f"{stores(request.keep_open)} must stay open"
    if request.min_closures:
        yield f"it closes at least {counted(request.min_closures, 'store')}"
    if request.max_closures is not None:
        yield f"it closes at most {counted(request.max_closures, 'store')}"
    kept = pack.build.tables["capacity_options"].num_rows * request.imported_capacity_options
    if options := kept + len(request.capacity_options):
        yield f"it may buy from {counted(options, 'capacity option')}"


def _search(pack: Pack) -> Iterator[str]:
    if pack.request.method == "greedy":
        yield "the search adds one store at a time"
    if pack.request.effort != "normal":
        yield f"the search is {pack.request.effort}"
