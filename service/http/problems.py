"""Errors as problem details (RFC 9457)."""

import json
from http import HTTPStatus
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException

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


class HttpError(Exception):
    """An error whose message is safe to send to the caller."""

    def __init__(self, status: int, detail: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(detail)
        self.status, self.headers = status, headers or {}

    def body(self) -> bytes:
        title = HTTPStatus(self.status).phrase
        found = Problem(type="about:blank", title=title, status=self.status, detail=str(self))
        return json.dumps(found.model_dump()).encode()


def problem_response(request: Request[Any, Any, Any], cause: Exception) -> Response[bytes]:
    error = http_error(request, cause)
    return Response(
        error.body(), status_code=error.status, media_type=MEDIA_TYPE, headers=error.headers
    )


def http_error(request: Request[Any, Any, Any], error: Exception) -> HttpError:
    asked = f"{request.method} {request.scope['path'][:200]!r}"
    if isinstance(error, InputError):
        error = HttpError(400, str(error))
    elif isinstance(error, Busy):
        error = HttpError(503, str(error), {"Retry-After": str(error.retry_after)})
    elif isinstance(error, HTTPException) and error.status_code < 500:
        # Litestar's own wording can name a folder of this machine.
        detail = f"This server does not answer {asked}. /docs lists what it does."
        error = HttpError(error.status_code, detail, error.headers)
    elif not isinstance(error, HttpError):
        log.error("%s failed", asked, exc_info=error)
        error = HttpError(500, FAILED)
    return error
