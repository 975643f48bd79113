"""Running a POST's work for as long as its caller stays, with a plain or a streamed reply."""

import asyncio
import base64
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from litestar import Request
from litestar.response.base import ASGIResponse
from litestar.types import Receive, Scope, Send
from pydantic import BaseModel

from candy_engine.errors import InputError
from candy_engine.wording import plain_words
from service.core import requests
from service.core.dispatcher import Dispatcher
from service.core.operation import Context, Effect
from service.core.updates import Relay, Update
from service.http.problems import MEDIA_TYPE, http_error

JSON, EVENTS = "application/json", "text/event-stream"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_SMALL_BODY = 2**16  # the event loop may read this much JSON without holding other calls up
_SECONDS_BETWEEN_PINGS = 15  # a proxy closes a reply that stays silent


class Call(ASGIResponse):
    """The reply to a POST, which queues `run` with the request's body once it is sent.

    A result goes as JSON, a string as a page and bytes as a workbook. A caller who accepts
    server-sent events gets `progress` and `preview` events, and then one `result` or `error`. What
    is refused before the first event has its usual status.
    """

    def __init__(
        self,
        dispatcher: Dispatcher,
        request: Request[Any, Any, Any],
        body: bytes,
        model: type[requests.Request],
        run: Callable[[Any, Context], BaseModel | str | bytes],
        effects: Callable[[object], Effect],
    ) -> None:
        super().__init__()
        if request.query_params:
            raise InputError("Send the arguments as a JSON object in the body, not in the URL.")
        self._dispatcher, self._request, self._body = dispatcher, request, body
        self._model, self._run = model, run
        self._effects = effects(self._arguments() if len(body) <= _SMALL_BODY else None)
        self._streams = request.accept.best_match([JSON, EVENTS]) == EVENTS
        self._has_begun = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._send = send
        answer = asyncio.ensure_future(self._answer(scope, receive))
        # Once the body is read, the only message that can still arrive is a disconnect.
        disconnect = asyncio.ensure_future(receive())
        try:
            timeout = _SECONDS_BETWEEN_PINGS if self._streams else None
            while True:
                done, _ = await asyncio.wait(
                    [answer, disconnect], timeout=timeout, return_when=asyncio.FIRST_COMPLETED
                )
                if done:
                    break
                await self._write(b":\n\n")
            if answer.done():
                answer.result()
        finally:
            answer.cancel()
            disconnect.cancel()

    async def _answer(self, scope: Scope, receive: Receive) -> None:
        relay = Relay(self._progress, self._preview) if self._streams else None
        try:
            body, media_type = await self._dispatcher.run(self._work, self._effects, relay)
        except Exception as cause:
            error = http_error(self._request, cause)
            if self._has_begun:
                return await self._write(_event("error", error.body()), more=False)
            reply = ASGIResponse(
                body=error.body(),
                status_code=error.status,
                media_type=MEDIA_TYPE,
                headers=error.headers,
            )
        else:
            if self._streams:
                return await self._write(_event("result", body), more=False)
            reply = ASGIResponse(body=body, media_type=media_type)
        return await reply(scope, receive, self._send)

    def _work(self, context: Context) -> tuple[bytes, str]:
        result = self._run(self._model.parse(self._arguments()), context)
        if isinstance(result, BaseModel):
            return result.model_dump_json().encode(), JSON
        if isinstance(result, bytes):
            return (b'"%s"' % base64.b64encode(result) if self._streams else result), XLSX
        return (json.dumps(result) if self._streams else result).encode(), "text/html"

    def _arguments(self) -> object:
        try:
            return json.loads(self._body) if self._body.strip() else {}
        except (ValueError, RecursionError) as error:
            raise InputError(f"The body is not valid JSON: {error}.") from None

    async def _progress(self, update: Update) -> None:
        await self._write(_event("progress", update.model_dump_json().encode()))

    async def _preview(self, result: BaseModel) -> None:
        await self._write(_event("preview", result.model_dump_json().encode()))

    async def _write(self, data: bytes, *, more: bool = True) -> None:
        with suppress(OSError):  # the caller has gone, which the disconnect will tell
            if not self._has_begun:
                self._has_begun = True
                # The second asks nginx to pass each event on as it comes.
                headers = [(b"content-type", EVENTS.encode()), (b"x-accel-buffering", b"no")]
                await self._send({"type": "http.response.start", "status": 200, "headers": headers})
            await self._send({"type": "http.response.body", "body": data, "more_body": more})


class CallForPeople(Call):
    """Its words, its progress and its refusals are plain, whoever asks."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with plain_words():
            await super().__call__(scope, receive, send)


def _event(name: str, one_line: bytes) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (name.encode(), one_line)
