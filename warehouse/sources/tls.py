"""Which certificates to trust. An office that inspects TLS puts its root in the system's store."""

import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import certifi
import truststore

from candy_engine.errors import InputError
from candy_engine.wording import by_reader

UNTRUSTED = (
    "its certificate is not trusted. If your network inspects TLS, add its root certificate to"
    " the system's store" + by_reader(", or name that file in SSL_CERT_FILE")
)


def roots_file() -> str:
    """The roots that are trusted besides the system's, which a bare container may lack."""
    named = os.environ.get("SSL_CERT_FILE")
    if named and not Path(named).is_file():
        raise InputError(
            by_reader(
                f"SSL_CERT_FILE is {named!r}",
                f"This server's file of root certificates is {named!r}",
            )
            + ", and there is no such file."
        )
    return named or certifi.where()


def tls_context() -> ssl.SSLContext:
    """For the `verify` of an httpx client."""
    return _context(roots_file())


@contextmanager
def system_roots() -> Iterator[None]:
    """For a library that takes no context. The program around us gets its `ssl` back as it was."""
    injected_already = ssl.SSLContext is truststore.SSLContext
    truststore.inject_into_ssl()
    try:
        yield
    finally:
        if not injected_already:
            truststore.extract_from_ssl()


def is_untrusted(error: BaseException | None) -> bool:
    """Whether a certificate caused the error. Each client wraps that in errors of its own."""
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


@cache
def _context(roots: str) -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        context.load_verify_locations(roots)
    except ssl.SSLError:
        raise InputError(
            by_reader(
                f"SSL_CERT_FILE is {roots!r}",
                f"This server's file of root certificates is {roots!r}",
            )
            + ", which holds no PEM certificate."
        ) from None
    return context
