"""The wording of a file of sites."""

from collections.abc import Iterator

from service.features.sites.site_files import SiteFile
from service.mcp.summaries.lines import lines_of, listed


@lines_of.register
def _file(result: SiteFile) -> Iterator[str]:
    if question := result.question:
        yield f"{question.message} Call again with `{question.about}`."
        yield from listed("To choose from", question.options)
        return
    yield "Columns: " + ", ".join(f"{name} from {one!r}" for name, one in result.columns.items())
    yield from (note.message for note in result.notes)
    yield from listed(
        f"Sites, {len(result.sites):,} in all",
        (
            f"{s.id} {s.name or s.address or ''}: lon {s.lon:.5f}, lat {s.lat:.5f}"
            for s in result.sites
        ),
    )
    yield from listed("Left out", (f"{result.unit} {r.line}: {r.cause}" for r in result.bad_rows))
