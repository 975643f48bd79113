"""Lets a client of MCP's 2025 versions cancel a call over HTTP.

Such a client sends `notifications/cancelled` in a POST of its own, and a server without sessions
cannot tell whose request that names. So each client is given a random id, which it sends back as
its session's. Nothing is kept for it but its running calls. Later versions cancel by hanging up.
"""

import asyncio
import json
import secrets
from typing import Any

from litestar.types import ASGIApp, Message, Receive, ReceiveMessage, Scope, Send

_SESSION = b"mcp-session-id"


class Cancelling:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._calls: dict[tuple[bytes, str], asyncio.Event] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        session = dict(scope["headers"]).get(_SESSION, b"")
        if session and scope.get("method") == "DELETE":  # the client is closing
            self._cancel(session)
            await send({"type": "http.response.start", "status": 204, "headers": []})
            await send({"type": "http.response.body", "body": b"", "more_body": False})
            return
        unread = [await receive()]  # `RequestChecks` gives the whole body at once
        asked = _object(unread[0].get("body"))
        method, params = asked.get("method"), asked.get("params")
        if method == "notifications/cancelled" and isinstance(params, dict):
            self._cancel(session, repr(params.get("requestId")))
        key, cancelled = (session, repr(asked.get("id"))), asyncio.Event()
        if session and method == "tools/call":
            self._calls[key] = cancelled
        is_open = False

        async def receive_or_cancel() -> ReceiveMessage:
            """A cancelled call looks to the library like one whose client has hung up."""
            if unread:
                return unread.pop()
            waits = [asyncio.ensure_future(one) for one in (receive(), cancelled.wait())]
            try:
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for one in waits:
                    one.cancel()
            return {"type": "http.disconnect"}

        async def send_with_id(message: Message) -> None:
            nonlocal is_open
            if message["type"] == "http.response.start" and method == "initialize":
                given = _SESSION, secrets.token_urlsafe(24).encode()
                message["headers"] = [*message["headers"], given]
            is_open = message["type"] == "http.response.start" or bool(message.get("more_body"))
            await send(message)

        try:
            await self._app(scope, receive_or_cancel, send_with_id)
        finally:
            if self._calls.get(key) is cancelled:
                del self._calls[key]
        if is_open:
            await send({"type": "http.response.body", "body": b"", "more_body": False})

    def _cancel(self, session: bytes, request: str | None = None) -> None:
        """One of the session's calls, or all."""
        for (owner, id_), cancelled in self._calls.items():
            if owner == session and request in (None, id_):
                cancelled.set()


def _object(body: Any) -> dict[str, Any]:
    """What cannot be read here is left for the library to refuse."""
    try:
        found = json.loads(body or b"{}")
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}
