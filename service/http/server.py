"""Listening on a port until stopped."""

import errno
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

import uvicorn

from candy_engine.errors import InputError
from service.core.dispatcher import Dispatcher, log
from service.core.requests import Request
from service.core.threads import share_the_interpreter
from service.http.access import Access
from service.http.app import create_app

_GRACE_SECONDS = 5


def resolve(host: str) -> str:
    """The address that `host` names; an IPv4 one if it has both."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"--host {host!r} is not an address or a known name.") from None
    return str(min(found, key=lambda entry: entry[0] != socket.AF_INET)[4][0])


def bind(address: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    # asyncio turns off Nagle's 40 ms delay only if the protocol is named.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    if sys.platform != "win32":  # there it would let two servers share a port
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((address, port))
    except OSError as error:
        listener.close()
        hint = " Choose another with --port." if error.errno == errno.EADDRINUSE else ""
        raise InputError(
            f"Cannot listen on {address}, port {port}: {error.strerror}.{hint}"
        ) from None
    return listener


def run(
    listener: socket.socket, dispatcher: Dispatcher, access: Access, ready: Callable[[str], None]
) -> None:
    """Serve until a signal. `ready` gets the server's URL once it answers."""

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            ready(_url(listener))

    _warm_up(dispatcher)
    config = uvicorn.Config(
        create_app(dispatcher, access),
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    share_the_interpreter()
    # uvicorn raises the signal again once it has stopped. With Python's own handler, the process
    # would then wait for running plans, whose callers have gone.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Server(config).run([listener])


def _warm_up(dispatcher: Dispatcher) -> None:
    """Build the default market and load its kernels, so that the first caller does not wait."""
    try:
        dispatcher.context.build(Request())
    except InputError as error:  # its history is in the dashboard, where the cause can be undone
        log.warning("The default market does not build. %s", error)
        return
    with suppress(InputError):  # a market need not have a demand model
        dispatcher.find("what_if")({}, dispatcher.context)


def _url(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    if ip_address(address).is_unspecified:
        address = "::1" if ":" in address else "127.0.0.1"
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
