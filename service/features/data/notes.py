"""The notes of a result that is about a market's files, and not about its model."""

from candy_engine.errors import InputError
from candy_engine.wording import message_of
from service.core.notes import Notes, notes
from service.core.operation import Context
from service.core.paths import without_paths
from service.core.requests import Request
from service.core.results import Names, Note


def no_notes(*caveats: Note) -> Notes:
    return Notes(build="", sources=[], checks=[], caveats=[*caveats], names=Names(), unfitted=None)


def file_notes(request: Request, context: Context) -> Notes:
    """The files matter most when the market is broken, so that is only a caveat here."""
    try:
        return notes(context.build(request)) | {"sources": [], "caveats": []}
    except InputError as error:
        cause = message_of(error) if context.local else without_paths(str(error))
        return no_notes(Note("does_not_build", "The market does not build. " + cause))
