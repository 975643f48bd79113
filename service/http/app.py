"""The application that `candy serve` runs."""

import json
from typing import Any, cast

from litestar import Litestar, Request, Response, asgi, get
from litestar.types import ASGIApp, Receive, Scope, Send
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from service.core.dispatcher import Dispatcher
from service.http.access import Access
from service.http.api import api
from service.http.cached_reply import CachedReply
from service.http.calls import JSON
from service.http.health import health
from service.http.mcp_cancelling import Cancelling
from service.http.middleware import BODY_BYTES, UPLOAD_BODY_BYTES, RequestChecks
from service.http.openapi import document
from service.http.pages import pages
from service.http.problems import problem_response
from service.mcp.server import create_server


def create_app(dispatcher: Dispatcher, access: Access) -> ASGIApp:
    schema = CachedReply(json.dumps(document(dispatcher, token=bool(access.token))).encode(), JSON)
    # `RequestChecks` has checked Host and Origin before a request gets here.
    sessions = StreamableHTTPSessionManager(
        create_server(dispatcher), stateless=True, max_request_body_size=BODY_BYTES
    )

    serve_mcp = Cancelling(cast(ASGIApp, sessions.handle_request))

    @get("/openapi.json")
    async def openapi(request: Request[Any, Any, Any]) -> Response[bytes]:
        return schema.reply(request)

    @asgi("/mcp", copy_scope=True)
    async def mcp(scope: Scope, receive: Receive, send: Send) -> None:
        await serve_mcp(scope, receive, send)

    app = Litestar(
        [health(dispatcher), api(dispatcher), openapi, mcp, pages()],
        lifespan=[lambda _: sessions.run()],
        exception_handlers={Exception: problem_response},
        request_max_body_size=UPLOAD_BODY_BYTES,  # `RequestChecks` holds each route to its own
        openapi_config=None,
        logging_config=None,
        debug=False,
    )
    return RequestChecks(app, access, uploads="import_table" in dispatcher.operations)
