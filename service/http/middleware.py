"""Checks each request's access and size before it is routed, and adds security headers."""

import asyncio
import re

from litestar.datastructures import MutableScopeHeaders
from litestar.enums import ScopeType
from litestar.response.base import ASGIResponse
from litestar.types import ASGIApp, Message, Receive, ReceiveMessage, Scope, Send

from candy_engine.wording import plain_words
from service.http.access import Access
from service.http.problems import MEDIA_TYPE, HttpError

BODY_BYTES = 8 * 2**20
BODY_SECONDS = 60
UPLOAD_BODY_BYTES = 128 * 2**20
"""The largest file in Base64, with room for its options."""
_UPLOAD_SECONDS = 600
_TAKE_UPLOADS = re.compile(r"/api/(create_market|identify_file|import_table)(/words)?")

_BASEMAP = "https://tiles.openfreemap.org"
_POLICY = (
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline';"
    f" worker-src 'self' blob:; img-src 'self' data: blob: {_BASEMAP};"
    f" connect-src 'self' data: blob: {_BASEMAP}; font-src 'self' data:;"
    " object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_SECURITY_HEADERS = {
    "content-security-policy": _POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "private, no-cache",
}


class RequestChecks:
    def __init__(self, app: ASGIApp, access: Access, *, uploads: bool = False) -> None:
        """`uploads` lets the operations that take a file to import have a large body."""
        self.app, self.access, self._uploads = app, access, uploads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP:
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableScopeHeaders.from_message(message)
                for name, value in _SECURITY_HEADERS.items():
                    sent.setdefault(name, value)
            await send(message)

        headers = {key.decode("latin-1"): text.decode("latin-1") for key, text in scope["headers"]}
        try:
            self.access.check(scope["path"], headers)
            is_upload = self._uploads and _TAKE_UPLOADS.fullmatch(scope["path"])
            most = (UPLOAD_BODY_BYTES, _UPLOAD_SECONDS) if is_upload else (BODY_BYTES, BODY_SECONDS)
            unread = [await _read_body(headers, receive, *most)]
        except HttpError as error:
            response = ASGIResponse(
                body=error.body(),
                status_code=error.status,
                media_type=MEDIA_TYPE,
                headers=error.headers,
            )
            return await response(scope, receive, send_with_headers)

        async def replay() -> ReceiveMessage:
            if unread:
                return {"type": "http.request", "body": unread.pop(), "more_body": False}
            return await receive()

        with plain_words(headers.get("candy-reader") == "page"):
            return await self.app(scope, replay, send_with_headers)


async def _read_body(headers: dict[str, str], receive: Receive, most: int, seconds: int) -> bytes:
    too_large = HttpError(413, f"A request's body may be at most {most // 2**20} MiB.")
    if int(headers.get("content-length", 0)) > most:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(seconds):
            while (message := await receive())["type"] == "http.request":
                body += message["body"]
                if len(body) > most:
                    raise too_large
                if not message["more_body"]:
                    return bytes(body)
    except TimeoutError:
        raise HttpError(408, f"A request's body must arrive within {seconds} s.") from None
    raise HttpError(400, "The request ended before its body did.")
