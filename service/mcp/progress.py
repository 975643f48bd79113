"""A call's progress as MCP's progress notifications."""

from itertools import count
from typing import Any

from mcp.server import ServerRequestContext

from service.core.formatting import listed
from service.core.updates import Relay, Update

_MOST_SITES = 40


def relay_to(call: ServerRequestContext[Any]) -> Relay | None:
    """None unless the client asked for progress."""
    if (call.meta or {}).get("progress_token") is None:
        return None
    # The number must rise with each notification, and how many stages will follow is not known.
    numbers = count(1)

    async def notify(update: Update) -> None:
        sites = f" ({listed(update.sites, _MOST_SITES)})" if update.sites else ""
        message = f"{update.message}{sites}. {update.notice or ''}"
        await call.session.report_progress(next(numbers), None, " ".join(message.split()))

    return Relay(notify)
