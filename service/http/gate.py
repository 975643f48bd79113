"""What every request passes before it is routed: access, the body limit and safe headers."""

import asyncio
from collections.abc import Iterable

from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, ReceiveMessage, Scope, Send

from service.http.access import Access
from service.http.problems import Refusal

BODY_BYTES = 8 * 2**20
BODY_SECONDS = 60

_BASEMAP = "https://tiles.openfreemap.org"
_POLICY = (
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline';"
    f" worker-src 'self' blob:; img-src 'self' data: blob: {_BASEMAP};"
    f" connect-src 'self' data: blob: {_BASEMAP}; font-src 'self' data:;"
    " object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    b"content-security-policy": _POLICY.encode(),
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"private, no-cache",
}


class Gate:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app, self.access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP:
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = list(message.get("headers", ()))
                named = {name.lower() for name, _ in own}
                message["headers"] = own + [h for h in _HEADERS.items() if h[0] not in named]
            await send(message)

        headers = _headers(scope["headers"])
        try:
            self.access.check(scope["path"], headers)
            unread = [await _body(headers, receive)]
        except Refusal as refusal:
            return await refusal.send(send_with_headers)

        async def replay() -> ReceiveMessage:
            if unread:
                return {"type": "http.request", "body": unread.pop(), "more_body": False}
            return await receive()

        return await self.app(scope, replay, send_with_headers)


def _headers(raw: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in raw}


async def _body(headers: dict[str, str], receive: Receive) -> bytes:
    too_large = Refusal(413, f"A request's body may be at most {BODY_BYTES // 2**20} MiB.")
    if int(headers.get("content-length", 0)) > BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while (message := await receive())["type"] == "http.request":
                body += message["body"]
                if len(body) > BODY_BYTES:
                    raise too_large
                if not message["more_body"]:
                    return bytes(body)
    except TimeoutError:
        raise Refusal(408, f"A request's body must arrive within {BODY_SECONDS} s.") from None
    raise Refusal(400, "The request ended before its body did.")
