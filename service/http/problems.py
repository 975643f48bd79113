"""Errors as problem JSON (RFC 9457)."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException
from litestar.types import Send

from candy_engine.errors import InputError
from service.core.dispatcher import FAILED, log
from service.core.queues import Busy
from service.core.results import Part

MEDIA_TYPE = "application/problem+json"


class Problem(Part):
    type: str
    title: str
    status: int
    detail: str
    """The cause, fit to show to a user."""


class Refusal(Exception):
    def __init__(self, status: int, detail: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(detail)
        self.status, self.headers = status, dict(headers or {})

    def body(self) -> bytes:
        title = HTTPStatus(self.status).phrase
        problem = Problem(type="about:blank", title=title, status=self.status, detail=str(self))
        return json.dumps(problem.model_dump()).encode()

    async def send(self, send: Send) -> None:
        body = self.body()
        named = {"content-type": MEDIA_TYPE, "content-length": str(len(body))} | self.headers
        headers = [(name.lower().encode(), value.encode()) for name, value in named.items()]
        await send({"type": "http.response.start", "status": self.status, "headers": headers})
        await send({"type": "http.response.body", "body": body, "more_body": False})


def as_problem(request: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    refusal = _refusal(f"{request.method} {request.scope['path'][:200]!r}", error)
    return Response(
        refusal.body(), status_code=refusal.status, media_type=MEDIA_TYPE, headers=refusal.headers
    )


def _refusal(asked: str, error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, InputError):
        return Refusal(400, str(error))
    if isinstance(error, Busy):
        return Refusal(503, str(error), {"Retry-After": str(error.retry_after)})
    if isinstance(error, HTTPException) and error.status_code < 500:
        # Litestar's own wording can name a folder of this machine.
        detail = f"This server does not answer {asked}. /docs lists what it does."
        return Refusal(error.status_code, detail, error.headers)
    log.error("%s failed", asked, exc_info=error)
    return Refusal(500, FAILED)
