"""Who may call: the checks on Host, Origin and token."""

import hmac
import re
import socket
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from ipaddress import ip_address

from candy_engine.errors import InputError
from service.http.problems import HttpError

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+?)\.?)(?::\d{1,5})?")
# A browser has to load the page that asks for the token. None of these holds a market's data.
_NO_TOKEN_NEEDED = re.compile(r"/(|health|docs|openapi\.json|favicon\.ico|static/.*)")


@dataclass(frozen=True)
class Access:
    loopback: bool = True
    """Whether the server listens on this machine only."""
    names: frozenset[str] = frozenset()
    """Host names under which a proxy or DNS offers the server."""
    token: str | None = field(default=None, repr=False)

    @classmethod
    def decide(cls, address: str, names: Iterable[str], token: str, *, public: bool) -> "Access":
        """A server that other machines can reach must have a token, or be `public`."""
        allowed = frozenset(map(_allowed_name, names))
        loopback = ip_address(address).is_loopback
        if token and not re.fullmatch(r"[!-~]+", token):
            raise InputError("CANDY_TOKEN must be printable ASCII with no spaces.")
        if (allowed or not loopback) and not (token or public):
            why = "--allow-host" if loopback else f"Listening on {address}"
            raise InputError(
                f"{why} opens the server to other machines. Set CANDY_TOKEN to a secret that"
                " callers must send, or pass --public to offer anyone all but SQL and writes."
            )
        return cls(loopback, allowed, token or None)

    def check(self, path: str, headers: Mapping[str, str]) -> None:
        host = headers.get("host", "").lower()
        if not self._answers_to(_name_in(host)):
            raise HttpError(
                403,
                f"This server does not answer to the host {host[:100]!r}."
                " Start it with --allow-host to add a name.",
            )
        origin = headers.get("origin")
        if origin is not None and not self._is_own_origin(origin.lower(), host):
            raise HttpError(403, f"Pages from {origin[:100]!r} may not call this server.")
        if self.token and not _NO_TOKEN_NEEDED.fullmatch(path):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            matches = hmac.compare_digest(given.strip().encode(), self.token.encode())
            if scheme.lower() != "bearer" or not matches:
                detail = "Send this server's token as `Authorization: Bearer TOKEN`."
                raise HttpError(401, detail, {"WWW-Authenticate": "Bearer"})

    def _answers_to(self, name: str) -> bool:
        if name == "localhost" or name in self.names:
            return True
        # A DNS rebinding attack sends the attacker's host name, and never an IP address.
        try:
            return ip_address(name).is_loopback or not self.loopback
        except ValueError:
            return not self.loopback and name == socket.gethostname().lower()

    def _is_own_origin(self, origin: str, host: str) -> bool:
        scheme, _, site = origin.partition("://")
        return scheme in ("http", "https") and (site == host or site in self.names)


def _name_in(host: str) -> str:
    match = _HOST.fullmatch(host)
    return match[1] or match[2] if match else ""


def _allowed_name(text: str) -> str:
    if name := _name_in(text.lower()):
        return name
    raise InputError(f"--allow-host takes a host name such as plan.example.com, not {text!r}.")
